"""Operations that only change a layout, with NumPy's checks of their arguments."""

import math
import operator
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import layout as layouts
from .. import ops
from ..dtypes import DType
from ..engine import cells
from ..engine.cells import Window
from ..graph import MAX_RANK
from ..layout import Layout, Shape, is_contiguous, permuted
from . import nodes
from .operands import read_window

_reshaped = lru_cache(4096)(layouts.reshaped)


def as_shape(shape: Any) -> Shape:
    if isinstance(shape, Iterable) and getattr(shape, "ndim", None) != 0:
        return tuple([operator.index(extent) for extent in shape])
    return (operator.index(shape),)


def as_axes(axis: Any, ndim: int) -> tuple[int, ...]:
    """Ascending axes from None, an integer or several."""
    if type(axis) is int:
        return (normalize_axis_index(axis, ndim),)
    return tuple(range(ndim)) if axis is None else tuple(sorted(normalize_axis_tuple(axis, ndim)))


def reduced_axes(axis: Any, ndim: int) -> tuple[int, ...]:
    """`as_axes` where NumPy lets a 0-d array have an axis."""
    return () if not ndim and axis in (0, -1) else as_axes(axis, ndim)


def rank_checked(layout: Layout) -> Layout:
    if len(layout.shape) > MAX_RANK:
        raise ValueError(f"an array has at most {MAX_RANK} dimensions, found {len(layout.shape)}")
    return layout


