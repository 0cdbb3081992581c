"""Small results are recycled whole: a ring holds arrays with their memory, and hands out those that nothing else holds.

That takes a third of the time of making an array and finding it memory.
"""

from collections.abc import Iterator
from functools import cache
from sys import getrefcount
from typing import Any

from ..schedule import tuning
from .cells import LEFT_RING, Binding, Cell
from .evaluate import lock
from .frames import Frame

_FREE_BYTES = 32 << 10  # that a ring goes through, so that they stay in the first-level cache
_FEWEST_FREE, _MOST_FREE = 3, 48
_ROUNDS_PER_CENSUS = 8
_ROUNDS_PER_EVICTION = 256  # of the arrays in use, some of which may be so for good


def _count_if_free() -> int:
    """What `fresh` sees for an array that only its ring holds; it varies between Python versions."""
    arrays = [object()]
    for array in arrays:
        count = getrefcount(array)
    return count


_FREE = _count_if_free()


class Ring:
    """For one size of slot on one device."""

    def __init__(self, device: Any, slot_size: int) -> None:
        self.arrays: list[Any] = []
        self.cursor: Iterator[Any] = iter(())
        self._tape = device.tape
        self._slot_size = slot_size
        self._wanted = max(_FEWEST_FREE, min(_MOST_FREE, _FREE_BYTES // slot_size))
        self._rounds = 0

    def next_round(self, count: bool) -> None:
        """With `count`, the round finds a free array unless other threads take them all."""
        self._rounds += 1
        if count or not self._rounds % _ROUNDS_PER_CENSUS or len(self._tape.pieces) > tuning.TAPE_PIECES:
            with lock:
                self._tape.make_room()
                self._take_census()
        self.cursor = iter(self.arrays)

    def _take_census(self) -> None:
        free, used = [], []
        for array in self.arrays:
            if getrefcount(array) == _FREE and array.__weakref__ is None:
                free.append(array)
            elif array is not LEFT_RING:
                used.append(array)
        evicts = not self._rounds % _ROUNDS_PER_EVICTION or len(used) > 3 * self._wanted + 24
        if evicts or len(free) < self._wanted:
            if evicts:
                for array in used:
                    array._binding.ring = None
                used.clear()
            arrays = free + [self._new_array() for _ in range(self._wanted - len(free))] + used
            for position, array in enumerate(arrays):
                array._binding.ring, array._binding.position = arrays, position
            self.arrays = arrays

    def _new_array(self) -> Cell:
        array = object.__new__(Cell.array_type)
        array._node = array._owner = None
        array._offset = 0
        array._binding = binding = Binding(self._tape.allocate(self._slot_size))
        binding.locate(self._tape, writing=True)
        return array


_ring_of = cache(Ring)


def fresh(frame: Frame) -> Any:
    """A new array in the frame of a small result. Its address is None if its memory has yet to be bound."""
    ring = frame.ring
    if ring is None:
        ring = frame.ring = _ring_of(frame.device, frame.slot_size)
    count = False
    while True:
        for array in ring.cursor:
            if getrefcount(array) == _FREE and array.__weakref__ is None:
                array._frame = frame
                array._place = frame.origin
                array._known = None
                return array
        ring.next_round(count)
        count = True
