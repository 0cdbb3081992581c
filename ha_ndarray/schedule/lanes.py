"""Orders and merges the axes of each loop, and picks the ones that lanes run along."""

import math
from typing import NamedTuple

from ..graph import Kind
from ..layout import ceil_div
from ..ops import Op
from ..target import Target
from . import tuning
from .fusion import MustStore
from .loops import Axis, Index, Scope, Term


class Arrangement(NamedTuple):
    cost: float
    lane_axes: tuple[Axis, ...]
    lanes: int = 0
    resident: bool = False  # a row fits in its threads' lanes, so its loops take one trip and share values
    swept: bool = False  # it reduces down the columns of a matrix, on a CPU
    tiled: bool = False  # some operand's neighbours are in the next row of the grid, not the next lane


def loads_in(scope: Scope) -> list[tuple[Term, Index]]:
    return [(term, term.index) for term in scope.terms if term.kind is Kind.BUFFER and term.index]


def accesses_under(top: Scope) -> list[Index]:
    """The stores and loads at and beneath `top`."""
    stores = [output.index for scope in top.walk() for output in scope.outputs]
    return stores + [index for scope in top.walk() for _, index in loads_in(scope)]


def arrange(grid: Scope, target: Target) -> Arrangement:
    """Collapse every loop, then move its lane axis, if it has one, to the end."""
    for scope in grid.walk():
        collapse(scope, reorder=True)
    lanes = _lane_count(grid, target)
    choice = _cheapest(grid, target, lanes)
    if choice.cost == math.inf:
        raise MustStore(*(node for child in grid.children for node in child.reduced_nodes()))
    if target.gpu_shape and (nodes := _uncoalesced_reductions(choice)):
        raise MustStore(*nodes)
    for axis in choice.lane_axes:
        others = [other for other in axis.scope.axes if other is not axis]
        # Neighbouring rows should share the cache lines that the lanes stride over.
        for index in _strided_accesses(axis)[-1:]:
            others.sort(key=lambda other: -abs(index.stride(other) or 2**63))
        axis.scope.axes = [*others, axis]
    resident = target.gpu_shape and _fits_in_registers(grid, choice, target)
    swept = not target.gpu_shape and _walks_down_columns(grid, choice)
    tiled = choice.lane_axes[0].scope is grid and bool(_strided_accesses(grid.axes[-1]))
    return Arrangement(*choice[:2], tuning.RESIDENT_LANES if resident else lanes, resident, swept, tiled)


def _uncoalesced_reductions(choice: Arrangement) -> list[int]:
    """Nested reductions in which each thread would walk a row of its own, of an operand larger than their result."""
    return [
        node
        for axis in choice.lane_axes
        for loop in axis.scope.children
        if axis.scope.parent
        for term, index in loads_in(loop)
        if abs(index.stride(axis)) > tuning.GPU_STRIDED_WIDTH
        and math.prod(each.extent for each in index.axes) >= 2 * axis.scope.total_trips
        and not is_worth_packing(loop, term, index, axis)
        for node in loop.reduced_nodes()
    ]