def resolve_shape(shape: Any, size: int) -> Shape:
    """`shape` with its one negative extent filled in."""
    given = as_shape(shape)
    unknown = [axis for axis, extent in enumerate(given) if extent < 0]
    if len(unknown) > 1:
        raise ValueError("can only specify one unknown dimension")
    known = math.prod([extent for extent in given if extent >= 0])
    resolved = tuple([size // known if extent < 0 and known else extent for extent in given])
    if math.prod(resolved) != size or (unknown and not known):
        raise ValueError(f"cannot reshape array of size {size} into shape {given}")
    return resolved


def check_order(order: Any, allowed: str = "CFAK") -> str:
    if order is None:
        return "C"
    if not isinstance(order, str) or len(order) != 1 or order.upper() not in allowed:
        raise ValueError(f"order must be one of {', '.join(map(repr, allowed))} (got {order!r})")
    return order.upper()


def has_order(layout: Layout, order: Any) -> bool:
    """Whether a layout will do for `order` without a copy."""
    order = "K" if order is None else check_order(order)
    return order in "AK" or is_contiguous(layout if order == "C" else transpose(layout))


def element_order(layout: Layout, order: Any) -> tuple[int, ...]:
    """The axes, slowest first, in which `order` lists the elements."""
    axes, order = tuple(range(len(layout.shape))), check_order(order)
    if order == "K":
        moving = iter(
            sorted((axis for axis in axes if layout.strides[axis]), key=lambda axis: -abs(layout.strides[axis]))
        )
        return tuple(next(moving) if layout.strides[axis] else axis for axis in axes)
    return axes[::-1] if _is_fortran(layout, order) else axes


def _is_fortran(layout: Layout, order: str) -> bool:
    if order == "A":
        return layouts.is_contiguous(transpose(layout)) and not layouts.is_contiguous(layout)
    return order == "F"


def reshape(window: Window, shape: Any, order: Any = "C", copy: bool | None = None) -> Window:
    shape = resolve_shape(shape, window.layout.size)
    if order != "C" and _is_fortran(window.layout, check_order(order, "CFA")):
        flipped = reshape(window.with_layout(transpose(window.layout)), shape[::-1], "C", copy)
        return flipped.with_layout(transpose(flipped.layout))
    if not copy:
        if layout := _reshaped(Layout(*window.layout[:2]), shape):
            return window.with_layout(rank_checked(Layout(shape, layout.strides, window.layout.offset)))
        if copy is not None:
            raise ValueError("Unable to avoid creating a copy while reshaping.")
    return cells.new_window(nodes.reshape(read_window(window), shape))


def ravel(window: Window, order: Any = "C", copy: bool = False) -> Window:
    layout = permuted(window.layout, element_order(window.layout, order))
    return reshape(window.with_layout(layout), -1, copy=copy or not layouts.is_contiguous(layout))


def reinterpreted(window: Window, dtype: DType) -> Window:
    stored = window.storage.dtype
    if not {stored, dtype} <= ops.BITS_AS.keys() or stored.itemsize != dtype.itemsize:
        raise TypeError(
            f"cannot view {stored} memory as {dtype}: only dtypes of one size, and neither float16 nor complex, "
            "can share memory; asarray(x.numpy().view(dtype)) makes a copy"
        )
    return window._replace(part=None if dtype == stored else ops.BITS_AS[dtype])


def transpose(layout: Layout, axes: Any = None) -> Layout:
    if axes is None:
        return Layout(layout.shape[::-1], layout.strides[::-1], layout.offset)
    axes = as_shape(axes)
    if len(axes) != len(layout.shape):
        raise ValueError(f"axes {axes} don't match an array of shape {layout.shape}")
    return permuted(layout, normalize_axis_tuple(axes, len(axes)))


def swap_axes(layout: Layout, first: int, second: int) -> Layout:
    axes = list(range(len(layout.shape)))
    first, second = normalize_axis_index(first, len(axes)), normalize_axis_index(second, len(axes))
    axes[first], axes[second] = second, first
    return permuted(layout, axes)


def matrix_transpose(layout: Layout) -> Layout:
    if len(layout.shape) < 2:
        raise ValueError(f"a matrix transpose needs at least 2 dimensions, found shape {layout.shape}")
    return swap_axes(layout, -1, -2)


def move_axes(layout: Layout, source: Any, destination: Any) -> Layout:
    ndim = len(layout.shape)
    sources = normalize_axis_tuple(source, ndim, "source")
    destinations = normalize_axis_tuple(destination, ndim, "destination")
    if len(sources) != len(destinations):
        raise ValueError("`source` and `destination` arguments must have the same number of elements")
    moved = dict(zip(destinations, sources, strict=True))
    others = iter([axis for axis in range(ndim) if axis not in sources])
    return permuted(layout, [moved[axis] if axis in moved else next(others) for axis in range(ndim)])


def flip(layout: Layout, axis: Any = None) -> Layout:
    strides, offset = list(layout.strides), layout.offset
    for each in as_axes(axis, len(strides)):
        offset += max(layout.shape[each] - 1, 0) * strides[each]
        strides[each] = -strides[each]
    return Layout(layout.shape, tuple(strides), offset)


def squeeze(layout: Layout, axis: Any = None) -> Layout:
    axes = reduced_axes(axis, len(layout.shape))
    if axis is not None and any(layout.shape[each] != 1 for each in axes):
        raise ValueError(f"cannot squeeze out axis {axis} of shape {layout.shape}: its size is not equal to one")
    return permuted(layout, [each for each, extent in enumerate(layout.shape) if extent != 1 or each not in axes])


def expand_dims(layout: Layout, axis: Any) -> Layout:
    shape, strides = list(layout.shape), list(layout.strides)
    added = as_shape(axis)
    for each in as_axes(added, len(shape) + len(added)):
        shape.insert(each, 1)
        strides.insert(each, 0)
    return rank_checked(Layout(tuple(shape), tuple(strides), layout.offset))


def broadcast_to(window: Window, shape: Any) -> Window:
    shape = as_shape(shape)
    if min(shape, default=0) < 0:
        raise ValueError("all elements of broadcast shape must be non-negative")
    return window.with_layout(rank_checked(layouts.broadcast(window.layout, shape)), writeable=False)


def diagonal(layout: Layout, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Layout:
    ndim, offset = len(layout.shape), operator.index(offset)
    if ndim < 2:
        raise ValueError(f"a diagonal needs at least 2 dimensions, found shape {layout.shape}")
    if normalize_axis_index(axis1, ndim) == normalize_axis_index(axis2, ndim):
        raise ValueError("axis1 and axis2 cannot be the same")
    (*shape, rows, columns), (*strides, down, right), start = move_axes(layout, (axis1, axis2), (-2, -1))
    length = max(0, min(rows + min(offset, 0), columns - max(offset, 0)))
    return Layout(
        (*shape, length), (*strides, down + right), start + (offset * right if offset > 0 else -offset * down)
    )


def sliding_windows(layout: Layout, window_shape: Any, axis: Any) -> Layout:
    lengths, ndim = as_shape(window_shape), len(layout.shape)
    axes = range(ndim) if axis is None else normalize_axis_tuple(axis, ndim, allow_duplicate=True)
    if len(lengths) != len(axes):
        raise ValueError(f"window shape {lengths} needs one length for each of {len(axes)} axes")
    shape = list(layout.shape)
    for each, length in zip(axes, lengths, strict=True):
        if not 0 <= length <= shape[each]:
            raise ValueError(f"window shape {lengths} does not fit in an array of shape {layout.shape}")
        shape[each] -= length - 1
    return rank_checked(
        Layout((*shape, *lengths), (*layout.strides, *[layout.strides[a] for a in axes]), layout.offset)
    )


def edges(layout: Layout, count: int) -> tuple[Layout, Shape]:
    """The first and last `count` elements along each axis that is longer than both, and their joined shape."""
    shape: list[int] = []
    strides: list[int] = []
    for extent, stride in zip(layout.shape, layout.strides, strict=True):
        shape += [2, count] if extent > 2 * count else [extent]
        strides += [(extent - count) * stride, stride] if extent > 2 * count else [stride]
    return Layout(tuple(shape), tuple(strides), layout.offset), tuple(np.minimum(layout.shape, 2 * count).tolist())
