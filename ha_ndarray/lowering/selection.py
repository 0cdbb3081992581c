"""`a[key]` and `a[key] = value`, and the functions that are forms of them."""

import math
import operator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes, ops
from ..engine import cells, storing
from ..engine.cells import Cell, Window, is_scalar, window_of
from ..engine.equality import are_equal
from ..engine.evaluate import evaluate_beneath_view, lock
from ..graph import SHARED_WEIGHT, Node
from . import elementwise, indexing, masking, nodes, positions, views, writes
from .nodes import cast, dual, dual_scalar
from .operands import as_node, dtype_of, read, read_window
from .positions import gather
from .ranges import within


def get(window: Window, key: Any) -> Node | Window:
    key = key if type(key) is tuple else (key,)
    layout = indexing.basic(window.layout, key)
    if layout is None:
        if _selects_a_view(key, len(window.layout.shape)):
            return get(window, tuple(operator.index(item) if indexing.is_array_index(item) else item for item in key))
        elements = gather(window, key)
        return elements if elements.shape or not any(item is Ellipsis for item in key) else cells.new_window(elements)
    view = window.with_layout(layout)
    return view if layout.shape or any(item is Ellipsis for item in key) else read_window(view)


def get_uncounted(array: Cell, key: Any) -> Any:
    """`array[key]` as a selection whose count is not known yet, if it can be one. Else None."""
    key = key if type(key) is tuple else (key,)
    if not _starts_with_mask(key):
        return masking.view(array, key)
    window = cells.viewable(array)
    storage = window.storage
    items = positions.parse(key, storage.spec.device)
    if storage.weight >= SHARED_WEIGHT or not (covered := _under_first_mask(window, items)):
        return None
    mask = cells.private(items[0])
    whole = cells.new_cell(read(array) if len(key) == 1 else read_window(covered), Cell._array_type)
    return masking.select(whole, mask, partial(_gather_from, storage, window[1:], (mask, *key[1:])))


def _gather_from(storage: Node, placement: tuple[Any, ...], key: tuple[Any, ...]) -> Node:
    return gather(Window(cells.new_cell(storage), *placement), key)


def _starts_with_mask(key: tuple[Any, ...]) -> bool:
    """Whether a mask on a device is the first item, and the only array."""
    if not key or not isinstance(key[0], Cell) or key[0]._frame.dtype.kind != "b" or not key[0]._frame.ndim:
        return False
    return len(key) == 1 or all(item is None or item is ... or type(item) is slice for item in key[1:])


def _under_first_mask(window: Window, items: list[Any]) -> Window | None:
    """What the rest of the key makes of the window, unless that is empty or the mask does not fit it."""
    if len(items) > 1:
        window = window.with_layout(positions.keep_indexed_axes(window.layout, items)[0])
    shape = window.layout.shape
    return window if 0 not in shape and shape[: items[0].ndim] == items[0].shape else None


def _selects_a_view(key: tuple[Any, ...], ndim: int) -> bool:
    """Whether NumPy would give a view: the key's only arrays stand for integer scalars, and it is no one element."""
    for item in filter(indexing.is_array_index, key):
        if not (isinstance(item, Cell) and is_scalar(item) and window_of(item).storage.dtype.kind in "iu"):
            return False
    return len(key) != ndim or any(item is None or item is ... or type(item) is slice for item in key)


def put(window: Window, key: Any, value: Any) -> None:
    writes.require_writeable(window)
    key = key if type(key) is tuple else (key,)
    layout = indexing.basic(window.layout, key)
    if layout is not None:
        if not layout.shape and Ellipsis not in key:
            writes.require_one_value(value)
        writes.assign(window.with_layout(layout), value)
        return
    value = np.asarray(value) if isinstance(value, np.generic) else value  # here NumPy casts it unchecked
    items = positions.parse(key, window.storage.device)
    rank = value._frame.ndim if isinstance(value, Cell) else np.ndim(value)
    if not rank and _put_under_mask(window, items, value):
        return
    if rank and _starts_with_mask(key) and _put_uncounted(window, items, value, rank):
        return
    selection = positions.select(window, items)
    if rank > 1 and len(items) == 1 and items[0].dtype.kind == "b" and items[0].shape == window.layout.shape:
        raise TypeError(f"an assignment through a mask of every axis takes 0 or 1 dimensions, not {rank}")
    shape = selection.positions.shape
    if rank > len(shape) and 0 in np.shape(value)[rank - len(shape) :]:  # NumPy drops leading axes by a reshape
        value = np.empty(np.shape(value)[rank - len(shape) :], dtype_of(window))
    values = writes.assigned_value(value, window, shape)
    with lock:
        if not values.size:
            return
        del items  # they may read the array, which would then be copied before it is written
        if window.part:
            values = writes.with_part(window, cells.gather(window.storage, selection.positions), values)
        storing.scatter(window.base, nodes.flattened(selection.positions), nodes.flattened(values), selection.distinct)


