"""Sorting, and searching in sorted arrays. NaN counts as the greatest value, and -0.0 as equal to 0.0."""

from typing import Any

from ..lowering import searching, sorting
from ..lowering.operands import as_node, as_nodes, comparable
from ..lowering.remembering import remembered
from ..ndarray import Array, wrap


@remembered
def sort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool | None = None,
) -> Array:
    """A sorted copy. Equal elements keep their order, whatever the `kind`, unless `stable` is False."""
    return wrap(sorting.sort(as_node(a), axis, descending, sorting.is_stable(kind, order, stable)))


@remembered
def argsort(
    a: Any,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool | None = None,
) -> Array:
    """The indices that sort an array. Those of equal elements are always ascending."""
    sorting.is_stable(kind, order, stable)
    return wrap(sorting.argsort(as_node(a), axis, descending))


@remembered
def lexsort(keys: Any, axis: int = -1) -> Array:
    """The indices that sort by the last of the keys, then by the one before it, and so on."""
    columns = list(keys)
    return wrap(sorting.lexsort(as_nodes(*columns) if columns else [], axis))


@remembered
def partition(a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None) -> Array:
    """A copy with each `kth` element where a sort would put it, none greater before it and none less after."""
    sorting.check_selection(kind, order)
    return wrap(sorting.partition(as_node(a), kth, axis))


@remembered
def argpartition(a: Any, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None) -> Array:
    """Indices that partition an array."""
    sorting.check_selection(kind, order)
    return wrap(sorting.argpartition(as_node(a), kth, axis))


@remembered
def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Array:
    """Where in `a`, which is sorted or put in order by `sorter`, each of `v` would be inserted."""
    return wrap(searching.search(a, v, side, sorter))


def digitize(x: Any, bins: Any, right: bool = False) -> Array:
    """The number of the bin that each value is in. The edges may rise or fall."""
    values, edges = as_nodes(x, comparable(bins, x, upwards=not right))
    return wrap(searching.digitize(values, edges, right))
