"""Operators, ufuncs and casts. Each factory takes the general function that its own falls back on."""

from collections.abc import Callable
from functools import cache
from typing import Any

from .. import ops
from ..dtypes import DType
from ..engine.binding import bind
from ..engine.evaluate import lock
from ..engine.frames import Element
from ..engine.rings import fresh
from ..lowering import nodes
from ..ops import Op
from ..schedule.tuning import TAPE_PIECES
from ..tape.instructions import Action
from .steps import COPYING, PACKING_ERRORS, Step, broadcast, in_dtype, locate_result, packer_for, step_for

Unary = Callable[..., Any]
Dual = Callable[..., Any]


def _nothing(*operands: Any) -> None:
    """The general function of a statement that is only tried."""


def _of_one(action: Action, op: Any, general: Unary) -> Unary:
    steps: dict[Element, Step | None] = {}

    def statement(x: Any, prepared: bool = False) -> Any:
        if frame := x._frame.result:
            if step := steps.get(frame.element):
                if element := step.result:
                    frame = frame.successors.get(element) or in_dtype(frame, element)
                result = fresh(frame)
                binding = result._binding
                if (to := binding.address or locate_result(binding, step) or binding.address) and (
                    a := x._binding.address
                ):
                    step.record((step.heading, frame.origin, to, x._place, a, b"", b""))
                    return result
            if not prepared:
                return prepare(x)
        return general(x)

    def prepare(x: Any) -> Any:
        element = x._frame.element
        if action is Action.MAP and (loop := nodes.plain_loop(op, element.dtype)) and loop[0] != element.dtype:
            converted = cast(x, loop[0])
            return general(x) if converted is None else statement(converted)
        with lock:
            steps[element] = step_for(action, op, element)
            if steps[element]:
                bind(x)
            return statement(x, True)

    return statement


def unary(op: Op, general: Unary) -> Unary:
    return _of_one(Action.MAP, op, general)


copy = _of_one(Action.COPY, None, _nothing)


@cache
def _caster(dtype: DType) -> Unary:
    return _of_one(Action.CAST, dtype, _nothing)


def cast(x: Any, dtype: DType) -> Any:
    """None unless it is small and stored."""
    return x if x._frame.dtype == dtype else _caster(dtype)(x)


def _loop(op: Op, x: Any, other: Any, reflected: bool) -> tuple[DType, ...] | None:
    """The dtypes that `x` and `other` are taken in, where one row can compute the op in them."""
    if type(other) is type(x):
        if not other._frame.result or other._frame.device is not x._frame.device:
            return None
        theirs = other._frame.dtype
    elif type(other) in nodes.SCALAR_TYPES:
        theirs = nodes.rule_dtype(other)
    else:
        return None
    loop = nodes.plain_loop(op, theirs, x._frame.dtype) if reflected else nodes.plain_loop(op, x._frame.dtype, theirs)
    return loop if loop and loop[0] == loop[1] else None


def _prepared_step(op: Op, x: Any, other: Any) -> Step | None:
    step = step_for(Action.MAP, op, x._frame.element)
    if step and type(other) is not type(x):
        step.packers[type(other)] = packer_for(x._frame.element)
    return step


def dual(op: Op, general: Dual, reflected: bool = False) -> Dual:
    """If it is `reflected`, the array comes first among its arguments and second among the op's."""
    steps: dict[Element, Step | None] = {}

    def statement(x: Any, other: Any, prepared: bool = False) -> Any:
        if frame := x._frame.result:
            if step := steps.get(frame.element):
                kind = type(other)
                if pack := step.packers.get(kind):
                    try:
                        b = pack(other)
                    except PACKING_ERRORS:
                        return general(x, other)
                    if element := step.result:
                        frame = frame.successors.get(element) or in_dtype(frame, element)
                    result = fresh(frame)
                    binding = result._binding
                    if (to := binding.address or locate_result(binding, step) or binding.address) and (
                        a := x._binding.address
                    ):
                        if reflected:
                            step.record((step.heading, frame.origin, to, step.immediate, b, x._place, a))
                        else:
                            step.record((step.heading, frame.origin, to, x._place, a, step.immediate, b))
                        return result
                elif (
                    kind is type(x)
                    and not reflected
                    and (other._frame.result is frame or (frame := broadcast(frame, other._frame.result)))
                ):
                    if element := step.result:
                        frame = frame.successors.get(element) or in_dtype(frame, element)
                    result = fresh(frame)
                    binding = result._binding
                    if (
                        (to := binding.address or locate_result(binding, step) or binding.address)
                        and (a := x._binding.address)
                        and (b := other._binding.address)
                    ):
                        step.record((step.heading, frame.origin, to, x._place, a, other._place, b))
                        return result
            if not prepared:
                return prepare(x, other)
        return general(x, other)

    def prepare(x: Any, other: Any) -> Any:
        loop, is_array = _loop(op, x, other, reflected), type(other) is type(x)
        if not loop or (is_array and (reflected or (x._frame.size * other._frame.size > 1 and not _joins(x, other)))):
            return general(x, other)
        if x._frame.dtype != loop[0] or (is_array and other._frame.dtype != loop[0]):
            a, b = cast(x, loop[0]), cast(other, loop[0]) if is_array else other
            return general(x, other) if a is None or b is None else statement(a, b)
        with lock:
            steps[x._frame.element] = step = _prepared_step(op, x, other)
            if step:
                bind(x, other) if is_array else bind(x)
            return statement(x, other, True)

    return statement


