"""Manipulation functions that return views: a write to the result shows in the argument."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..lowering import views
from ..lowering.operands import as_window, as_windows
from ..lowering.remembering import remembered
from ..ndarray import Array, view_of, wrap


@remembered
def reshape(x: Any, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same elements in a new shape: a view if strides allow, else a copy."""
    return wrap(views.reshape(as_window(x), shape, order, copy))


@remembered
def ravel(a: Any, order: str = "C") -> Array:
    """The elements in one dimension: a view if they are contiguous, else a copy."""
    return wrap(views.ravel(as_window(a), order))


@remembered
def transpose(a: Any, axes: Any = None) -> Array:
    """Permute the axes; by default, reverse them."""
    return view_of(as_window(a), views.transpose, axes)


permute_dims = transpose


@remembered
def matrix_transpose(x: Any, /) -> Array:
    """Swap the last two axes."""
    return view_of(as_window(x), views.matrix_transpose)


@remembered
def swapaxes(a: Any, axis1: int, axis2: int) -> Array:
    """Swap two axes."""
    return view_of(as_window(a), views.swap_axes, axis1, axis2)


@remembered
def moveaxis(a: Any, source: Any, destination: Any) -> Array:
    """Move axes to new places; the others keep their order."""
    return view_of(as_window(a), views.move_axes, source, destination)


@remembered
def rollaxis(a: Any, axis: int, start: int = 0) -> Array:
    """Move an axis to just before the one at `start`."""
    rank = ndim(a)
    axis, start = normalize_axis_index(axis, rank), rank if start == rank else normalize_axis_index(start, rank)
    return moveaxis(a, axis, start - (axis < start))


@remembered
def rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> Array:
    """Rotate by `k` quarter turns, from the first of the axes towards the second."""
    if len(axes) != 2:
        raise ValueError("len(axes) must be 2.")
    first, second = normalize_axis_tuple(axes, ndim(m))
    flipped = flip(m, [(), second, (first, second), first][k % 4])
    return swapaxes(flipped, first, second) if k % 2 else flipped


def along(a: Array, axis: int, part: slice) -> Array:
    """A slice of one axis, which must not be negative."""
    return a[(*(slice(None),) * axis, part)]


@remembered
def flip(m: Any, axis: Any = None) -> Array:
    """Reverse the elements along the axes; by default, along all."""
    flipped = view_of(as_window(m), views.flip, axis)
    return flipped if flipped.ndim else flipped[()]


@remembered
def flipud(m: Any) -> Array:
    """Reverse the first axis."""
    return flip(m, 0)


@remembered
def fliplr(m: Any) -> Array:
    """Reverse the second axis."""
    return flip(m, 1)


@remembered
def squeeze(a: Any, axis: Any = None) -> Array:
    """Remove axes of length one; by default, all of them."""
    return view_of(as_window(a), views.squeeze, axis)


@remembered
def expand_dims(a: Any, axis: Any = 0) -> Array:
    """Insert axes of length one."""
    return view_of(as_window(a), views.expand_dims, axis)


@remembered
def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of a diagonal, which becomes the last axis."""
    return wrap(as_window(a)).diagonal(offset, axis1, axis2)


@remembered
def broadcast_to(array: Any, shape: Any, subok: bool = False) -> Array:
    """A read-only view of `array` in a shape that it broadcasts to."""
    return wrap(views.broadcast_to(as_window(array), shape))


def broadcast_shapes(*shapes: Any) -> tuple[int, ...]:
    """The shape that these broadcast to."""
    return np.broadcast_shapes(*shapes)


@remembered
def broadcast_arrays(*arrays: Any, subok: bool = False) -> tuple[Array, ...]:
    """The arrays in their common shape; those that had to grow are read-only."""
    windows = as_windows(*arrays)
    common = np.broadcast_shapes(*[window.layout.shape for window in windows])
    return tuple(wrap(each if each.layout.shape == common else views.broadcast_to(each, common)) for each in windows)


@remembered
def sliding_window_view(x: Any, window_shape: Any, axis: Any = None) -> Array:
    """A read-only view of every window of this shape; the windows' axes come last."""
    window = as_window(x)
    return wrap(window.with_layout(views.sliding_windows(window.layout, window_shape, axis), writeable=False))


def shape(a: Any) -> tuple[int, ...]:
    """The extent of each axis."""
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: Any) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: Any, axis: Any = None) -> int:
    """The number of elements, in all or along some axes."""
    extents = shape(a)
    return math.prod(extents[each] for each in views.as_axes(axis, len(extents)))


def iterable(y: Any) -> bool:
    """Whether `y` can be iterated over."""
    return y.ndim > 0 if isinstance(y, Array) else bool(np.iterable(y))
