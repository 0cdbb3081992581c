"""Dry runs. While one lasts, evaluation lists its steps on stand-in blocks and runs nothing.

Its thread holds the engine's lock throughout, so `Recorder.current` concerns whoever else can see it.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from ..graph import Node
from ..runtime.memory import Block
from .plan import Plan

MAX_STEPS = 200_000
NEEDS_VALUES = "it needs the values of an array, for a decision, a shape or a check"


class NotReplayable(BaseException):
    """The message says why. Not an `Exception`, so that the function's own handlers let it pass."""


def refuse_if_recording(reason: str) -> None:
    if Recorder.current:
        raise Recorder.current.refuse(reason)


class Recorder:
    """Slots number the memory of a replay: its inputs, its constants, and what it allocates."""

    current: ClassVar["Recorder | None"] = None

    def __init__(self) -> None:
        self.slot_count = 0
        self.steps: list[tuple[Any, list[int], Any]] = []  # a bound step, its slots and its arguments
        self.allocated: list[tuple[int, Any, int]] = []  # a slot, its device and its size
        self.written: set[int] = set()
        self.inputs: dict[int, Node] = {}  # the real buffer behind each input slot
        # Holding a real node keeps the dry run, and so each replay, from writing over it.
        self.real: dict[Block, tuple[int, Node]] = {}
        self.index_ranges: list[tuple[int, float, float, bool]] = []  # an input slot, its bounds, and if exact
        self.refusal: str | None = None
        self._spare: dict[tuple[Any, int], list[int]] = defaultdict(list)
        self._device_of: dict[int, Any] = {}

    @contextmanager
    def in_charge(self, recorder: "Recorder | None") -> Iterator[None]:
        before, Recorder.current = Recorder.current, recorder
        try:
            yield
        finally:
            Recorder.current = before

    def refuse(self, reason: str) -> NotReplayable:
        self.refusal = reason  # in case a bare `except` swallows it
        return NotReplayable(reason)

    def new_slot(self) -> int:
        self.slot_count += 1
        return self.slot_count - 1

    def stand_in(self, node: Node) -> Node:
        """A buffer like `node`, on a new input slot."""
        slot = self.new_slot()
        self.inputs[slot] = node
        return Node(node.spec.stored, (), Block(None, 0, slot, None), node.weight)

    def slot_of(self, node: Node) -> int:
        """That of a buffer. A real one is a constant, unless it was entered in `inputs`."""
        block = node.data
        if isinstance(block.buffer, int):
            return block.buffer
        if block not in self.real:
            self.real[block] = self.new_slot(), node
        return self.real[block][0]

    def allocate(self, device: Any, size: int) -> Block:
        if not self._spare[device, size]:
            slot = self.new_slot()
            self.allocated.append((slot, device, size))
            self._device_of[slot] = device
            self._spare[device, size].append(slot)
        return Block(self, size, self._spare[device, size].pop(), None)

    def release(self, size: int, slot: int, host: None) -> None:
        self._spare[self._device_of[slot], size].append(slot)

    def note(self, plan: Plan, nodes: list[Node], destination: Node | None, offset: int) -> list[Any]:
        """List the plan's steps, and return its blocks."""
        if len(self.steps) > MAX_STEPS:
            raise self.refuse(f"it takes more than {MAX_STEPS:,} launches")
        fresh = [self.allocate(plan.device, size) for size in plan.sizes]
        slots = [*[self.slot_of(nodes[at]) for at in plan.inputs], *[block.buffer for block in fresh]]
        slots.append(self.slot_of(destination) if destination else -1)
        for step in plan.built_steps:
            own = [slots[slot] for slot in step.slots]
            self.steps.append((step, own, step.arguments(nodes, offset)))
            self.written.update(slot for slot, written in zip(own, step.writes, strict=True) if written)
        return [*[nodes[at].data for at in plan.inputs], *fresh]
