"""Large transfers to and from a GPU. Drivers copy ordinary memory on one thread; this spreads it over several,
through pinned buffers that the device reads and writes at full speed.
"""

import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ..threads import spread
from .opencl import cl

CHUNK_BYTES = 4 << 20
LEAST_BYTES = 1 << 20  # the driver does as well with less
_MOST_THREADS = 12


class Staging:
    def __init__(self, queue: Any) -> None:
        self._queue = queue
        self._threads = min(_MOST_THREADS, os.cpu_count() or 1)
        self._pinned: list[np.ndarray] = []

    def write(self, buffer: Any, source: np.ndarray) -> None:
        def move(pinned: np.ndarray, start: int) -> None:
            pinned[:] = source[start : start + pinned.size]
            cl.enqueue_copy(self._queue, buffer, pinned, dst_offset=start)

        self._in_chunks(source.size, move)

    def read(self, buffer: Any, into: np.ndarray, offset: int) -> None:
        def move(pinned: np.ndarray, start: int) -> None:
            cl.enqueue_copy(self._queue, pinned, buffer, src_offset=offset + start)
            into[start : start + pinned.size] = pinned

        self._in_chunks(into.size, move)

    def _in_chunks(self, size: int, move: Callable[[np.ndarray, int], None]) -> None:
        starts = deque(range(0, size, CHUNK_BYTES))
        threads = min(self._threads, len(starts))
        while len(self._pinned) < threads:
            buffer = cl.Buffer(self._queue.context, cl.mem_flags.ALLOC_HOST_PTR, CHUNK_BYTES)
            access = cl.map_flags.READ | cl.map_flags.WRITE
            self._pinned.append(cl.enqueue_map_buffer(self._queue, buffer, access, 0, (CHUNK_BYTES,), np.uint8)[0])

        def work(pinned: np.ndarray) -> None:
            try:
                with suppress(IndexError):
                    while True:
                        start = starts.popleft()
                        move(pinned[: size - start], start)
            finally:  # after Ctrl-C or an error, the others stop too
                starts.clear()

        spread(work, self._pinned[:threads], threads)
