"""`matmul`, `vecdot`, `matvec` and `vecmat`, with the keyword arguments of NumPy's generalized ufuncs."""

import operator
from typing import Any

import numpy as np
from numpy.exceptions import AxisError

from .. import dtypes
from ..graph import Node
from . import nodes, products, views
from .joined_views import joined_view
from .operands import as_node, device_among
from .products import conjugated
from .writes import single_out, write_result

# The core dimensions of the two operands and of the result.
CORE_RANKS = {np.matmul: (2, 2, 2), np.vecdot: (1, 1, 0), np.matvec: (2, 1, 1), np.vecmat: (1, 2, 1)}


def call(
    ufunc: Any,
    x1: Any,
    x2: Any,
    /,
    out: Any = None,
    *,
    axes: Any = None,
    axis: int | None = None,
    keepdims: bool = False,
    dtype: Any = None,
    casting: Any = "same_kind",
    order: str = "K",
    subok: bool = True,
) -> Any:
    """The node of the result, or the `out` array that received it."""
    name = ufunc.__name__
    views.check_order(order)
    out = single_out(out)
    device = device_among((x1, x2, out))
    a, b = as_node(x1, device), as_node(x2, device)
    if dtype is not None or casting != "same_kind":
        signature = None, None, None if dtype is None else dtypes.normalize(dtype)
        loop = ufunc.resolve_dtypes((a.dtype, b.dtype, None), signature=signature, casting=casting)
        a, b = nodes.cast(a, loop[0]), nodes.cast(b, loop[1])
    ranks = _core_ranks(ufunc, a, b)
    if (axis is not None or keepdims) and ufunc is not np.vecdot:
        raise TypeError(f"{name} takes neither axis nor keepdims, as its signature is {ufunc.signature}")
    ranks = (*ranks[:2], ranks[2] + bool(keepdims))
    places = _core_axes(name, ranks, axes, axis)
    if places:
        a, b = (
            joined_view(x, views.move_axes, at, tuple(range(-len(at), 0)))
            for x, at in zip((a, b), places, strict=False)
        )
    result = products.matmul(a, b) if ufunc is np.matmul else _vector_product(ufunc, a, b)
    if keepdims:
        result = nodes.reshape(result, (*result.shape, 1))
    if places:
        result = joined_view(result, views.move_axes, tuple(range(-ranks[2], 0)), places[2])
    if out is None:
        return result
    shape, core = getattr(out, "shape", result.shape), places[2] if places else range(-ranks[2], 0)
    if len(shape) < result.ndim or any(shape[at] != result.shape[at] for at in core):
        raise ValueError(f"{name}: the output has shape {shape}, but the result has shape {result.shape}")
    write_result(out, result, name, casting)
    return out


def _core_ranks(ufunc: Any, a: Node, b: Node) -> tuple[int, int, int]:
    first, second, result = CORE_RANKS[ufunc]
    if ufunc is np.matmul:
        first, second = (1 if each.ndim == 1 else 2 for each in (a, b))
        result = first + second - 2
    if a.ndim < first or b.ndim < second:
        raise ValueError(f"{ufunc.__name__}: operands of shapes {a.shape} and {b.shape} do not have enough dimensions")
    return first, second, result


def _core_axes(name: str, ranks: tuple[int, int, int], axes: Any, axis: int | None) -> list[tuple[int, ...]]:
    """Where the operands and the result have their core dimensions; empty if those simply come last."""
    if axis is not None:
        if axes is not None:
            raise TypeError("cannot specify both 'axis' and 'axes'")
        return [(operator.index(axis),) * rank for rank in ranks]
    if axes is None:
        return []
    if not isinstance(axes, list):
        raise TypeError("axes should be a list")
    places = [views.as_shape(each) for each in axes]
    if len(places) == 2 and name == "vecdot":
        places.append((-1,) * ranks[2])
    if len(places) != 3:
        raise ValueError(f"{name}: axes should be a list with an entry for each input and output")
    if tuple(map(len, places)) != ranks:
        raise AxisError(f"{name}: axes {axes} do not fit operands with {ranks} core dimensions")
    return places


def _vector_product(ufunc: Any, a: Node, b: Node) -> Node:
    name, (first, second, _) = ufunc.__name__, CORE_RANKS[ufunc]
    if a.shape[-1] != b.shape[-second]:
        raise ValueError(f"{name}: shapes {a.shape} and {b.shape} have a mismatch in their core dimension")
    batch = products.batch_shape(name, (a.shape, b.shape), (first, second))
    shape = (*batch, *a.shape[-first:-1], *b.shape[b.ndim - second + 1 :])
    if first == 1:
        a = joined_view(conjugated(a), views.expand_dims, -2)
    if second == 1:
        b = joined_view(b, views.expand_dims, -1)
    return nodes.reshape(products.matmul(a, b), shape)


def matmul_in_place(a: Any, b: Any) -> None:
    if np.ndim(b) < 2:
        raise ValueError("inplace matrix multiplication requires the second operand to have at least two dimensions")
    call(np.matmul, a, b, a)
