"""Functions that make or convert indices."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..lowering import selection, views
from ..lowering.compaction import coordinates_of
from ..lowering.operands import as_node, as_windows, device_among
from ..lowering.ranges import integer_range, within
from ..ndarray import Array, wrap
from .arguments import as_array, as_arrays
from .creation import arange, ones, tri
from .matrices import meshgrid
from .searching import flatnonzero, nonzero
from .views import shape


def ix_(*args: Any) -> tuple[Array, ...]:
    """Indices that select the cross product of these indices or masks, one for each axis."""
    typed = [each if hasattr(each, "dtype") or np.size(each) else np.asarray(each, np.intp) for each in args]
    vectors = list(map(wrap, as_windows(*typed)))
    if any(vector.ndim != 1 for vector in vectors):
        raise ValueError("Cross index must be 1 dimensional")
    vectors = [flatnonzero(each) if each.dtype.kind == "b" else each for each in vectors]
    return meshgrid(*vectors, copy=False, sparse=True, indexing="ij")


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices at and below the `k`-th diagonal of an `n` by `m` matrix."""
    return nonzero(tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The indices at and above the `k`-th diagonal of an `n` by `m` matrix."""
    return nonzero(~tri(n, m, k - 1, bool))


def tril_indices_from(arr: Any, k: int = 0) -> tuple[Array, ...]:
    """`tril_indices` for the shape of a matrix."""
    return nonzero(_lower_triangle(arr, k))


def triu_indices_from(arr: Any, k: int = 0) -> tuple[Array, ...]:
    """`triu_indices` for the shape of a matrix."""
    return nonzero(~_lower_triangle(arr, k - 1))


def _lower_triangle(matrix: Any, k: int) -> Array:
    if len(extents := shape(matrix)) != 2:
        raise ValueError("input array must be 2-d")
    return tri(extents[0], extents[1], k, bool, device=device_among((matrix,)))


def mask_indices(n: int, mask_func: Callable[[Array, int], Any], k: int = 0) -> tuple[Array, ...]:
    """The indices of the elements that a function such as `triu` keeps in an `n` by `n` matrix."""
    return nonzero(mask_func(ones((n, n), int), k))


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """The indices of the main diagonal."""
    return (arange(n),) * ndim


def diag_indices_from(arr: Any) -> tuple[Array, ...]:
    """`diag_indices` for an array whose axes have one length."""
    if len(extents := shape(arr)) < 2 or len(set(extents)) > 1:
        raise ValueError(f"the array must have two or more axes of equal length, not shape {extents}")
    return (arange(extents[0], device=device_among((arr,))),) * len(extents)


def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[Array, ...]:
    """The coordinates of flat indices. This waits for the device, to check them."""
    extents = views.as_shape(shape)
    flat = as_node(_checked(as_array(indices), math.prod(extents), "raise"))
    step = 1 if views.check_order(order, "CF") == "C" else -1
    return tuple(map(wrap, coordinates_of(flat, extents[::step])[::step]))


def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C") -> Array:
    """The flat indices of coordinates. Mode 'raise' waits for the device, to check them."""
    extents = views.as_shape(dims)
    modes = [mode] * len(extents) if isinstance(mode, str) else mode
    if not len(multi_index) == len(modes) == len(extents):
        raise ValueError(f"multi_index and mode must have one entry for each of the {len(extents)} dimensions")
    if math.prod(extents) > np.iinfo(np.intp).max:
        raise ValueError(f"an array of shape {extents} is too large to index")
    axes = list(zip(as_arrays(*multi_index), extents, modes, strict=True))
    result: Any = 0
    for index, extent, each in axes if views.check_order(order, "CF") == "C" else reversed(axes):
        result = result * extent + _checked(index, extent, each)
    return wrap(within(as_node(result), 0, math.prod(extents) - 1))


def _checked(index: Array, extent: int, mode: str) -> Array:
    if index.dtype.kind not in "biu":
        raise TypeError("only int indices permitted")
    node = as_node(selection.bounded_index(index.astype(np.intp), extent, mode, index.device))
    if node.size:
        low, high = integer_range(node, 0, extent - 1)
        if low < 0 or high >= extent:
            raise ValueError(f"index {low if low < 0 else high} is out of bounds for size {extent}")
    return wrap(node)
