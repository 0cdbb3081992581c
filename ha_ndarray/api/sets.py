"""Set functions. Those whose result's length depends on the data wait for the device to learn it."""

from typing import Any, NamedTuple

from .. import ops
from ..lowering import nodes, searching, sets, sorting
from ..lowering.nodes import unary
from ..lowering.operands import as_node, as_nodes, comparable, result_dtype
from ..lowering.sets import Runs
from ..ndarray import Array, wrap, wrap_new, wrap_results
from .joining import concatenate


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices along `axis`. They are always sorted.

    On request, also the index at which each first occurs, the indices that rebuild `ar`, and how often each occurs.
    """
    runs = Runs(as_node(ar), axis, equal_nan, with_order=return_index or return_inverse)
    extras = ((return_index, runs.first_positions), (return_inverse, runs.inverse), (return_counts, runs.counts))
    return wrap_results([runs.values(), *[wrap_new(extra()) for wanted, extra in extras if wanted]])


def unique_all(x: Any) -> UniqueAllResult:
    """All that `unique` can return, with each NaN distinct."""
    return UniqueAllResult(*unique(x, return_index=True, return_inverse=True, return_counts=True, equal_nan=False))


def unique_counts(x: Any) -> UniqueCountsResult:
    """The distinct elements and how often each occurs, with each NaN distinct."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any) -> UniqueInverseResult:
    """The distinct elements and the indices that rebuild `x` from them, with each NaN distinct."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Any) -> Array:
    """The distinct elements, with each NaN distinct."""
    return unique(x, equal_nan=False)


def isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False, *, kind: str | None = None
) -> Array:
    """Whether each element is among `test_elements`. `assume_unique` and `kind` do not change how it is found."""
    if kind not in (None, "sort", "table"):
        raise ValueError(f"Invalid kind: {kind!r}. Please use None, 'sort' or 'table'.")
    below, above = (comparable(test_elements, element, upwards) for upwards in (False, True))
    elements, members = as_nodes(element, test_elements if below is test_elements else below[below == above])
    if kind == "table" and not {elements.dtype.kind, members.dtype.kind} <= set("biu"):
        raise ValueError("The 'table' method is only supported for boolean or integer arrays.")
    found = sets.isin(elements, members)
    return wrap_new(unary(ops.logical_not, found) if invert else found)


def union1d(ar1: Any, ar2: Any) -> Array:
    """The sorted, distinct elements that are in either array."""
    return unique(concatenate((ar1, ar2), None))


def intersect1d(ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False) -> Any:
    """The sorted, distinct elements that are in both arrays; on request, also where in each they first occur."""
    first, second = map(nodes.flattened, as_nodes(ar1, ar2))
    values = unique(first)
    common = values[isin(values, second)].astype(result_dtype(first, second))
    if not return_indices:
        return common
    orders = [wrap(sorting.argsort(each)) for each in (first, second)]
    return common, *[
        order[wrap(searching.search(each, common, "left", order))]
        for each, order in zip((first, second), orders, strict=True)
    ]


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Array:
    """The distinct elements of `ar1` that are not in `ar2`: sorted or, with `assume_unique`, as they come."""
    first, second = as_nodes(ar1, ar2)
    values = wrap(nodes.flattened(first)) if assume_unique else unique(first)
    return values[isin(values, second, invert=True)]


def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Array:
    """The sorted, distinct elements that are in just one of the arrays."""
    distinct = (ar1, ar2) if assume_unique else list(map(unique, as_nodes(ar1, ar2)))
    values, counts = unique_counts(concatenate(distinct, None))
    return values[counts == 1]