def _joins(x: Any, other: Any) -> bool:
    """Whether they broadcast to a small shape."""
    frame, theirs = x._frame.result, other._frame.result
    if theirs.element is not frame.element:
        theirs = theirs.successors.get(frame.element) or in_dtype(theirs, frame.element)
    return theirs is frame or broadcast(frame, theirs) is not None


def in_place(op: Op, replace: Dual, general: Dual) -> Dual:
    """A scalar is not changed, but `replace`d."""
    steps: dict[Element, Step | None] = {}

    def statement(x: Any, other: Any, prepared: bool = False) -> Any:
        if frame := x._frame.result:
            if not frame.ndim and x._owner is None:
                return replace(x, other)
            if (step := steps.get(frame.element)) and x._frame.writeable:
                kind = type(other)
                if len(step.pieces) > TAPE_PIECES:
                    step.launch_full_tape()
                if pack := step.packers.get(kind):
                    try:
                        b = pack(other)
                    except PACKING_ERRORS:
                        return general(x, other)
                    if to := x._binding.write_address:
                        step.record((step.heading, x._place, to, x._place, to, step.immediate, b))
                        return x
                elif (
                    kind is type(x)
                    and ((theirs := other._frame.result) is frame or broadcast(frame, theirs) is frame)
                    and (to := x._binding.write_address)
                    and (b := other._binding.address)
                ):
                    if b is to:  # they may overlap, so the operand is copied first
                        step.record((
                            *(COPYING, theirs.origin, step.scratch, other._place, b, b"", b""),
                            *(step.heading, x._place, to, x._place, to, theirs.origin, step.scratch),
                        ))  # fmt: skip
                    else:
                        step.record((step.heading, x._place, to, x._place, to, other._place, b))
                    return x
            if not prepared and x._frame.writeable:
                return prepare(x, other)
        return general(x, other)

    def prepare(x: Any, other: Any) -> Any:
        loop, is_array = _loop(op, x, other, False), type(other) is type(x)
        if not loop or not loop[0] == loop[-1] == x._frame.dtype:
            return general(x, other)
        if is_array and (converted := cast(other, loop[0])) is not other:
            return general(x, other) if converted is None else statement(x, converted)
        with lock:
            steps[x._frame.element] = step = _prepared_step(op, x, other)
            if step:
                bind(other, written=x) if is_array else bind(written=x)
            return statement(x, other, True)

    return statement


def power(general: Dual) -> Dual:
    """Which row it takes depends on a scalar exponent's value, as the program does for a large array."""
    plainly = dual(ops.power, general)
    simple = {op: _of_one(Action.MAP, op, _nothing) for each in nodes.SIMPLE_POWERS.values() for op in each}

    def statement(x: Any, exponent: Any) -> Any:
        kind = type(exponent)
        if not (frame := x._frame.result) or frame.dtype.kind != "f" or (kind is type(x) and not exponent._frame.ndim):
            return general(x, exponent)
        if kind is not int and kind is not float:
            return plainly(x, exponent) if kind is type(x) else general(x, exponent)
        if not (steps := nodes.SIMPLE_POWERS.get(exponent)):
            return plainly(x, exponent)
        result = x
        for op in steps:
            if (result := simple[op](result)) is None:
                return general(x, exponent)
        return result

    return statement
