"""Fuses the nodes above a kernel's inputs into values on loop axes. Views turn into index arithmetic."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import Any

from .. import layout as layouts
from ..dtypes import DType
from ..graph import Kind
from ..layout import Layout, Shape
from ..ops import Op
from . import tuning
from .loops import Axis, Index, Output, Scope, Term
from .skeleton import Skeleton
from .steps import DESTINATION


class MustStore(Exception):
    """These nodes need a kernel of their own."""

    def __init__(self, *nodes: int) -> None:
        self.nodes = nodes


class TooLarge(Exception):
    """The kernel exceeds a limit, and has to be cut somewhere."""


class _MustFactor(Exception):
    """Axes of this extent must become two for a reshape to be a matter of strides."""


def _index(axes: Iterable[Axis], strides: Iterable[int], offset: int) -> Index:
    moving = [(axis, stride) for axis, stride in zip(axes, strides, strict=True) if stride]
    return Index(tuple([axis for axis, _ in moving]), tuple([stride for _, stride in moving]), offset)


def fuse(
    graph: Skeleton, roots: Sequence[int], stored: Container[int], wanted: Iterable[int], destination: Layout | None
) -> Scope:
    """The loop tree that stores `roots`, which share a shape, and those of `wanted` that it passes whole."""
    factors: dict[int, int] = {}
    while True:
        try:
            return _Fusion(graph, roots, stored, factors).run(wanted, destination)
        except _MustFactor as need:
            extent, factor = need.args
            factors[extent] = factor


class _Fusion:
    def __init__(self, graph: Skeleton, roots: Sequence[int], stored: Container[int], factors: dict[int, int]):
        self.graph = graph
        self.roots = roots
        self.stored = stored
        self.factors = factors
        self.grid = Scope()
        self.loops: dict[Any, tuple[Scope, list[list[tuple[Axis, int]]]]] = {}
        self.terms: dict[Any, Term] = {}
        self.visited: dict[int, dict[Index, Term]] = defaultdict(dict)
        self.repeats: Counter[tuple[int, frozenset[Scope]]] = Counter()
        self.running_axes = 0  # of the loops around the node being visited
        self.cost: dict[int, int] = {}
        self.stage: dict[int, int] = {}
        for node in graph.order(roots, stored.__contains__):
            below = () if node in stored else graph.inputs[node]
            self.cost[node] = 1 if node in stored else graph.own_cost(node) + sum(self.cost[c] for c in below)
            reduces = graph.kind(node) is Kind.REDUCE and node not in stored
            self.stage[node] = reduces + max((self.stage[child] for child in below), default=0)

    def run(self, wanted: Iterable[int], destination: Layout | None) -> Scope:
        shape = self.graph.spec(self.roots[0]).shape
        dimensions = self._add_axes(self.grid, shape)
        whole = self._walk(dimensions, layouts.contiguous(shape).strides)
        self.running_axes = len(whole.axes)
        results = [self._visit(root, whole, 0) for root in self.roots]
        self._refuse_many_loops()
        innermost = self._nest()
        for term in self.terms.values():
            if term.kind is not Kind.REDUCE:
                self._scope_of(term.axes).terms.append(term)
        self._refuse_costly_broadcasts()
        if destination:
            innermost.outputs.append(Output(DESTINATION, results[0], self._walk(dimensions, destination.strides)))
        else:
            innermost.outputs += [Output(root, term, whole) for root, term in zip(self.roots, results, strict=True)]
        for node in wanted:
            if node not in self.roots and node not in self.stored:
                self._store_if_passed(node)
        return self.grid

    def _add_axes(self, scope: Scope, extents: Shape) -> list[list[tuple[Axis, int]]]:
        """For each extent, the new axes that run over it, each with its step."""

        def factored(extent: int, step: int) -> list[tuple[Axis, int]]:
            if factor := self.factors.get(extent):
                return factored(extent // factor, step * factor) + factored(factor, step)
            return [(Axis(extent, scope), step)] if extent != 1 else []

        dimensions = [factored(extent, 1) for extent in extents]
        scope.axes += [axis for dimension in dimensions for axis, _ in dimension]
        return dimensions

    @staticmethod
    def _walk(dimensions: list[list[tuple[Axis, int]]], strides: Iterable[int]) -> Index:
        pairs = zip(dimensions, strides, strict=True)
        moves = [(axis, step * stride) for dimension, stride in pairs for axis, step in dimension]
        return _index([axis for axis, _ in moves], [stride for _, stride in moves], 0)

    def _through(self, layout: Layout, index: Index, node: int) -> Index:
        """Where `index` into `node` leads in the input that `layout` places."""
        outer = index.layout()
        if composed := layouts.composed(layout, outer):
            return _index(index.axes, composed.strides, composed.offset)
        if period := layouts.wrap_period(layout, outer):
            raise _MustFactor(*period)
        raise MustStore(node)

    def _term(
        self,
        kind: Kind,
        dtype: DType,
        op: Any = None,
        operands: tuple[Term, ...] = (),
        node: int | None = None,
        index: Index | None = None,
        late: int | None = None,
    ) -> Term:
        key = (kind, dtype, op, operands, node, index, late)
        if key not in self.terms:
            if len(self.terms) >= tuning.KERNEL_VALUES:
                raise TooLarge
            axes = frozenset(index.axes if index else ()).union(*(operand.axes for operand in operands))
            self.terms[key] = Term(*key, axes, max((operand.stage for operand in operands), default=0))
        return self.terms[key]

    def _visit(self, node: int, index: Index, depth: int) -> Term:
        seen = self.visited[node]
        if index not in seen:
            if node not in self.stored:
                self._refuse_repeats(node, index, depth)
            seen[index] = self._compute(node, index, depth + 1)
        return seen[index]

    def _refuse_repeats(self, node: int, index: Index, depth: int) -> None:
        if depth > tuning.KERNEL_DEPTH:
            raise MustStore(node)
        if self.graph.kind(node) is Kind.VIEW:
            return
        # A row is still in cache when a later stage passes over it, so only repeats within a loop count.
        key = node, frozenset(axis.scope for axis in index.axes)
        repeated = self.repeats[key] * self.cost[node] >= tuning.COSTLY
        op = self.graph.forms[node].op
        dear = isinstance(op, Op) and op.cost >= tuning.COSTLY_IN_CACHE
        if repeated or (self.visited[node] and (dear or self._is_loop(node, index))):
            raise MustStore(node)
        self.repeats[key] += 1

    def _is_loop(self, node: int, index: Index) -> bool:
        if self.graph.kind(node) is not Kind.REDUCE:
            return False
        short = math.prod(self.graph.reduced_extents(node)) <= tuning.UNROLLED_REDUCTION
        broadcast = len(index.axes) < self.running_axes
        return not short or broadcast or bool(self.graph.forms[node].op.beats) or self.stage[node] > 2

    def _compute(self, node: int, index: Index, depth: int) -> Term:
        graph = self.graph
        form, inputs = graph.forms[node], graph.inputs[node]
        kind, dtype = form.kind, form.spec.dtype
        if node in self.stored:
            return self._term(Kind.BUFFER, dtype, node=node, index=index)
        if kind is Kind.SCALAR:
            return self._term(kind, dtype, node=node)
        if kind is Kind.IOTA:
            return self._term(kind, dtype, index=index)
        if kind is Kind.VIEW:
            inner = self._through(graph.view_layout(node), index, node)
            if node in graph.late:
                return self._term(Kind.BUFFER, dtype, node=inputs[0], index=inner, late=node)
            return self._visit(inputs[0], inner, depth)
        if kind is Kind.GATHER:
            return self._term(kind, dtype, operands=(self._visit(inputs[1], index, depth),), node=inputs[0])
        if kind is Kind.REDUCE:
            return self._reduce(node, index, depth)
        operands = []
        for child in inputs:
            inner, shape = index, graph.spec(child).shape
            if shape != form.spec.shape:
                inner = self._through(layouts.broadcast(layouts.contiguous(shape), form.spec.shape), index, node)
            operands.append(self._visit(child, inner, depth))
        return self._term(kind, dtype, form.op, tuple(operands), node if kind is Kind.DUAL_SCALAR else None)

    def _reduce(self, node: int, index: Index, depth: int) -> Term:
        graph = self.graph
        form, inputs = graph.forms[node], graph.inputs[node]
        source = layouts.contiguous(graph.spec(inputs[0]).shape)
        kept = layouts.permuted(source, [axis for axis in range(len(source.shape)) if axis not in form.detail])
        reduced = layouts.permuted(source, form.detail)
        chunk = None
        if length := graph.chunk_length.get(node):
            chunk = self._through(Layout(form.spec.shape, (length, 0)), index, node), length
            kept = Layout((form.spec.shape[0], *kept.shape), (0, *kept.strides))
        start = self._through(kept, index, node)
        if not (chunk or self._is_loop(node, index)):
            return self._unrolled(node, start, reduced, depth)

        key = frozenset(index.axes), reduced.shape, self.stage[node], chunk
        if key not in self.loops:
            scope = Scope(stage=self.stage[node], outer_axes=key[0], chunk=chunk)
            self.loops[key] = scope, self._add_axes(scope, reduced.shape)
        scope, dimensions = self.loops[key]
        within = self._walk(dimensions, reduced.strides)
        inner = Index(start.axes + within.axes, start.strides + within.strides, start.offset)
        outside, self.running_axes = self.running_axes, len(start.axes if chunk else index.axes) + len(within.axes)
        operands = tuple([self._visit(child, inner, depth) for child in inputs])
        self.running_axes = outside
        identity = Kind.REDUCE, form.op, operands, scope
        if identity not in self.terms:
            term = Term(Kind.REDUCE, form.spec.dtype, form.op, operands, node, None, None, key[0], scope.stage)
            self.terms[identity] = term
            scope.reductions.append(term)
        return self.terms[identity]

    def _unrolled(self, node: int, start: Index, reduced: Layout, depth: int) -> Term:
        form, (child,) = self.graph.forms[node], self.graph.inputs[node]
        offsets = [start.offset]
        for extent, stride in zip(reduced.shape, reduced.strides, strict=True):
            offsets = [offset + step * stride for offset in offsets for step in range(extent)]
        total = self._term(Kind.SCALAR, form.spec.dtype, form.op)
        repeats = self.repeats
        for offset in offsets:
            self.repeats = repeats.copy()  # each pass reads other elements, so it repeats no work
            term = self._visit(child, start._replace(offset=offset), depth)
            total = self._term(Kind.DUAL, form.spec.dtype, form.op.combine, (total, term))
        return total

    def _refuse_many_loops(self) -> None:
        """Each loop has several layout classes, so a kernel of many would hardly ever be used twice."""
        if len(self.loops) > tuning.KERNEL_LOOPS:
            reduced = {node for scope, _ in self.loops.values() for node in scope.reduced_nodes()}
            if inner := reduced.difference(self.roots):
                raise MustStore(*inner)

    def _nest(self) -> Scope:
        """Hang each reduction's loop where it runs once per result; return the loop that stores the roots."""
        everything = frozenset(self.grid.axes)
        scopes = [scope for scope, _ in self.loops.values()]
        rows = next((scope.outer_axes for scope in scopes if scope.outer_axes < everything), everything)
        innermost = self.grid
        if rows != everything:
            stage = 1 + max(scope.stage for scope in scopes)
            innermost = Scope(self.grid, stage, [axis for axis in self.grid.axes if axis not in rows])
            self.grid.axes = [axis for axis in self.grid.axes if axis in rows]
            self.grid.children.append(innermost)
            for axis in innermost.axes:
                axis.scope = innermost
        for scope in scopes:
            scope.parent = self._scope_of(scope.outer_axes)
            if scope.parent.all_axes() - scope.parent.chunk_axes() != scope.outer_axes:
                raise MustStore(*scope.reduced_nodes())
            scope.parent.children.append(scope)
        return innermost

    def _scope_of(self, axes: Iterable[Axis]) -> Scope:
        return max((axis.scope for axis in axes), key=lambda scope: scope.depth, default=self.grid)

    def _refuse_costly_broadcasts(self) -> None:
        for node, seen in self.visited.items():
            if self.cost[node] >= tuning.COSTLY and self.graph.kind(node) is not Kind.VIEW:
                for term in seen.values():
                    trips = self._scope_of(term.axes).total_trips
                    if trips >= max(tuning.LAUNCH_ELEMENTS, tuning.BROADCAST_REUSE * self.graph.spec(node).size):
                        raise MustStore(node)

    def _store_if_passed(self, node: int) -> None:
        for index, term in self.visited.get(node, {}).items():
            scope = self._scope_of(index.axes)
            once = layouts.is_permutation(index.layout().shape, index.strides, self.graph.spec(node).size)
            if once and scope.all_axes() == frozenset(index.axes):
                scope.outputs.append(Output(node, term, index))
                return
