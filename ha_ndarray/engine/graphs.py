"""The graph that a function builds, kept so that it can be built again on other arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..graph import BUFFER, VIEW, Form, Kind, Node, Spec
from ..runtime import discovery
from ..wiring import inputs_first
from . import facts
from .binding import owner_of
from .bounds import register, shrinking
from .cells import Cell, new_cell, node_of, private, view_in_frame
from .rehearsal import Refused, Rehearsal, in_charge, stand_in_block

_STORED = (BUFFER, Kind.CALL)
_MOST_GRAPHS = 64


class _Graph(NamedTuple):
    """Nodes are numbered: the storage of each array argument, and then the steps."""

    steps: list[tuple[Form, tuple[int, ...], Any]]  # a form, its inputs and its data
    readers: list[int]  # the views and gathers of the arguments
    source_bytes: int
    known_range: tuple[int, int] | None


class Graphs:
    """Of a function of arrays in given frames. There is one for each placement of those in their owners."""

    def __init__(self, function: Callable[[list[Cell]], Any]) -> None:
        self._function = function
        self._known: dict[tuple[Any, ...], _Graph | None] = {}

    def run(self, arrays: list[Cell]) -> Cell | None:
        """None if the function does more than to build a graph."""
        nodes: list[Node] = []
        key: list[Any] = [discovery.chosen()]
        for array in arrays:
            owner = owner_of(array)
            nodes.append(owner._node or node_of(owner))
            key += nodes[-1].spec, nodes[-1].form.kind in _STORED, array._offset
        if (described := tuple(key)) not in self._known:
            if len(self._known) >= _MOST_GRAPHS:
                return None
            self._known[described] = _graph_of(self._function, arrays, key[1::3], key[2::3])
        graph = self._known[described]
        return graph and _rebuilt(graph, nodes)


def _stand_in(spec: Spec, stored: bool) -> Node:
    return Node(spec.stored if stored else Form(Kind.IOTA, spec), (), stand_in_block(), 1)


def _graph_of(function: Any, arrays: list[Cell], specs: list[Any], stored: list[Any]) -> _Graph | None:
    given = list(map(_stand_in, specs, stored, strict=True))
    owners = [new_cell(node, Cell._array_type) for node in given]
    values = [
        owner if array._owner is None else view_in_frame(owner, array._frame, array._offset)
        for owner, array in zip(owners, arrays, strict=True)
    ]
    try:
        with in_charge(Rehearsal(None)):
            result = function(values)
    except Refused:
        return None
    if not isinstance(result, Cell) or result._node in (None, *given) or any(result is each for each in values):
        return None
    if [owner._node for owner in owners] != given:  # it wrote to an argument
        return None
    root: Any = result._node
    built = [node for node in inputs_first([root]) if node not in given]
    if any(node.form.kind is BUFFER for node in built):
        return None
    number = {node: at for at, node in enumerate(given + built)}
    return _Graph(
        [(node.form, tuple([number[each] for each in node.inputs]), node.data) for node in built],
        [number[node] for node in built if node.form.kind in (VIEW, Kind.GATHER) and node.inputs[0] in given],
        max([node.spec.nbytes for node in given], default=0),
        facts.ranges.get(root),
    )


def _rebuilt(graph: _Graph, nodes: list[Node]) -> Cell:
    weight = len(graph.steps) + sum([node.weight for node in nodes])
    for form, inputs, data in graph.steps:
        nodes.append(Node(form, tuple([nodes[at] for at in inputs]) if inputs else (), data, weight))
    for at in graph.readers:
        if nodes[at].inputs[0].form.kind is BUFFER:
            register(nodes[at])
    root = nodes.pop()
    nodes.clear()  # or they would count as held
    if graph.known_range:
        facts.ranges[root] = graph.known_range
    return new_cell(private(shrinking(root, graph.source_bytes)), Cell._array_type)
