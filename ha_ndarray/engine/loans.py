"""NumPy's memory, lent to the arrays of a jitted call.

It is read lazily, in place where the device can. Writes go to a copy, of which the changed elements are put back.
Once NumPy's side may touch the memory again, the arrays share it.
"""

import weakref

import numpy as np

from ..graph import SHARED_WEIGHT, Node, spec_of
from ..runtime.device import Device
from ..runtime.memory import size_class
from ..wiring import reference_count
from . import facts
from .cells import Cell, new_cell, node_of, rebind, unbind
from .transfer import from_numpy, to_numpy


class Loan:
    """Of a C-ordered array, which becomes the elements of one owner. Callers hold the lock."""

    def __init__(self, memory: np.ndarray, device: Device) -> None:
        self.memory = memory
        self.is_shared = False
        spec = spec_of(memory.shape, memory.dtype, device)
        self._borrows = device.target.host_memory and not spec.small
        # As this holds the node, no write changes it.
        self._first: list[Node] = [
            Node(spec.stored, (), device.pool.share(memory), 1)
            if self._borrows
            else from_numpy(memory, spec.dtype, device)
        ]
        self.owner: Cell | None = new_cell(self._first[0], Cell._array_type)
        self._watched = weakref.ref(self.owner)
        if self._borrows:
            facts.borrowed[id(self._first[0])] = self
        by_owner[id(self.owner)] = self

    def stop_borrowing(self) -> None:
        """Move the first node to a copy of the memory."""
        if self._borrows:
            node = self._first[0]
            facts.borrowed.pop(id(node), None)
            copy = from_numpy(self.memory, node.dtype, node.device)
            copy.data.readers, node.data, self._borrows = node.data.readers, copy.data, False
            if (owner := self._watched()) is not None and owner._node is node:
                unbind(owner)

    def put_back(self) -> None:
        """Write the elements that the owner has changed, and no others, which other threads may be writing."""
        if self.owner is not None and not self.is_shared and self.owner._node is not self._first[0]:
            final = node_of(self.owner)
            _write_changes(self.memory, to_numpy(self._first[0]), to_numpy(final))
            self._first[0] = final

    def share(self) -> None:
        """From now on, each side sees the other's writes."""
        if self.is_shared or (owner := self._watched()) is None:
            return
        self.put_back()
        _share(owner, self.memory)
        self.is_shared = True
        self._release()

    def end(self) -> None:
        """The call is over. What the function has kept of the arrays must not notice."""
        by_owner.pop(id(self.owner), None)
        self.owner = None
        self._first[0].device.tape.sampled = None
        self.share()
        self._release()

    def _release(self) -> None:
        if self._borrows:
            if reference_count(self._first):
                self.stop_borrowing()
            facts.borrowed.pop(id(self._first[0]), None)
            self._first[0].device.queue.finish()


by_owner: weakref.WeakValueDictionary[int, Loan] = weakref.WeakValueDictionary()  # while the calls last


def memory_under(owner: Cell) -> np.ndarray | None:
    """NumPy's array of the owner's elements, if it has lent them or shares them through `share`."""
    if loan := by_owner.get(id(owner)):
        return loan.memory
    node = owner._node
    return node.data.mirror.memory if node and node.form is node.spec.shared and node.data.mirror else None


def share(owner: Cell) -> np.ndarray | None:
    """From now on the owner's elements are NumPy's too. None if they are shared in another way already."""
    if loan := by_owner.get(id(owner)):
        loan.share()
    elif node_of(owner).weight < SHARED_WEIGHT:
        _share(owner, to_numpy(node_of(owner)))
    return memory_under(owner)


def _share(owner: Cell, memory: np.ndarray) -> None:
    spec = node_of(owner).spec
    pool = spec.device.pool
    block = pool.share(memory) if spec.device.target.host_memory else pool.allocate(size_class(spec.nbytes))
    block.mirror = _Mirror(memory, block.buffer, spec.device)
    rebind(owner, Node(spec.shared, (), block, SHARED_WEIGHT))


def _write_changes(memory: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
    words = np.dtype(f"u{min(8, memory.itemsize)}")
    target, old, new = (each.reshape(-1).view(words) for each in (memory, before, after))
    changed = old != new
    if changed.all():
        target[:] = new
    elif changed.any():
        np.copyto(target, new, where=changed)


class _Mirror:
    """Keeps a buffer equal to NumPy's memory, around each piece of work on it, where a device cannot share that."""

    def __init__(self, memory: np.ndarray, buffer: object, device: Device) -> None:
        self.memory, self._buffer, self._queue = memory, buffer, device.queue
        self._sent = memory
        if not device.target.host_memory:
            device.queue.mirrors.add(self)

    def send(self) -> None:
        self._sent = self.memory.copy()
        self._queue.write(self._buffer, self._sent)

    def receive(self) -> None:
        if self.memory.flags.writeable:
            now = np.empty_like(self._sent)
            self._queue.read(self._buffer, now, 0)
            _write_changes(self.memory, self._sent, now)
