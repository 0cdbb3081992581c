"""Turns a function's arguments into arrays."""

from typing import Any

from ..lowering.operands import as_node, as_nodes
from ..ndarray import Array, wrap


def as_array(value: Any, device: Any = None) -> Array:
    """The value as of now, as a scalar if it is 0-d; `device` is for host values only."""
    return wrap(as_node(value, device))


def as_arrays(*values: Any) -> list[Array]:
    """The values as of now, on one device."""
    return list(map(wrap, as_nodes(*values)))


def inexact(a: Array) -> Array:
    return a if a.dtype.kind in "fc" else a.astype(float)


def destination(array: Any, name: str) -> Array:
    """The argument that function `name` writes to."""
    if not isinstance(array, Array):
        raise TypeError(f"{name} writes to an ha_ndarray array, not {type(array).__name__}")
    return array
