"""Sorting along an axis, and searching what is sorted. NaN comes last, and the two zeros are equal."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes, ops
from ..dtypes import BOOL, INT64
from ..engine import cells
from ..engine.evaluate import evaluate
from ..engine.transfer import to_numpy
from ..graph import Node
from ..layout import Layout
from ..routines.search import Search
from ..routines.sort import Argsort, Partition, Sort
from . import nodes, reductions, views
from .nodes import cast, dual, dual_scalar, unary
from .operands import as_nodes, comparable, result_dtype
from .ranges import integer_range, within

_UINT8 = np.dtype("uint8")
_PENDING_KEYS = 8  # more are sorted by one at a time, so that all share a plan


def is_stable(kind: Any, order: Any, stable: bool | None) -> bool:
    """Checks NumPy's ways to choose an algorithm. Only `stable=False` gives up stability."""
    _refuse_fields(order)
    if kind is not None:
        if not isinstance(kind, str):
            raise TypeError(f"sort kind must be str, not {type(kind).__name__}")
        if kind[:1].lower() not in ("q", "h", "m", "s"):
            raise ValueError(f"sort kind must be one of 'quick', 'heap', or 'stable' (got {kind!r})")
        if stable is not None:
            raise ValueError("`kind` and `stable` can't be provided at the same time. Use only one of them.")
    return stable is None or bool(stable)


def check_selection(kind: Any, order: Any) -> None:
    _refuse_fields(order)
    if kind != "introselect":
        raise ValueError(f"select kind must be 'introselect' (got {kind!r})")


def _refuse_fields(order: Any) -> None:
    if order is not None:
        raise ValueError("Cannot specify order when the array has no fields.")


def flat(a: Node) -> Node:
    return nodes.reshape(a, (a.size,))


def _along(axis: int | None, function: Callable[..., Node], *arrays: Node) -> Node:
    """Apply a function of the last axis to `axis`, or with None to the flattened arrays."""
    if axis is None:
        return function(*map(flat, arrays))
    axis = normalize_axis_index(operator.index(axis), arrays[0].ndim)
    result = function(*[nodes.relaid(each, views.move_axes, axis, -1) for each in arrays])
    return nodes.relaid(result, views.move_axes, -1, axis)


def _reversed(rows: Node) -> Node:
    return nodes.relaid(rows, views.flip, -1)


def pick(rows: Node, columns: Node) -> Node:
    """Of each row, the elements at its `columns`, which are not checked. More leading axes may be broadcast."""
    *leading, length = rows.shape
    if math.prod(leading) == 1:
        return cells.gather(rows, nodes.broadcast_to(columns, np.broadcast_shapes(columns.shape, (*leading, 1))))
    dtype = dtypes.position_dtype(rows.size)
    starts = dual_scalar(ops.multiply, nodes.iota((*leading, 1), rows.device, dtype), length)
    return cells.gather(rows, dual(ops.add, starts, cast(columns, dtype)))


def _real_keys(a: Node) -> list[Node]:
    """Real arrays that order the elements, the least significant first."""
    if a.dtype.kind != "c":
        return [a]
    real, imag = unary(ops.real, a), unary(ops.imag, a)
    real_nan, imag_nan = (cast(unary(ops.isnan, part), _UINT8) for part in (real, imag))
    return [imag, real, dual(ops.add, dual_scalar(ops.multiply, real_nan, 2), imag_nan)]


def order_of(*keys: Node) -> Node:
    """The stable order along the last axis, as narrow positions. The last key is the most significant."""
    shape = keys[0].shape
    dtype = dtypes.position_dtype(shape[-1])
    if shape[-1] <= 1:
        return nodes.full(shape, 0, dtype, keys[0].device)
    first, *others = [real for key in keys for real in _real_keys(key)]
    order = nodes.call(Argsort(), [first], shape, dtype)
    for key in others:
        if len(others) > _PENDING_KEYS:
            evaluate(order)
        order = pick(order, nodes.call(Argsort(), [pick(key, order)], shape, dtype))
    return order


def _sorted_rows(routine: Sort | Partition, rows: Node) -> Node:
    if rows.shape[-1] <= 1:
        return rows
    if rows.dtype.kind == "c":
        return pick(rows, order_of(rows))
    return nodes.call(routine, [rows], rows.shape, rows.dtype)


def _as_indices(order: Node, axis: int | None) -> Node:
    return within(cast(order, INT64), 0, order.shape[0 if axis is None else axis] - 1)


def sort(a: Node, axis: int | None = -1, descending: bool = False, stable: bool = True) -> Node:
    def of_rows(rows: Node) -> Node:
        if descending:
            return _reversed(_sorted_rows(Sort(stable), _reversed(rows) if stable and a.dtype.kind in "fc" else rows))
        return _sorted_rows(Sort(stable), rows)

    return _along(axis, of_rows, a)


