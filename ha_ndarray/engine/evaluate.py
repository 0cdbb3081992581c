"""Turns pending nodes into buffers."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..graph import BUFFER, VIEW, Node, Spec
from ..runtime import device as devices
from ..runtime.memory import size_class
from ..runtime.process import lock
from ..runtime.programs import Counts
from ..schedule import tuning
from ..schedule.partition import Destination
from ..tape import Wiring, held, walk
from .plan import Plan, buffer_weight, plan_for, structure_of
from .recording import Recorder

_met: weakref.WeakSet[Node] = weakref.WeakSet()


def new_buffer(spec: Spec) -> Node:
    """A buffer with undefined contents. The caller holds the lock."""
    size, recorder = size_class(spec.nbytes), Recorder.current
    block = recorder.allocate(spec.device, size) if recorder else spec.device.pool.allocate(size)
    return Node(spec.stored, (), block, buffer_weight(spec.nbytes))


def find_plan(roots: list[Node], destination: Destination | None = None) -> tuple[Plan, list[Node]]:
    nodes, wiring = walk(roots)
    return plan_of_walk(nodes, wiring, len(roots), destination), nodes


def plan_of_walk(nodes: list[Node], wiring: Wiring, root_count: int, destination: Destination | None) -> Plan:
    structure = structure_of(wiring)
    offsets = tuple([nodes[at].data for at in structure.fixed_views]) if structure.fixed_views else ()
    return plan_for(structure, root_count, held(nodes, structure.references), offsets, destination)


def execute(plan: Plan, nodes: list[Node], destination: Node | None = None, offset: int = 0) -> None:
    if Recorder.current:
        _commit(plan, nodes, Recorder.current.note(plan, nodes, destination, offset), destination, offset)
    else:
        _run(plan, nodes, destination, offset)


def store_if_met_before(plan: Plan, nodes: list[Node]) -> None:
    """An array that plan after plan recomputes is better computed once. This empties `nodes`."""
    recomputed = [nodes[at] for at in plan.recomputed]
    nodes.clear()  # or they would count as held
    again = [node for node in recomputed if node in _met]
    _met.update(recomputed)
    with suppress(MemoryError):
        for node in again:
            evaluate(node)


def _compute(roots: list[Node]) -> None:
    plan, nodes = find_plan(roots)
    if plan.recomputed:
        store_if_met_before(plan, nodes)
        plan, nodes = find_plan(roots)
    execute(plan, nodes)


def _run(plan: Plan, nodes: list[Node], destination: Node | None, offset: int) -> None:
    """All that can fail comes before the first launch, so a failed evaluation can be tried again."""
    steps, queue = plan.built_steps, plan.device.queue
    blocks = [nodes[at].data for at in plan.inputs]
    blocks += map(plan.device.pool.allocate, plan.sizes)
    blocks.append(destination and destination.data)
    queue.make_room()
    step = before = None
    try:
        for step in steps:
            before = queue.latest_launch[0]
            step.run(blocks, step.slots, step.arguments(nodes, offset))
        _commit(plan, nodes, blocks, destination, offset)
    except BaseException:
        # The last kernel may write over its inputs. If it was launched before Ctrl-C, it must never run again.
        queue.recover()
        if step is steps[-1] and queue.latest_launch[0] is not before:
            _commit(plan, nodes, blocks, destination, offset)
        raise
    Counts.launches += plan.launch_count


def _commit(plan: Plan, nodes: list[Node], blocks: list[Any], destination: Node | None, offset: int) -> None:
    for at, slot, weight in plan.results:
        node = nodes[at]
        node.form, node.inputs, node.data, node.weight = node.spec.stored, (), blocks[slot], weight
    if destination:
        # What the value was computed from may be gone; from now on it reads what was written.
        node = nodes[0]
        node.form, node.inputs, node.data, node.weight = plan.written, (destination,), offset, destination.weight + 1


def evaluate(node: Node) -> None:
    """Enqueue what `node` needs. An empty node has nothing to compute and stays as it is."""
    with lock:
        if node.form.kind is not BUFFER and node.spec.size:
            _compute([node])


def evaluate_beneath_view(node: Node) -> None:
    """`evaluate`, without copying out a view."""
    evaluate(node.inputs[0] if node.form.kind is VIEW else node)


def pending_by_device(nodes: Iterable[Node]) -> list[list[Node]]:
    groups: dict[object, list[Node]] = {}
    for node in dict.fromkeys(nodes):
        if node.form.kind is not BUFFER and node.spec.size:
            groups.setdefault(node.device, []).append(node)
    return list(groups.values())


def evaluate_together(nodes: Iterable[Node]) -> None:
    with lock:
        for group in pending_by_device(nodes):
            for first in range(0, len(group), tuning.ROOTS_TOGETHER):
                for batch in pending_by_device(group[first : first + tuning.ROOTS_TOGETHER]):
                    _compute(batch)


@contextmanager
def in_turn_with_others(device: devices.Device) -> Iterator[None]:
    """For work on shared memory: it follows the other side's queued work, and ends before that side goes on."""
    device.queue.wait_for_others()
    yield
    device.queue.wait()


def synchronize() -> None:
    """Wait until every device has finished the work enqueued on it."""
    with lock:
        for device in devices.opened:
            device.queue.wait()
