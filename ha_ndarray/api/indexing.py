"""Indexing functions. An index out of range raises IndexError at the call."""

from typing import Any

from ..engine.cells import window_of
from ..layout import Layout
from ..lowering import flat, selection
from ..lowering.nodes import SCALAR_TYPES
from ..lowering.operands import as_window, device_among
from ..lowering.remembering import remembered
from ..ndarray import Array, wrap
from .arguments import as_array, destination


def take(a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise") -> Array:
    """The elements at `indices` along an axis, or of the flattened array."""
    return (a if type(a) is Array else as_array(a, device_among((indices,)))).take(indices, axis, out, mode)


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Array:
    """For each slice along `axis`, the elements at that slice of `indices`."""
    return wrap(selection.get(*selection.along_axis(as_window(arr, device_among((indices,))), indices, axis)))


def put_along_axis(arr: Array, indices: Any, values: Any, axis: int | None) -> None:
    """Write `values` where `take_along_axis` would read."""
    window = window_of(destination(arr, "put_along_axis"))
    key = selection.along_axis(window, indices, axis)[1]
    if axis is None:
        window, key = flat.unflattened(window, key)
    selection.put(window, key, values)


def put(a: Array, ind: Any, v: Any, mode: str = "raise") -> None:
    """Write `v`, repeated as often as it takes, at the indices of the flattened array."""
    destination(a, "put").put(ind, v, mode)


@remembered
def _main_diagonal(a: Array) -> Array:
    window = window_of(a)
    shape, strides, offset = window.layout
    return wrap(window.with_layout(Layout((min(shape),), (sum(strides),), offset)))


def fill_diagonal(a: Array, val: Any, wrap: bool = False) -> None:
    """Write `val` along the main diagonal; with `wrap`, a tall matrix's starts again below each square."""
    shape = destination(a, "fill_diagonal").shape
    if len(shape) < 2 or (len(shape) > 2 and len(set(shape)) > 1):
        raise ValueError(f"the array must be a matrix or have axes of equal length, not shape {shape}")
    if type(val) in SCALAR_TYPES and a.size and not (wrap and shape[0] > shape[-1]):
        _main_diagonal(a)[:] = val
        return
    step = sum(shape[-1] ** power for power in range(len(shape)))
    a.flat[: None if wrap else shape[-1] ** len(shape) : step] = val
