"""Device memory, and the capped pool that reuses it: fresh memory costs several times a kernel's run."""

import threading
from contextlib import suppress
from typing import Any

import numpy as np

from ..layout import ceil_div
from . import opencl
from .opencl import cl
from .queue import Queue

_ALIGNMENT = 128
_POOLED_SHARE = 8  # the pool keeps at most this fraction of the device's memory


def size_class(nbytes: int) -> int:
    """`nbytes`, rounded up by at most a sixteenth so that similar sizes share buffers."""
    step = max(256, 1 << max(0, nbytes.bit_length() - 5))
    return max(step, ceil_div(nbytes, step) * step)


class Block:
    """A buffer, which returns to its pool with the last reference. `host` is its memory, if that is NumPy's."""

    __slots__ = ("buffer", "host", "pool", "readers", "size")

    def __init__(self, pool: Any, size: int, buffer: Any, host: np.ndarray | None) -> None:
        self.pool = pool
        self.size = size
        self.buffer = buffer
        self.host = host
        self.readers: Any = None  # for the engine

    def leave_pool(self) -> None:
        """Other code now holds the buffer too, so it is never reused."""
        self.pool.forget(self.size)
        self.pool = None

    def __del__(self) -> None:
        # Reuse is safe at once: the queue is in order, and the host waits for it before touching memory.
        if pool := self.pool:
            pool.release(self.size, self.buffer, self.host)


class Pool:
    def __init__(self, queue: Queue, host_memory: bool) -> None:
        self._queue = queue
        self._host_memory = host_memory
        self._largest = queue.device.max_mem_alloc_size if host_memory else queue.device.global_mem_size
        self._free: dict[int, list[tuple[Any, np.ndarray | None]]] = {}
        self._trimming = threading.Lock()
        self.limit = queue.device.global_mem_size // _POOLED_SHARE
        self.idle_bytes = 0
        self.fresh_bytes = 0  # ever taken from the device
        self._returned_bytes = 0

    @property
    def used_bytes(self) -> int:
        return self.fresh_bytes - self._returned_bytes - self.idle_bytes

    def allocate(self, size: int) -> Block:
        """A block of a `size_class`."""
        try:
            buffer, host = self._free[size].pop()
            self.idle_bytes -= size
        except LookupError:
            buffer, host = self._fresh(size)
            self.fresh_bytes += size
        return Block(self, size, buffer, host)

    def share(self, host: np.ndarray) -> Block:
        """A block over the memory of the caller's C-ordered array."""
        host = host.reshape(-1).view(np.uint8)
        access = cl.mem_flags.READ_WRITE if host.flags.writeable else cl.mem_flags.READ_ONLY
        buffer = cl.Buffer(self._queue.context, access | cl.mem_flags.USE_HOST_PTR, hostbuf=host)
        return Block(None, host.nbytes, buffer, host)

    def release(self, size: int, buffer: Any, host: np.ndarray | None) -> None:
        """Runs in finalizers, so on any thread and at any point: it must not wait for a lock."""
        self._free.setdefault(size, []).append((buffer, host))
        self.idle_bytes += size
        if self.idle_bytes > self.limit:
            self.trim(self.limit // 2)

    def forget(self, size: int) -> None:
        self._returned_bytes += size

    def trim(self, keep: int = 0) -> None:
        """Free idle buffers, the longest-known sizes first, until `keep` bytes are left."""
        if self._trimming.acquire(blocking=False):
            try:
                dropped = []
                self.idle_bytes = sum(size * len(idle) for size, idle in list(self._free.items()))
                for size in list(self._free):
                    if self.idle_bytes > keep:
                        dropped.append(self._free.pop(size))
                        self.idle_bytes -= size * len(dropped[-1])
                        self.forget(size * len(dropped[-1]))
                self._queue.drain()  # queued kernels may still use what is dropped
            finally:
                self._trimming.release()

    def _fresh(self, size: int) -> tuple[Any, np.ndarray | None]:
        opencl.check_process()
        device = self._queue.device
        if size > self._largest:
            raise MemoryError(
                f"cannot allocate {size:,} bytes: an array on {device.name} has at most {self._largest:,}"
            )
        with suppress(MemoryError, cl.Error):
            return self._create(size)
        self.trim()
        try:
            return self._create(size)
        except (MemoryError, cl.Error) as error:
            raise MemoryError(f"cannot allocate {size:,} bytes on {device.name}") from error

    def _create(self, size: int) -> tuple[Any, np.ndarray | None]:
        if not self._host_memory:
            buffer = cl.Buffer(self._queue.context, cl.mem_flags.READ_WRITE, size)
            self._queue.claim(buffer)
            return buffer, None
        # NumPy's memory comes in huge pages, and running out of it raises where PoCL's own would crash.
        raw = np.empty(size + _ALIGNMENT, np.uint8)
        host = raw[-raw.ctypes.data % _ALIGNMENT :][:size]
        return self.share(host).buffer, host
