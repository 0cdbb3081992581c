"""Operators, ufuncs and casts. Each factory takes the general function that its own falls back on."""

from collections.abc import Callable
from functools import cache
from typing import Any

from .. import ops
from ..dtypes import BOOL, DType
from ..engine.binding import bind
from ..engine.frames import Element
from ..engine.rings import fresh
from ..lowering import nodes
from ..ops import Op
from ..schedule.tuning import TAPE_PIECES
from ..tape.instructions import Action
from .steps import COPYING, PACKING_ERRORS, Step, broadcast, in_dtype, nothing, packer_for, retried, step_for

type Unary = Callable[[Any], Any]
type Dual = Callable[[Any, Any], Any]


def _of_one(action: Action, op: Any, general: Unary) -> Unary:
    steps: dict[Element, Step | None] = {}
    casts: dict[Element, Unary] = {}

    def statement(x: Any) -> Any:
        if not (frame := x._frame.result):
            return general(x)
        if step := steps.get(frame.element):
            if step.result:
                frame = frame.successors.get(step.result) or in_dtype(frame, step.result)
            result = fresh(frame)
            if (to := result._binding.address) and (a := x._binding.address):
                step.record((step.heading, frame.origin, to, x._place, a, b"", b""))
                return result
        return again(x)

    def again(x: Any) -> Any:
        element = x._frame.element
        if convert := casts.get(element):
            return general(x) if (converted := convert(x)) is None else statement(converted)
        if action is Action.MAP and (loop := nodes.plain_loop(op, element.dtype)) and loop[0] != element.dtype:
            casts[element] = _caster(loop[0])
            return again(x)

        def prepare() -> bool:
            steps[element] = step = steps.get(element) or step_for(action, op, element)
            return step is not None and bind(x)

        return retried(statement, general, prepare, x)

    return statement


def unary(op: Op, general: Unary) -> Unary:
    return _of_one(Action.MAP, op, general)


copy = _of_one(Action.COPY, None, nothing)


@cache
def _caster(dtype: DType) -> Unary:
    return _of_one(Action.CAST, dtype, nothing)


def cast(x: Any, dtype: DType) -> Any:
    """None unless it is small and stored."""
    return x if x._frame.dtype == dtype else _caster(dtype)(x)


def _loop(op: Op, x: Any, other: Any, reflected: bool) -> tuple[DType, ...] | None:
    """The dtypes that the op computes in, where one row can do that."""
    if type(other) is type(x):
        if reflected or not other._frame.result or other._frame.device is not x._frame.device:
            return None
        theirs = other._frame.dtype
    elif type(other) in nodes.SCALAR_TYPES:
        theirs = nodes.rule_dtype(other)
    else:
        return None
    loop = nodes.plain_loop(op, theirs, x._frame.dtype) if reflected else nodes.plain_loop(op, x._frame.dtype, theirs)
    return loop if loop and loop[0] == loop[1] else None


def _learn(steps: dict[Element, Step], op: Op, x: Any, other: Any) -> bool:
    """Enter the step for operands like these, if there is one."""
    element = x._frame.element
    if not (step := steps.get(element) or step_for(Action.MAP, op, element)):
        return False
    steps[element] = step
    if type(other) is not type(x) and type(other) not in step.packers:
        step.packers[type(other)] = packer_for(element)
    return True


def dual(op: Op, general: Dual, reflected: bool = False) -> Dual:
    """If it is `reflected`, the array comes first among its arguments and second among the op's."""
    steps: dict[Element, Step] = {}
    casts: dict[tuple[Element, Any], list[Unary | None]] = {}  # by the other's element, or by its type

    def statement(x: Any, other: Any) -> Any:
        if not (frame := x._frame.result):
            return general(x, other)
        if step := steps.get(frame.element):
            if type(other) is type(x):
                if not reflected and (other._frame.result is frame or (frame := broadcast(frame, other._frame.result))):
                    if step.result:
                        frame = frame.successors.get(step.result) or in_dtype(frame, step.result)
                    result = fresh(frame)
                    if (to := result._binding.address) and (a := x._binding.address) and (b := other._binding.address):
                        step.record((step.heading, frame.origin, to, x._place, a, other._place, b))
                        return result
            elif b := step.packers.get(type(other)):
                try:
                    b = b(other)
                except PACKING_ERRORS:
                    return general(x, other)
                if step.result:
                    frame = frame.successors.get(step.result) or in_dtype(frame, step.result)
                result = fresh(frame)
                if (to := result._binding.address) and (a := x._binding.address):
                    if reflected:
                        step.record((step.heading, frame.origin, to, step.immediate, b, x._place, a))
                    else:
                        step.record((step.heading, frame.origin, to, x._place, a, step.immediate, b))
                    return result
        return again(x, other)

    def again(x: Any, other: Any) -> Any:
        is_array = type(other) is type(x)
        if converts := casts.get(key := (x._frame.element, other._frame.element if is_array else type(other))):
            a, b = converts[0](x) if converts[0] else x, converts[1](other) if converts[1] else other
            return general(x, other) if a is None or b is None else statement(a, b)
        if not (loop := _loop(op, x, other, reflected)):
            return general(x, other)
        arrays = (x, other) if is_array else (x,)
        converts = [None if each._frame.dtype == loop[0] else _caster(loop[0]) for each in arrays]
        if any(converts):
            casts[key] = [*converts, None]
            return again(x, other)
        if (
            is_array
            and other._frame.result is not x._frame.result
            and not broadcast(x._frame.result, other._frame.result)
        ):
            return general(x, other)
        return retried(statement, general, lambda: _learn(steps, op, x, other) and bind(*arrays), x, other)

    return statement


