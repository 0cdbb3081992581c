"""Copies that move or repeat elements. They are lazy, and fuse with what reads them."""

from typing import Any

from ..lowering import rearranging
from ..lowering.operands import as_node, as_window
from ..lowering.remembering import remembered
from ..ndarray import Array, wrap, wrap_new


def roll(a: Any, shift: Any, axis: Any = None) -> Array:
    """Shift elements along the axes, or through the flattened array; those that leave come back in."""
    return _roll(a, shift.item() if type(shift) is Array and not shift.ndim else shift, axis)


@remembered
def _roll(a: Any, shift: Any, axis: Any) -> Array:
    return wrap_new(rearranging.roll(as_window(a), shift, axis))


@remembered
def tile(A: Any, reps: Any) -> Array:
    """Repeat the whole array along each axis."""
    return wrap_new(rearranging.tile(as_node(A), reps))


@remembered
def repeat(a: Any, repeats: Any, axis: int | None = None) -> Array:
    """Repeat each element along an axis, or of the flattened array."""
    return wrap(rearranging.repeat(as_node(a), repeats, axis))