def argsort(a: Node, axis: int | None = -1, descending: bool = False) -> Node:
    """Stable in either direction."""

    def of_rows(rows: Node) -> Node:
        if descending:
            return dual_scalar(ops.subtract, _reversed(order_of(_reversed(rows))), rows.shape[-1] - 1, True)
        return order_of(rows)

    return _as_indices(_along(axis, of_rows, a if a.ndim else flat(a)), axis)


def lexsort(keys: Sequence[Node], axis: int = -1) -> Node:
    if not keys:
        raise TypeError("need sequence of keys with len > 0 in lexsort")
    if any(key.shape != keys[0].shape for key in keys):
        raise ValueError("all keys need to be the same shape")
    axis = normalize_axis_index(operator.index(axis), max(keys[0].ndim, 1))
    if not keys[0].ndim:
        return nodes.full((), 0, INT64, keys[0].device)
    return _as_indices(_along(axis, order_of, *keys), axis)


def _ranks(kth: Any, a: Node, axis: int | None) -> tuple[int, ...]:
    given = np.asarray(kth)
    if given.dtype.kind == "b":
        raise ValueError("Booleans unacceptable as partition index")
    if given.dtype.kind not in "iu":
        raise TypeError("Partition index must be integer")
    if given.ndim > 1:
        raise ValueError("kth array must have dimension <= 1")
    length = a.size if axis is None else a.shape[normalize_axis_index(operator.index(axis), a.ndim)]
    ranks = given.ravel().tolist() if a.size else []
    for rank in ranks:
        if not -length <= rank < length:
            raise ValueError(f"kth(={rank}) out of bounds ({length})")
    return tuple(sorted({rank % length for rank in ranks}))


def partition(a: Node, kth: Any, axis: int | None = -1) -> Node:
    routine = Partition(_ranks(kth, a, axis))
    return _along(axis, lambda rows: _sorted_rows(routine, rows), a)


def argpartition(a: Node, kth: Any, axis: int | None = -1) -> Node:
    a = a if a.ndim else flat(a)
    routine = Argsort(_ranks(kth, a, axis))
    if a.dtype.kind == "c":
        return argsort(a, axis)
    order = _along(axis, lambda rows: nodes.call(routine, [rows], rows.shape, dtypes.position_dtype(rows.shape[-1])), a)
    return _as_indices(order, axis)


def searchsorted(ordered: Node, values: Node, side: str = "left") -> Node:
    if not isinstance(side, str):
        raise TypeError(f"search side must be str, not {type(side).__name__}")
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
    if ordered.ndim != 1:
        raise ValueError(f"the sorted array must have one dimension, found shape {ordered.shape}")
    nodes.require_device(ordered.device, values.spec)
    if not ordered.size:
        return nodes.full(values.shape, 0, INT64, values.device)
    dtype = result_dtype(ordered, values)
    dtype = _UINT8 if dtype == BOOL else dtypes.working(dtype)
    inputs = [cast(ordered, dtype), cast(values, dtype)]
    return within(nodes.call(Search(side == "right"), inputs, values.shape, INT64), 0, ordered.size)


def search(a: Any, values: Any, side: str, sorter: Any) -> Node:
    """`searchsorted` on whatever a user may pass."""
    a, values = comparable(a, values, upwards=side == "right"), comparable(values, a, upwards=side == "left")
    given = as_nodes(a, values) if sorter is None else as_nodes(a, values, sorter)
    return searchsorted(given[0] if sorter is None else _arranged(given[0], given[2]), given[1], side)


def _arranged(a: Node, sorter: Node) -> Node:
    """It waits for the device to check the indices, unless they are a sort's."""
    if sorter.dtype.kind not in "iu" or sorter.ndim != 1:
        raise TypeError("sorter must be a one-dimensional array of integers")
    if sorter.shape != a.shape:
        raise ValueError("sorter.size must equal a.size")
    low, high = integer_range(sorter, 0, a.size - 1) if a.size else (0, -1)
    if low < 0 or high >= a.size:
        raise ValueError("Sorter index out of range.")
    return pick(a, cast(sorter, dtypes.position_dtype(a.size)))


def digitize(values: Node, bins: Node, right: bool) -> Node:
    """It waits for the device, to learn which way the bins run."""
    if "c" in (values.dtype.kind, bins.dtype.kind):
        raise TypeError("x and bins may not be complex")
    if bins.ndim != 1:
        raise ValueError(f"bins must have one dimension, found shape {bins.shape}")
    side = "left" if right else "right"
    earlier, later = (cells.view(bins, Layout((max(bins.size - 1, 0),), (1,), start)) for start in (0, 1))

    def precedes(a: Node, b: Node) -> bool:
        ahead = dual(ops.logical_or, dual(ops.less, a, b), dual(ops.less, unary(ops.isnan, a), unary(ops.isnan, b)))
        return bool(to_numpy(reductions.truth(ops.SUM, ahead)))

    if not precedes(later, earlier):
        return searchsorted(bins, values, side)
    if precedes(earlier, later):
        raise ValueError("bins must be monotonically increasing or decreasing")
    places = searchsorted(_reversed(bins), values, side)
    return within(dual_scalar(ops.subtract, places, bins.size, True), 0, bins.size)
