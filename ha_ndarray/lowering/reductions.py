"""Reductions over any axes, with NumPy's arguments and dtypes."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes, ops
from ..dtypes import BOOL, INT64, DType
from ..engine.cells import reduce_node
from ..graph import Node
from ..layout import Shape
from ..ops import Reduction
from . import nodes
from .elementwise import astype
from .nodes import cast, dual
from .operands import as_mask
from .ranges import within
from .views import reduced_axes

_IDENTITIES = {ops.SUM: 0, ops.PROD: 1, ops.BIT_AND: np.array(-1), ops.BIT_OR: 0, ops.BIT_XOR: 0}
_BY_OP = {each.combine: each for each in (*_IDENTITIES, ops.MAX, ops.MIN)} | {
    ops.fmax: ops.MAX,
    ops.fmin: ops.MIN,
    ops.logical_and: ops.BIT_AND,
    ops.logical_or: ops.BIT_OR,
    ops.logical_xor: ops.BIT_XOR,
}


def reduction_of(op: ops.Op, dtype: DType) -> Reduction | None:
    """The reduction that `op` makes on `dtype`, if it is associative and commutative."""
    if dtype.kind in "fc" and op in (ops.fmax, ops.fmin):
        return ops.NANMAX if op is ops.fmax else ops.NANMIN
    return _BY_OP.get(op)


@lru_cache(4096)
def kept_shape(shape: Shape, axes: tuple[int, ...], keepdims: bool) -> Shape:
    return tuple([1 if axis in axes else extent for axis, extent in enumerate(shape) if keepdims or axis not in axes])


def count_of(a: Node, axis: Any) -> int:
    return math.prod([a.shape[each] for each in reduced_axes(axis, a.ndim)])


def fold(
    reduction: Reduction, a: Node, axis: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Node:
    """Reduce in the dtype of `a`."""
    axes = reduced_axes(axis, a.ndim)
    shape = kept_shape(a.shape, axes, bool(keepdims))
    if type(initial) in nodes.SCALAR_TYPES:
        initial = dtypes.as_element(initial, a.dtype)
    neutral = _IDENTITIES.get(reduction, initial)
    if where is not True:
        if neutral is None:
            raise ValueError(f"{reduction} has no identity, so to use a where mask one has to specify 'initial'")
        mask = nodes.broadcast_to(as_mask(where, a.device), a.shape)
        a = nodes.select(mask, a, nodes.full((), neutral, a.dtype, a.device))
    if a.size:
        # Half precision is too coarse to accumulate in.
        result = reduce_node(reduction, axes, cast(a, dtypes.working(a.dtype)))
        result = nodes.reshape(cast(result, a.dtype), shape)
    elif neutral is None and not count_of(a, axis):
        raise ValueError(f"zero-size array to reduction operation {reduction.combine} which has no identity")
    else:
        result = nodes.full(shape, 0 if neutral is None else neutral, a.dtype, a.device)
    if initial is not None:
        result = dual(reduction.combine, nodes.full((), initial, a.dtype, a.device), result)
    return result


def accumulator_dtype(operand: DType, dtype: Any = None, out: Any = None) -> DType:
    """The dtype of a sum or a product: the one asked for, else one with small integers widened."""
    if dtype is not None:
        return dtypes.normalize(dtype)
    if hasattr(out, "dtype"):
        return dtypes.normalize(np.result_type(operand, out.dtype))
    return {"b": INT64, "i": INT64, "u": dtypes.UINT64}.get(operand.kind, operand)


def total(
    reduction: Reduction,
    a: Node,
    axis: Any = None,
    dtype: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
    out: Any = None,
) -> Node:
    """A sum or a product."""
    dtype = accumulator_dtype(a.dtype, dtype, out)
    if a.dtype == BOOL and dtype == INT64 and initial is None:
        return cast(
            fold(reduction, cast(a, dtypes.position_dtype(count_of(a, axis))), axis, keepdims, None, where), dtype
        )
    return fold(reduction, astype(a, dtype), axis, keepdims, initial, where)


def any_of(a: Node, axis: Any = None, keepdims: bool = False, where: Any = True) -> Node:
    return fold(ops.SUM, cast(a, BOOL), axis, keepdims, None, where)


def all_of(a: Node, axis: Any = None, keepdims: bool = False, where: Any = True) -> Node:
    return fold(ops.PROD, cast(a, BOOL), axis, keepdims, None, where)


def position_of(reduction: Reduction, a: Node, axis: int | None = None, keepdims: bool = False) -> Node:
    """`argmax` or `argmin`."""
    if axis is not None:
        axis = normalize_axis_index(axis, max(a.ndim, 1))
    axes, count = reduced_axes(axis, a.ndim), count_of(a, axis)
    shape = kept_shape(a.shape, axes, bool(keepdims))
    if not count:
        raise ValueError(f"attempt to get {reduction} of an empty sequence")
    if not a.size or count == 1:
        return nodes.full(shape, 0, INT64, a.device)
    along = tuple(extent if each in axes else 1 for each, extent in enumerate(a.shape))
    positions = nodes.broadcast_to(nodes.iota(along, a.device), a.shape)
    return within(nodes.reshape(cast(reduce_node(reduction, axes, a, positions), INT64), shape), 0, count - 1)
