"""Derivatives, integrals and interpolation of sampled functions."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..lowering.remembering import remembered
from ..ndarray import Array
from ..numpy_changes import UNWRAP_CONVERTS_FIRST
from .arguments import as_array, as_arrays, inexact
from .creation import asarray
from .data_types import result_type
from .elementwise import isnan
from .joining import concatenate
from .scans import diff
from .searching import where
from .views import along, ndim


def _lying_along(vector: Array, axis: int, rank: int) -> Array:
    return vector.reshape(len(vector), *(1,) * (rank - 1 - axis))


@remembered
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    """Central differences along each axis, one-sided at the ends. `varargs` are spacings or coordinates."""
    values = as_array(f)
    axes = tuple(range(values.ndim)) if axis is None else normalize_axis_tuple(axis, values.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and not ndim(spacings[0]):
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient along {len(axes)} axes takes one spacing or {len(axes)}, not {len(varargs)}")
    if edge_order not in (1, 2):
        raise ValueError("edge_order must be 1 or 2")
    results = [_derivative(values, spacing, each, edge_order) for spacing, each in zip(spacings, axes, strict=True)]
    return results[0] if len(results) == 1 else tuple(results)


def _derivative(values: Array, spacing: Any, axis: int, edge_order: int) -> Array:
    extent = values.shape[axis]
    if extent <= edge_order:
        raise ValueError(f"a gradient of edge order {edge_order} needs {edge_order + 1} elements, not {extent}")
    uneven = ndim(spacing) > 0
    if values.dtype.kind == "b" and not (uneven and edge_order == 2):  # there NumPy subtracts no samples
        raise TypeError("booleans cannot be subtracted; convert them with astype before taking a gradient")
    values = inexact(values)
    if uneven:
        coordinates = inexact(asarray(spacing, device=values.device))
        if coordinates.shape != (extent,):
            raise ValueError(f"the coordinates along axis {axis} must have shape {(extent,)}, not {coordinates.shape}")
        spacing = _lying_along(diff(coordinates), axis, values.ndim)

    def step(part: slice) -> Any:
        return spacing[part] if uneven else spacing

    def slope(part: slice) -> Array:
        later, earlier = (along(along(values, axis, ends), axis, part) for ends in (np.s_[1:], np.s_[:-1]))
        return (later - earlier) / step(part)

    def edge(outer: slice, inner: slice) -> Array:
        if edge_order == 1:
            return slope(outer)
        return slope(outer) + (slope(outer) - slope(inner)) * (step(outer) / (step(outer) + step(inner)))

    middle = (along(values, axis, np.s_[2:]) - along(values, axis, np.s_[:-2])) / (2.0 * step(np.s_[:1]))
    if uneven:
        before, after = np.s_[:-1], np.s_[1:]
        weighted = (slope(before) * step(after) + slope(after) * step(before)) / (step(before) + step(after))
        # Even coordinates give the point itself no weight, so that a NaN there does not show.
        middle = where((spacing == spacing[:1]).all(), middle, weighted)
    parts = edge(np.s_[:1], np.s_[1:2]), middle, edge(np.s_[-1:], np.s_[-2:-1])
    return concatenate(parts, axis, dtype=values.dtype)


@remembered
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Array:
    """The integral along an axis by the trapezoid rule, for samples at `x` or else `dx` apart."""
    values, *coordinates = as_arrays(y) if x is None else as_arrays(y, x)
    position = normalize_axis_index(axis, values.ndim)
    for each in coordinates:
        dx = _lying_along(diff(each), position, values.ndim) if each.ndim == 1 else diff(each, axis=axis)
    return (dx * (along(values, position, np.s_[1:]) + along(values, position, np.s_[:-1])) / 2.0).sum(axis)


@remembered
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Array:
    """The differences of the flattened array's neighbours, between `to_begin` and `to_end`."""
    values = as_array(ary).ravel()
    parts = [part for part in (to_begin, values[1:] - values[:-1], to_end) if part is not None]
    return concatenate(as_arrays(*parts), None, dtype=values.dtype) if len(parts) > 1 else parts[0]


@remembered
def unwrap(p: Any, discont: Any = None, axis: int = -1, *, period: Any = math.tau) -> Array:
    """Shift values by whole periods, so that no jump from one to the next exceeds `discont` or half a period."""
    values = as_array(p)
    axis = normalize_axis_index(axis, values.ndim)
    if UNWRAP_CONVERTS_FIRST and values.dtype.kind != "f":
        values = values.astype(result_type(values, period), copy=False)
    jumps = diff(values, axis=axis)
    whole = (jumps + period).dtype.kind in "iu"
    half = period // 2 if whole else period / 2
    shortest = (jumps + half) % period - half
    if not whole or period % 2 == 0:
        shortest = where((shortest == -half) & (jumps > 0), half, shortest)
    shifts = where(abs(jumps) < (period / 2 if discont is None else discont), 0, shortest - jumps).cumsum(axis)
    parts = along(values, axis, np.s_[:1]), along(values, axis, np.s_[1:]) + shifts
    return concatenate(parts, axis, dtype=shortest.dtype, casting="unsafe")


@remembered
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None) -> Array:
    """Linear interpolation at `x` between the points (`xp`, `fp`), whose `xp` rise."""
    at, knots, heights = as_arrays(x, xp, fp)
    at, knots = (each.astype(float, casting="safe") for each in (at, knots))
    heights = heights.astype(np.result_type(heights.dtype, float))
    if knots.ndim != 1 or knots.shape != heights.shape:
        raise ValueError(f"xp and fp must be vectors of one length, not of shapes {knots.shape} and {heights.shape}")
    if not knots.size:
        if not at.size:
            return at.astype(heights.dtype)
        raise ValueError("array of sample points is empty")
    if period is not None:
        if period == 0:
            raise ValueError("period must be a non-zero value")
        at, (knots, heights), left, right = at % abs(period), _periodic(knots, heights, abs(period)), None, None
    above = knots.searchsorted(at, "right")
    x0, x1, y0, y1 = (each.take(index, mode="clip") for each in (knots, heights) for index in (above - 1, above))
    slope = (y1 - y0) / (x1 - x0)
    result = slope * (at - x0) + y0
    # Beside an infinite value one end gives NaN, where the other may not.
    result = where(isnan(result), where(y0 == y1, y0, slope * (at - x1) + y1), result)
    result = where(at == x0, y0, result)
    result = where(at < knots[0], y0 if left is None else left, result)
    result = where(at > knots[-1], y1 if right is None else right, result)
    return as_array(where(isnan(at), at, result) if knots.size > 1 else result)


def _periodic(knots: Array, heights: Array, period: Any) -> tuple[Array, Array]:
    """The points within one period, in order, and one more beyond each end."""
    order = (knots % period).argsort()
    knots, heights = knots[order] % period, heights[order]
    return (
        concatenate((knots[-1:] - period, knots, knots[:1] + period)),
        concatenate((heights[-1:], heights, heights[:1])),
    )
