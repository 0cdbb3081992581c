"""Cumulative functions and differences. Floating-point results repeat bit for bit on one device."""

from typing import Any

from .. import ops
from ..lowering import scans
from ..lowering.operands import as_node, device_among
from ..lowering.remembering import remembered
from ..lowering.statistics import without_nans
from ..ndarray import Array, deliver_reduced, wrap


@remembered
def cumsum(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
    """The running sum along an axis, or of the flattened array."""
    return deliver_reduced(scans.running_total(ops.SUM, as_node(a), axis, dtype, out), out)


@remembered
def cumprod(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
    """The running product along an axis, or of the flattened array."""
    return deliver_reduced(scans.running_total(ops.PROD, as_node(a), axis, dtype, out), out)


@remembered
def nancumsum(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
    """The running sum, with NaN taken as zero."""
    return cumsum(without_nans(as_node(a), 0), axis, dtype, out)


@remembered
def nancumprod(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
    """The running product, with NaN taken as one."""
    return cumprod(without_nans(as_node(a), 1), axis, dtype, out)


@remembered
def cumulative_sum(
    x: Any, /, *, axis: int | None = None, dtype: Any = None, out: Any = None, include_initial: bool = False
) -> Array:
    """The running sum along an axis; with `include_initial` it starts with a zero."""
    return _cumulative_total(ops.SUM, x, axis, dtype, out, 0 if include_initial else None)


@remembered
def cumulative_prod(
    x: Any, /, *, axis: int | None = None, dtype: Any = None, out: Any = None, include_initial: bool = False
) -> Array:
    """The running product along an axis; with `include_initial` it starts with a one."""
    return _cumulative_total(ops.PROD, x, axis, dtype, out, 1 if include_initial else None)


@remembered
def cumulative_max(x: Any, /, *, axis: int | None = None, out: Any = None) -> Array:
    """The greatest element so far along an axis; NaN from the first NaN on."""
    return _cumulative_extreme(ops.MAX, x, axis, out)


@remembered
def cumulative_min(x: Any, /, *, axis: int | None = None, out: Any = None) -> Array:
    """The least element so far along an axis; NaN from the first NaN on."""
    return _cumulative_extreme(ops.MIN, x, axis, out)


@remembered
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    """The `n`-th differences of neighbours along an axis, after `prepend` and `append` have joined its ends."""
    node = as_node(a, device_among((prepend, append)))
    if n == 0:
        return a if isinstance(a, Array) else wrap(node)
    return wrap(scans.differences(node, n, axis, prepend, append))


def _cumulative_total(
    reduction: ops.Reduction, x: Any, axis: int | None, dtype: Any, out: Any, initial: int | None
) -> Array:
    node = as_node(x)
    axis = scans.only_axis(node, axis)
    totals = scans.running_total(reduction, node, axis, dtype, out)
    return deliver_reduced(totals if initial is None else scans.with_initial(totals, axis, initial), out)


def _cumulative_extreme(reduction: ops.Reduction, x: Any, axis: int | None, out: Any) -> Array:
    node = as_node(x)
    return deliver_reduced(scans.scan(reduction, node, scans.only_axis(node, axis), node.dtype), out)
