"""Totals by bin: `bincount` and histograms."""

import operator
import warnings
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .. import dtypes, ops
from ..dtypes import BOOL, FLOAT64, INT32, INT64, UINT8, UINT16, DType
from ..engine import cells
from ..engine.cells import Cell
from ..engine.evaluate import evaluate_together
from ..engine.transfer import to_numpy
from ..graph import Node
from ..layout import Layout
from ..ops import Reduction
from ..routines.tally import TallyByAtomics, TallyInTables, tables_shape
from . import nodes, reductions, searching
from .elementwise import astype, complex_from
from .nodes import cast, dual, dual_scalar, unary
from .operands import as_node, comparable, on_host, upload
from .ranges import integer_range
from .scans import differences

_MOST_GRID_STEPS = 1 << 18  # a finer table of edges falls out of the cache
_GRIDS_KEPT = 4


def tally(bins: Node, bin_count: int, weights: Node | None, dtype: DType, reduction: Reduction = ops.SUM) -> Node:
    """For each bin below `bin_count`, its weights reduced in `dtype`, or without weights how often it occurs."""
    if not bins.size or not bin_count:
        return nodes.full((bin_count,), 0, dtype, bins.device)
    if weights is not None and dtype.kind == "c":
        parts = [unary(part, weights) for part in (ops.real, ops.imag)]
        return complex_from(*[tally(bins, bin_count, part, dtypes.real_part(dtype)) for part in parts])
    inputs, target = [bins] if weights is None else [bins, weights], bins.device.target
    if target.gpu_shape:
        return nodes.call(TallyByAtomics(reduction), inputs, (bin_count,), dtype)
    table_count, stride = shape = tables_shape(bins.size, bin_count, target)
    tables = nodes.call(TallyInTables(reduction), inputs, shape, dtype)
    return reductions.fold(reduction, cells.view(tables, Layout((table_count, bin_count), (stride, 1))), 0)


def bincount(bins: Node, weights: Node | None, minlength: int) -> Node:
    """This waits for the device, to learn the range of `bins`."""
    if bins.ndim != 1 or (weights is not None and weights.ndim != 1):
        raise ValueError("bincount takes one-dimensional arrays")
    if bins.dtype.kind not in "biu":
        raise dtypes.cast_error(bins.dtype, INT64)
    if (length := operator.index(minlength)) < 0:
        raise ValueError("'minlength' must not be negative")
    if not bins.size:
        return nodes.full((length,), 0, INT64, bins.device)
    if weights is not None:
        astype(weights, FLOAT64, "safe")  # only to refuse: the tally widens as it loads
        if weights.size != bins.size:
            raise ValueError("The weights and list don't have the same length.")
    bins = cast(bins, UINT8) if bins.dtype == BOOL else bins
    low, high = integer_range(bins, 0, length - 1)
    if low < 0:
        raise ValueError("'list' argument must have no negative elements")
    return tally(bins, max(length, high + 1), weights, INT64 if weights is None else FLOAT64)


def histogram_samples(a: Node, weights: Node | None) -> Node:
    if weights is not None and weights.shape != a.shape:
        raise ValueError("weights should have the same shape as a.")
    if a.dtype != BOOL:
        return a
    warnings.warn(f"Converting input from bool to {np.uint8} for compatibility.", RuntimeWarning, stacklevel=3)
    return cast(a, UINT8)


def bin_edges(a: Node, bins: Any, limits: Any) -> Node | np.ndarray:
    """The edges, on the host unless they were given on a GPU. Without limits, a count waits for those of `a`."""
    if isinstance(bins, str):
        raise TypeError(f"bins must be a count or an array of edges; the estimator {bins!r} is not supported")
    if isinstance(bins, Cell):
        edges = as_node(bins)
        if edges.ndim > 1:
            raise ValueError("`bins` must be 1d, when an array")
        if edges.ndim and not edges.device.target.host_memory:
            if to_numpy(reductions.any_of(dual(ops.greater, *nodes.neighbours(edges)))):
                raise ValueError("`bins` must increase monotonically, when an array")
            return edges
        bins = to_numpy(edges)[()]
    # NumPy looks only at the dtype and the extremes, so these give its very edges and errors.
    extremes = []
    if limits is not None:
        limits = [on_host(limit)[()] if isinstance(limit, Cell) else limit for limit in limits]
    elif a.size and not np.ndim(bins):
        extremes = [reductions.fold(end, a) for end in (ops.MIN, ops.MAX)]
        evaluate_together(extremes)
    return np.histogram_bin_edges(np.array([to_numpy(end) for end in extremes], a.dtype), bins, limits)


