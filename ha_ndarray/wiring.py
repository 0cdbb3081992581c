"""The one walk over a graph, and which of its nodes are wanted from outside it."""

from collections.abc import Sequence
from operator import gt
from sys import getrefcount

from .graph import Form, Node

# Each node's form followed by its inputs' positions: equal for graphs that differ only in data.
type Wiring = tuple[Form | int, ...]

# What `getrefcount` reports for an object that only a list holds; it varies between Python versions.
_LISTED = next(map(getrefcount, [object()]))


def walk(roots: Sequence[Node]) -> tuple[list[Node], Wiring]:
    """Every node beneath the distinct `roots`, roots first, and how they are wired."""
    nodes = list(roots)
    count = len(nodes)
    position_of = ({nodes[0]: 0} if count == 1 else {node: at for at, node in enumerate(nodes)}).setdefault
    wiring: list[Form | int] = []
    for node in nodes:
        wiring.append(node.form)
        for child in node.inputs:
            position = position_of(child, count)
            if position == count:
                nodes.append(child)
                count += 1
            wiring.append(position)
    return nodes, tuple(wiring)


def inputs_first(roots: list[Node]) -> list[Node]:
    """The nodes of `walk`, each after those that it reads."""
    ordered: dict[Node, None] = {}
    stack = roots[::-1]
    while stack:
        if waiting := [child for child in stack[-1].inputs if child not in ordered]:
            stack += reversed(waiting)
        else:
            ordered[stack.pop()] = None
    return list(ordered)


def unwire(wiring: Wiring) -> tuple[list[Form], list[tuple[int, ...]]]:
    """The form and the input positions of each node."""
    forms: list[Form] = []
    inputs: list[tuple[int, ...]] = []
    for entry in wiring:
        if isinstance(entry, Form):
            forms.append(entry)
            inputs.append(())
        else:
            inputs[-1] += (entry,)
    return forms, inputs


def inner_references(wiring: Wiring, node_count: int) -> list[int]:
    """The reference count that each node of a walk has if nothing outside the graph refers to it."""
    counts = [_LISTED] * node_count
    for entry in wiring:
        if isinstance(entry, int):
            counts[entry] += 1
    return counts


def held(nodes: list[Node], references: list[int]) -> tuple[bool, ...]:
    """Whether an array or another expression refers to each node.

    Reference counts make this free while graphs are built. A stray reference errs on the safe side:
    the node is stored or copied although nobody reads it.
    """
    return tuple(map(gt, map(getrefcount, nodes), references, strict=True))


def reference_count(node_in_list: list[Node]) -> int:
    """How many references the list's only node has besides the list's."""
    return next(map(getrefcount, node_in_list)) - _LISTED
