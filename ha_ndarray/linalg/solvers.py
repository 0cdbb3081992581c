"""What elimination gives: solutions, inverses, determinants and Cholesky's factor."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from .. import dtypes
from ..api.arguments import as_array, as_arrays
from ..api.elementwise import exp, isfinite, log, sign
from ..api.searching import where
from ..api.views import broadcast_to, moveaxis
from ..graph import Node
from ..lowering.factoring import Task, as_inexact, as_matrices, eliminate, require_matrices, suits_kernels, with_lapack
from ..lowering.operands import as_node
from ..ndarray import Array, wrap

_SINGULAR = "Singular matrix"


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def solve(a: Any, b: Any) -> Array:
    """The `x` with `a @ x == b`, where `b` is one vector or a stack of matrices. Waits for the device."""
    matrices, sides = map(wrap, as_inexact(a, b))
    require_matrices(matrices.shape, square=True)
    if sides.ndim == 1:
        return solve(matrices, sides[:, None])[..., 0]
    size = matrices.shape[-1]
    if not sides.ndim or sides.shape[-2] != size:
        raise ValueError(f"solve: matrices of shape {matrices.shape} do not fit right-hand sides of {sides.shape}")
    if matrices.shape[:-2] != sides.shape[:-2]:
        batch = np.broadcast_shapes(matrices.shape[:-2], sides.shape[:-2])
        sides = broadcast_to(sides, batch + sides.shape[-2:])
        if matrices.size == size * size and sides.size:
            # One matrix is factored once, for all the right-hand sides.
            rows = moveaxis(sides, -2, 0)
            solved = solve(matrices.reshape(size, size), rows.reshape(size, -1))
            return moveaxis(solved.reshape(rows.shape), 0, -2).copy()
        matrices = broadcast_to(matrices, (*batch, size, size))
    return _checked(Task.SOLVE, np.linalg.solve, _SINGULAR, as_node(matrices), as_node(sides))


def inv(a: Any) -> Array:
    """The inverse of each matrix. Waits for the device."""
    return _checked(Task.INVERT, np.linalg.inv, _SINGULAR, as_matrices(a, square=True))


def cholesky(a: Any, /, *, upper: bool = False) -> Array:
    """The lower, or `upper`, triangular factor, from that triangle of each matrix. Waits for the device."""
    matrices = as_matrices(a, square=True)
    if upper:
        return cholesky(wrap(matrices).mT).mT.copy()
    return _checked(Task.CHOLESKY, np.linalg.cholesky, "Matrix is not positive definite", matrices)


def _checked(task: Task, lapack: Callable[..., Any], failure: str, *inputs: Node) -> Array:
    if suits_kernels(*inputs):
        return wrap(eliminate(task, *inputs, failure=failure))
    return wrap(with_lapack(lapack, inputs, (inputs[-1].shape[-2:], inputs[-1].dtype))[0])


def det(a: Any) -> Array:
    """The determinant of each matrix."""
    matrices = as_matrices(a, square=True)
    if not suits_kernels(matrices):
        return wrap(with_lapack(np.linalg.det, [matrices], ((), matrices.dtype))[0])
    pivots = wrap(eliminate(Task.PIVOTS, matrices))
    product, (signs, logarithm) = pivots.prod(-1), _sign_and_logarithm(pivots)
    # The product is the more accurate, but may leave the range on its way to a result that lies within.
    in_range = isfinite(product) & (abs(product) >= np.finfo(product.dtype).smallest_normal)
    return as_array(where(in_range, product, signs * exp(logarithm)))


def slogdet(a: Any) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its absolute value."""
    matrices = as_matrices(a, square=True)
    if suits_kernels(matrices):
        return _sign_and_logarithm(wrap(eliminate(Task.PIVOTS, matrices)))
    results = ((), matrices.dtype), ((), dtypes.real_part(matrices.dtype))
    return SlogdetResult(*map(wrap, with_lapack(np.linalg.slogdet, [matrices], *results)))


def _sign_and_logarithm(pivots: Array) -> SlogdetResult:
    # Adding zero turns -0.0 into the 0.0 that NumPy gives for a singular matrix.
    return SlogdetResult(sign(pivots).prod(-1) + 0, log(abs(pivots)).sum(-1))


def tensorinv(a: Any, ind: int = 2) -> Array:
    """The inverse with respect to `tensordot` over `ind` axes."""
    tensor = as_array(a)
    if ind <= 0:
        raise ValueError("Invalid ind argument.")
    front, back = tensor.shape[:ind], tensor.shape[ind:]
    return inv(tensor.reshape(math.prod(back), -1)).reshape(back + front)


def tensorsolve(a: Any, b: Any, axes: Any = None) -> Array:
    """The `x` with `tensordot(a, x, x.ndim) == b`, once `axes` of `a` are moved to its end."""
    tensor, side = as_arrays(a, b)
    if axes is not None:
        tensor = moveaxis(tensor, tuple(axes), tuple(range(-len(axes), 0)))
    shape = tensor.shape[side.ndim - tensor.ndim :]
    size = math.prod(shape)
    if tensor.size != size * size:
        raise LinAlgError("Input arrays must satisfy the requirement prod(a.shape[b.ndim:]) == prod(a.shape[:b.ndim])")
    return solve(tensor.reshape(size, size), side.ravel()).reshape(shape)
