"""The rows of a small graph, kept by its wiring as a plan keeps kernels. Callers hold the engine's lock."""

import struct
from contextlib import suppress
from typing import Any

from ..graph import BUFFER, VIEW, Kind, Node
from ..tape import rows
from ..wiring import inputs_first
from . import taping
from .rehearsal import Refused, Rehearsal, Template, in_charge, stand_in_block

_MOST_PLANS = 4096
_CALL = Kind.CALL
_WITH_SCALAR = Kind.SCALAR, Kind.DUAL_SCALAR
_marked_scalar = struct.Struct("=qq").pack  # no other immediate value has its second half set


class _Plan:
    """Nodes are numbered as `_outline` lists them."""

    def __init__(self, obstacles: list[int], count: int) -> None:
        self.obstacles = obstacles
        self.count = count
        self.rehearsed = False  # only once a wiring has come again, as many never do
        self.template: Template | None = None
        self.sources: list[int] = []  # buffers that are read whole, and views of buffers
        self.scalars: list[int] = []


_plans: dict[tuple[Any, ...], _Plan] = {}


def _outline(root: Node) -> tuple[list[Node], tuple[Any, ...]]:
    """`wiring.walk`, but not beneath large nodes and routines. It has the offsets that no template leaves open."""
    nodes, count = [root], 1
    position_of = {root: 0}.setdefault
    wiring: list[Any] = []
    for node in nodes:
        wiring.append(form := node.form)
        if node.inputs and form.spec.small and form.kind is not _CALL:
            for child in node.inputs:
                position = position_of(child, count)
                if position == count:
                    nodes.append(child)
                    count += 1
                wiring.append(position)
            if form.kind is VIEW and child.form.kind is not BUFFER:
                wiring.append(node.data)
    return nodes, tuple(wiring)


def record_unless_blocked(root: Node) -> tuple[list[Node], int]:
    """Returns what `taping.survey` does. If there are no obstacles, the pending node is a buffer now."""
    if Rehearsal.current or (root.form.kind is VIEW and root.inputs[0].form.kind is BUFFER):
        obstacles, count = taping.survey(root)
    else:
        nodes, wiring = _outline(root)
        if plan := _plans.get(wiring):
            if plan.obstacles:
                return [nodes[at] for at in plan.obstacles], plan.count
            if not plan.rehearsed:
                _rehearse(plan, nodes)
            obstacles, count = [], plan.count
            if plan.template:
                _follow(plan, plan.template, nodes)
                return obstacles, count
        else:
            obstacles, count = taping.survey(root)
            if len(_plans) >= _MOST_PLANS:
                _plans.clear()
            _plans[wiring] = _Plan(list(map(nodes.index, obstacles)), count)
        nodes.clear()  # or they would count as held
    if not obstacles:
        taping.record(root)
    return obstacles, count


def _follow(plan: _Plan, template: Template, nodes: list[Node]) -> None:
    """Only the root is stored. What lies beneath it is computed in the scratch memory, and stays pending."""
    root = nodes[0]
    tape = root.spec.device.tape
    block = tape.allocate(root.spec.nbytes)
    tape.make_room(len(plan.sources) + 1)
    values, offsets = [], []
    for at in plan.sources:
        node = nodes[at]
        values.append(tape.address_of((node.inputs[0] if node.inputs else node).data))
        offsets.append(node.data)
    values.append(tape.address_of(block))
    if plan.scalars:
        values += [nodes[at].data.ljust(rows.IMMEDIATE_BYTES, b"\0") for at in plan.scalars]
    template.record(values, offsets)
    root.form, root.inputs, root.data, root.weight = root.spec.stored, (), block, 1


def _rehearse(plan: _Plan, nodes: list[Node]) -> None:
    twins: dict[Node, Node] = {}
    holes: dict[Node, bytes] = {}
    marks: dict[Node, bytes] = {}
    for node in inputs_first(nodes[:1]):
        inputs, data = tuple([twins[each] for each in node.inputs]), node.data
        if node.form.kind is BUFFER or (node.form.kind is VIEW and node.inputs[0].form.kind is BUFFER):
            data = stand_in_block()
            holes[node] = data.buffer
            if inputs:  # a view gets a buffer to itself, as its offset is open
                inputs, data = (Node(inputs[0].form, (), data, 1),), 0
        elif node.form.kind in _WITH_SCALAR:
            data = marks[node] = _marked_scalar(len(marks), -1)
        twins[node] = Node(node.form, inputs, data, 1)
    root, rehearsal = twins[nodes[0]], Rehearsal(nodes[0].device.tape)
    twins.clear()
    with suppress(Refused):
        with in_charge(rehearsal):
            taping.record(root)
        used = {node: hole for node, hole in holes.items() if hole in rehearsal.pieces}
        if root.data.buffer not in holes.values() and len(used) < rows.BOUND_BUFFERS:
            plan.sources, plan.scalars = list(map(nodes.index, used)), list(map(nodes.index, marks))
            shifts = [0 if node.inputs else None for node in used]
            plan.template = Template(rehearsal, [*used.values(), root.data.buffer, *marks.values()], shifts)
    plan.rehearsed = True