def histogram(a: Node, edges: Node | np.ndarray, weights: Node | None, density: bool) -> tuple[Node, Node]:
    """The totals and the edges. Each bin holds its lower edge, and the last one its upper edge too."""
    limits = comparable(edges, a, upwards=True)
    if limits is not edges:
        limits[-1:] = comparable(edges[-1:], a, upwards=False)  # type: ignore[index]
    bins = _bins_by_grid(a, limits) if isinstance(limits, np.ndarray) else None
    uploaded = as_node(edges, a.device)
    if bins is None:
        bins = _bins_by_search(a, uploaded if limits is edges else as_node(limits, a.device))
    edges = uploaded
    bin_count = max(edges.size - 1, 0)
    # Narrow bins are less to store. -1, for what lies below the edges, stays out of range.
    bins = cast(bins, UINT16 if bin_count < 2**16 else dtypes.position_dtype(bin_count))
    if weights is None:
        totals = tally(bins, bin_count, None, INT64)
    else:
        totals = cast(tally(bins, bin_count, weights, _weight_sum_dtype(weights)), weights.dtype)
    if density:
        per_width = dual(ops.divide, totals, cast(differences(edges, 1, 0, None, None), FLOAT64))
        totals = dual(ops.divide, per_width, reductions.total(ops.SUM, totals))
    return totals, edges


def _weight_sum_dtype(weights: Node) -> DType:
    """Double precision, as in NumPy, where the device has it."""
    if weights.dtype.kind in "biu":
        return INT64
    return np.result_type(weights.dtype, weights.device.target.widest_float)


def _bins_by_search(a: Node, edges: Node) -> Node:
    bins = dual_scalar(ops.subtract, searching.searchsorted(edges, a, "right"), 1)
    if not edges.size:
        return bins
    on_last_edge = dual(ops.equal, a, nodes.last_of(edges))
    return nodes.select(on_last_edge, nodes.full((), edges.size - 2, bins.dtype, a.device), bins)


class _Grid(NamedTuple):
    """Even points, to each of which at most one edge rounds."""

    first: Any
    scale: Any
    edge_at: Node  # NaN where there is none
    edges_before: Node | None  # None where every point has an edge


@lru_cache(_GRIDS_KEPT)
def _grid_for(packed_edges: bytes, dtype: DType, device: Any) -> _Grid | None:
    """None where no small grid parts all the edges."""
    edges = np.frombuffer(packed_edges, dtype)
    with np.errstate(all="ignore"):
        first, span = edges[0], edges[-1] - edges[0]
        needed = np.ceil(2 * span / np.diff(edges).min())
        if not needed <= _MOST_GRID_STEPS:
            return None
        for steps in (edges.size - 1, int(needed)):
            points = np.fmin(np.fmax(np.rint((edges - first) * (steps / span)), 0), steps).astype(np.int32)
            if (np.diff(points) > 0).all():
                edge_at = np.full(steps + 1, np.nan, dtype)
                edge_at[points] = np.append(edges[:-1], np.nextafter(edges[-1], np.inf))
                before = (
                    upload(np.searchsorted(points, np.arange(steps + 1)), device, INT32)
                    if steps >= edges.size
                    else None
                )
                return _Grid(first, steps / span, upload(edge_at, device), before)
    return None


def _bins_by_grid(a: Node, edges: np.ndarray) -> Node | None:
    """Round each sample to a point, and compare it with the edge there. Rounding keeps the order, so this is exact."""
    dtype = dtypes.working(np.result_type(a.dtype, edges.dtype))
    if dtype.kind != "f" or not 2 <= edges.size <= _MOST_GRID_STEPS:
        return None
    if (grid := _grid_for(edges.astype(dtype).tobytes(), dtype, a.device)) is None:
        return None
    a = cast(a, dtype)
    point = unary(ops.rint, dual_scalar(ops.multiply, dual_scalar(ops.subtract, a, grid.first), grid.scale))
    point = cast(dual_scalar(ops.fmin, dual_scalar(ops.fmax, point, 0), grid.edge_at.size - 1), INT32)
    edges_before = point if grid.edges_before is None else cells.gather(grid.edges_before, point)
    reaches_edge = dual(ops.greater_equal, a, cells.gather(grid.edge_at, point))
    return dual(ops.add, dual_scalar(ops.subtract, edges_before, 1), reaches_edge)
