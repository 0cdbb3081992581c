"""Products of matrices and tensors."""

from typing import Any

import numpy as np

from ..graph import Node
from ..lowering import contraction, gufuncs, views
from ..lowering import einsum as einstein
from ..lowering.operands import as_nodes, device_among
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver, wrap, wrap_new, wrap_results
from .arguments import as_array
from .scalars import numpys_for_scalars


@remembered
def matmul(x1: Any, x2: Any, /, out: Any = None, **options: Any) -> Array:
    """The product of two stacks of matrices. It takes NumPy's `axes`, `dtype` and `casting`."""
    return wrap_results([gufuncs.call(np.matmul, x1, x2, out, **options)])


@remembered
def vecdot(x1: Any, x2: Any, /, out: Any = None, *, axis: int = -1, **options: Any) -> Array:
    """Dot products along `axis`, the last by default, with `x1` conjugated."""
    return wrap_results([gufuncs.call(np.vecdot, x1, x2, out, axis=None if axis == -1 else axis, **options)])


@remembered
def matvec(x1: Any, x2: Any, /, out: Any = None, **options: Any) -> Array:
    """The product of a stack of matrices and a stack of vectors."""
    return wrap_results([gufuncs.call(np.matvec, x1, x2, out, **options)])


@remembered
def vecmat(x1: Any, x2: Any, /, out: Any = None, **options: Any) -> Array:
    """The product of a stack of conjugated vectors and a stack of matrices."""
    return wrap_results([gufuncs.call(np.vecmat, x1, x2, out, **options)])


@numpys_for_scalars
def dot(a: Any, b: Any, out: Any = None) -> Array:
    """Sums of products over the last axis of `a` and the second last of `b`."""
    return (a if type(a) is Array else as_array(a, device_among((b, out)))).dot(b, out)


@numpys_for_scalars
@remembered
def vdot(a: Any, b: Any, /) -> Array:
    """The dot product of the flattened arrays, with `a` conjugated."""
    return wrap(contraction.vdot(*as_nodes(a, b)))


@numpys_for_scalars
@remembered
def inner(a: Any, b: Any, /) -> Array:
    """Sums of products over the last axes."""
    return wrap(contraction.inner(*as_nodes(a, b)))


@remembered
def tensordot(a: Any, b: Any, axes: Any = 2) -> Array:
    """Sums of products over two lists of axes, or over the last `axes` of `a` and the first of `b`."""
    left, right = as_nodes(a, b)
    return wrap_new(contraction.tensordot(left, right, axes))


@remembered
def einsum(
    *operands: Any, out: Any = None, dtype: Any = None, order: str = "K", casting: str = "safe", optimize: Any = False
) -> Array:
    """Einstein summation. Three or more operands are contracted in a greedy order unless `optimize` gives another."""
    views.check_order(order)
    result = einstein.einsum(operands, out, dtype, casting, optimize)
    return deliver(result, out, "einsum", casting) if isinstance(result, Node) else wrap(result)
