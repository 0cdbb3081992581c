"""Counting functions. Weighted totals repeat bit for bit on one device."""

import math
from typing import Any

import numpy as np

from ..graph import Node
from ..lowering import counting, elementwise
from ..lowering.operands import as_node, device_among
from ..ndarray import Array, wrap
from .arguments import as_array, as_arrays


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Array:
    """How often each non-negative integer occurs, or the sum of its weights. This waits for the range of `x`."""
    if isinstance(x, list | tuple) and not x:
        x = np.empty(0, np.intp)
    return wrap(counting.bincount(*_with_weights(x, weights), minlength))


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, Array]:
    """The number or weight of the elements in each bin, and the edges. `bins` is a count or the edges.

    A count with no `range` waits for the extremes of `a`, and edges on the device for a check of their order.
    """
    samples, weighting = _with_weights(a, weights, bins)
    samples = counting.histogram_samples(samples, weighting)
    totals, edges = counting.histogram(samples, counting.bin_edges(samples, bins, range), weighting, bool(density))
    return wrap(totals), wrap(edges)


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Array:
    """The edges that `histogram` would use."""
    samples = counting.histogram_samples(*_with_weights(a, weights, bins))
    return as_array(counting.bin_edges(samples, bins, range), samples.device)


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, list[Array]]:
    """`histogram` of points, given as the rows of an array or as a sequence of their coordinate vectors."""
    if getattr(sample, "ndim", None) == 2:
        sample = as_array(sample).T
    columns = as_arrays(*sample) if np.ndim(sample[0]) else as_arrays(sample)
    common = np.result_type(*[column.dtype for column in columns])
    columns = [column.astype(common) for column in columns]
    counts = list(bins) if np.iterable(bins) else [bins] * len(columns)
    limits = [None] * len(columns) if range is None else range
    if not len(counts) == len(limits) == len(columns):
        raise ValueError(f"bins and range need an entry for each of the sample's {len(columns)} dimensions")
    cell: Any = 0
    inside: Any = True
    edges = []
    for column, count, limit in zip(columns, counts, limits, strict=True):
        # Here NumPy takes the edges' dtype from the range, if there is one.
        edges.append(
            ends := histogram_bin_edges(column if limit is None and column.size else column.astype(float), count, limit)
        )
        cell = cell * (len(ends) - 1) + ends[1:-1].searchsorted(column, "right")
        inside = inside & (column >= ends[0]) & (column <= ends[-1])
    shape = [len(ends) - 1 for ends in edges]
    size = math.prod(shape)
    # One more cell takes the points that lie outside.
    totals = (
        bincount(wrap(elementwise.where(inside, cell, size)), weights, size + 1)[:size].astype(float).reshape(shape)
    )
    if density:
        totals = totals / totals.sum()
        for axis, ends in enumerate(edges):
            totals = totals / (ends[1:] - ends[:-1]).reshape(-1, *(1,) * (len(edges) - 1 - axis))
    return totals, edges


def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, Array, Array]:
    """`histogramdd` in two dimensions: the totals, and the edges along `x` and along `y`."""
    if len(x) != len(y):
        raise ValueError("x and y must have the same length.")
    shared_edges = np.iterable(bins) and len(list(bins)) != 2
    totals, edges = histogramdd((x, y), (bins, bins) if shared_edges else bins, range, density, weights)
    return totals, edges[0], edges[1]


def _with_weights(x: Any, weights: Any, *others: Any) -> tuple[Node, Node | None]:
    device = device_among((x, weights, *others))
    return as_node(x, device), None if weights is None else as_node(weights, device)
