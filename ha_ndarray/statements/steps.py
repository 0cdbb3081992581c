"""What is worked out once for each op and dtype, so that recording its rows takes only lookups."""

import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from ..dtypes import needs_float64
from ..engine.evaluate import lock
from ..engine.frames import Element, Frame, element_of, whole_frame
from ..engine.rehearsal import Rehearsal
from ..tape import instructions, rows
from ..tape.instructions import Action

type Packer = Callable[[Any], bytes]
COPYING = rows.heading(instructions.MOVES[Action.COPY], 2)
PACKING_ERRORS = struct.error, OverflowError, TypeError


class Step:
    __slots__ = ("heading", "immediate", "packers", "pieces", "record", "result", "scratch", "tape")

    def __init__(self, element: Element, heading: bytes, result: Element) -> None:
        self.tape = element.device.tape
        self.pieces: list[bytes] = self.tape.pieces
        self.record = self.pieces.extend
        self.heading = heading
        self.result = None if result is element else result
        self.immediate = rows.geometry(element.itemsize, (), (), immediate=True)
        self.packers: dict[type, Packer] = {}  # for the types of scalar that may be an operand
        self.scratch = rows.address(self.tape.arena.scratch)

    def launch_full_tape(self) -> None:
        with lock:
            self.tape.make_room()


def step_for(action: Action, op: Any, element: Element) -> Step | None:
    """For operands of one dtype; None if there is no such instruction."""
    with lock:
        return None if Rehearsal.current else _step_for(action, op, element)


@cache
def _step_for(action: Action, op: Any, element: Element) -> Step | None:
    if action in instructions.MOVES:
        return Step(element, COPYING if action is Action.COPY else rows.heading(instructions.MOVES[action], 3), element)
    instruction = instructions.find(action, op, element.dtype)
    if not instruction or len(set(instruction.operands[:2])) > 1:
        return None
    if needs_float64(instruction.result) and not element.device.target.has_float64:
        return None
    return Step(element, element.device.tape.heading(instruction), element_of(instruction.result, element.device))


def nothing(*operands: Any) -> None:
    """The general function of a statement that is only tried."""


class _Retry:
    statement: Any = None  # that is being tried again, by the thread that holds the lock


def retried(
    statement: Callable[..., Any], general: Callable[..., Any], prepare: Callable[[], bool], *operands: Any
) -> Any:
    """For a statement that lacked its step or an address. It gets one more try, if `prepare` could supply those."""
    with lock:
        if _Retry.statement is not statement and prepare():
            try:
                _Retry.statement = statement
                return statement(*operands)
            finally:
                _Retry.statement = None
    return general(*operands)


def packer_for(element: Element) -> Packer:
    """Of an immediate operand. It raises one of `PACKING_ERRORS` for a value that needs a closer look."""
    dtype = element.dtype
    if dtype.kind != "c":
        return struct.Struct(f"{dtype.char}{rows.IMMEDIATE_BYTES - dtype.itemsize}x").pack
    pack = struct.Struct(f"2{dtype.char.lower()}{rows.IMMEDIATE_BYTES - dtype.itemsize}x").pack
    return lambda value: pack(value.real, value.imag)


def in_dtype(frame: Frame, element: Element) -> Frame:
    """A result's frame in another dtype."""
    return frame.successor(element, whole_frame(element, frame.shape))


def broadcast(frame: Frame, other: Any) -> Frame | None:
    """The frame of a result that two results' frames broadcast to, if they have one dtype and it is small."""
    if other is None or other.element is not frame.element:
        return None
    if not other.ndim or not frame.ndim:
        return other if other.ndim else frame
    if joint := frame.successors.get(other):
        return joint
    first, second = ((1,) * (max(frame.ndim, other.ndim) - each.ndim) + each.shape for each in (frame, other))
    if any(a != b and a != 1 and b != 1 for a, b in zip(first, second, strict=True)):
        return None
    joint = whole_frame(frame.stored, tuple(map(max, first, second, strict=True)))
    return frame.successor(other, joint) if joint.element else None
