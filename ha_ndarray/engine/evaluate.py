"""Turns pending nodes into buffers."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..graph import BUFFER, SHARED_WEIGHT, VIEW, Kind, Node, Spec
from ..runtime import device as devices
from ..runtime.memory import size_class
from ..runtime.process import lock
from ..runtime.programs import Counts
from ..schedule import tuning
from ..schedule.partition import Destination
from ..wiring import Wiring, held, walk
from . import tape_plans, taping
from .plan import Plan, buffer_weight, plan_for, structure_of
from .rehearsal import refuse_if_rehearsing, takes_rows

_met: weakref.WeakSet[Node] = weakref.WeakSet()


def new_buffer(spec: Spec) -> Node:
    """A buffer with undefined contents. The caller holds the lock."""
    refuse_if_rehearsing()
    return Node(spec.stored, (), spec.device.pool.allocate(size_class(spec.nbytes)), buffer_weight(spec.nbytes))


def find_plan(roots: list[Node], destination: Destination | None = None) -> tuple[Plan, list[Node]]:
    nodes, wiring = walk(roots)
    return plan_of_walk(nodes, wiring, len(roots), destination), nodes


def plan_of_walk(nodes: list[Node], wiring: Wiring, root_count: int, destination: Destination | None) -> Plan:
    refuse_if_rehearsing()
    structure = structure_of(wiring)
    offsets = tuple([nodes[at].data for at in structure.fixed_views]) if structure.fixed_views else ()
    return plan_for(structure, root_count, held(nodes, structure.references), offsets, destination)


def store_if_met_before(plan: Plan, nodes: list[Node]) -> None:
    """An array that plan after plan recomputes is better computed once. This empties `nodes`."""
    recomputed = [nodes[at] for at in plan.recomputed]
    nodes.clear()  # or they would count as held
    again = [node for node in recomputed if node in _met]
    _met.update(recomputed)
    with suppress(MemoryError):
        for node in again:
            evaluate(node)


def obstacles_of(root: Node) -> list[Node] | None:
    """What has to be evaluated before the tape computes a pending node. None if it is better left to a program."""
    if not root.spec.small or root.weight >= SHARED_WEIGHT or not taping.computes(root):
        return None
    obstacles, count = taping.survey(root)
    return None if obstacles and _joins_their_program(obstacles, count) else obstacles


def _record(root: Node, least_count: int = 0) -> bool:
    """Whether the node is a buffer now, without a program of its own.

    If it has obstacles, it waits unless at least so many nodes lie above them.
    """
    while root.form.kind is not BUFFER:
        if not root.spec.small or root.weight >= SHARED_WEIGHT:
            return False
        obstacles, count = tape_plans.record_unless_blocked(root)
        if obstacles:
            if obstacles[0] is root or count < least_count or _joins_their_program(obstacles, count):
                return False
            evaluate_together(obstacles)
    return True


def _joins_their_program(obstacles: list[Node], count: int) -> bool:
    """A few small ops, such as the division of a mean, cost nothing in a program that has to run anyway."""
    if count <= tuning.FUSED_TAIL:
        for node in obstacles:
            if node.form.kind is not Kind.CALL or not all(each.spec.small for each in node.inputs):
                return True
    return False


def _trails_large_reduction(node: Node) -> bool:
    """The usual case of `_joins_their_program`, a chain of a few ops, which is found in a fifth of the time."""
    steps = 0
    while steps <= tuning.FUSED_TAIL and node.inputs and node.form.kind is not Kind.CALL:
        first, last = node.inputs[0], node.inputs[-1]
        if not first.spec.small:
            return node.form.kind is Kind.REDUCE
        if len(node.inputs) > 2 or (first.inputs and last.inputs and first is not last):
            return False
        steps += node.form.kind is not VIEW
        node = first if first.inputs else last
    return False


def record_if_ready(node: Node, asked: bool = False) -> None:
    """Put a small result on the tape. One that waits for a program stays pending, at least until it is `asked` for."""
    with lock:
        if _trails_large_reduction(node):
            return
        if (
            takes_rows()
            and not _record(node, 0 if asked else tuning.FUSED_TAIL + 1)
            and asked
            and not _joins_their_program([node], 0)
        ):
            evaluate(node)


def stored_place(node: Node) -> taping.Place:
    """Where a row can read the node, whatever has to be computed for that. The caller holds the lock."""
    if node.form.kind is not VIEW:
        if node.inputs or not node.spec.small:
            evaluate(node)
    elif node.inputs[0].inputs or (node.inputs[0].form.kind is Kind.IOTA and not node.spec.small):
        whole = node.inputs[0].size <= max(node.size, node.device.target.tape_elements)
        evaluate(node.inputs[0] if whole else node)
    elif not taping.is_reachable(node.inputs[0]):
        evaluate(node)
    return taping.place_of(node)


def _compute(roots: list[Node]) -> None:
    plan, nodes = find_plan(roots)
    if plan.recomputed:
        store_if_met_before(plan, nodes)
        plan, nodes = find_plan(roots)
    execute(plan, nodes)


def execute(plan: Plan, nodes: list[Node], destination: Node | None = None, offset: int = 0) -> None:
    """All that can fail comes before the first launch, so a failed evaluation can be tried again."""
    steps, queue = plan.built_steps, plan.device.queue
    blocks = [nodes[at].data for at in plan.inputs]
    blocks += map(plan.device.pool.allocate, plan.sizes)
    blocks.append(destination and destination.data)
    plan.device.tape.flush()  # only now: another thread may just have recorded a row that uses one of those blocks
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
    """Record or enqueue what `node` needs. An empty node has nothing to compute and stays as it is."""
    with lock:
        if node.form.kind is not BUFFER and node.spec.size and not (node.spec.small and _record(node)):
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
        for group in pending_by_device([node for node in nodes if not _record(node)]):
            for first in range(0, len(group), tuning.ROOTS_TOGETHER):
                for batch in pending_by_device(group[first : first + tuning.ROOTS_TOGETHER]):
                    _compute(batch)


@contextmanager
def in_turn_with_others(device: devices.Device) -> Iterator[None]:
    """For work on shared memory: it follows the other side's queued work, and ends before that side goes on."""
    device.queue.wait_for_others()
    yield
    device.queue.let_others_go_on()


def synchronize() -> None:
    """Wait until every device has finished the work enqueued on it."""
    with lock:
        for device in devices.opened:
            device.queue.finish()
