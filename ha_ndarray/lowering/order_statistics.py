"""Selects elements by their rank among those that a median or a quantile reduces."""

import math
from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import DType
from ..engine.cells import Cell
from ..graph import Node
from ..layout import Shape, permuted
from . import elementwise, nodes, reductions, sorting, statistics, views
from .nodes import cast, dual_scalar, unary
from .operands import as_node
from .selection import pick


class Samples:
    """An array as a matrix, with a row for each result.

    `count` is how many elements of a row take part: a number or, where NaNs are skipped, a column.
    """

    def __init__(self, a: Node, axis: Any, keepdims: bool, skip_nans: bool) -> None:
        self._source = a
        self._axes = views.as_axes(axis, a.ndim)
        self._result_shape = reductions.kept_shape(a.shape, self._axes, keepdims)
        self._skips_nans = skip_nans and a.dtype.kind in "fc"
        self._spreads_nans = not skip_nans and a.dtype.kind in "fc"
        self.length = reductions.count_of(a, self._axes)
        self.rows = self._as_rows(a)
        self.count: Node | int = self.length
        if self._skips_nans:
            self.count = reductions.total(ops.SUM, statistics.numbers_of(self.rows), 1, keepdims=True)

    def _as_rows(self, a: Node) -> Node:
        kept = [axis for axis in range(a.ndim) if axis not in self._axes]
        moved = nodes.relaid(a, permuted, [*kept, *self._axes])
        return nodes.reshape(moved, (math.prod(self._result_shape), self.length))

    def at_ranks(self, *ranks: Any) -> list[Node]:
        """The elements at integer ranks, which are clipped to the count and broadcast against a column.

        Unless NaNs are skipped, a row that has one gives NaN. Ranks that the host knows spare a full sort.
        """
        rows, last = self.rows, self.length - 1
        if any(isinstance(rank, Cell) for rank in ranks):
            ordered = sorting.sort(rows, stable=False)
            highest = dual_scalar(ops.subtract, self.count, 1) if isinstance(self.count, Node) else last
            columns = [
                elementwise.apply(ops.maximum, elementwise.apply(ops.minimum, rank, highest), 0) for rank in ranks
            ]
        else:
            clipped = [np.clip(rank, 0, last) for rank in ranks]
            wanted = np.concatenate([*clipped, np.full(int(self._spreads_nans), last)], axis=None)
            ordered = sorting.partition(rows, wanted)
            columns = [as_node(rank, rows.device) for rank in clipped]
        values = [pick(ordered, cast(column, dtypes.position_dtype(rows.size))) for column in columns]
        if not self._spreads_nans:
            return values
        greatest = pick(ordered, nodes.full((), last, dtypes.position_dtype(rows.size), rows.device))
        return [nodes.select(unary(ops.isnan, greatest), greatest, each) for each in values]

    def sorted_weights(self, weights: Node) -> Node:
        """The elements' weights as sorting the rows arranges them; zero for a NaN that is skipped."""
        a = self._source
        if self._skips_nans:
            weights = nodes.select(unary(ops.isnan, a), nodes.full((), 0, weights.dtype, a.device), weights)
        return pick(self._as_rows(weights), sorting.order_of(self.rows))

    def all_nan(self, dtype: DType) -> Node:
        return nodes.full(self._result_shape, np.nan, dtype, self.rows.device)

    def result(self, columns: Node, leading: Shape) -> Node:
        return nodes.reshape(columns, (*leading, *self._result_shape))
