"""Norms and condition numbers. All but those of singular values are expressions, which fuse with their operand."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.linalg import LinAlgError

from .. import dtypes
from ..api.arguments import as_array, inexact
from ..api.elementwise import isfinite, isnan, sqrt
from ..api.searching import where
from ..api.views import moveaxis
from ..lowering.factoring import Task, as_matrices, eliminate, suits_kernels, suits_rotations, with_lapack
from ..lowering.reductions import kept_shape
from ..lowering.remembering import remembered
from ..ndarray import Array, wrap
from ..numpy_changes import COND_TAKES_ANY_MATRIX
from .decompositions import svdvals


@remembered
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    """A vector norm along one axis, or a matrix norm along two. By default the 2-norm of all elements."""
    values = inexact(as_array(x))
    if axis is None:
        if ord is None:
            return vector_norm(values, keepdims=keepdims)
        axis = tuple(range(values.ndim))
    axes = axis if isinstance(axis, tuple) else (operator.index(axis),)
    if len(axes) == 1:
        return vector_norm(values, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError("Improper number of dimensions to norm.")
    axes = tuple(normalize_axis_index(each, values.ndim) for each in axes)
    if axes[0] == axes[1]:
        raise ValueError("Duplicate axes given.")
    result = _matrix_norm(moveaxis(values, axes, (-2, -1)), ord)
    return result.reshape(kept_shape(values.shape, axes, keepdims)) if keepdims else result


@remembered
def vector_norm(x: Any, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Array:
    """The norm of the elements along all of the axes."""
    values = inexact(as_array(x))
    axis = None if axis is None else normalize_axis_tuple(axis, values.ndim)
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order {ord!r} for vectors")
    if ord is None or ord == 2:
        squares = values.real**2 + values.imag**2 if values.dtype.kind == "c" else values**2
        return sqrt(squares.sum(axis, keepdims=keepdims))
    sizes, order = abs(values), float(ord)
    if order == np.inf:
        return sizes.max(axis, keepdims=keepdims, initial=0)
    if order == -np.inf:
        return sizes.min(axis, keepdims=keepdims)
    if order == 0:
        return (values != 0).sum(axis, sizes.dtype, keepdims=keepdims)
    return (sizes**order).sum(axis, keepdims=keepdims) ** (1 / order)


@remembered
def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: Any = "fro") -> Array:
    """The norm of each matrix."""
    return norm(x, ord, (-2, -1), keepdims)


def cond(x: Any, p: Any = None) -> Array:
    """The norm of each matrix times that of its inverse; infinite for a singular one."""
    by_singular_values = p in (None, 2, -2)
    node = as_matrices(x, square=not by_singular_values)
    if 0 in node.shape[-2:]:
        raise LinAlgError("cond is not defined on empty arrays")
    if not (suits_rotations if by_singular_values else suits_kernels)(node):
        return wrap(with_lapack(np.linalg.cond, [node], ((), dtypes.real_part(node.dtype)), p=p)[0])
    matrices = wrap(node)
    if by_singular_values:
        values = _values_for_cond(matrices)
        ratio = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    else:
        both = matrices, wrap(eliminate(Task.INVERT, node))
        ratio = operator.mul(
            *[_values_for_cond(each).sum(-1) if p == "nuc" else _matrix_norm(each, p) for each in both]
        )
    return as_array(where(isnan(ratio) & ~isnan(matrices).any((-2, -1)), np.inf, ratio))


def _values_for_cond(matrices: Array) -> Array:
    """The singular values. They are NaN for a matrix that is not finite, where NumPy's `cond` does not raise."""
    if not COND_TAKES_ANY_MATRIX:
        return svdvals(matrices)
    finite = isfinite(matrices).all((-2, -1), keepdims=True)
    return where(finite[..., 0], svdvals(where(finite, matrices, 0)), np.nan)


def _matrix_norm(matrices: Array, ord: Any) -> Array:
    if ord in (None, "fro", "f"):
        return vector_norm(matrices, axis=(-2, -1))
    if ord == "nuc":
        return svdvals(matrices).sum(-1)
    if ord not in (1, -1, 2, -2, np.inf, -np.inf):
        raise ValueError("Invalid norm order for matrices.")
    candidates = svdvals(matrices) if abs(ord) == 2 else abs(matrices).sum(-2 if abs(ord) == 1 else -1)
    return candidates.max(-1, initial=0) if ord > 0 else candidates.min(-1)
