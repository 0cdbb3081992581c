"""A ufunc call with NumPy's keyword arguments."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..graph import Node
from ..ops import Op
from . import elementwise, nodes
from .elementwise import apply
from .operands import as_mask, device_among
from .writes import write_result


def call(
    results: Sequence[Op],
    name: str,
    arguments: Sequence[Any],
    out: Any = None,
    where: Any = True,
    dtype: Any = None,
    casting: str = "same_kind",
) -> list[Any]:
    """For each op of `results`, its node, or the `out` array that received it."""
    arity = results[0].arity
    if not arity <= len(arguments) <= arity + len(results):
        raise TypeError(
            f"{name}() takes from {arity} to {arity + len(results)} positional arguments, not {len(arguments)}"
        )
    inputs, outs = arguments[:arity], tuple(arguments[arity:])
    if outs and out is not None:
        raise TypeError("cannot specify 'out' as both a positional and keyword argument")
    if isinstance(out, tuple) and len(out) != len(results):
        raise ValueError("The 'out' tuple must have exactly one entry per ufunc output")
    outs = outs or (out if isinstance(out, tuple) else (out,))
    outs += (None,) * (len(results) - len(outs))
    device = device_among(outs)
    mask = None if where is True else as_mask(where, device_among(inputs) or device)
    values: list[Any] = [apply(op, *inputs, dtype=dtype, casting=casting, device=device, wanted=mask) for op in results]
    return _delivered(values, outs, name, casting, mask)


def clip(
    x: Any, low: Any, high: Any, out: Any, where: Any = True, dtype: Any = None, casting: str = "same_kind"
) -> list[Any]:
    """`clip` with the keywords of a ufunc, as in NumPy."""
    result = elementwise.clip(x, low, high, dtype, casting)
    return _delivered([result], [out], "clip", casting, None if where is True else as_mask(where, result.device))


def _delivered(values: list[Any], outs: Sequence[Any], name: str, casting: str, mask: Node | None) -> list[Any]:
    for at, destination in enumerate(outs):
        if destination is not None:
            write_result(destination, values[at], name, casting, mask or True)
            values[at] = destination
        elif mask:
            values[at] = _masked(values[at], mask)
    return values


def _masked(value: Node, mask: Node) -> Node:
    return nodes.select(mask, value, nodes.full((), np.False_, value.dtype, value.device))
