"""Sorting along an axis. NaN comes last, and the two zeros are equal."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes, ops
from ..dtypes import INT64, UINT8
from ..engine import taped_routines
from ..engine.evaluate import evaluate
from ..graph import Node
from ..routines.sort import Argsort, Partition, Sort, selects_complex
from . import nodes, views
from .nodes import cast, dual, dual_scalar, unary
from .ranges import within
from .selection import pick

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


def _along(axis: int | None, function: Callable[..., Node], *arrays: Node) -> Node:
    """Apply a function of the last axis to `axis`, or with None to the flattened arrays."""
    if axis is None:
        return function(*map(nodes.flattened, arrays))
    axis = normalize_axis_index(axis, arrays[0].ndim)
    result = function(*[nodes.relaid(each, views.move_axes, axis, -1) for each in arrays])
    return nodes.relaid(result, views.move_axes, -1, axis)


def _reversed(rows: Node) -> Node:
    return nodes.relaid(rows, views.flip, -1)


def _real_keys(a: Node) -> list[Node]:
    """Real arrays that order the elements, the least significant first."""
    if a.dtype.kind != "c":
        return [a]
    real, imag = unary(ops.real, a), unary(ops.imag, a)
    real_nan, imag_nan = (cast(unary(ops.isnan, part), UINT8) for part in (real, imag))
    return [imag, real, dual(ops.add, dual_scalar(ops.multiply, real_nan, 2), imag_nan)]


def _real_order(rows: Node) -> Node:
    dtype = dtypes.position_dtype(rows.shape[-1])
    return taped_routines.order(rows) or nodes.call(Argsort(), [rows], rows.shape, dtype)


def order_of(*keys: Node) -> Node:
    """The stable order along the last axis, as narrow positions. The last key is the most significant."""
    shape = keys[0].shape
    if shape[-1] <= 1:
        return nodes.full(shape, 0, dtypes.position_dtype(1), keys[0].device)
    first, *others = [real for key in keys for real in _real_keys(key)]
    order = _real_order(first)
    for key in others:
        if len(others) > _PENDING_KEYS:
            evaluate(order)
        order = pick(order, _real_order(pick(key, order)))
    return order


def _takes_whole_order(rows: Node, ranks: tuple[int, ...]) -> bool:
    if taped_routines.sorts(rows):
        return True
    return rows.dtype.kind == "c" and not selects_complex(ranks, rows.shape[-1], rows.device.target)


def _sorted_rows(routine: Sort | Partition, rows: Node) -> Node:
    if rows.shape[-1] <= 1:
        return rows
    if _takes_whole_order(rows, routine.ranks if isinstance(routine, Partition) else ()):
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

    return _as_indices(_along(axis, of_rows, a if a.ndim else nodes.flattened(a)), axis)


def lexsort(keys: Sequence[Node], axis: int = -1) -> Node:
    if not keys:
        raise TypeError("need sequence of keys with len > 0 in lexsort")
    if any(key.shape != keys[0].shape for key in keys):
        raise ValueError("all keys need to be the same shape")
    axis = normalize_axis_index(axis, max(keys[0].ndim, 1))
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
    length = a.size if axis is None else a.shape[normalize_axis_index(axis, a.ndim)]
    ranks = given.ravel().tolist() if a.size else []
    for rank in ranks:
        if not -length <= rank < length:
            raise ValueError(f"kth(={rank}) out of bounds ({length})")
    return tuple(sorted({rank % length for rank in ranks}))


def partition(a: Node, kth: Any, axis: int | None = -1) -> Node:
    routine = Partition(_ranks(kth, a, axis))
    return _along(axis, lambda rows: _sorted_rows(routine, rows), a)


def argpartition(a: Node, kth: Any, axis: int | None = -1) -> Node:
    a = a if a.ndim else nodes.flattened(a)
    ranks = _ranks(kth, a, axis)

    def of_rows(rows: Node) -> Node:
        if _takes_whole_order(rows, ranks):
            return order_of(rows)
        return nodes.call(Argsort(ranks), [rows], rows.shape, dtypes.position_dtype(rows.shape[-1]))

    return _as_indices(_along(axis, of_rows, a), axis)
