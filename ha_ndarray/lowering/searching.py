"""Searches what is sorted, in the order of `sorting`."""

from typing import Any

from .. import dtypes, ops
from ..dtypes import BOOL, INT64, UINT8
from ..engine import taped_routines
from ..engine.transfer import to_numpy
from ..graph import Node
from ..numpy_changes import DIGITIZE_REFUSES_NAN_BINS
from ..routines.search import Search
from . import nodes, reductions, views
from .nodes import cast, dual, dual_scalar, unary
from .operands import as_nodes, comparable, result_dtype
from .ranges import integer_range, within
from .selection import pick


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
    dtype = UINT8 if dtype == BOOL else dtypes.working(dtype)
    ordered, values, right = cast(ordered, dtype), cast(values, dtype), side == "right"
    places = taped_routines.search(ordered, values, right)
    return within(places or nodes.call(Search(right), [ordered, values], values.shape, INT64), 0, ordered.size)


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
    earlier, later = nodes.neighbours(bins)

    def precedes(a: Node, b: Node) -> bool:
        # NaN comes after every number, or else is out of order beside anything.
        by_nan = dual(
            ops.logical_or if DIGITIZE_REFUSES_NAN_BINS else ops.less, unary(ops.isnan, a), unary(ops.isnan, b)
        )
        ahead = dual(ops.logical_or, dual(ops.less, a, b), by_nan)
        return bool(to_numpy(reductions.any_of(ahead)))

    if not precedes(later, earlier):
        return searchsorted(bins, values, side)
    if precedes(earlier, later):
        raise ValueError("bins must be monotonically increasing or decreasing")
    places = searchsorted(nodes.relaid(bins, views.flip, -1), values, side)
    return within(dual_scalar(ops.subtract, places, bins.size, True), 0, bins.size)