def in_place(op: Op, replace: Dual, general: Dual) -> Dual:
    """A scalar is not changed, but `replace`d."""
    steps: dict[Element, Step] = {}

    def statement(x: Any, other: Any) -> Any:
        if not (frame := x._frame.result) or not x._frame.writeable:
            return general(x, other)
        if not frame.ndim and x._owner is None:
            return replace(x, other)
        if step := steps.get(frame.element):
            if len(step.pieces) > TAPE_PIECES:
                step.launch_full_tape()
            if type(other) is type(x):
                if (
                    ((theirs := other._frame.result) is frame or broadcast(frame, theirs) is frame)
                    and (to := x._binding.write_address)
                    and (b := other._binding.address)
                ):
                    if b is not to:
                        step.record((step.heading, x._place, to, x._place, to, other._place, b))
                    else:  # they may overlap, so the operand is copied first
                        step.record((
                            COPYING, theirs.origin, step.scratch, other._place, b, b"", b"",
                            step.heading, x._place, to, x._place, to, theirs.origin, step.scratch,
                        ))  # fmt: skip
                    return x
            elif b := step.packers.get(type(other)):
                try:
                    b = b(other)
                except PACKING_ERRORS:
                    return general(x, other)
                if to := x._binding.write_address:
                    step.record((step.heading, x._place, to, x._place, to, step.immediate, b))
                    return x
        return again(x, other)

    def again(x: Any, other: Any) -> Any:
        loop, is_array = _loop(op, x, other, False), type(other) is type(x)
        if not loop or not loop[0] == loop[-1] == x._frame.dtype:
            return general(x, other)
        if is_array and (converted := cast(other, loop[0])) is not other:
            return general(x, other) if converted is None else statement(x, converted)
        read = (other,) if is_array else ()
        return retried(statement, general, lambda: _learn(steps, op, x, other) and bind(*read, written=x), x, other)

    return statement


def power(general: Dual) -> Dual:
    """Which rows it takes depends on a scalar exponent's value, as the program does for a large array."""
    plainly = dual(ops.power, general)
    simple = {op: _of_one(Action.MAP, op, nothing) for each in nodes.SIMPLE_POWERS.values() for op in each}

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


def can_receive(out: Any, operands: tuple[Any, ...]) -> bool:
    """Whether a ufunc's result may as well be made first, and then copied to `out`."""
    frame, arrays = out._frame, 0
    for each in operands:
        if type(each) is type(out) and each._frame.element and each._frame.device is frame.device:
            arrays += 1
        elif type(each) not in nodes.SCALAR_TYPES:
            return False
    return bool(arrays and frame.element and frame.ndim and frame.writeable)


_choices: dict[Element, Step | None] = {}


def where(condition: Any, x: Any, y: Any, into: Any = None) -> Any:
    """For a mask, and two arrays of one dtype or one and a Python number that adapts to it. Else None.

    `into` is an array that the others broadcast to, and that they overlap only element for element.
    """
    kind = type(condition)
    array = x if type(x) is kind else y
    if type(array) is not kind or not (frame := array._frame.result) or condition._frame.dtype is not BOOL:
        return None
    element, mask = frame.element, condition._frame.result
    if mask is None or mask.device is not frame.device:
        return None
    mask = mask.successors.get(element) or in_dtype(mask, element)
    for each in (x, y):
        if type(each) is kind:
            frame = frame if each._frame.result is frame else broadcast(frame, each._frame.result)
        elif not (
            (type(each) is float and element.dtype.kind in "fc") or (type(each) is int and element.dtype.kind != "b")
        ):
            return None
        if frame is None:
            return None
    if not (frame := frame if mask is frame else broadcast(frame, mask)) or not frame.ndim:
        return None
    if into is not None and frame is not into._frame.result:
        return None
    if not (step := _choices.get(element)):
        if not (step := step_for(Action.MAP, ops.where, element)):
            return None
        _choices[element], step.packers[float] = step, packer_for(element)
    try:
        first = None if type(x) is kind else step.packers[float](x)
        second = None if type(y) is kind else step.packers[float](y)
    except PACKING_ERRORS:
        return None
    if len(step.pieces) > TAPE_PIECES:
        step.launch_full_tape()
    result = fresh(frame) if into is None else into
    if (
        (to := result._binding.address if into is None else into._binding.write_address)
        and (a := first or x._binding.address)
        and (b := second or y._binding.address)
        and (c := condition._binding.address)
    ):
        step.record((
            step.heading, result._place, to, step.immediate if first else x._place, a,
            step.immediate if second else y._place, b, condition._place, c, b"", b"", b"", b"", b"",
        ))  # fmt: skip
        return result
    return _where_again(condition, x, y, into)


def _where_again(condition: Any, x: Any, y: Any, into: Any) -> Any:
    arrays = [each for each in (condition, x, y) if type(each) is type(condition)]
    return retried(where, nothing, lambda: bind(*arrays, written=into), condition, x, y, into)