def _lane_count(grid: Scope, target: Target) -> int:
    if target.gpu_shape:
        heavy = max(_own_cost(scope, None, target) for scope in grid.walk()) > tuning.GPU_HEAVY_COST
        wide = any(term.dtype.char in "dFD" for scope in grid.walk() for term in scope.terms)
        return tuning.GPU_HEAVY_LANES if heavy or wide else tuning.GPU_LANES
    widest = max(term.dtype.alignment for scope in grid.walk() for term in scope.terms + scope.reductions)
    return min(16, max(4, 2 * target.vector_bytes // widest))


def unrolling(scope: Scope, target: Target) -> int:
    """`ir.Loop.unroll`. Each copy of a body costs build time, so only the lightest get any."""
    if target.gpu_shape or not scope.reductions or scope.children:
        return 0
    return tuning.CPU_UNROLL if _own_cost(scope, None, target) <= tuning.CPU_UNROLLED_COST else 0


def _strided_accesses(axis: Axis) -> list[Index]:
    """The accesses that jump along `axis` but have close neighbours along another axis of its loop."""
    return [
        index
        for index in accesses_under(axis.scope)
        if any(0 < abs(index.stride(other)) < abs(index.stride(axis)) for other in axis.scope.axes)
    ]


def is_worth_packing(scope: Scope, term: Term, index: Index, lane_axis: Axis) -> bool:
    """Whether a strided operand is small, and read so often that a copy with contiguous lanes pays."""
    size = math.prod(axis.extent for axis in scope.all_axes() if index.stride(axis))
    reread = scope.total_trips >= max(tuning.PACKED_REUSE * size, tuning.PACKED_TRIPS)
    strided = index.stride(lane_axis) not in (0, 1)
    return strided and reread and size * term.dtype.itemsize <= tuning.PACKED_BYTES


def _walks_down_columns(grid: Scope, choice: Arrangement) -> bool:
    if len(grid.children) != 1 or choice.lane_axes[0].scope is not grid:
        return False
    (loop,), columns = grid.children, grid.axes[-1]
    streams = any(index.stride(columns) == 1 and index.stride(loop.axes[-1]) for _, index in loads_in(loop))
    return streams and bool(loop.reductions) and len(loop.axes) == 1 and not loop.children


def _fits_in_registers(grid: Scope, choice: Arrangement, target: Target) -> bool:
    loops = grid.children
    if len(loops) < 2 or choice.lane_axes[0].scope is grid:
        return False
    plain = all(len(loop.axes) == 1 and not loop.chunk and not loop.children for loop in loops)
    light = sum(_own_cost(loop, None, target) for loop in loops) <= tuning.RESIDENT_COST
    length = loops[0].size
    return plain and light and all(loop.size == length <= target.group_size * tuning.RESIDENT_LANES for loop in loops)


def collapse(scope: Scope, reorder: bool = False) -> None:
    """Merge the axes that every index runs through as one; with `reorder`, put them in memory order first."""
    accesses = accesses_under(scope)
    beneath = list(scope.walk())
    indexes = accesses + [term.index for s in beneath for term in s.terms if term.kind is Kind.IOTA and term.index]
    indexes += [s.chunk[0] for s in beneath if s.chunk]
    if reorder and (leader := next((index for index in accesses if set(scope.axes) <= set(index.axes)), None)):
        scope.axes.sort(key=lambda axis: -abs(leader.stride(axis)))
    merged: list[Axis] = []
    for axis in scope.axes:
        if merged and all(index.stride(merged[-1]) == index.stride(axis) * axis.extent for index in indexes):
            axis.extent *= merged.pop().extent
        merged.append(axis)
    if not merged and not scope.children:
        merged.append(Axis(1, scope))
    scope.axes = merged


def _cheapest(scope: Scope, target: Target, lanes: int) -> Arrangement:
    """The best way to run the whole loop once."""
    options = []
    width = tuning.GPU_COALESCED if target.gpu_shape else lanes
    chunk_starts = [child.chunk[0] for child in scope.children if child.chunk]
    for axis in reversed(scope.axes):
        if not any(start.stride(axis) for start in chunk_starts):
            run = min(axis.extent, scope.trips)
            cost = ceil_div(run, width) * _body_cost(scope, axis, target) + tuning.LOOP_ENTRY
            if run % width and not target.gpu_shape:
                cost += tuning.PARTIAL_VECTOR * _access_count(scope, axis)
            cost = scope.trips / run * cost + tuning.COMBINE_LANES * len(scope.reductions)
            options.append(Arrangement(cost * _idleness(scope, scope.size / lanes, 1, target), (axis,)))
    # Threads that combine their results meet at barriers, which is too slow inside another loop.
    if scope.children and not (target.gpu_shape and scope.parent):
        inner = [_cheapest(child, target, lanes) for child in scope.children]
        cost = scope.trips * (_own_cost(scope, None, target) + sum(choice.cost for choice in inner))
        sharing = min(target.group_size, max(child.trips for child in scope.children) / lanes)
        lane_axes = tuple(axis for choice in inner for axis in choice.lane_axes)
        options.append(Arrangement(cost * _idleness(scope, scope.size * sharing, sharing * lanes, target), lane_axes))
    return min(options, key=lambda choice: choice.cost, default=Arrangement(math.inf, ()))


def _idleness(scope: Scope, threads: float, together: float, target: Target) -> float:
    """How much longer a GPU takes for having only so many threads, which take `together` elements at once."""
    if not target.gpu_shape or scope.parent or not scope.children:
        return 1
    idleness = max(target.compute_units * tuning.GPU_THREADS_PER_UNIT / 4 / threads, 1)
    will_split = sum(child.steps for child in scope.children) / together > tuning.GPU_SERIAL_STEPS
    return min(idleness, tuning.SPLIT_SLOWDOWN) if will_split and scope.steps >= tuning.SPLIT_ELEMENTS else idleness


def _body_cost(scope: Scope, lane_axis: Axis, target: Target) -> float:
    inner = sum(child.trips * _body_cost(child, lane_axis, target) for child in scope.children)
    return _own_cost(scope, lane_axis, target) + inner


def _access_count(scope: Scope, lane_axis: Axis) -> int:
    own = sum(bool(index.stride(lane_axis)) for _, index in loads_in(scope)) + len(scope.outputs)
    return own + sum(child.trips * _access_count(child, lane_axis) for child in scope.children)


def _own_cost(scope: Scope, lane_axis: Axis | None, target: Target) -> float:
    def penalty(index: Index, strided: int) -> int:
        stride = index.stride(lane_axis) if lane_axis else 0
        if stride in (0, 1):
            return 0
        return min(abs(stride), 32) * strided // 16 if target.gpu_shape else strided

    unpacked = [i for term, i in loads_in(scope) if not (lane_axis and is_worth_packing(scope, term, i, lane_axis))]
    return (
        sum(term.op.cost if isinstance(term.op, Op) else 1 for term in scope.terms)
        + sum(tuning.COMPETE if term.op.beats else tuning.ACCUMULATE for term in scope.reductions)
        + sum(tuning.STRIDED_LOAD for term in scope.terms if term.kind is Kind.GATHER)
        + sum(penalty(index, tuning.STRIDED_LOAD) for index in unpacked)
        + sum(1 + penalty(output.index, tuning.STRIDED_STORE) for output in scope.outputs)
    )
