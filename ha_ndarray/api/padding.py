"""`pad`. The modes that only pick elements are gathers, which fuse; the others concatenate."""

from typing import Any

import numpy as np

from ..engine.cells import window_of
from ..lowering import nodes, rearranging
from ..lowering.operands import as_node
from ..lowering.remembering import remembered
from ..ndarray import Array, wrap, wrap_new
from . import statistics
from .creation import full, linspace
from .elementwise import minimum
from .joining import concatenate
from .quantiles import median
from .searching import where
from .views import moveaxis

_STATISTICS: dict[str, Any] = {
    "maximum": statistics.max,
    "minimum": statistics.min,
    "mean": statistics.mean,
    "median": median,
}
_OPTIONS = {
    "constant": {"constant_values"},
    "empty": set(),
    "edge": set(),
    "wrap": set(),
    "reflect": {"reflect_type"},
    "symmetric": {"reflect_type"},
    "linear_ramp": {"end_values"},
    **{mode: {"stat_length"} for mode in _STATISTICS},
}
type _Pairs = list[list[Any]]


@remembered
def pad(array: Any, pad_width: Any, mode: str = "constant", **options: Any) -> Array:
    """The array with `pad_width` elements added before and after along each axis, in any of NumPy's named modes."""
    x = wrap_new(as_node(array))
    if mode not in _OPTIONS:
        raise ValueError(f"mode {mode!r} is not supported")
    if unknown := options.keys() - _OPTIONS[mode]:
        raise ValueError(f"unsupported keyword arguments for mode {mode!r}: {unknown}")
    widths = _widths(pad_width, x.ndim)
    if not x.ndim:
        return x
    if mode in ("constant", "empty"):
        return _constant(x, widths, _pairs(options.get("constant_values", 0), x.ndim))
    for axis, extent in enumerate(x.shape):
        if not extent and any(widths[axis]):
            raise ValueError(f"can't extend empty axis {axis} using modes other than 'constant' or 'empty'")
    odd = options.pop("reflect_type", "even") == "odd"
    if mode in ("edge", "wrap", "reflect", "symmetric") and not odd:
        return _picked(x, widths, mode)
    settings = _pairs(next(iter(options.values()), 0 if mode == "linear_ramp" else None), x.ndim)
    for axis, (width, setting) in enumerate(zip(widths, settings, strict=True)):
        if any(width):
            rows = moveaxis(x, axis, 0)
            x = moveaxis(_odd(rows, width, mode) if odd else _computed(rows, width, mode, setting), 0, axis)
    return x.copy()


def _pairs(values: Any, ndim: int) -> _Pairs:
    return np.broadcast_to(np.asarray(values), (ndim, 2)).tolist()


def _widths(pad_width: Any, ndim: int) -> _Pairs:
    if isinstance(pad_width, dict):
        given, pad_width = pad_width, np.zeros((ndim, 2), int)
        for axis, width in given.items():
            pad_width[axis] = width
    if np.asarray(pad_width).dtype.kind not in "iu":
        raise TypeError("`pad_width` must be of integral type.")
    if np.any(np.asarray(pad_width) < 0):
        raise ValueError("index can't contain negative values")
    return _pairs(pad_width, ndim)


def _offsets(x: Array, axis: int, before: int, after: int) -> Array:
    """Each padded position, counted from the first of `x`."""
    return wrap(nodes.iota((before + x.shape[axis] + after,), x.device)) - before


def _picked(x: Array, widths: _Pairs, mode: str) -> Array:
    sources = {}
    for axis, (extent, width) in enumerate(zip(x.shape, widths, strict=True)):
        if any(width):
            offsets = _offsets(x, axis, *width)
            if mode == "edge" or extent == 1:
                offsets = offsets.clip(0, extent - 1)
            else:
                period = {"wrap": extent, "reflect": 2 * extent - 2, "symmetric": 2 * extent}[mode]
                offsets = offsets % period
                offsets = offsets if mode == "wrap" else minimum(offsets, period - (mode == "symmetric") - offsets)
            sources[axis] = as_node(offsets)
    return wrap(rearranging.remap(window_of(x), sources)) if sources else x


def _constant(x: Array, widths: _Pairs, values: _Pairs) -> Array:
    shape = [extent + sum(width) for extent, width in zip(x.shape, widths, strict=True)]
    result = _picked(x, widths, "edge") if x.size else full(shape, 0, x.dtype, device=x.device)
    for axis, (width, (low, high)) in enumerate(zip(widths, values, strict=True)):
        if any(width):
            offsets = _offsets(x, axis, *width).reshape(-1, *(1,) * (x.ndim - 1 - axis))
            low, high = (full((), value, x.dtype, device=x.device) for value in (low, high))
            result = where(offsets < 0, low, where(offsets >= x.shape[axis], high, result))
    return result


def _computed(rows: Array, widths: list[int], mode: str, settings: list[Any]) -> Array:
    sides = []
    for inward, width, setting in zip((rows, rows[::-1]), widths, settings, strict=True):
        if mode == "linear_ramp":
            sides.append(linspace(setting, inward[0], width, endpoint=False, dtype=rows.dtype))
            continue
        value = _STATISTICS[mode](inward[:setting], axis=0)
        sides.append(full((width, *value.shape), value.round() if rows.dtype.kind in "iu" else value, rows.dtype))
    return concatenate([sides[0], rows, sides[1][::-1]])


def _odd(rows: Array, widths: list[int], mode: str) -> Array:
    """Reflect about the edge values, a whole period at a time."""
    skip = int(mode == "reflect")
    period = len(rows) - skip
    if len(rows) == 1:
        return _picked(rows, [widths, *[[0, 0]] * (rows.ndim - 1)], "edge")
    for width in widths:
        for left in range(width, 0, -period):
            rows = concatenate([(2 * rows[0] - rows[skip : skip + min(left, period)])[::-1].astype(rows.dtype), rows])
        rows = rows[::-1]
    return rows
