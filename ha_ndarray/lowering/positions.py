"""Advanced indexing: from a key with integer and boolean arrays to the positions that it selects."""

import math
import operator
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import cachetools
import numpy as np

from .. import dtypes, ops
from ..engine import cells, host
from ..engine.cells import Cell, Window
from ..engine.evaluate import evaluate, lock
from ..engine.rehearsal import Rehearsal
from ..graph import Node
from ..layout import Layout, Shape, collapsed, is_contiguous, permuted, span
from . import indexing, nodes
from .compaction import true_positions
from .nodes import cast, dual, dual_scalar
from .operands import read, upload
from .ranges import integer_range

_TABLED_ELEMENTS = 1 << 18
_HOST_POSITIONS = 2048
_PLAIN_BOUNDS = frozenset({int, type(None)})
_recent: cachetools.FIFOCache[Any, Selection] = cachetools.FIFOCache(128)


class Selection(NamedTuple):
    positions: Node  # in the storage, in the shape of the result
    distinct: bool


def index_array(item: Any, device: Any) -> Node | np.ndarray:
    """An array index as a node or, where its values are on the host, as a NumPy array."""
    array: Any = read(item) if isinstance(item, Cell) else item
    if type(array) is Node:
        nodes.require_device(device, array.spec)
    else:
        array = np.asarray(item)
        if not array.size and not isinstance(item, np.ndarray):
            array = array.astype(np.intp)
    if array.dtype.kind not in "biu":
        raise IndexError("arrays used as indices must be of integer (or boolean) type")
    return array


def bounds_checked(index: Node | np.ndarray, axis: int, extent: int, dtype: dtypes.DType, device: Any) -> Node:
    """Integer indices along an axis, as non-negative values of `dtype`."""
    low = high = 0
    if index.size:
        low, high = integer_range(index, -extent, extent - 1) if isinstance(index, Node) else (index.min(), index.max())
        if int(low) < -extent or int(high) >= extent:
            raise indexing.out_of_bounds(int(low if int(low) < -extent else high), axis, extent)
    node = cast(index, dtype) if isinstance(index, Node) else upload(index, device, dtype)
    return nodes.select(dual_scalar(ops.less, node, 0), dual_scalar(ops.add, node, extent), node) if low < 0 else node


def _scaled(index: Node, stride: int) -> Node:
    return index if stride == 1 else dual_scalar(ops.multiply, index, stride)


def _where_true(mask: Node | np.ndarray, covered: Shape, axis: int, dtype: dtypes.DType, device: Any) -> Node:
    if mask.shape != covered:
        require_mask_shape(mask.shape, covered, axis)
    return true_positions(mask, dtype) if isinstance(mask, Node) else upload(np.flatnonzero(mask), device, dtype)


def _offsets(flat: Node, covered: Layout) -> Node:
    """Those of the elements of `covered` at C-order positions."""
    if is_contiguous(covered):
        return flat
    shape, strides, _ = collapsed(covered)
    offsets = []
    for extent, stride in zip(shape[:0:-1], strides[:0:-1], strict=True):
        offsets.append(_scaled(dual_scalar(ops.remainder, flat, extent), stride))
        flat = dual_scalar(ops.floor_divide, flat, extent)
    return _sum([_scaled(flat, strides[0]), *offsets])


def require_mask_shape(mask: Shape, covered: Shape, first_axis: int) -> None:
    for axis, (given, extent) in enumerate(zip(mask, covered, strict=True), first_axis):
        if given not in (extent, 0):
            raise IndexError(
                f"boolean index did not match indexed array along axis {axis}; "
                f"size of axis is {extent} but size of corresponding boolean axis is {given}"
            )


def _sum(terms: Sequence[Node]) -> Node:
    total = terms[0]
    for term in terms[1:]:
        total = dual(ops.add, total, term)
    return total


def is_array(item: Any) -> bool:
    """For an item of a parsed key."""
    return type(item) in (Node, np.ndarray)


def _width(item: Any) -> int:
    """How many axes an item of a key indexes."""
    if is_array(item) and item.dtype.kind == "b":
        return item.ndim
    return item is not None and item is not Ellipsis


def parse(key: tuple[Any, ...], device: Any) -> list[Any]:
    """The key with each integer and sequence as an array."""
    items = []
    for item in key:
        if item is not None and item is not Ellipsis and not isinstance(item, slice):
            if not indexing.is_array_index(item):
                if not hasattr(item, "__index__"):
                    raise IndexError(indexing.INVALID_INDEX)
                item = operator.index(item)
            item = index_array(item, device)
        items.append(item)
    return items


def keep_indexed_axes(layout: Layout, items: list[Any]) -> tuple[Layout, list[tuple[Any, int, int]]]:
    """Apply the basic part of a key. Also returns each array, with its first axis after and before that."""
    ndim, used = len(layout.shape), sum(map(_width, items))
    if used > ndim:
        raise indexing.too_many_indices(ndim, used)
    basic: list[Any] = []
    arrays, after, before = [], 0, 0
    for item in items:
        width = ndim - used if item is Ellipsis else _width(item)
        if is_array(item):
            arrays.append((item, after, before))
        basic += [slice(None)] * width if is_array(item) else [item]
        after, before = after + width + (item is None), before + width
    kept = indexing.basic(layout, tuple(basic))
    assert kept
    return kept, arrays


