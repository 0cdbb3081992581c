"""Statistical functions. Each takes any axes, and fuses with the expressions around it."""

from typing import Any

from .. import ops
from ..lowering import reductions, statistics
from ..lowering.nodes import dual
from ..lowering.operands import as_node, as_nodes
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver, deliver_reduced, wrap
from ..statements import reductions as small_reductions
from .scalars import numpys_for_scalars


@small_reductions.tried(small_reductions.total)
@numpys_for_scalars
@remembered
def sum(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The sum, at least as accurate as NumPy's, and the same to the bit in every run on one device."""
    return deliver_reduced(reductions.total(ops.SUM, as_node(a), axis, dtype, keepdims, initial, where, out), out)


@numpys_for_scalars
@remembered
def prod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The product."""
    return deliver_reduced(reductions.total(ops.PROD, as_node(a), axis, dtype, keepdims, initial, where, out), out)


@small_reductions.tried(small_reductions.greatest)
@numpys_for_scalars
@remembered
def max(
    a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Array:
    """The greatest element; NaN if there is one."""
    return deliver_reduced(reductions.fold(ops.MAX, as_node(a), axis, keepdims, initial, where), out)


@small_reductions.tried(small_reductions.least)
@numpys_for_scalars
@remembered
def min(
    a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Array:
    """The least element; NaN if there is one."""
    return deliver_reduced(reductions.fold(ops.MIN, as_node(a), axis, keepdims, initial, where), out)


@numpys_for_scalars
@remembered
def mean(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    """The arithmetic mean."""
    return deliver_reduced(statistics.mean(as_node(a), axis, dtype, keepdims, where), out)


@numpys_for_scalars
@remembered
def var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
) -> Array:
    """The variance; `ddof`, or `correction`, is taken off the count."""
    return deliver_reduced(
        statistics.variance(as_node(a), axis, dtype, statistics.degrees_lost(ddof, correction), keepdims, where, mean),
        out,
    )


@numpys_for_scalars
@remembered
def std(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
) -> Array:
    """The standard deviation; `ddof`, or `correction`, is taken off the count."""
    return deliver_reduced(
        statistics.root(
            statistics.variance(
                as_node(a), axis, dtype, statistics.degrees_lost(ddof, correction), keepdims, where, mean
            ),
        ),
        out,
    )


amax = max
amin = min


@numpys_for_scalars
@remembered
def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False) -> Array:
    """The greatest element less the least."""
    node = as_node(a)
    greatest, least = (reductions.fold(end, node, axis, keepdims) for end in (ops.MAX, ops.MIN))
    if out is not None:  # NumPy subtracts in its dtype
        greatest = as_node(deliver_reduced(greatest, out), node.device)
    return deliver(dual(ops.subtract, greatest, least), out, "subtract")


@numpys_for_scalars
def average(a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False) -> Any:
    """The weighted mean; with `returned`, also the sum of the weights."""
    node, weighting = (as_node(a), None) if weights is None else as_nodes(a, weights)
    result, scale = statistics.average(node, axis, weighting, keepdims)
    return (wrap(result), wrap(scale)) if returned else wrap(result)


@numpys_for_scalars
@remembered
def nansum(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The sum, with NaN taken as zero."""
    return deliver_reduced(
        reductions.total(ops.SUM, statistics.without_nans(as_node(a), 0), axis, dtype, keepdims, initial, where, out),
        out,
    )


@numpys_for_scalars
@remembered
def nanprod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """The product, with NaN taken as one."""
    return deliver_reduced(
        reductions.total(ops.PROD, statistics.without_nans(as_node(a), 1), axis, dtype, keepdims, initial, where, out),
        out,
    )


@numpys_for_scalars
@remembered
def nanmax(
    a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Array:
    """The greatest element that is not NaN."""
    return deliver_reduced(statistics.nan_extreme(ops.MAX, as_node(a), axis, keepdims, initial, where), out)


@numpys_for_scalars
@remembered
def nanmin(
    a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
) -> Array:
    """The least element that is not NaN."""
    return deliver_reduced(statistics.nan_extreme(ops.MIN, as_node(a), axis, keepdims, initial, where), out)


@numpys_for_scalars
@remembered
def nanmean(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True
) -> Array:
    """The mean of the elements that are not NaN."""
    return deliver_reduced(statistics.nan_mean(as_node(a), axis, dtype, keepdims, where), out)


@numpys_for_scalars
@remembered
def nanvar(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
) -> Array:
    """The variance of the elements that are not NaN."""
    return deliver_reduced(
        statistics.nan_variance(
            as_node(a), axis, dtype, statistics.degrees_lost(ddof, correction), keepdims, where, mean
        ),
        out,
    )


@numpys_for_scalars
@remembered
def nanstd(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    mean: Any = None,
    correction: float | None = None,
) -> Array:
    """The standard deviation of the elements that are not NaN."""
    return deliver_reduced(
        statistics.root(
            statistics.nan_variance(
                as_node(a), axis, dtype, statistics.degrees_lost(ddof, correction), keepdims, where, mean
            ),
        ),
        out,
    )
