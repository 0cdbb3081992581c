"""Copies small strided operands that a kernel reads many times, so that its lanes read neighbours."""

from ..graph import Kind
from ..layout import contiguous
from .lanes import Arrangement, is_worth_packing, loads_in
from .loops import Axis, Index, Output, Scope, Term
from .skeleton import Skeleton


def pack_operands(graph: Skeleton, arrangement: Arrangement) -> list[Scope]:
    """Point the loads that are worth it at copies, and return the loops that make those."""
    return [
        _pack(graph, scope, term, index, lane_axis)
        for lane_axis in arrangement.lane_axes
        for scope in lane_axis.scope.walk()
        for term, index in loads_in(scope)
        if is_worth_packing(scope, term, index, lane_axis)
    ]


def _pack(graph: Skeleton, scope: Scope, term: Term, index: Index, lane_axis: Axis) -> Scope:
    running = scope.all_axes()
    axes = (*(axis for axis in index.axes if axis in running and axis is not lane_axis), lane_axis)
    shape, strides, _ = contiguous(tuple(axis.extent for axis in axes))
    packed = graph.scratch(shape, term.dtype)

    copy = Scope()
    copy.axes = [Axis(extent, copy) for extent in shape]
    source = Index(tuple(copy.axes), tuple(map(index.stride, axes)), index.offset)
    load = Term(Kind.BUFFER, term.dtype, None, (), term.node, source, term.late, frozenset(copy.axes), 0)
    copy.terms.append(load)
    copy.outputs.append(Output(packed, load, Index(tuple(copy.axes), strides, 0)))
    term.node, term.index, term.late = packed, Index(axes, strides, 0), None
    return copy
