"""A recording, and how it runs again on another call's arguments."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..engine import host, storing, transfer
from ..engine.cells import Cell, Window
from ..engine.evaluate import evaluate
from ..engine.plan import buffer_weight
from ..graph import Node, Spec
from ..lowering.extremes import integer_range
from ..ndarray import wrap
from ..runtime import discovery
from ..runtime.programs import Counts
from ..traced import Trace, TracedBytes
from .calls import Call, map_leaves
from .environment import Environment

STALE = object()


class Input(NamedTuple):
    """Of a storage cell: those of the arguments, then the captured ones. An empty one has no slot."""

    slot: int | None
    spec: Spec
    overwritten: bool


class Outcome(NamedTuple):
    """A value that the call leaves in a cell: the node in `slot`, made anew if the call wrote that."""

    slot: int
    spec: Spec
    fresh: bool


@dataclass(frozen=True)
class Result:
    """A returned array: argument `same` itself, or else a cell, seen through a window if it has a placement."""

    same: int | None
    cell: int  # counting the inputs, then the NumPy arguments, then the new cells
    placement: tuple[Any, ...] | None


@dataclass(frozen=True)
class Number:
    """A returned value of the trace."""

    number: int


@dataclass
class Recording:
    environment: Environment
    objects: list[Any]  # whose ids are in the key, so they must live as long as it does
    default_device: Any
    trace: Trace | None  # None if the floats are pinned
    pinned: str
    captured: list[Cell]
    inputs: list[Input]
    host_inputs: list[tuple[int | None, Spec]]
    borrows: bool
    constants: list[Node | None]  # by slot
    allocated: list[tuple[int, Any, int]]
    index_ranges: list[tuple[int, float, float, bool]]
    steps: list[tuple[Any, list[int], Any]]
    outcomes: dict[int, Outcome]  # by cell
    cell_count: int
    result: Any

    def __post_init__(self) -> None:
        self._blocks = [node and node.data for node in self.constants]
        self._traced = {
            number
            for number, (_, _, pieces) in enumerate(self.steps)
            if any(type(each) is TracedBytes for each in pieces)
        }
        self._launches = sum(hasattr(step, "kernel") for step, _, _ in self.steps)

    def replay(self, call: Call) -> Any:
        """The function's result, or STALE, with nothing done, if the recording does not hold for this call."""
        if discovery.chosen() is not self.default_device or not self.environment.holds():
            return STALE
        values = None
        if call.floats:
            try:
                values = self.trace.replay(call.floats.copy()) if self.trace else repr(call.floats) == self.pinned
            except (ArithmeticError, TypeError, ValueError):
                return STALE
            if not values:
                return STALE
        cells = [*call.bases.values(), *self.captured]
        nodes, blocks = self.constants.copy(), self._blocks.copy()
        if not self._bind(call, cells, nodes, blocks) or (self.index_ranges and not self._indices_fit(nodes)):
            return STALE
        for slot, device, size in self.allocated:
            blocks[slot] = device.pool.allocate(size)
        try:
            for number, (step, slots, arguments) in enumerate(self.steps):
                if number in self._traced:
                    arguments = [values[each.number] if type(each) is TracedBytes else each for each in arguments]  # type: ignore[index]
                step.device.queue.make_room()
                step.run(blocks, slots, arguments)
            if self.borrows:
                self.host_inputs[0][1].device.queue.wait()
        finally:
            if self.borrows:  # no kernel may outlive the loan, even after Ctrl-C
                self.host_inputs[0][1].device.queue.drain()
        Counts.launches += self._launches
        for slot, spec, fresh in self.outcomes.values():
            if fresh:
                nodes[slot] = Node(spec.stored, (), blocks[slot], buffer_weight(spec.nbytes))
        return self._deliver(call, cells, nodes, values)

    def _bind(self, call: Call, cells: list[Cell], nodes: list[Any], blocks: list[Any]) -> bool:
        if self.captured and not call.bases.keys().isdisjoint(self.environment.cells):
            return False
        for cell, (_, spec, overwritten) in zip(cells, self.inputs, strict=True):
            assert cell._node
            if cell._node.form is not spec.stored:
                evaluate(cell._node)
                if cell._node.spec is not spec or cell._node.form is spec.shared:
                    return False
            if overwritten:
                storing.own(cell)
        for cell, (slot, _, _) in zip(cells, self.inputs, strict=True):
            if slot is not None:
                if nodes[slot] not in (None, cell._node):  # captured copies of one array have since parted
                    return False
                node = nodes[slot] = cell._node
                blocks[slot] = node.data  # type: ignore[union-attr]
        for values, (slot, spec) in zip(call.hosts, self.host_inputs, strict=True):
            if slot is not None:
                nodes[slot] = self._on_device(values, spec)
                blocks[slot] = nodes[slot].data
        written = [call.hosts[at] for at in range(len(call.hosts)) if len(cells) + at in self.outcomes]
        return not any(
            each is not other and np.may_share_memory(each, other) for each in written for other in call.hosts
        )

    def _on_device(self, values: np.ndarray, spec: Spec) -> Node:
        if self.borrows and values.flags.c_contiguous and values.flags.aligned:
            return Node(spec.stored, (), spec.device.pool.share(values.reshape(-1).view(np.uint8)), 1)
        return transfer.from_numpy(values, spec.dtype, spec.device)

    def _indices_fit(self, nodes: list[Any]) -> bool:
        for slot, low, high, exact in self.index_ranges:
            least, greatest = integer_range(nodes[slot], *((1, 0) if exact else (low, high)))
            if (least, greatest) != (low, high) if exact else not low <= least <= greatest <= high:
                return False
        return True

    def _deliver(self, call: Call, cells: list[Any], nodes: list[Any], values: Any) -> Any:
        inputs = len(cells)
        cells += call.hosts
        cells += [None] * (self.cell_count - len(cells))
        to_numpy, handed = bool(call.hosts) and not call.arrays, set()
        written_back = []
        for at, (slot, spec, fresh) in self.outcomes.items():
            if at < inputs:
                cells[at]._node = nodes[slot]
            elif cells[at] is not None:
                written_back.append((cells[at], transfer.to_numpy(nodes[slot])))
            elif not to_numpy:
                cells[at] = wrap(nodes[slot])
            elif fresh and slot not in handed and not self.captured:
                handed.add(slot)
                cells[at] = transfer.hand_over(nodes[slot].data, spec)
            else:
                cells[at] = transfer.to_numpy(nodes[slot])
        for argument, final in written_back:  # last, as other outcomes may be the arguments' first values
            argument[...] = final

        def deliver(leaf: Any) -> Any:
            if type(leaf) is not Result:
                return values[leaf.number] if type(leaf) is Number else leaf
            if leaf.same is not None:
                return (call.arrays + call.hosts)[leaf.same]
            base = cells[leaf.cell]
            if type(base) is np.ndarray:
                return _numpy_view(base, leaf.placement)
            return base if leaf.placement is None else wrap(Window(base, *leaf.placement))

        return deliver(self.result) if type(self.result) is Result else map_leaves(self.result, deliver)


def _numpy_view(base: np.ndarray, placement: tuple[Any, ...] | None) -> Any:
    if placement is None:
        return base if base.ndim else base[()]
    layout, writeable, part = placement
    view = (
        host.over(np.ascontiguousarray(base), base.dtype, layout) if layout.size else np.empty(layout.shape, base.dtype)
    )
    view = getattr(view, part.name) if part else view
    if not writeable:
        view.flags.writeable = False
    return view
