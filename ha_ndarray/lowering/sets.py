"""Distinct elements and membership, by sorting. Where a result's length depends on the data, this waits for it."""

import math
from functools import cached_property

from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes, ops
from ..dtypes import BOOL, INT64
from ..engine import cells
from ..engine.evaluate import evaluate
from ..graph import Node
from ..layout import Layout, Shape
from ..routines.scatter import Scatter
from . import elementwise, nodes, reductions, scans, searching, selection, sorting, views
from .compaction import flat_nonzero
from .nodes import cast, dual, dual_scalar, unary
from .operands import result_dtype
from .ranges import integer_range, within
from .selection import pick

_COMPARED_MEMBERS = 16  # up to here, comparing with each beats sorting and searching them
_TABLED_ELEMENTS = 1 << 16  # from here, a table of the members' range beats searching
_TABLE_BYTES_PER_ELEMENT = 8


def _previous(a: Node) -> Node:
    """Along the last axis, the element before each; the first stands for itself."""
    before = dual_scalar(ops.subtract, nodes.iota(a.shape[-1:], a.device), 1)
    return pick(a, dual_scalar(ops.maximum, before, 0))


class Runs:
    """The runs of equal items in a sorted array, whose items are its elements or its slices along `axis`."""

    def __init__(self, a: Node, axis: int | None, equal_nan: bool, with_order: bool) -> None:
        self._shape = a.shape
        self._axis = None if axis is None else normalize_axis_index(axis, a.ndim)
        if self._axis is None or a.ndim == 1:
            self._count = a.size
            self._order = sorting.order_of(nodes.flattened(a)) if with_order else None
            self._ordered = (
                pick(nodes.flattened(a), self._order) if self._order else sorting.sort(a, None, stable=False)
            )
        else:
            self._count, equal_nan = a.shape[self._axis], False
            fields = nodes.relaid(a, views.move_axes, self._axis, -1)
            self._order = _order_of_slices(fields)
            self._ordered = pick(fields, self._order)
        evaluate(self._ordered)  # or each reader would repeat its gather
        self._is_first = self._firsts(equal_nan)

    def _firsts(self, equal_nan: bool) -> Node:
        ordered, previous = self._ordered, _previous(self._ordered)
        differs = dual(ops.not_equal, ordered, previous)
        if equal_nan and ordered.dtype.kind in "fc":
            differs = dual(ops.logical_and, differs, unary(ops.logical_not, unary(ops.isnan, previous)))
        if ordered.ndim > 1:
            differs = reductions.any_of(differs, tuple(range(ordered.ndim - 1)))
        return dual(ops.logical_or, differs, dual_scalar(ops.equal, nodes.iota((self._count,), ordered.device), 0))

    @cached_property
    def _starts(self) -> Node:
        return flat_nonzero(self._is_first, dtypes.position_dtype(self._count))

    def values(self) -> Node:
        values = pick(self._ordered, self._starts)
        return values if self._axis is None else nodes.relaid(values, views.move_axes, -1, self._axis)

    def first_positions(self) -> Node:
        assert self._order
        return within(cast(pick(self._order, self._starts), INT64), 0, self._count - 1)

    def inverse(self) -> Node:
        """The number of each item's run."""
        assert self._order
        shape: Shape = self._shape if self._axis is None else (self._count,)
        numbers = dual_scalar(ops.subtract, scans.scan(ops.SUM, self._is_first, 0, self._order.dtype), 1)
        placed = nodes.call(Scatter(distinct=True), [self._order, numbers], (self._count,), numbers.dtype)
        return within(nodes.reshape(cast(placed, INT64), shape), 0, self._starts.size - 1)

    def counts(self) -> Node:
        starts = self._starts
        following = dual_scalar(ops.add, nodes.iota(starts.shape, starts.device), 1)
        ends = nodes.select(
            dual_scalar(ops.less, following, starts.size),
            pick(starts, dual_scalar(ops.minimum, following, starts.size - 1)),
            nodes.full((), self._count, starts.dtype, starts.device),
        )
        return cast(dual(ops.subtract, ends, starts), INT64)


def _order_of_slices(fields: Node) -> Node:
    """The lexical order of the slices along the last axis."""
    *leading, count = fields.shape
    if not fields.size:
        return nodes.iota((count,), fields.device)
    evaluate(fields)
    keys = [cells.view(fields, Layout((count,), (1,), field * count)) for field in range(math.prod(leading))]
    return sorting.order_of(*reversed(keys))


def isin(elements: Node, members: Node) -> Node:
    if not members.size:
        return nodes.full(elements.shape, False, BOOL, elements.device)
    if {elements.dtype.kind, members.dtype.kind} == {"i", "u"} and dtypes.UINT64 in (elements.dtype, members.dtype):
        return _isin_across_signs(elements, members)
    dtype = result_dtype(elements, members)
    elements, members = cast(elements, dtype), nodes.flattened(cast(members, dtype))
    if members.size <= _COMPARED_MEMBERS:
        column = nodes.reshape(members, (members.size, 1))
        return nodes.reshape(reductions.any_of(dual(ops.equal, column, nodes.flattened(elements)), 0), elements.shape)
    # Learning the range is a wait, which is cheap only on a CPU.
    if dtype.kind in "iu" and elements.size >= _TABLED_ELEMENTS and elements.device.target.host_memory:
        low, high = integer_range(members, -math.inf, math.inf)
        if high - low < _TABLE_BYTES_PER_ELEMENT * elements.size:
            return _isin_by_table(elements, members, low, high)
    ordered = sorting.sort(members, stable=False)
    places = dual_scalar(ops.minimum, searching.searchsorted(ordered, elements), members.size - 1)
    return dual(ops.equal, cells.gather(ordered, cast(places, dtypes.position_dtype(members.size))), elements)


def _isin_by_table(elements: Node, members: Node, low: int, high: int) -> Node:
    def entries(values: Node) -> Node:
        first = nodes.full((), low, values.dtype, values.device)
        return within(dual(ops.subtract, cast(values, INT64), cast(first, INT64)), 0, high - low)

    table = cells.new_window(nodes.full((high - low + 1,), False, BOOL, elements.device))
    selection.put(table, entries(members), True)
    nearest = elementwise.clip(elements, low, high)
    return dual(ops.logical_and, dual(ops.equal, nearest, elements), cells.gather(table.storage, entries(nearest)))


def _isin_across_signs(elements: Node, members: Node) -> Node:
    """No dtype holds both, but they can only be equal where their bits are and the highest is clear."""
    elements = cast(elements, INT64)
    return dual(ops.logical_and, isin(elements, cast(members, INT64)), dual_scalar(ops.greater_equal, elements, 0))
