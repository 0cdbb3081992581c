"""Counting functions. Weighted totals repeat bit for bit on one device."""

from typing import Any

import numpy as np

from ..graph import Node
from ..lowering import counting
from ..lowering.operands import as_node, device_among
from ..ndarray import Array, wrap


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
    return wrap(as_node(counting.bin_edges(samples, bins, range), samples.device))


def _with_weights(x: Any, weights: Any, *others: Any) -> tuple[Node, Node | None]:
    device = device_among((x, weights, *others))
    return as_node(x, device), None if weights is None else as_node(weights, device)
