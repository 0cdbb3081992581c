"""Means, variances and their NaN-skipping forms, built from reductions so that they fuse."""

from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import FLOAT64, DType
from ..engine.transfer import to_numpy
from ..graph import Node
from ..layout import permuted
from ..ops import Reduction
from . import nodes, reductions, views
from .elementwise import apply, astype
from .nodes import cast, dual, dual_scalar, unary
from .operands import as_mask, as_node
from .reductions import fold


def _result_dtype(a: Node, dtype: Any) -> DType:
    return dtypes.normalize(dtype) if dtype is not None else a.dtype if a.dtype.kind in "fc" else FLOAT64


def _count(a: Node, axis: Any, keepdims: bool, where: Any, dtype: DType) -> Any:
    """The number of elements behind each result: a Python int, or under a mask an array to divide `dtype` by."""
    if where is True:
        return reductions.count_of(a, views.as_axes(axis, a.ndim))  # unlike a sum, a mean has no axis 0 in 0-d
    mask = nodes.broadcast_to(as_mask(where, a.device), a.shape)
    counts = reductions.total(ops.SUM, mask, axis, None, keepdims)
    return cast(counts, dtypes.real_part(dtype)) if dtype.kind in "fc" else counts


def _divided(sums: Node, count: Any) -> Node:
    return dual(ops.divide, sums, count) if isinstance(count, Node) else dual_scalar(ops.divide, sums, count)


def mean(a: Node, axis: Any = None, dtype: Any = None, keepdims: bool = False, where: Any = True) -> Node:
    dtype = _result_dtype(a, dtype)
    working = dtypes.working(dtype)
    sums = fold(ops.SUM, astype(a, working), axis, keepdims, None, where)
    return cast(_divided(sums, _count(a, axis, keepdims, where, working)), dtype)


def variance(
    a: Node,
    axis: Any = None,
    dtype: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    where: Any = True,
    centre: Any = None,
) -> Node:
    """In two passes, as in NumPy: one pass would lose the digits that the mean shares with the data."""
    result = _result_dtype(a, dtype)
    working = dtypes.working(result)
    a = a if a.device.target.has_float64 or a.dtype.kind in "fc" else cast(a, working)
    centre = mean(a, axis, working, True, where) if centre is None else as_node(centre, a.device)
    deviations = dual(ops.subtract, a, centre)
    if deviations.dtype.kind == "c":
        squares = dual(ops.add, *[unary(ops.square, unary(part, deviations)) for part in (ops.real, ops.imag)])
    else:
        squares = unary(ops.square, deviations)
    if dtype is None:
        result, working = dtypes.real_part(result), dtypes.real_part(working)
    count = _count(a, axis, keepdims, where, working)
    ddof = float(ddof)
    freedom = max(count - ddof, 0) if where is True else apply(ops.maximum, apply(ops.subtract, count, ddof), 0)
    sums = fold(ops.SUM, cast(squares, working), axis, keepdims, None, where)
    return cast(_divided(sums, freedom), result)


def root(variances: Node) -> Node:
    """The standard deviations, in the dtype that was asked for."""
    return cast(unary(ops.sqrt, variances), variances.dtype)


def degrees_lost(ddof: float, correction: float | None) -> float:
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    return ddof if correction is None else correction


def numbers_of(a: Node, where: Any = True) -> Any:
    """The mask `where`, without the NaNs of `a`."""
    if a.dtype.kind not in "fc":
        return where
    numbers = unary(ops.logical_not, unary(ops.isnan, a))
    return numbers if where is True else dual(ops.logical_and, numbers, as_mask(where, a.device))


def without_nans(a: Node, value: Any) -> Node:
    if a.dtype.kind not in "fc":
        return a
    return nodes.select(unary(ops.isnan, a), nodes.full((), value, a.dtype, a.device), a)


def nan_mean(a: Node, axis: Any, dtype: Any, keepdims: bool, where: Any) -> Node:
    return mean(a, axis, dtype, keepdims, numbers_of(a, where))


def nan_variance(a: Node, axis: Any, dtype: Any, ddof: float, keepdims: bool, where: Any, centre: Any) -> Node:
    where = numbers_of(a, where)
    result = variance(a, axis, dtype, ddof, keepdims, where, centre)
    if not ddof or a.dtype.kind not in "fc":
        return result
    enough = dual_scalar(ops.greater, _count(a, axis, keepdims, where, dtypes.working(a.dtype)), float(ddof))
    return nodes.select(enough, result, nodes.full((), np.nan, result.dtype, a.device))


def nan_extreme(reduction: Reduction, a: Node, axis: Any, keepdims: bool, initial: Any, where: Any) -> Node:
    """`nanmax` for MAX, and `nanmin` for MIN."""
    if a.dtype.kind in "fc":
        reduction = ops.NANMAX if reduction is ops.MAX else ops.NANMIN
    return fold(reduction, a, axis, keepdims, initial, where)


def nan_position_of(reduction: Reduction, a: Node, axis: int | None, keepdims: bool) -> Node:
    """`nanargmax` or `nanargmin`. It waits for the device, to learn whether a slice has no number."""
    if a.dtype.kind in "fc" and a.size:
        all_nan = reductions.all_of(unary(ops.isnan, a), axis)
        if to_numpy(reductions.any_of(all_nan)):
            raise ValueError("All-NaN slice encountered")
    return reductions.position_of(
        reduction, without_nans(a, -np.inf if reduction is ops.ARGMAX else np.inf), axis, keepdims
    )


def average(a: Node, axis: Any, weights: Node | None, keepdims: bool) -> tuple[Node, Node]:
    """The weighted mean, and the sum of the weights. It waits for the device, to learn whether that is zero."""
    if weights is None:
        result = mean(a, axis, None, keepdims)
        return result, nodes.full(result.shape, reductions.count_of(a, axis), result.dtype, a.device)
    if weights.shape != a.shape:
        weights = weights_along(weights, a.shape, axis)
    dtype = np.result_type(a.dtype, weights.dtype, *[FLOAT64] * (a.dtype.kind in "biu"))
    weights = cast(weights, dtype)
    scale = fold(ops.SUM, weights, axis, keepdims)
    if not to_numpy(reductions.all_of(scale)):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    result = dual(ops.divide, fold(ops.SUM, dual(ops.multiply, cast(a, dtype), weights), axis, keepdims), scale)
    return result, nodes.broadcast_to(scale, result.shape)


def weights_along(weights: Node, shape: tuple[int, ...], axis: Any) -> Node:
    """Weights that are given for the axes `axis` only, made to broadcast against `shape`."""
    if axis is None:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    axes = np.lib.array_utils.normalize_axis_tuple(axis, len(shape))
    if weights.shape != tuple(shape[each] for each in axes):
        raise ValueError("Shape of weights must be consistent with shape of a along specified axis.")
    weights = nodes.relaid(weights, permuted, np.argsort(axes).tolist())
    return nodes.reshape(weights, tuple(extent if each in axes else 1 for each, extent in enumerate(shape)))