def _of_every_axis(array: Any, window: Window, dtype: dtypes.DType, device: Any) -> Selection:
    """The usual case, `a[mask]` or a vector's `a[indices]`, where no axes need arranging."""
    layout = window.layout
    if is_mask := array.dtype.kind == "b":
        offsets = _offsets(_where_true(array, layout.shape, 0, dtype, device), layout)
    else:
        offsets = _scaled(bounds_checked(array, 0, layout.shape[0], dtype, device), layout.strides[0])
    positions = offsets if layout == window.storage.spec.layout else dual_scalar(ops.add, offsets, layout.offset)
    return Selection(positions, is_mask or array.size == 1)


@cache
def _own_positions() -> np.ndarray:
    return np.arange(_TABLED_ELEMENTS, dtype=np.int32)


def _select_on_host(window: Window, items: list[Any]) -> np.ndarray | None:
    """For a few integer indices that NumPy has, it finds the positions in a table sooner than rows are recorded."""
    layout, limit = window.layout, window.storage.device.target.tape_elements
    arrays = list(filter(is_array, items))
    if not layout.size or window.storage.size > _TABLED_ELEMENTS:
        return None
    if any(type(each) is Node or each.dtype.kind != "i" for each in arrays):
        return None
    few = layout.size <= _HOST_POSITIONS or len(arrays) == len(layout.shape)
    shapes = {each.shape for each in arrays} - {()}
    if not few or len(shapes) > 1 or not 0 < math.prod(*shapes or [()]) <= min(limit, _HOST_POSITIONS):
        return None
    return np.asarray(host.over(_own_positions(), dtypes.INT32, layout)[tuple(items)])


def _described(item: Any) -> Any:
    """What identifies an item of a key; None if it is on a device, or long."""
    if type(item) is np.ndarray:
        return (item.shape, item.dtype, item.tobytes()) if item.size <= _HOST_POSITIONS else None
    if type(item) is slice:
        bounds = item.start, item.stop, item.step
        return bounds if _PLAIN_BOUNDS.issuperset(map(type, bounds)) else None
    return None if type(item) is Node else (item,)


def select(window: Window, items: list[Any]) -> Selection:
    """The few positions that a key on the host selects are kept, as loops use the same key again."""
    owner, described = window.base._frame, tuple(map(_described, items))
    if None in described or Rehearsal.current:
        return _select(window, items)
    key = window.layout, owner.shape, owner.device, described
    with lock:
        if not (selection := _recent.get(key)):
            selection = _select(window, items)
            if selection.positions.spec.small and selection.positions.size <= _HOST_POSITIONS:
                evaluate(selection.positions)
                _recent[key] = selection
        return selection


def _select(window: Window, items: list[Any]) -> Selection:
    storage = window.storage
    dtype, device = dtypes.position_dtype(storage.size), storage.device
    if (on_host := _select_on_host(window, items)) is not None:
        return Selection(upload(on_host, device), on_host.size == 1)
    if len(items) == 1 and _width(array := items[0]) == len(window.layout.shape) and array.size:
        return _of_every_axis(array, window, dtype, device)
    layout, arrays = keep_indexed_axes(window.layout, items)
    spans = [range(axis, axis + _width(array)) for array, axis, _ in arrays]
    indexed = [axis for axes in spans for axis in axes]
    indices = []
    for (array, _, original_axis), axes in zip(arrays, spans, strict=True):
        if array.dtype.kind == "b":
            covered = permuted(layout, axes)
            array = _offsets(_where_true(array, covered.shape, original_axis, dtype, device), covered)
        indices.append(array)
    # NumPy does not check the values of an index array that is broadcast against an empty one.
    unused = not all(index.size for index in indices)
    offsets: list[Node] = []
    for (array, axis, original_axis), index in zip(arrays, indices, strict=True):
        if unused and index.ndim:
            index = nodes.full(index.shape, 0, dtype, device)
        elif array.dtype.kind != "b":
            index = _scaled(
                bounds_checked(array, original_axis, layout.shape[axis], dtype, device), layout.strides[axis]
            )
        offsets.append(index)
    try:
        block = np.broadcast_shapes(*[offset.shape for offset in offsets])
    except ValueError:
        shapes = " ".join(str(offset.shape) for offset in offsets)
        raise IndexError(
            f"shape mismatch: indexing arrays could not be broadcast together with shapes {shapes}"
        ) from None

    # The arrays' axes stay in place if the arrays are neighbours in the key, and otherwise come first.
    places = [at for at, item in enumerate(items) if is_array(item)]
    place = arrays[0][1] if places[-1] - places[0] < len(places) else 0
    rest = permuted(layout, [axis for axis in range(len(layout.shape)) if axis not in indexed])
    trailing = len(rest.shape) - place
    shape = (*rest.shape[:place], *block, *rest.shape[place:])
    terms = [nodes.reshape(offset, offset.shape + (1,) * trailing) for offset in offsets]
    if rest.size > 1:
        low, high = span(Layout(*rest[:2]))
        spread = [
            (*each[:place], *(fill,) * len(block), *each[place:]) for each, fill in ((rest.shape, 1), (rest.strides, 0))
        ]
        terms.append(cast(cells.view(nodes.iota((high - low,), device), Layout(spread[0], spread[1], -low)), dtype))
        rest = rest._replace(offset=rest.offset + low)
    total = nodes.broadcast_to(dual_scalar(ops.add, _sum(terms), rest.offset), shape)
    return Selection(total, all(array.dtype.kind == "b" or array.size == 1 for array, _, _ in arrays))


def gather(window: Window, key: tuple[Any, ...]) -> Node:
    elements = cells.gather(window.storage, select(window, parse(key, window.storage.device)).positions)
    return nodes.unary(window.part, elements) if window.part else elements
