"""Medians and quantiles over any axes. `overwrite_input` is accepted, but the input is never changed."""

from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import FLOAT64, INT64
from ..graph import Node
from ..lowering import nodes, scans, statistics
from ..lowering.operands import as_node, device_among
from ..lowering.order_statistics import Samples
from ..lowering.quantile_methods import METHODS
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver_reduced, wrap
from .scalars import numpys_for_scalars
from .searching import where


@numpys_for_scalars
@remembered
def median(a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False) -> Array:
    """The middle value, or the mean of the middle two; NaN if there is one."""
    return deliver_reduced(_median(Samples(as_node(a), axis, keepdims, skip_nans=False)), out)


@numpys_for_scalars
@remembered
def nanmedian(
    a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> Array:
    """The median of the elements that are not NaN."""
    return deliver_reduced(_median(Samples(as_node(a), axis, keepdims, skip_nans=True)), out)


@numpys_for_scalars
@remembered
def quantile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> Array:
    """The quantiles `q`, which lie in [0, 1] and make the result's first axes; NaN if there is one."""
    return deliver_reduced(_quantile(a, q, 1, axis, method, keepdims, weights, skip_nans=False), out)


@numpys_for_scalars
@remembered
def percentile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> Array:
    """`quantile`, for `q` in [0, 100]."""
    return deliver_reduced(_quantile(a, q, 100, axis, method, keepdims, weights, skip_nans=False), out)


@numpys_for_scalars
@remembered
def nanquantile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> Array:
    """The quantiles of the elements that are not NaN."""
    return deliver_reduced(_quantile(a, q, 1, axis, method, keepdims, weights, skip_nans=True), out)


@numpys_for_scalars
@remembered
def nanpercentile(
    a: Any,
    q: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: Any = None,
) -> Array:
    """The percentiles of the elements that are not NaN."""
    return deliver_reduced(_quantile(a, q, 100, axis, method, keepdims, weights, skip_nans=True), out)


def _count(samples: Samples) -> Any:
    return wrap(samples.count) if isinstance(samples.count, Node) else samples.count


def _median(samples: Samples) -> Node:
    dtype = samples.rows.dtype if samples.rows.dtype.kind in "fc" else FLOAT64
    if not samples.length:
        return samples.all_nan(dtype)
    count = _count(samples)
    low, high = (wrap(each).astype(dtypes.working(dtype)) for each in samples.at_ranks((count - 1) // 2, count // 2))
    return samples.result(as_node(where(count % 2 == 1, low, (low + high) / 2).astype(dtype)), ())


def _quantile(
    x: Any, q: Any, whole: int, axis: Any, method: str, keepdims: bool, weights: Any, skip_nans: bool
) -> Node:
    """`whole` is the `q` of the greatest value."""
    a = as_node(x, device_among((q, weights)))
    if a.dtype.kind == "c":
        raise TypeError("a must be an array of real numbers")
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a valid method. Use one of: {', '.join(METHODS)}")
    weak = type(q) in (int, float)
    q = q if isinstance(q, Array) else np.asarray(q)
    if q.dtype.kind == "c" or not ((q >= 0) & (q <= whole)).all():
        raise ValueError(f"{'Quantiles' if whole == 1 else 'Percentiles'} must be in the range [0, {whole}]")
    q = q if whole == 1 else q / whole
    samples, shape = Samples(a, axis, keepdims, skip_nans), q.shape
    if weights is not None:
        weights = _weight_of_each(a, as_node(weights, a.device), axis, method)
    if skip_nans and not a.size:
        return statistics.mean(a, axis, None, keepdims)
    if not samples.length:
        raise IndexError("cannot take a quantile of an empty axis")
    q = q.reshape(-1, 1, 1) if shape else q
    if weights is not None:
        return samples.result(_weighted(samples, q, weights), shape)
    return samples.result(_interpolated(samples, q, method, weak), shape)


def _interpolated(samples: Samples, q: Any, method: str, weak: bool) -> Node:
    """With `weak`, `q` was a Python number, and leaves the dtype to the data."""
    count, dtype = _count(samples), samples.rows.dtype
    if method == "linear" and q.dtype.kind != "f":
        method = "lower"  # at either end there is nothing to interpolate, and NumPy keeps the dtype
    q = q if q.dtype.kind == "f" else q.astype(samples.rows.device.target.widest_float)
    blend = np.result_type(dtype, 1.0 if weak else q.dtype)
    if isinstance(count, Array):
        q = q.astype(min(q.dtype, samples.rows.device.target.widest_float))
        count = count.astype(q.dtype)
    rank, weight = METHODS[method](count, q)
    rank = rank.astype(INT64)
    if weight is None:
        return samples.at_ranks(rank)[0]
    low, high = map(wrap, samples.at_ranks(rank, rank + 1))
    # From the nearer end, so that each end is met exactly.
    step = high - low
    return as_node(where(weight >= 0.5, high - step * (1 - weight).astype(blend), low + step * weight.astype(blend)))


def _weight_of_each(a: Node, weights: Node, axis: Any, method: str) -> Node:
    """The weights, checked, in the shape of `a`."""
    if method != "inverted_cdf":
        raise ValueError(f"Only method 'inverted_cdf' supports weights. Got: {method}.")
    if (wrap(weights) < 0).any():
        raise ValueError("Weights must be non-negative.")
    if weights.shape == a.shape:
        return weights
    return nodes.broadcast_to(statistics.weights_along(weights, a.shape, axis), a.shape)


def _weighted(samples: Samples, q: Any, weights: Node) -> Node:
    """The first value at which the share of the weight so far reaches `q`. It waits, to check the weights."""
    totals = wrap(scans.scan(ops.SUM, samples.sorted_weights(weights), 1, samples.rows.device.target.widest_float))
    shares = totals / totals[:, -1:]
    if ((shares[:, -1:] != 1) & (_count(samples) > 0)).any():
        raise ValueError("Weights included NaN, inf or were all zero.")
    shares = shares.astype(min(q.dtype, shares.dtype)) if q.dtype.kind == "f" else shares
    return samples.at_ranks(((shares < q.astype(shares.dtype)) | (shares == 0)).sum(-1, keepdims=True))[0]
