"""Decides which nodes are stored, and which kernel computes each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..dtypes import BOOL, FLOAT64
from ..graph import BUFFER, VIEW, Kind
from ..layout import Layout, Shape, contiguous
from ..target import Target
from . import tuning
from .emit import emit, emit_epilogue
from .fusion import MustStore, TooLarge, fuse
from .geometry import MustSplit
from .loops import Scope
from .skeleton import Skeleton
from .steps import DESTINATION, Launch, Operand, Step


@dataclass
class Schedule:
    steps: list[Step] = field(default_factory=list)
    results: list[int] = field(default_factory=list)  # nodes that become buffers
    passed_over: list[int] = field(default_factory=list)  # held nodes that a write chose not to store
    recomputed: list[int] = field(default_factory=list)  # held nodes to store if they are met again
    # The nodes beneath those that are held but not stored.
    still_read: set[int] = field(default_factory=set)
    # What the last kernel reads, by view or else by buffer, and the outputs that each read keeps in step with.
    last_reads: dict[int, set[int]] = field(default_factory=dict)
    donated: dict[int, int] = field(default_factory=dict)  # a node, and the input whose memory it takes over


class Destination(NamedTuple):
    """Where a partial write puts its value."""

    layout: Layout  # without its offset
    buffer_size: int
    keep: bool = True  # whether held values are stored on the way


def schedule(
    graph: Skeleton, root_count: int, held: Sequence[bool], target: Target, destination: Destination | None
) -> Schedule:
    return _Partition(graph, range(root_count), held, target, destination).run()


class _Partition:
    def __init__(
        self, graph: Skeleton, roots: range, held: Sequence[bool], target: Target, destination: Destination | None
    ) -> None:
        self.graph = graph
        self.unsplit = graph.copy()  # as the nodes that stay pending will still be
        self.roots = roots
        self.target = target
        self.destination = destination
        nodes = range(len(graph.forms))
        self.buffers = {node for node in nodes if graph.kind(node) is BUFFER}
        shared = {node for node in self.buffers if graph.forms[node].detail}
        self.held = {node for node in nodes if held[node]} | shared
        self.largest = max(graph.spec(node).size for node in (*roots, *self.buffers))
        self.cohort: dict[int, int] = defaultdict(int)  # required nodes share a kernel only within a cohort
        self.required = set(roots) - {child for inputs in graph.inputs for child in inputs} - self.buffers
        for node in nodes:
            if graph.kind(node) is Kind.GATHER:
                self._require(graph.inputs[node][:1])
            elif graph.kind(node) is Kind.CALL:
                self._require([node, *(operand.position for operand in self._operands(node))])
        worth_keeping, self.virtual = (nodes - set(roots) for nodes in self._worth_keeping())
        self.passed_over = worth_keeping if destination and not destination.keep else set()
        self.wanted = sorted((set(roots) - self.buffers) | worth_keeping - self.passed_over)

    def run(self) -> Schedule:
        while True:
            try:
                return self._attempt()
            except MustStore as need:
                self._require(need.nodes)
            except MustSplit as need:
                for node in need.nodes:
                    # A split reduction stores nothing on the way, and `if mask.any():` leads on to a use of the mask.
                    self._require(self._wanted_masks(self.graph.inputs[node]))
                    self._require(self.graph.split(node, need.chunk_length))

    def _require(self, nodes: Iterable[int]) -> None:
        self.required.update(node for node in nodes if node not in self.buffers)

    def _wanted_masks(self, nodes: Iterable[int]) -> list[int]:
        return [node for node in nodes if node in self.wanted and self.graph.spec(node).dtype == BOOL]

    def _operands(self, call: int) -> list[Operand]:
        graph, operands = self.graph, []
        for number, node in enumerate(graph.inputs[call]):
            spec = graph.spec(node)
            if graph.kind(node) is VIEW and graph.routine(call).reads(number, graph.view_layout(node), self.target):
                late = node if node in graph.late else None
                operands.append(Operand(graph.inputs[node][0], spec.dtype, graph.view_layout(node), late))
            else:
                operands.append(Operand(node, spec.dtype, contiguous(spec.shape)))
        return operands

    def _is_virtual(self, node: int) -> bool:
        """Whether `node` is far larger than all that goes in and comes out, as a broadcast or a draw can be."""
        return self.graph.spec(node).size > max(tuning.VIRTUAL_GROWTH * self.largest, tuning.VIRTUAL_ELEMENTS)

    def _costs(self, order: list[int], stored: set[int]) -> dict[int, int]:
        costs: dict[int, int] = {}
        for node in order:
            below = sum(1 if child in stored else costs[child] for child in self.graph.inputs[node])
            costs[node] = self.graph.own_cost(node) + below
        return costs

    def _worth_keeping(self) -> tuple[set[int], set[int]]:
        """The held nodes that are better stored than computed again: now, and the virtual ones at a second use."""
        graph = self.graph
        order = graph.order(self.roots)
        costs = self._costs(order, self.buffers)
        reads_memory = set(self.buffers)
        for node in order:
            if not reads_memory.isdisjoint(graph.inputs[node]):
                reads_memory.add(node)
        kept, virtual = set(), set()
        room = max(tuning.PINNED_BYTES, tuning.KEPT_VALUES * self.largest * FLOAT64.itemsize)
        # A reshaped value, such as a sum with `keepdims`, is kept by keeping what it is a view of.
        reshapes = [
            n for n in self.held if graph.kind(n) is VIEW and graph.spec(n).size >= graph.spec(graph.inputs[n][0]).size
        ]
        candidates = self.held.union(graph.inputs[view][0] for view in reshapes) - self.buffers
        for node in sorted(each for each in candidates if graph.kind(each) is not VIEW):  # nearest the roots first
            costly, nbytes = costs[node] >= tuning.COSTLY, graph.spec(node).nbytes
            if self._is_virtual(node):
                if costly and nbytes <= tuning.VIRTUAL_BYTES:
                    virtual.add(node)
            elif (costly or node in reads_memory) and nbytes <= room:
                kept.add(node)
                room -= nbytes
        return kept, virtual

    def _groups(self) -> list[list[int]]:
        """The required nodes, by kernel, in an order that they can run in."""
        graph = self.graph
        level: dict[int, int] = {}
        groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for node in graph.order(self.roots):
            level[node] = max((level[child] + (child in self.required) for child in graph.inputs[node]), default=0)
            if node in self.required:
                leader = graph.partner.get(node, node)
                alone = node if graph.kind(node) is Kind.CALL else None
                groups[level[node], graph.spec(node).shape, self.cohort[leader], alone].append(node)
        parts = [part for group in groups.values() for part in self._with_few_loops(group)]
        return sorted(parts, key=lambda group: level[group[0]])

    def _with_few_loops(self, group: list[int]) -> list[list[int]]:
        """The group, or if its reductions would take too many loops, a part for each."""
        loops: dict[Shape, list[int]] = defaultdict(list)
        for node in group:
            loops[self.graph.reduced_extents(node) if self.graph.kind(node) is Kind.REDUCE else ()].append(node)
        return list(loops.values()) if len(loops) > tuning.KERNEL_LOOPS else [group]

    def _store_shared_work(self, groups: list[list[int]]) -> None:
        graph, stored = self.graph, self.buffers | self.required
        users: dict[int, int] = defaultdict(int)
        for group in groups:
            for node in graph.order(group, stored.__contains__):
                users[node] += 1
        order = graph.order(self.roots)
        costs = self._costs(order, stored)
        for node in reversed(order):
            costly = users[node] > 1 and costs[node] >= tuning.COSTLY
            if costly and node not in stored and graph.kind(node) is not VIEW and not self._is_virtual(node):
                raise MustStore(node)

    def _attempt(self) -> Schedule:
        graph, result = self.graph, Schedule()
        groups = self._groups()
        if len(groups) > 1:
            self._store_shared_work(groups)
        stored = set(self.buffers)
        riders = self._riders(groups)
        for group in groups:
            if graph.kind(group[0]) is not Kind.CALL:
                stored |= self._kernel(group, stored, result, riders.get(group[0]))
            elif group[0] not in riders.values():
                stored |= self._call(group[0], stored, result)
        if missed := [node for node in self.wanted if node not in stored and self._needs_own_kernel(node)]:
            raise MustStore(*missed)

        outside = self.held.union(self.roots)
        pending = self.unsplit.order(outside - stored, stored.__contains__)
        result.results = sorted((outside.union(pending) & stored) - self.buffers)
        result.still_read = set(pending)
        result.passed_over = sorted(self.passed_over - stored)
        result.recomputed = sorted(self.virtual.union(self.wanted).difference(stored, self.roots))
        self._donate(result)
        return result

    def _needs_own_kernel(self, node: int) -> bool:
        """For a wanted node that no kernel passes whole. Small ones are likely to be read piece by piece."""
        return node in self.roots or self.graph.kind(node) is Kind.REDUCE

    def _riders(self, groups: list[list[int]]) -> dict[int, int]:
        """The first node of each kernel that is the only reader of a call it may fuse into, and that call."""
        graph, stored = self.graph, self.buffers | self.required
        calls = [node for node, *_ in groups if graph.kind(node) is Kind.CALL and node not in self.held]
        riders = {}
        for call in calls:
            if graph.routine(call).finishes(self._operands(call), self.target):
                readers = [g[0] for g in groups if call not in g and call in graph.order(g, stored.__contains__)]
                if len(readers) == 1 and graph.kind(readers[0]) is not Kind.CALL:
                    riders[readers[0]] = call
        return riders

    def _call(self, node: int, stored: set[int], result: Schedule) -> set[int]:
        epilogue = None
        if self.graph.routine(node).finishes(self._operands(node), self.target):
            epilogue = emit_epilogue(self.graph, fuse(self.graph, [node], stored | {node}, (), None), node, self.target)
        self._routine(node, epilogue, result)
        result.last_reads = {}
        return {node}

    def _routine(self, node: int, epilogue: Launch | None, result: Schedule) -> None:
        graph, spec = self.graph, self.graph.spec(node)
        output = Operand(DESTINATION if self.destination and node == 0 else node, spec.dtype, contiguous(spec.shape))
        result.steps += graph.routine(node).steps(graph, self._operands(node), output, epilogue)

    def _kernel(self, group: list[int], stored: set[int], result: Schedule, call: int | None) -> set[int]:
        """Append the kernel for `group`, fused into `call` if it can be, and return the nodes that are stored."""
        destination = self.destination if group == [0] else None
        wanted = [node for node in self.wanted if node not in self.required]
        try:
            inputs = stored if call is None else stored | {call}
            grid = fuse(self.graph, group, inputs, wanted, destination.layout if destination else None)
            result.last_reads = _reads_in_step(grid)
            if call is None:
                result.steps += emit(self.graph, grid, self.target, destination.buffer_size if destination else 0)
            elif epilogue := emit_epilogue(self.graph, grid, call, self.target):
                self._routine(call, epilogue, result)
                result.last_reads |= {
                    each.position if each.late is None else each.late: set() for each in self._operands(call)
                }
            else:
                return self._call(call, stored, result) | self._kernel(group, inputs, result, None)
        except (TooLarge, MustStore) as objection:
            if isinstance(objection, MustStore) and not (self.required | self.buffers).issuperset(objection.nodes):
                raise
            # To store what is stored already would change nothing, and the attempts would never end.
            raise self._cut(group, inputs) from None
        return {output.node for scope in grid.walk() for output in scope.outputs} - {DESTINATION} | set(group)

    def _cut(self, group: list[int], stored: set[int]) -> MustStore:
        """Halve a kernel: part its results, or else store the node in its middle."""
        graph = self.graph
        leaders = [node for node in group if node not in graph.partner]
        if len(leaders) > 1:
            cohort = max(self.cohort.values()) + 1
            self.cohort.update(dict.fromkeys(leaders[len(leaders) // 2 :], cohort))
            return MustStore()
        order = graph.order(group, stored.__contains__)
        beneath: dict[int, int] = {}  # bit sets
        for node in order:
            beneath[node] = 1 << node
            for child in () if node in stored else graph.inputs[node]:
                beneath[node] |= beneath[child]

        def badness(node: int) -> tuple[bool, int]:
            return self._is_virtual(node), abs(2 * beneath[node].bit_count() - len(order))

        inner = [node for node in order if node not in stored and node not in group]
        if not inner:
            raise ValueError("the operands have too many strided dimensions for one kernel on this device")
        return MustStore(min(inner, key=badness))

    def _donate(self, result: Schedule) -> None:
        """Let the last kernel write over inputs that nothing will read again."""
        graph, launch = self.graph, result.steps[-1]
        viewed = {graph.inputs[view][0] for view in result.last_reads if view in graph.late}
        for buffer in sorted(self.buffers - self.held - result.still_read - viewed):
            for output in sorted(result.last_reads.get(buffer, set()) - {DESTINATION} - set(result.donated)):
                if (
                    graph.spec(output).nbytes == graph.spec(buffer).nbytes
                    and graph.spec(output).size == graph.spec(buffer).size
                ):
                    result.donated[output] = buffer
                    break
        # Memory that was just read is in cache, where a streaming store is slower than a plain one.
        in_place = result.donated or any(DESTINATION in outputs for outputs in result.last_reads.values())
        if isinstance(launch, Launch) and "stream" in launch.fields and in_place:
            launch.fields["stream"] = 0


def _reads_in_step(grid: Scope) -> dict[int, set[int]]:
    """For each view or buffer that is read, the outputs that are always written just where it is read."""
    reads: dict[int, set[int]] = {}
    for scope in grid.walk():
        for term in scope.terms:
            if term.kind in (BUFFER, Kind.GATHER) and term.node is not None:
                source = term.node if term.late is None else term.late
                # Threads that share a row read its values at different times.
                outputs = set() if scope.children else {out.node for out in scope.outputs if out.index == term.index}
                reads[source] = reads.get(source, outputs) & outputs
    return reads
