"""Evaluates on the user's behalf where pending work would otherwise grow or pin memory without bound."""

import weakref

from ..graph import BUFFER, SHARED_WEIGHT, VIEW, Node
from ..runtime.memory import Pool
from ..schedule import tuning
from ..wiring import held, inner_references, walk
from .evaluate import evaluate, in_turn_with_others, lock
from .rehearsal import Rehearsal

_MUCH = 4  # the factor that counts as far larger
_RECENT = 4  # of `_small_results`, which may still be part of the expression being built


class WeakNodes:
    """A list that forgets the nodes that have died or been evaluated."""

    __slots__ = ("__weakref__", "_limit", "_references")

    def __init__(self) -> None:
        self._references: list[weakref.ref[Node]] = []
        self._limit = 64

    def add(self, node: Node) -> None:
        references = self._references
        references.append(weakref.ref(node))
        if len(references) > self._limit:
            self._limit = 64 + 2 * len(self.pending())

    def pending(self) -> list[Node]:
        with lock:
            references = self._references
            count = len(references)  # other threads may append meanwhile
            nodes = [node for reference in references[:count] if (node := reference()) and node.inputs]
            references[:count] = map(weakref.ref, nodes)
            return nodes


class _State:
    last_cut: object = None
    unchecked_bytes = 0  # that small results may have pinned since the pool was last looked at


_small_results = WeakNodes()
_readers_of_blocks: weakref.WeakSet[WeakNodes] = weakref.WeakSet()
_low_water: dict[Pool, int] = {}  # the least that each pool has had in use since the last sweep


def bounded(node: Node) -> Node:
    """`node`, evaluated if the graph beneath it has grown too large, or reads shared memory."""
    if node.weight >= SHARED_WEIGHT:
        if node.form.kind is not VIEW:
            _settle(node)
    elif node.weight > tuning.GRAPH_WEIGHT:
        _relieve(node)
    return node


def _settle(node: Node) -> None:
    """Read shared memory now, and be done with it before its owner goes on."""
    with lock, in_turn_with_others(node.device):
        evaluate(node)


def _relieve(node: Node) -> None:
    # A loop that is cut at the same point of its body each time reuses one program.
    place = node.form, *[child.form.op for child in node.inputs]
    repeats = place == _State.last_cut
    if not repeats and node.weight <= 2 * tuning.GRAPH_WEIGHT:
        return
    with lock:
        count, largest, pinned = _census([node])
        limit = tuning.GRAPH_WEIGHT if repeats else tuning.GRAPH_NODES
        # A huge broadcast is better cut after the reduction that is sure to follow.
        if node.spec.nbytes > max(_MUCH * largest, tuning.PINNED_BYTES):
            limit = _MUCH * tuning.GRAPH_NODES
        if count >= limit or pinned > max(tuning.PINNED_BYTES, 3 * node.spec.nbytes):
            _State.last_cut = place
            evaluate(node)
        else:
            # Weights count shared nodes many times; starting low keeps inspections rare.
            node.weight = tuning.GRAPH_WEIGHT if count >= tuning.GRAPH_WEIGHT else 1 + count // 4


def _census(roots: list[Node]) -> tuple[int, int, int]:
    """The number of nodes, the bytes of the largest buffer, and those of buffers that only the graph holds."""
    nodes, wiring = walk(roots)
    outside = held(nodes, inner_references(wiring, len(nodes)))
    for node, is_held in zip(nodes, outside, strict=True):
        if is_held and node.form is node.spec.stored:
            node.weight = 1  # an array in lasting use is no reason to inspect every expression that reads it
    sizes = [node.spec.nbytes if node.form.kind is BUFFER else 0 for node in nodes]
    return len(nodes), max(sizes), sum(size for size, is_held in zip(sizes, outside, strict=True) if not is_held)


def register(reader: Node) -> None:
    """Note a view or a gather of a buffer, for a write to find it. It may also come to pin that buffer."""
    source = reader.inputs[0]
    if source.data.readers is None:
        with lock:
            _watch(source)
    source.data.readers.add(reader)


def _watch(buffer: Node) -> None:
    block = buffer.data
    block.readers = block.readers or WeakNodes()
    if buffer.spec.nbytes >= tuning.SMALL_SOURCE_BYTES and not Rehearsal.current:
        _readers_of_blocks.add(block.readers)
        _may_be_pinned(buffer.spec.nbytes, buffer)


def shrinking(node: Node, source_bytes: int) -> Node:
    """`bounded`, for a node that may be far smaller than its source: a list of such nodes could pin any amount."""
    if source_bytes >= tuning.SMALL_SOURCE_BYTES and source_bytes >= _MUCH * node.spec.nbytes and not Rehearsal.current:
        _small_results.add(node)
        _may_be_pinned(source_bytes, node)
    return node if node.weight <= tuning.GRAPH_WEIGHT else bounded(node)


def _may_be_pinned(nbytes: int, node: Node) -> None:
    _State.unchecked_bytes += nbytes
    if _State.unchecked_bytes <= tuning.UNCHECKED_BYTES:
        return
    _State.unchecked_bytes, pool = 0, node.spec.device.pool
    low_water = _low_water[pool] = min(pool.used_bytes, _low_water.get(pool, 0))
    if pool.used_bytes > low_water + tuning.PINNED_BYTES:
        _sweep()
        _low_water[pool] = pool.used_bytes


def _pending_small_results() -> list[Node]:
    """Without views of shared memory: what reads one must still find that it has to run at once."""
    readers = [reader for readers in list(_readers_of_blocks) for reader in readers.pending()]
    small = [reader for reader in readers if reader.inputs[0].spec.nbytes >= _MUCH * reader.spec.nbytes]
    return [node for node in dict.fromkeys(small + _small_results.pending()[:-_RECENT]) if node.weight < SHARED_WEIGHT]


def _sweep() -> None:
    with lock:
        results = _pending_small_results()
        if results and not Rehearsal.current and (pinned := _census(results)[2]) > tuning.PINNED_BYTES // 4:
            results.reverse()
            while results:
                node = results.pop()
                if node.spec.nbytes * 4 * (len(results) + 1) <= pinned:
                    evaluate(node)
