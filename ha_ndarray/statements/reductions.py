"""Reductions of whole arrays, and products of vectors and matrices. Each returns None unless it is that simple."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from .. import ops
from ..engine import taped_routines
from ..engine.binding import bind
from ..engine.cells import Cell
from ..engine.frames import Element, Frame, whole_frame
from ..engine.rings import fresh
from ..tape import rows
from ..tape.instructions import Action
from .steps import Step, nothing, retried, step_for

_products: dict[Element, Step | None] = {}


def _whole(reduction: ops.Reduction, kinds: str) -> Callable[[Any], Any]:
    """`kinds` has the characters of the dtypes that it keeps."""
    steps: dict[Element, Step | None] = {}

    def statement(x: Any) -> Any:
        frame = x._frame
        if not frame.element or (frame.ndim > 1 and frame is not frame.result):
            return None
        if step := steps.get(frame.element):
            result = fresh(frame.element.scalar)
            if (to := result._binding.address) and (a := x._binding.address):
                step.record((step.heading, result._place, to, x._place, a, b"", b""))
                return result
        return again(x, frame.element) if frame.dtype.char in kinds else None

    def again(x: Any, element: Element) -> Any:
        def prepare() -> bool:
            steps[element] = step = steps.get(element) or step_for(Action.REDUCE, reduction, element)
            return step is not None and bind(x)

        return retried(statement, nothing, prepare, x)

    return statement


total = _whole(ops.SUM, "lLqQfdFD")
greatest = _whole(ops.MAX, "?bBhHiIlLqQfdFD")
least = _whole(ops.MIN, "?bBhHiIlLqQfdFD")
any_of = _whole(ops.SUM, "?")
all_of = _whole(ops.PROD, "?")


def tried[Function: Callable[..., Any]](statement: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Has a reduction try the statement first, if an array is its only argument."""

    def decorator(function: Function) -> Function:
        @wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            alone = len(arguments) == 1 and not options and type(arguments[0]) is Cell._array_type
            if alone and (result := statement(arguments[0])) is not None:
                return result
            return function(*arguments, **options)

        return cast(Function, call)

    return decorator


def _product_frames(a: Frame, b: Frame) -> Any:
    """Those of the result and of the transpose of `b`, or False."""
    if not (0 < a.ndim <= 2 and 0 < b.ndim <= 2 and a.shape[-1] == b.shape[0]):
        return False
    result = whole_frame(a.stored, a.shape[:-1] + b.shape[1:])
    if not result.element or not taped_routines.has_few_terms(result.size * b.shape[0], a.device):
        return False
    return a.successor((b,), (result, b.transposed()))


def product(x: Any, y: Any) -> Any:
    """A row multiplies its first input by the transpose of its second."""
    if type(y) is not type(x):
        return None
    left, right = x._frame, y._frame
    if left.stored is not right.stored or not left.geometry or not right.geometry:
        return None
    if left.ndim == 1 and left.result is right.result and left.element:
        frame = left.element.scalar
    elif frames := left.successors.get((right,)) or _product_frames(left, right):
        frame = frames[0]
    else:
        return None
    if step := _products.get(left.stored):
        first, second = (y, x) if right.ndim == 1 else (x, y)
        place = second._place if right.ndim == 1 else rows.place(frames[1].geometry, y._offset)
        result = fresh(frame)
        if (to := result._binding.address) and (a := first._binding.address) and (b := second._binding.address):
            step.record((step.heading, frame.origin, to, first._place, a, place, b))
            return result
    return _product_again(x, y, left.stored)


def _product_again(x: Any, y: Any, element: Element) -> Any:
    def prepare() -> bool:
        _products[element] = step = _products.get(element) or step_for(Action.PRODUCT, ops.SUM, element)
        return step is not None and bind(x, y)

    return retried(product, nothing, prepare, x, y)
