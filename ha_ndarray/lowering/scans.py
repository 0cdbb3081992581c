"""Running totals along an axis, and the differences that undo them."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import ops
from ..dtypes import BOOL, DType
from ..engine import taped_routines
from ..engine.cells import new_window
from ..graph import Node
from ..ops import Reduction
from ..routines.scan import Scan
from . import indexing, nodes, selection
from .elementwise import astype
from .joining import concatenate
from .operands import as_node
from .ranges import within
from .reductions import accumulator_dtype


def scan(reduction: Reduction, a: Node, axis: int | None, dtype: DType) -> Node:
    """Accumulate in `dtype` along `axis`, or along the flattened array."""
    if axis is not None:
        axis = normalize_axis_index(axis, max(a.ndim, 1))
    shape = (a.size,) if axis is None or not a.ndim else a.shape
    if shape[axis or 0] < 2:
        return nodes.reshape(astype(a, dtype), shape)
    if a.size <= a.device.target.tape_elements and (
        taped := taped_routines.scan(reduction, astype(a, dtype), axis or 0, shape)
    ):
        return taped
    # The routine widens as it loads, which saves a pass.
    source = a if np.can_cast(a.dtype, dtype) else astype(a, dtype)
    return nodes.call(Scan(reduction, axis), [source], shape, dtype)


def running_total(reduction: Reduction, a: Node, axis: int | None, dtype: Any = None, out: Any = None) -> Node:
    """`cumsum` for SUM, and `cumprod` for PROD."""
    return scan(reduction, a, axis, accumulator_dtype(a.dtype, dtype, out))


def only_axis(a: Node, axis: int | None) -> int:
    """The standard's scans do not flatten."""
    if axis is None and a.ndim > 1:
        raise ValueError("For arrays which have more than one dimension ``axis`` argument is required.")
    return normalize_axis_index(0 if axis is None else axis, max(a.ndim, 1))


def with_initial(totals: Node, axis: int, initial: int) -> Node:
    """`totals` after a first slice of `initial`. Unlike a concatenation, this stays lazy."""
    length, first = totals.shape[axis], nodes.full((), initial, totals.dtype, totals.device)
    if not length:
        return _as_slice(first, totals, axis)
    steps = nodes.iota((length + 1,), totals.device)
    before = within(nodes.dual_scalar(ops.subtract, nodes.dual_scalar(ops.maximum, steps, 1), 1), 0, length - 1)
    later = nodes.reshape(steps, (length + 1, *(1,) * (totals.ndim - 1 - axis)))
    return nodes.select(later, selection.take(new_window(totals), before, axis), first)


def _as_slice(end: Node, a: Node, axis: int) -> Node:
    """A scalar, spread to fit onto `a` along `axis`; an array stays as it is."""
    return end if end.ndim else nodes.broadcast_to(end, (*a.shape[:axis], 1, *a.shape[axis + 1 :]))


def differences(a: Node, order: int, axis: int, prepend: Any, append: Any) -> Node:
    if order < 0:
        raise ValueError(f"order must be non-negative but got {order!r}")
    if not a.ndim:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = normalize_axis_index(axis, a.ndim)
    if prepend is not None or append is not None:
        parts = [as_node(part, a.device) for part in (prepend, a, append) if part is not None]
        a = concatenate([_as_slice(part, a, axis) for part in parts], axis)
    op = ops.not_equal if a.dtype == BOOL else ops.subtract
    for _ in range(min(operator.index(order), a.shape[axis])):
        keys = [(*(slice(None),) * axis, part) for part in (slice(1, None), slice(-1))]
        a = nodes.dual(op, *[nodes.relaid(a, indexing.basic, key) for key in keys])  # type: ignore[arg-type]
    return a
