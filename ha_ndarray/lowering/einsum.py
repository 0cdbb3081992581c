"""`einsum`, as a series of contractions."""

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .. import dtypes
from ..engine.cells import Cell, Window, window_of
from ..graph import Node
from ..layout import Shape
from . import nodes, subscripts
from .contraction import Factor, Labels, arranged, contract, with_axes
from .elementwise import astype
from .joined_views import joined_view
from .operands import as_node, device_among

_INTERMEDIATE_ELEMENTS = 1 << 26  # allowed however small the operands are; beyond it, more are summed in one loop


def einsum(arguments: Sequence[Any], out: Any, dtype: Any, casting: str, optimize: Any) -> Node | Window:
    """The result, which is a view of a lone operand if nothing is summed. `out` only takes part in the dtype."""
    text, values = subscripts.split_arguments(arguments)
    device = device_among((*values, out))
    operands = [as_node(value, device) for value in values]
    nodes.require_device(operands[0].device, *[each.spec for each in operands])
    inputs, output, extents = subscripts.parse(text, tuple([each.shape for each in operands]))
    if dtype is None:
        dtype = np.result_type(*[each.dtype for each in (*operands, out) if hasattr(each, "dtype")])
    operands = [astype(each, dtype, casting) for each in operands]
    if len(values) == 1 and isinstance(values[0], Cell) and len(extents) == len(output) > 0 and out is None:
        window = window_of(values[0])
        return window.with_layout(arranged(window.layout, inputs[0], output))

    factors = [_distinct(node, labels, extents) for node, labels in zip(operands, inputs, strict=True)]
    if len(factors) > 2 or any(_has_own_sum(each, factors, output) for each in factors):
        # Half precision could overflow on the way to a result that it holds.
        factors = [Factor(nodes.cast(node, dtypes.working(node.dtype)), labels) for node, labels in factors]
    factors = [
        contract([each], _still_needed(factors[:at] + factors[at + 1 :], output, each.labels))
        for at, each in enumerate(factors)
    ]
    for step in _path(factors, output, optimize):
        chosen = [factors[at] for at in step]
        factors = [each for at, each in enumerate(factors) if at not in step]
        labels = tuple(dict.fromkeys([*output, *[label for each in chosen for label in each.labels]]))
        factors.append(contract(chosen, _still_needed(factors, output, labels)))
    return nodes.cast(with_axes(factors[0], output), operands[0].dtype)


def _distinct(node: Node, labels: Labels, extents: dict[Hashable, int]) -> Factor:
    """Takes the diagonals, and drops the axes that broadcast."""
    full = tuple(dict.fromkeys(label for label, n in zip(labels, node.shape, strict=True) if n == extents[label]))
    return Factor(node if full == labels else joined_view(node, arranged, labels, full), full)


def _still_needed(others: Sequence[Factor], output: Labels, labels: Labels) -> Labels:
    return tuple([label for label in labels if label in output or any(label in each.labels for each in others)])


def _has_own_sum(factor: Factor, factors: Sequence[Factor], output: Labels) -> bool:
    return _still_needed([each for each in factors if each is not factor], output, factor.labels) != factor.labels


def _path(factors: Sequence[Factor], output: Labels, optimize: Any) -> Sequence[tuple[int, ...]]:
    """Which factors each step takes from the list. Its result goes to the end."""
    if len(factors) < 3:
        return [tuple(range(len(factors)))]
    if not isinstance(optimize, str | list | tuple):
        optimize = "greedy"
    terms = tuple([(each.node.shape, each.labels) for each in factors])
    return _planned_path(terms, output, optimize if isinstance(optimize, str) else tuple(optimize))


@lru_cache(maxsize=1024)
def _planned_path(terms: tuple[tuple[Shape, Labels], ...], output: Labels, optimize: Any) -> list[tuple[int, ...]]:
    extents = {label: n for shape, labels in terms for label, n in zip(labels, shape, strict=True)}
    numbers = {label: number for number, label in enumerate(extents)}
    arguments: list[Any] = []
    for shape, labels in terms:
        arguments += [np.broadcast_to(False, shape), [numbers[label] for label in labels]]
    if isinstance(optimize, str):
        sizes = [math.prod([extents[label] for label in output]), *[math.prod(shape) for shape, _ in terms]]
        optimize = optimize, max(_INTERMEDIATE_ELEMENTS, *sizes)
    return np.einsum_path(*arguments, [numbers[label] for label in output], optimize=list(optimize))[0][1:]
