"""Device memory, and the capped pool that reuses it: fresh memory costs several times a kernel's run."""

import threading
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..layout import ceil_div, rounded_up
from ..target import Target
from . import pocl
from .opencl import cl
from .queue import Queue

_ALIGNMENT = 128
_SMALLEST = 256
_POOLED_SHARE = 8  # the pool keeps at most one part in so many of the device's memory
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def size_class(nbytes: int) -> int:
    """`nbytes`, rounded up by at most a sixteenth so that similar sizes share buffers."""
    return _SMALLEST * rounded_up(ceil_div(nbytes, _SMALLEST) or 1, 5)


class Block:
    """A buffer, which returns to its pool with the last reference. `host` is its memory, if that is NumPy's."""

    __slots__ = ("buffer", "host", "mirror", "pool", "readers", "size")

    def __init__(self, pool: Any, size: int, buffer: Any, host: np.ndarray | None) -> None:
        self.pool = pool
        self.size = size
        self.buffer = buffer
        self.host = host
        self.readers: Any = None  # for the engine
        self.mirror: Any = None  # of the NumPy array that it stands for, which lasts as long as this does

    def leave_pool(self) -> None:
        """Other code now holds the buffer too, so it is never reused."""
        self.pool.give_away(self.size, self.buffer)
        self.pool = None

    def __del__(self) -> None:
        # Reuse is safe at once: the queue is in order, and the host waits for it before touching memory.
        if pool := getattr(self, "pool", None):  # which it lacks if Ctrl-C came as it was made
            pool.release(self.size, self.buffer, self.host)


class _Loans:
    """Stands in for the pool of blocks on the caller's memory, which must last as long as the kernels that use it."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue

    def release(self, size: int, buffer: Any, host: np.ndarray) -> None:
        self._queue.retire(buffer)


def _capacity(device: Any, host_memory: bool) -> int:
    """PoCL reports the machine's memory, also in a container that may use far less."""
    limits = [device.global_mem_size]
    for path in _CONTAINER_LIMITS if host_memory else ():
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


class Pool:
    def __init__(self, queue: Queue, target: Target) -> None:
        self._queue = queue
        queue.free_idle_buffers = self.trim
        self._host_memory = target.host_memory
        # NVIDIA's drivers advertise a quarter of what they allow.
        self._largest = queue.device.global_mem_size if target.nvidia else queue.device.max_mem_alloc_size
        self._free: dict[int, list[tuple[Any, np.ndarray | None]]] = defaultdict(list)
        self._owned: set[Any] = set()  # so that Ctrl-C, wherever it strikes, frees nothing under a running kernel
        self._loans = _Loans(queue)
        self._trimming = threading.Lock()
        self.limit = _capacity(queue.device, target.host_memory) // _POOLED_SHARE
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
        self._admit(host.nbytes)
        host = host.reshape(-1).view(np.uint8)
        return Block(self._loans, host.nbytes, self.buffer_on(host), host)

    def release(self, size: int, buffer: Any, host: np.ndarray | None) -> None:
        """Runs in finalizers, so on any thread and at any point: it must not wait for a lock."""
        self._free[size].append((buffer, host))
        self.idle_bytes += size
        if self.idle_bytes > self.limit:
            self.trim(self.limit // 2)

    def give_away(self, size: int, buffer: Any) -> None:
        self._returned_bytes += size
        self._owned.discard(buffer)

    def trim(self, keep: int = 0) -> None:
        """Free idle buffers, the longest-known sizes first, until `keep` bytes are left."""
        if self._trimming.acquire(blocking=False):
            try:
                self.idle_bytes = sum(size * len(idle) for size, idle in list(self._free.items()))
                for size in list(self._free):
                    if self.idle_bytes > keep and self._free[size]:
                        dropped = [buffer for buffer, _ in self._free.pop(size)]
                        self._queue.retire(dropped)
                        self._owned.difference_update(dropped)
                        self.idle_bytes -= size * len(dropped)
                        self._returned_bytes += size * len(dropped)
            finally:
                self._trimming.release()

    def _admit(self, size: int) -> None:
        if size > self._largest:
            device = self._queue.device
            message = f"cannot allocate {size:,} bytes: an array on {device.name.strip()} has at most {self._largest:,}"
            if self._host_memory and size <= device.global_mem_size:
                message += f". PoCL 7 allows larger ones; install it with {pocl.INSTALL_NEWEST}"
            raise MemoryError(message)
        if self._queue.retired:
            self._queue.finish()  # or a loop could drop buffers faster than the device lets go of them

    def _fresh(self, size: int) -> tuple[Any, np.ndarray | None]:
        self._admit(size)
        buffer, host = self._queue.with_room(partial(self._create, size), size)
        self._owned.add(buffer)
        return buffer, host

    def _create(self, size: int) -> tuple[Any, np.ndarray | None]:
        if not self._host_memory:
            buffer = cl.Buffer(self._queue.context, cl.mem_flags.READ_WRITE, size)
            self._queue.claim(buffer)
            return buffer, None
        # NumPy's memory comes in huge pages, and running out of it raises where PoCL's own would crash.
        raw = np.empty(size + _ALIGNMENT, np.uint8)
        host = raw[-raw.ctypes.data % _ALIGNMENT :][:size]
        return self.buffer_on(host[:]), host

    def buffer_on(self, host: np.ndarray) -> Any:
        access = cl.mem_flags.READ_WRITE if host.flags.writeable else cl.mem_flags.READ_ONLY
        return cl.Buffer(self._queue.context, access | cl.mem_flags.USE_HOST_PTR, hostbuf=host)
