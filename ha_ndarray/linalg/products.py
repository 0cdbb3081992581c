"""Chains of matrix products, and the standard's stricter forms of some top-level functions."""

import operator
from collections.abc import Sequence
from functools import cache
from typing import Any

from numpy.linalg import LinAlgError

from ..api import matrices, products, views
from ..api.arguments import as_arrays
from ..api.creation import asarray, eye
from ..lowering.factoring import require_matrices
from ..lowering.operands import as_node, as_nodes
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver_reduced
from .solvers import inv


@remembered
def matrix_power(a: Any, n: int) -> Array:
    """Each matrix to an integer power, by repeated squaring."""
    square = asarray(a)
    require_matrices(square.shape, square=True)
    try:
        exponent = operator.index(n)
    except TypeError:
        raise TypeError("exponent must be an integer") from None
    if not exponent:
        return views.broadcast_to(eye(square.shape[-1], dtype=square.dtype, device=square.device), square.shape).copy()
    result = base = inv(square) if exponent < 0 else square
    for bit in f"{abs(exponent):b}"[1:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result


def multi_dot(arrays: Sequence[Any], *, out: Any = None) -> Array:
    """The product of matrices, in the cheapest order. The first and the last may be vectors."""
    if len(arrays) < 2:
        raise ValueError("Expecting at least two arrays.")
    if len(arrays) == 2:
        return products.dot(arrays[0], arrays[1], out=out)
    first, *middle, last = as_arrays(*arrays)
    chain = [first[None] if first.ndim == 1 else first, *middle, last[:, None] if last.ndim == 1 else last]
    if wrong := [each.ndim for each in chain if each.ndim != 2]:
        raise LinAlgError(f"{wrong[0]}-dimensional array given. Array must be two-dimensional")
    extents = [*map(len, chain), chain[-1].shape[1]]

    @cache
    def cheapest(start: int, stop: int) -> tuple[int, int]:
        """The multiplications that this part of the chain takes, and where it is split for that."""
        splits = (
            (cheapest(start, at)[0] + cheapest(at, stop)[0] + extents[start] * extents[at] * extents[stop], at)
            for at in range(start + 1, stop)
        )
        return min(splits, default=(0, start))

    def multiply(start: int, stop: int) -> Array:
        _, at = cheapest(start, stop)
        return chain[start] if at == start else multiply(start, at) @ multiply(at, stop)

    return deliver_reduced(as_node(multiply(0, len(chain)).reshape(first.shape[:-1] + last.shape[1:])), out)


@remembered
def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> Array:
    """The cross products of 3-vectors."""
    a, b = as_arrays(x1, x2)
    if (a.shape[axis], b.shape[axis]) != (3, 3):
        raise ValueError(f"both arrays must hold 3-dimensional vectors, not {a.shape[axis]} and {b.shape[axis]}")
    return matrices.cross(a, b, axis=axis)


@remembered
def outer(x1: Any, x2: Any, /) -> Array:
    """The outer product of two vectors."""
    a, b = as_nodes(x1, x2)
    if (a.ndim, b.ndim) != (1, 1):
        raise ValueError(f"Input arrays must be one-dimensional, but they have {a.ndim} and {b.ndim} dimensions")
    return matrices.outer(a, b)


def diagonal(x: Any, /, *, offset: int = 0) -> Array:
    """A read-only view of a diagonal of each matrix."""
    return views.diagonal(x, offset, -2, -1)


def trace(x: Any, /, *, offset: int = 0, dtype: Any = None) -> Array:
    """The sum along a diagonal of each matrix."""
    return matrices.trace(x, offset, -2, -1, dtype)


def tensordot(x1: Any, x2: Any, /, *, axes: Any = 2) -> Array:
    """Sums of products over two lists of axes, or over the last `axes` of `x1` and the first of `x2`."""
    return products.tensordot(x1, x2, axes)
