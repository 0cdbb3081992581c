"""Basic indexing: integers, slices, None and the ellipsis."""

import operator
from typing import Any

import numpy as np

from ..engine.cells import Cell
from ..graph import Node
from ..layout import Layout, new_tuple
from .views import rank_checked

_ARRAY_INDICES = Cell | Node | np.ndarray | list | tuple | range | bool | np.bool_
INVALID_INDEX = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean arrays "
    "are valid indices"
)


def out_of_bounds(index: int, axis: int, extent: int) -> IndexError:
    return IndexError(f"index {index} is out of bounds for axis {axis} with size {extent}")


def too_many_indices(ndim: int, count: int) -> IndexError:
    return IndexError(f"too many indices for array: array is {ndim}-dimensional, but {count} were indexed")


def is_array_index(item: Any) -> bool:
    return isinstance(item, _ARRAY_INDICES)


def basic(layout: Layout, key: tuple[Any, ...]) -> Layout | None:
    """The layout that `key` selects, or None if it holds an array or a boolean."""
    old_shape, old_strides, offset = layout
    ndim = len(old_shape)
    if len(key) == 1 and ndim and type(row := key[0]) is int and 0 <= row < old_shape[0]:
        return new_tuple(Layout, (old_shape[1:], old_strides[1:], offset + row * old_strides[0]))
    shape: list[int] = []
    strides: list[int] = []
    axis, expanded = 0, False
    for item in key:
        if item is None:
            shape.append(1)
            strides.append(0)
            continue
        kind = type(item)
        if kind is not slice and kind is not int:
            if any(map(is_array_index, key)):
                return None
            if item is Ellipsis:
                if expanded:
                    raise IndexError("an index can only have a single ellipsis ('...')")
                end = axis + max(0, ndim - _indexed_axes(key))
                shape += old_shape[axis:end]
                strides += old_strides[axis:end]
                axis, expanded = end, True
                continue
            if not hasattr(item, "__index__"):
                raise IndexError(INVALID_INDEX)
            item = operator.index(item)
        if axis >= ndim:
            raise too_many_indices(ndim, _indexed_axes(key))
        extent, stride = old_shape[axis], old_strides[axis]
        if kind is slice:
            start, stop, step = item.indices(extent)
            length = stop - start if step == 1 and stop >= start else len(range(start, stop, step))
            shape.append(length)
            strides.append(stride * step if length > 1 else stride)
            offset += start * stride
        elif -extent <= item < extent:
            offset += item % extent * stride
        else:
            raise out_of_bounds(item, axis, extent)
        axis += 1
    selected = new_tuple(Layout, (tuple(shape) + old_shape[axis:], tuple(strides) + old_strides[axis:], offset))
    return rank_checked(selected) if len(shape) > axis else selected


def _indexed_axes(key: tuple[Any, ...]) -> int:
    return sum(item is not None and item is not Ellipsis for item in key)
