"""The methods of a ufunc, for ours and for NumPy's. Each takes the ufunc's ops and then NumPy's arguments."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import BOOL, DType
from ..engine.cells import Cell, window_of
from ..graph import Node
from ..numpy_changes import UFUNC_METHODS_ADAPT_NUMBERS
from ..ops import Op, Reduction
from . import nodes, reductions, scans, ufuncs, views
from .elementwise import astype
from .operands import as_node, as_nodes, device_among, on_host
from .unbuffered import apply_at
from .writes import single_out, write_reduced


def reduce(
    results: Sequence[Op],
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> list[Any]:
    a, out = as_node(array, device_among((where,))), single_out(out)
    reduction, dtype = _reduction_and_dtype("reduce", results, a, dtype, out)
    return _delivered(reductions.fold(reduction, astype(a, dtype), axis, keepdims, initial, where), out)


def accumulate(results: Sequence[Op], array: Any, axis: Any = 0, dtype: Any = None, out: Any = None) -> list[Any]:
    a, out = as_node(array), single_out(out)
    reduction, dtype = _reduction_and_dtype("accumulate", results, a, dtype, out)
    if not a.ndim:
        raise TypeError("cannot accumulate on a scalar")
    if len(axes := views.as_axes(axis, a.ndim)) != 1:
        raise ValueError("accumulate does not allow multiple axes")
    return _delivered(scans.scan(reduction, a, axes[0], dtype), out)


def outer(results: Sequence[Op], first: Any, second: Any, /, **options: Any) -> list[Any]:
    if results[0].arity != 2:
        raise ValueError("outer product only supported for binary functions")
    if UFUNC_METHODS_ADAPT_NUMBERS and (type(first) in nodes.WEAK_SCALARS or type(second) in nodes.WEAK_SCALARS):
        return ufuncs.call(results, results[0].name, (first, second), **options)
    a, b = as_nodes(first, second)
    return ufuncs.call(results, results[0].name, (nodes.reshape(a, a.shape + (1,) * b.ndim), b), **options)


def at(results: Sequence[Op], array: Any, indices: Any, b: Any = None, /) -> list[Any]:
    op, operands = results[0], () if b is None else (b,)
    if len(results) > 1:
        raise ValueError("Only single output ufuncs supported at this time")
    if 1 + len(operands) != op.arity:
        raise ValueError(
            "second operand provided when ufunc is unary" if operands else "second operand needed for ufunc"
        )
    if isinstance(array, Cell):
        apply_at(op, window_of(array), indices, *operands)
    elif isinstance(array, np.ndarray) and hasattr(np, op.name):
        key = tuple(map(on_host, indices)) if type(indices) is tuple else on_host(indices)
        getattr(np, op.name).at(array, key, *map(on_host, operands))
    else:
        raise TypeError("first operand must be array")
    return [None]


BY_NAME: dict[str, Callable[..., list[Any]]] = {each.__name__: each for each in (reduce, accumulate, outer, at)}


def _delivered(result: Node, out: Any) -> list[Any]:
    if out is not None:
        write_reduced(out, result)
    return [result if out is None else out]


def _reduction_and_dtype(method: str, results: Sequence[Op], a: Node, dtype: Any, out: Any) -> tuple[Reduction, DType]:
    op = results[0]
    if op.arity != 2 or len(results) > 1:
        raise ValueError(f"{method} only supported for binary functions that return a single value")
    if op in (ops.add, ops.multiply):
        dtype = reductions.accumulator_dtype(a.dtype, dtype, out)
    operand = a.dtype if dtype is None else dtypes.normalize(dtype)
    result = op.rule(operand, operand)[-1]
    if result == BOOL != operand and dtype is not None:
        raise TypeError(f"{op.name} cannot {method} in {operand}")
    if (reduction := reductions.reduction_of(op, result)) is None:
        raise TypeError(f"{op.name}.{method} is not supported; the op must be associative and commutative")
    return reduction, result
