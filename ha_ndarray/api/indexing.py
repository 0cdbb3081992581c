"""Indexing functions. An index out of range raises IndexError at the call."""

from typing import Any

from ..engine.cells import window_of
from ..lowering import selection
from ..lowering.operands import as_window, device_among
from ..ndarray import Array, deliver, wrap


def take(a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise") -> Array:
    """The elements at `indices` along an axis, or of the flattened array."""
    return deliver(selection.take(as_window(a, device_among((indices,))), indices, axis, mode), out, "take")


def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Array:
    """For each slice along `axis`, the elements at that slice of `indices`."""
    return wrap(selection.get(*selection.along_axis(as_window(arr, device_among((indices,))), indices, axis)))


def put_along_axis(arr: Array, indices: Any, values: Any, axis: int | None) -> None:
    """Write `values` where `take_along_axis` would read."""
    if not isinstance(arr, Array):
        raise TypeError(f"put_along_axis writes to an ha_ndarray array, not {type(arr).__name__}")
    window, key = selection.along_axis(window_of(arr), indices, axis)
    selection.put(window, key, values)
    if window.base is not window_of(arr).base:  # flattening took a copy
        arr[...] = wrap(window).reshape(arr.shape)
