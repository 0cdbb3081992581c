"""Remembers the graph that a function builds, so that later calls skip its checks and its shape arithmetic."""

import struct
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

from .. import dtypes
from ..engine import facts
from ..engine.bounds import register, shrinking
from ..engine.cells import Cell, Window, private
from ..engine.evaluate import lock
from ..engine.recording import NotReplayable, Recorder
from ..graph import BUFFER, VIEW, Form, Kind, Node, Spec
from ..runtime import discovery
from ..runtime.device import Device
from ..runtime.memory import Block
from ..tape import inputs_first

Function = TypeVar("Function", bound=Callable[..., Any])

_PLAIN = frozenset({type(None), bool, int, str, type, Device, *map(type, dtypes.ALL)})
_FLOAT = struct.Struct("d")
_STORED = (BUFFER, Kind.CALL)


class _Graph(NamedTuple):
    """Nodes are numbered: the storage of each array argument, and then the steps."""

    steps: list[tuple[Form, tuple[int, ...], Any]]  # a form, its inputs and its data
    readers: list[int]  # the views and gathers of the arguments
    array_type: type[Cell]
    source_bytes: int
    known_range: tuple[int, int] | None


class _Refusal(Recorder):
    """Stops a function at the first thing it does besides building nodes."""

    def _stop(self, *arguments: Any) -> NoReturn:
        raise NotReplayable

    allocate = note = slot_of = _stop  # type: ignore[assignment]


def remembered(function: Function) -> Function:
    """For a function whose only effect is to return a new array. Any call that does more runs as it is."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        nodes: list[Node] = []
        key = _describe((*arguments, *options.values()), nodes)
        graph = None if key is None else _graph_of(function, key, tuple(options), discovery.chosen())
        return _rebuilt(graph, nodes) if graph else function(*arguments, **options)

    return cast(Function, call)


def _describe(values: tuple[Any, ...], nodes: list[Node]) -> tuple[Any, ...] | None:
    """Each value's type and all that a graph can depend on, or None. Appends the storage of the arrays."""
    key: list[Any] = []
    for value in values:
        kind = type(value)
        if kind is float:
            value = _FLOAT.pack(value)  # as 0.0 == -0.0, and NaN equals nothing
        elif isinstance(value, Cell):
            node, placement = value._node, None
            if node is None:
                node, placement = value._window.storage, value._window[1:]
            nodes.append(node)
            value = node.spec, node.form.kind in _STORED, placement
        elif kind is tuple:
            if (value := _describe(value, nodes)) is None:
                return None
        elif kind not in _PLAIN:
            return None
        key.append((kind, value))
    return tuple(key)


def _stand_ins(key: tuple[Any, ...], nodes: list[Node]) -> list[Any]:
    """The inverse of `_describe`, with arrays that have no values."""
    values = []
    for kind, value in key:
        if kind is float:
            (value,) = _FLOAT.unpack(value)
        elif issubclass(kind, Cell):
            value = _empty_array(nodes, kind, *value)
        elif kind is tuple:
            value = tuple(_stand_ins(value, nodes))
        values.append(value)
    return values


def _empty_array(nodes: list[Node], kind: type[Cell], spec: Spec, stored: bool, placement: Any) -> Cell:
    nodes.append(Node(spec.stored if stored else Form(Kind.IOTA, spec), (), Block(None, 0, None, None), 1))
    base = object.__new__(kind)
    base._node = nodes[-1]
    if placement is None:
        return base
    view = object.__new__(kind)
    view._node, view._window = None, Window(base, *placement)
    return view


@lru_cache(4096)
def _graph_of(function: Any, key: tuple[Any, ...], names: tuple[str, ...], default_device: Any) -> _Graph | None:
    given: list[Node] = []
    values = _stand_ins(key, given)
    options = dict(zip(names, values[len(values) - len(names) :], strict=True))
    if options.get("out") is not None:
        return None
    refusal = _Refusal()
    try:
        with lock, refusal.in_charge(refusal):
            result = function(*values[: len(values) - len(names)], **options)
    except NotReplayable:
        return None
    if not isinstance(result, Cell) or result._node in (None, *given) or any(result is each for each in values):
        return None
    afterwards: list[Node] = []
    _describe(tuple(values), afterwards)
    if afterwards != given:  # it wrote to an argument
        return None
    root = cast(Node, result._node)
    built = [node for node in inputs_first([root]) if node not in given]
    if any(node.form.kind is BUFFER for node in built):
        return None
    number = {node: at for at, node in enumerate(given + built)}
    return _Graph(
        [(node.form, tuple([number[each] for each in node.inputs]), node.data) for node in built],
        [number[node] for node in built if node.form.kind in (VIEW, Kind.GATHER) and node.inputs[0] in given],
        type(result),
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
    result = object.__new__(graph.array_type)
    result._node = private(shrinking(root, graph.source_bytes))
    return result
