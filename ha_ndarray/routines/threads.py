"""Shares work on the host among threads. NumPy releases the interpreter's lock while it computes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np


def spread(function: Callable[[Any], Any], items: Sequence[Any], threads: int) -> list[Any]:
    """`function` of each item, in order. The calling thread takes a share."""
    threads = min(threads, len(items))

    def share(number: int) -> list[Any]:
        return [function(item) for item in items[len(items) * number // threads : len(items) * (number + 1) // threads]]

    if threads == 1:
        return share(0)
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(share, range(1, threads))
        return share(0) + [result for results in others for result in results]


def spread_along(axis: int, function: Callable[..., object], arrays: Sequence[np.ndarray], threads: int) -> None:
    """Cut the arrays alike along `axis`, and call `function` with each set of pieces."""
    threads = min(threads, arrays[0].shape[axis])
    pieces = list(zip(*[np.array_split(each, threads, axis) for each in arrays], strict=True))
    spread(lambda piece: function(*piece), pieces, threads)
