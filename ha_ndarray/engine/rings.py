"""Small results are recycled whole: a ring holds arrays with their memory, and hands out those that nothing else holds.

That takes a third of the time of making an array and finding it memory.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from sys import getrefcount
from typing import Any

from ..schedule import tuning
from ..tape import rows
from ..wiring import reference_count
from .cells import Binding, Cell
from .evaluate import lock
from .frames import Frame

_FREE_BYTES = 32 << 10  # that a ring goes through, so that they stay in the first-level cache
_FEWEST_FREE, _MOST_FREE = 5, 48
_ROUNDS_PER_CENSUS = 8
_MOST_RESTING = 32  # beyond as many as are active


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
        self.cursor: Iterator[Any] = iter(())
        # By id. They are held here too, so that they are not taken while a node may have their memory.
        self.with_nodes: dict[int, Any] = {}
        self._active: list[Any] = []  # that the cursor goes through
        self._resting: list[Any] = []  # the most recently active last
        self._tape = device.tape
        self._slot_size = slot_size
        self._wanted = max(_FEWEST_FREE, min(_MOST_FREE, _FREE_BYTES // slot_size))
        self._laps = _MOST_FREE // self._wanted  # to a round
        # Long rows are launched sooner, for the device to run them while the next ones are recorded.
        self._longest_tape = min(
            tuning.TAPE_PIECES, rows.PIECES * max(tuning.FEWEST_ROWS, tuning.TAPE_BYTES // slot_size)
        )
        self._rounds = 0

    def next_round(self, count: bool) -> None:
        """With `count`, the round finds a free array unless other threads take them all."""
        self._rounds += 1
        if count or not self._rounds % _ROUNDS_PER_CENSUS or len(self._tape.pieces) > self._longest_tape:
            with lock:
                self._tape.make_room(longest=self._longest_tape)
                self._take_census()
        self.cursor = iter(self._active) if self._laps == 1 else chain.from_iterable([self._active] * self._laps)

    def _take_census(self) -> None:
        """Make the free arrays active that were so last, and let go of those that have been in use for long."""
        arrays = self._resting + self._active
        free: list[Any] = []
        used: list[Any] = []
        self.cursor, self._active, self._resting = iter(()), [], []
        while arrays and len(free) < self._wanted:
            array = arrays.pop()
            had_node = id(array) in self.with_nodes
            if getrefcount(array) != _FREE - 1 + had_node or array.__weakref__ is not None:
                used.append(array)
            elif array._binding.ring is self and array._binding.address and (not had_node or self._drop_node(array)):
                free.append(array)
            else:
                self.with_nodes.pop(id(array), None)
        arrays += reversed(used)
        for array in arrays[: -self._wanted - _MOST_RESTING]:
            array._binding.ring = None
            self.with_nodes.pop(id(array), None)
        self._resting = arrays[-self._wanted - _MOST_RESTING :]
        self._active = free + [self._new_array() for _ in range(self._wanted - len(free))]

    def _drop_node(self, array: Any) -> bool:
        """Whether that leaves its memory to it alone."""
        node, binding = [array._node], array._binding
        array._node = None
        if node[0] and reference_count(node):
            return False
        binding.write_address, binding.mirror, binding.block.readers = binding.address, None, None
        del self.with_nodes[id(array)]
        return True

    def _new_array(self) -> Cell:
        array = object.__new__(Cell._array_type)
        array._node = array._owner = None
        array._offset = 0
        array._binding = binding = Binding(self._tape.allocate(self._slot_size))
        binding.locate(self._tape, writing=True)
        binding.ring = self
        return array


_ring_of = cache(Ring)


def fresh(frame: Frame) -> Any:
    """A new array in the frame of a small result. It may have no address once a GPU's arena is full."""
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
