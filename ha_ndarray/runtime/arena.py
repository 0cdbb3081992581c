"""One buffer that holds the small arrays, as a kernel takes only so many buffers."""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .. import dtypes
from ..layout import power_of_two_above, rounded_up
from ..tape import rows
from .memory import Block, Pool, size_class

ARENA_BYTES = 24 << 20
SCRATCH_BYTES = 2 << 20  # for the temporaries of rows that are recorded together
_CACHE_LINE = 64
_COARSE_BYTES = 4096  # up to this, sizes are powers of two, so that a few serve every length


@lru_cache(4096)
def slot_size(nbytes: int) -> int:
    return power_of_two_above(max(nbytes, _CACHE_LINE)) if nbytes <= _COARSE_BYTES else rounded_up(nbytes, 3)


class _Region:
    """A part of the arena. Other kernels than the tape's get it as a buffer of its own."""

    def __init__(self, arena: Arena, start: int, size: int) -> None:
        self.arena = arena
        self.start = start
        self.size = size
        self.address = rows.address(arena.origin + start)
        self.free = arena.free[size]

    @cached_property
    def host(self) -> np.ndarray | None:
        memory = self.arena.block.host
        return None if memory is None else memory[self.start : self.start + self.size]

    @cached_property
    def buffer(self) -> Any:
        if self.host is not None:
            return self.arena.block.pool.buffer_on(self.host)
        return self.arena.block.buffer.get_sub_region(self.start, self.size)


class Slot(Block):
    """A region, which returns to the arena with the last reference. Rows that use it run before its next user's."""

    __slots__ = ("region",)

    def __init__(self, region: _Region) -> None:
        self.readers = None
        self.region = region

    @property
    def host(self) -> np.ndarray | None:  # type: ignore[override]
        return self.region.host

    @property
    def buffer(self) -> Any:
        return self.region.buffer

    def __del__(self) -> None:
        try:  # noqa: SIM105 (`suppress` would triple the time)
            self.region.free.append(self.region)
        except AttributeError:  # Ctrl-C came as it was made
            pass


class Arena:
    def __init__(self, pool: Pool, alignment: int) -> None:
        """`alignment` is what the device asks of a buffer within another."""
        self.block = pool.allocate(size_class(ARENA_BYTES))
        host = self.block.host
        self.origin = 0 if host is None else host.ctypes.data
        self.elements = {} if host is None else {dtype: host.view(dtype) for dtype in dtypes.ALL}
        self.scratch = self.origin + rows.STAGING_BYTES
        self.free: dict[int, list[_Region]] = defaultdict(list)
        self._alignment = alignment if host is None else _CACHE_LINE
        self._unused = rows.STAGING_BYTES + SCRATCH_BYTES

    def allocate(self, nbytes: int) -> Block:
        """From the pool, once the arena is full."""
        size = slot_size(nbytes)
        if free := self.free[size]:
            return Slot(free.pop())
        start = self._unused + -self._unused % self._alignment
        if start + size > ARENA_BYTES:
            return self.block.pool.allocate(size_class(size))
        self._unused = start + size
        return Slot(_Region(self, start, size))
