"""Turns a function's arguments into arrays."""

from typing import Any

from ..lowering.operands import as_node, as_nodes, device_among
from ..ndarray import Array, wrap
from ..statements import elementwise as small


def as_array(value: Any, device: Any = None) -> Array:
    """The value as of now, as a scalar if it is 0-d; `device` is for host values only."""
    is_small_view = type(value) is Array and value._owner is not None and value._frame.element
    return copied if is_small_view and (copied := small.copy(value)) is not None else wrap(as_node(value, device))


def as_arrays(*values: Any) -> list[Array]:
    """The values as of now, on one device."""
    device = device_among(values)
    arrays = [as_array(value, device) for value in values]
    if any(each._frame.device is not arrays[0]._frame.device for each in arrays):
        as_nodes(*arrays)  # which raises
    return arrays


def inexact(a: Array) -> Array:
    return a if a.dtype.kind in "fc" else a.astype(float)


def destination(array: Any, name: str) -> Array:
    """The argument that function `name` writes to."""
    if not isinstance(array, Array):
        raise TypeError(f"{name} writes to an ha_ndarray array, not {type(array).__name__}")
    return array
