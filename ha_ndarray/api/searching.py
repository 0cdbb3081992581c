"""Searching functions."""

from typing import Any

from .. import ops
from ..dtypes import BOOL
from ..lowering import compaction, elementwise, masking, reductions, statistics
from ..lowering.nodes import cast
from ..lowering.operands import as_node
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver_position, wrap, wrap_new
from ..statements import elementwise as small
from .scalars import numpys_for_scalars


@numpys_for_scalars
@remembered
def argmax(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The position of the first greatest element, or of the first NaN."""
    return deliver_position(reductions.position_of(ops.ARGMAX, as_node(a), axis, keepdims), out)


@numpys_for_scalars
@remembered
def argmin(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The position of the first least element, or of the first NaN."""
    return deliver_position(reductions.position_of(ops.ARGMIN, as_node(a), axis, keepdims), out)


@numpys_for_scalars
def nanargmax(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The position of the first greatest element that is not NaN."""
    return deliver_position(statistics.nan_position_of(ops.ARGMAX, as_node(a), axis, keepdims), out)


@numpys_for_scalars
def nanargmin(a: Any, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The position of the first least element that is not NaN."""
    return deliver_position(statistics.nan_position_of(ops.ARGMIN, as_node(a), axis, keepdims), out)


@numpys_for_scalars
@remembered
def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Array:
    """The number of elements that are not zero."""
    return wrap(reductions.total(ops.SUM, cast(as_node(a), BOOL), axis, None, keepdims))


def nonzero(a: Any) -> tuple[Array, ...]:
    """For each axis, the coordinates of the elements that are not zero. This waits for the device, to count them."""
    return tuple(map(wrap, compaction.nonzero(as_node(a))))


def flatnonzero(a: Any) -> Array:
    """`nonzero` of the flattened array."""
    return wrap(compaction.flat_nonzero(as_node(a)))


def argwhere(a: Any) -> Array:
    """`nonzero`, with a row of coordinates for each element."""
    return wrap(compaction.nonzero_rows(as_node(a)))


def where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    """Elements of `x` where the condition holds, and of `y` elsewhere. With neither, this is `nonzero`."""
    if x is None and y is None:
        return nonzero(condition)
    if x is None or y is None:
        raise ValueError("either both or neither of x and y should be given")
    if type(condition) is Array:
        if (result := small.where(condition, x, y)) is not None:
            return result
        if (selected := masking.apply(where, condition, x, y)) is not None:
            return selected
    return _where(condition, x, y)


@remembered
def _where(condition: Any, x: Any, y: Any) -> Array:
    return wrap_new(elementwise.where(condition, x, y))
