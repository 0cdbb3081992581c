"""Products of matrices and tensors."""

from typing import Any

import numpy as np

from ..lowering import gufuncs
from ..ndarray import Array, wrap_results


def matmul(x1: Any, x2: Any, /, out: Any = None, **options: Any) -> Array:
    """The product of two stacks of matrices. It takes NumPy's `axes`, `dtype` and `casting`."""
    return wrap_results([gufuncs.call(np.matmul, x1, x2, out, **options)])


def vecdot(x1: Any, x2: Any, /, out: Any = None, **options: Any) -> Array:
    """Dot products along `axis`, the last by default, with `x1` conjugated."""
    return wrap_results([gufuncs.call(np.vecdot, x1, x2, out, **options)])


def matvec(x1: Any, x2: Any, /, out: Any = None, **options: Any) -> Array:
    """The product of a stack of matrices and a stack of vectors."""
    return wrap_results([gufuncs.call(np.matvec, x1, x2, out, **options)])


def vecmat(x1: Any, x2: Any, /, out: Any = None, **options: Any) -> Array:
    """The product of a stack of conjugated vectors and a stack of matrices."""
    return wrap_results([gufuncs.call(np.vecmat, x1, x2, out, **options)])