def _put_under_mask(window: Window, items: list[Any], value: Any) -> bool:
    """One value for all that a mask selects is a `where`, which needs no count and so no wait."""
    masks = list(filter(positions.is_array, items))
    if len(masks) != 1 or masks[0].dtype.kind != "b" or not masks[0].size:
        return False
    layout, ((mask, axis, original_axis),) = positions.keep_indexed_axes(window.layout, items)
    positions.require_mask_shape(mask.shape, layout.shape[axis : axis + mask.ndim], original_axis)
    _write_where(window.with_layout(layout), mask, axis, writes.assigned_value(value, window, ()))
    return True


def _put_uncounted(window: Window, items: list[Any], value: Any, rank: int) -> bool:
    """Values that came through the same mask, or that are the same for all that it selects, are a `where` too."""
    if not (covered := _under_first_mask(window, items)):
        return False
    mask, shape = items[0], covered.layout.shape
    with lock:
        if not (selected := masking.selection_in(value)):
            if rank > len(shape) - mask.ndim:
                return False
            whole = writes.assigned_value(value, window, shape[mask.ndim :])
        elif (
            selected.whole.ndim != len(shape)
            or not are_equal(selected.mask, mask)
            or not all(extent in (1, wanted) for extent, wanted in zip(selected.whole.shape, shape, strict=True))
        ):
            return False
        elif masking.is_worth_computing_whole(selected):
            whole = writes.assigned_value(selected.whole, window, shape)
        else:
            return False
        evaluate_beneath_view(window.storage)  # a chain of such writes would pin memory, and compile at length
        _write_where(covered, mask, 0, whole)
        return True


def _write_where(window: Window, mask: Any, axis: int, value: Node) -> None:
    """`mask` covers the axes from `axis` on."""
    mask = as_node(mask, value.device)
    trailing = len(window.layout.shape) - axis - mask.ndim
    writes.write(window, value, nodes.reshape(mask, mask.shape + (1,) * trailing))


def take(window: Window, indices: Any, axis: int | None, mode: str = "raise") -> Node:
    if axis is None or not window.layout.shape:
        window = views.reshape(window, -1)
    axis = normalize_axis_index(0 if axis is None else axis, len(window.layout.shape))
    index = bounded_index(indices, window.layout.shape[axis], mode, window.storage.device)
    shape = window.layout.shape
    if 0 in shape[:axis] or (mode != "raise" and 0 in shape[axis + 1 :]):  # nothing is taken, or checked
        return nodes.full((*shape[:axis], *index.shape, *shape[axis + 1 :]), 0, dtype_of(window), window.storage.device)
    return gather(window, (*(slice(None),) * axis, index))


def bounded_index(indices: Any, extent: int, mode: str, device: Any) -> Any:
    """Integer indices, wrapped or clipped to `extent` unless `mode` is 'raise'."""
    try:
        index = positions.index_array(indices, device)
    except IndexError:
        raise TypeError("indices must be integers") from None
    if index.dtype.kind == "b":
        index = nodes.cast(as_node(index, device), np.dtype(np.intp))
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be one of 'clip', 'raise' or 'wrap' (got {mode!r})")
    if mode != "raise" and extent:
        index = nodes.cast(as_node(index, device), np.dtype(np.intp))
        bounded = (
            nodes.dual_scalar(ops.remainder, index, extent)
            if mode == "wrap"
            else elementwise.clip(index, 0, extent - 1)
        )
        index = within(bounded, 0, extent - 1)
    return index


def along_axis(window: Window, indices: Any, axis: int | None) -> tuple[Window, tuple[Any, ...]]:
    """The window and the key that `take_along_axis` and `put_along_axis` come to."""
    device = window.storage.device
    index = positions.index_array(indices, device)
    if index.dtype.kind == "b":
        raise IndexError("`indices` must be an integer array")
    if axis is None:
        window, axis = views.reshape(window, -1), 0
    shape = window.layout.shape
    axis = normalize_axis_index(axis, len(shape))
    if index.ndim != len(shape):
        raise ValueError(f"`indices` has shape {index.shape}, and must have as many dimensions as {shape}")
    ranges = [nodes.iota((extent, *(1,) * (len(shape) - 1 - each)), device) for each, extent in enumerate(shape)]
    key = [within(each, 0, extent - 1) for each, extent in zip(ranges, shape, strict=True)]
    return window, (*key[:axis], index, *key[axis + 1 :])


def pick(rows: Node, columns: Node) -> Node:
    """Of each row, the elements at its `columns`, which are not checked. More leading axes may be broadcast."""
    *leading, length = rows.shape
    if math.prod(leading) == 1:
        return cells.gather(rows, nodes.broadcast_to(columns, np.broadcast_shapes(columns.shape, (*leading, 1))))
    dtype = dtypes.position_dtype(rows.size)
    starts = dual_scalar(ops.multiply, nodes.iota((*leading, 1), rows.device, dtype), length)
    return cells.gather(rows, dual(ops.add, starts, cast(columns, dtype)))
