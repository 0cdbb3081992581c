"""Shares work on the host among threads. NumPy releases the interpreter's lock while it computes."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import numpy as np

_workers = ThreadPoolExecutor(os.cpu_count(), "ha_ndarray")


def spread(function: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """`function` of each item, in order. The calling thread takes the first share, and any that no worker has begun."""
    threads = min(threads, len(items))

    def share(number: int) -> list[Any]:
        return [function(item) for item in items[len(items) * number // threads : len(items) * (number + 1) // threads]]

    if threads == 1:
        return share(0)
    others: dict[int, Future[list[Any]]] = {}
    try:
        with suppress(RuntimeError):  # workers take nothing on once Python is ending
            for number in range(1, threads):
                others[number] = _workers.submit(share, number)
        results = []
        for number in range(threads):
            begun = number in others and not others[number].cancel()
            results += others[number].result() if begun else share(number)
        return results
    finally:  # after Ctrl-C too, as they use the caller's memory
        wait([each for each in others.values() if not each.cancel()])


def spread_along(axis: int, function: Callable[..., object], arrays: Sequence[np.ndarray], threads: int) -> None:
    """Cut the arrays alike along `axis`, and call `function` with each set of pieces."""
    threads = min(threads, arrays[0].shape[axis])
    pieces = list(zip(*[np.array_split(each, threads, axis) for each in arrays], strict=True))
    spread(lambda piece: function(*piece), pieces, threads)
