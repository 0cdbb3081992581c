"""Linear algebra on stacks of matrices, with NumPy's names and arguments."""

from numpy.linalg import LinAlgError

from ..api.products import matmul, vecdot
from ..api.views import matrix_transpose
from .decompositions import eig, eigh, eigvals, eigvalsh, lstsq, matrix_rank, pinv, qr, svd, svdvals
from .norms import cond, matrix_norm, norm, vector_norm
from .products import cross, diagonal, matrix_power, multi_dot, outer, tensordot, trace
from .solvers import cholesky, det, inv, slogdet, solve, tensorinv, tensorsolve

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]
