"""A recording, and how it runs again on another call's arguments."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..engine import host, storing, transfer
from ..engine.cells import Cell, Window, window_of
from ..engine.evaluate import evaluate
from ..engine.plan import BoundLaunch, buffer_weight
from ..graph import Node, Spec
from ..lowering.ranges import integer_range
from ..ndarray import wrap
from ..runtime import discovery
from ..runtime.programs import Counts
from ..traced import Trace, TracedBytes
from . import hosts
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
        # Whatever can be is worked out here: on small arrays, a replay costs little else.
        self._blocks = [node and node.data for node in self.constants]
        self._steps = [(*step, any(type(each) is TracedBytes for each in step[2])) for step in self.steps]
        self._launches = sum(isinstance(step, BoundLaunch) for step, _, _ in self.steps)
        self._bound = [(at, slot, spec.stored) for at, (slot, spec, _) in enumerate(self.inputs) if slot is not None]
        self._overwritten = [at for at, each in enumerate(self.inputs) if each.overwritten]
        self._fresh = [
            (slot, spec.stored, buffer_weight(spec.nbytes)) for slot, spec, fresh in self.outcomes.values() if fresh
        ]
        self._written_hosts = [at for at in range(len(self.host_inputs)) if len(self.inputs) + at in self.outcomes]
        whole = type(self.result) is Result and self.result.same is None and self.result.placement is None
        alone = whole and list(self.outcomes) == [self.result.cell] == [len(self.inputs)] and not self.host_inputs
        self._only_slot = self.outcomes[self.result.cell].slot if alone else None

    def replay(self, call: Call) -> Any:
        """The function's result, or STALE, with nothing done, if the recording does not hold for this call."""
        values = self._values(call.floats) if call.floats else ()
        if values is None or discovery.chosen() is not self.default_device or not self.environment.holds():
            return STALE
        cells = [*call.bases.values(), *self.captured]
        if self.captured and not self._captured_fit(call):
            return STALE
        nodes, blocks = self.constants.copy(), self._blocks.copy()
        if not self._bind(cells, nodes, blocks) or (call.hosts and not self._bind_hosts(call.hosts, nodes, blocks)):
            return STALE
        if self.index_ranges and not self._indices_fit(nodes):
            return STALE
        for slot, device, size in self.allocated:
            blocks[slot] = device.pool.allocate(size)
        self._run(blocks, values)
        if self.borrows:  # the owner of NumPy's memory may change it once the call returns
            self.host_inputs[0][1].device.queue.wait()
        for slot, form, weight in self._fresh:
            nodes[slot] = Node(form, (), blocks[slot], weight)
        if self._only_slot is not None:
            return wrap(nodes[self._only_slot])  # type: ignore[arg-type]
        return self._deliver(call, cells, nodes, values)

    def _values(self, floats: list[Any]) -> Any:
        """Those of the trace, or None if the recording does not hold for these floats."""
        if not self.trace:
            return () if repr(floats) == self.pinned else None
        try:
            return self.trace.replay(floats.copy())
        except (ArithmeticError, TypeError, ValueError):
            return None

    def _run(self, blocks: list[Any], values: Any) -> None:
        for step, slots, arguments, traced in self._steps:
            if traced:
                arguments = [values[each.number] if type(each) is TracedBytes else each for each in arguments]
            step.device.queue.make_room()
            try:
                step.run(blocks, slots, arguments)
            except BaseException:
                step.device.queue.recover()
                raise
        Counts.launches += self._launches

    def _captured_fit(self, call: Call) -> bool:
        """Whether the captured arrays are apart from the arguments, and still copies of each other if they were."""
        nodes: dict[int | None, Any] = {}
        for cell, (slot, _, _) in zip(self.captured, self.inputs[len(call.bases) :], strict=True):
            if slot is not None and nodes.setdefault(slot, cell._node) is not cell._node:
                return False
        return call.bases.keys().isdisjoint(self.environment.cells)

    def _bind(self, cells: list[Any], nodes: list[Any], blocks: list[Any]) -> bool:
        for at in self._overwritten:
            if window_of(cells[at]).shared:
                return False
            storing.own(cells[at])
        for at, slot, form in self._bound:
            node = nodes[slot] = cells[at]._node
            if node.form is not form:
                evaluate(node)
                if node.form is not form:
                    return False
            blocks[slot] = node.data
        return True

    def _bind_hosts(self, arguments: list[np.ndarray], nodes: list[Any], blocks: list[Any]) -> bool:
        captured = [array for array, _ in self.environment.snapshot.arrays]
        if self._written_hosts and hosts.overlap(self._written_hosts, arguments, captured):
            return False
        for values, (slot, spec) in zip(arguments, self.host_inputs, strict=True):
            if slot is not None:
                nodes[slot] = self._on_device(host.memory_of(values)[0], spec)
                blocks[slot] = nodes[slot].data
        return True

    def _on_device(self, values: np.ndarray, spec: Spec) -> Node:
        if self.borrows and values.flags.aligned:
            return Node(spec.stored, (), spec.device.pool.share(values), 1)
        return transfer.from_numpy(values, spec.dtype, spec.device)

    def _indices_fit(self, nodes: list[Any]) -> bool:
        for slot, low, high, exact in self.index_ranges:
            least, greatest = integer_range(nodes[slot], *((1, 0) if exact else (low, high)))
            if (least, greatest) != (low, high) if exact else not low <= least <= greatest <= high:
                return False
        return True

    def _deliver(self, call: Call, cells: list[Any], nodes: list[Any], values: Any) -> Any:
        inputs = len(cells)
        cells += [host.memory_of(values)[0] for values in call.hosts]
        cells += [None] * (self.cell_count - len(cells))
        to_numpy, handed = bool(call.hosts) and not call.arrays, set()
        written_back = []
        for at, (slot, spec, fresh) in self.outcomes.items():
            if at < inputs:
                cells[at]._node = nodes[slot]
            elif cells[at] is not None:
                written_back.append((call.hosts[at - inputs], transfer.to_numpy(nodes[slot])))
            elif not to_numpy:
                cells[at] = wrap(nodes[slot])
            elif fresh and slot not in handed and not self.captured:
                handed.add(slot)
                cells[at] = transfer.hand_over(nodes[slot].data, spec)
            else:
                cells[at] = transfer.to_numpy(nodes[slot])
        for argument, final in written_back:  # last, as other outcomes may be the arguments' first values
            hosts.write_back(argument, final)

        def deliver(leaf: Any) -> Any:
            if type(leaf) is not Result:
                return values[leaf.number] if type(leaf) is Number else leaf
            if leaf.same is not None:
                return (call.arrays + call.hosts)[leaf.same]
            base = cells[leaf.cell]
            if type(base) is np.ndarray:
                return hosts.view(base, *leaf.placement) if leaf.placement else base if base.ndim else base[()]
            return base if leaf.placement is None else wrap(Window(base, *leaf.placement))

        return deliver(self.result) if type(self.result) is Result else map_leaves(self.result, deliver)
