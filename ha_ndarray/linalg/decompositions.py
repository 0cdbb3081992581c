"""QR, singular values, eigenvalues and what is built on them. All are computed at the call.

LAPACK does that on the host, but for many small matrices where the result does not show its choice of signs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from .. import dtypes
from ..api.arguments import as_array
from ..api.creation import asarray, zeros
from ..api.elementwise import sqrt
from ..api.joining import concatenate
from ..api.searching import count_nonzero, where
from ..dtypes import DType
from ..graph import Node
from ..layout import Shape
from ..lowering.factoring import as_inexact, as_matrices, rotate, suits_rotations, with_lapack
from ..lowering.operands import as_node
from ..ndarray import Array, wrap
from ..numpy_changes import EMPTY_PINV_IS_INEXACT

TALL_ROWS = 1 << 17  # from which `lstsq` first condenses a problem on the device
TALL_COLUMNS = 16  # at most, sides included; each takes a pass over the others

_UNSET: Any = object()


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def _lapack(function: Callable[..., Any], a: Node, *results: tuple[Shape, DType], **options: Any) -> list[Array]:
    return list(map(wrap, with_lapack(function, [a], *results, **options)))


def _real_values(a: Node) -> tuple[Shape, DType]:
    return (min(a.shape[-2:]),), dtypes.real_part(a.dtype)


def _transposed(a: Node) -> Node:
    return as_node(wrap(a).mT)


def _in_double(a: Array) -> Array:
    """NumPy's `linalg` computes so, and its default cutoffs lie below the rounding errors of single precision."""
    return a.astype(np.result_type(a.dtype, dtypes.FLOAT64), copy=False)


def qr(a: Any, mode: str = "reduced") -> Any:
    """Orthonormal Q and triangular R. `mode` is "reduced", "complete", "r" or "raw"."""
    matrices = as_matrices(a)
    rows, columns = matrices.shape[-2:]
    rank = min(rows, columns)
    shapes: dict[str, list[Shape]] = {
        "reduced": [(rows, rank), (rank, columns)],
        "complete": [(rows, rows), (rows, columns)],
        "r": [(rank, columns)],
        "raw": [(columns, rows), (rank,)],
    }
    if mode not in shapes:
        raise ValueError(f"Unrecognized mode {mode!r}")
    results = _lapack(np.linalg.qr, matrices, *[(shape, matrices.dtype) for shape in shapes[mode]], mode=mode)
    return results[0] if mode == "r" else tuple(results) if mode == "raw" else QRResult(*results)


def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """The singular values in descending order, between their vectors if `compute_uv`."""
    matrices = as_matrices(a, square=hermitian)
    rows, columns = matrices.shape[-2:]
    if not compute_uv and suits_rotations(matrices):
        return wrap(rotate(_transposed(matrices) if rows < columns else matrices, hermitian=bool(hermitian)))
    options = {"full_matrices": bool(full_matrices), "compute_uv": bool(compute_uv), "hermitian": bool(hermitian)}
    if not compute_uv:
        return _lapack(np.linalg.svd, matrices, _real_values(matrices), **options)[0]
    left, right = (rows, columns) if full_matrices else (min(rows, columns),) * 2
    results = ((rows, left), matrices.dtype), _real_values(matrices), ((right, columns), matrices.dtype)
    return SVDResult(*_lapack(np.linalg.svd, matrices, *results, **options))


def svdvals(x: Any, /) -> Array:
    """The singular values in descending order."""
    return svd(x, compute_uv=False)


def eigh(a: Any, UPLO: str = "L") -> EighResult:
    """The ascending eigenvalues and the eigenvectors of Hermitian matrices, of which one triangle is read."""
    matrices = as_matrices(a, square=True)
    vectors = matrices.shape[-2:], matrices.dtype
    return EighResult(*_lapack(np.linalg.eigh, matrices, _real_values(matrices), vectors, UPLO=UPLO))


def eigvalsh(a: Any, UPLO: str = "L") -> Array:
    """The eigenvalues of `eigh`."""
    matrices = as_matrices(a, square=True)
    if UPLO in ("L", "U", "l", "u") and suits_rotations(matrices):
        lower = matrices if UPLO.upper() == "L" else _transposed(matrices)
        return wrap(rotate(lower, eigenvalues=True, hermitian=True))
    return _lapack(np.linalg.eigvalsh, matrices, _real_values(matrices), UPLO=UPLO)[0]


def eig(a: Any) -> EigResult:
    """Eigenvalues and eigenvectors. They are always complex."""
    matrices = as_matrices(a, square=True)
    return EigResult(*_general_eigen(np.linalg.eig, matrices, matrices.shape[-1:], matrices.shape[-2:]))


def eigvals(a: Any) -> Array:
    """The eigenvalues of `eig`."""
    matrices = as_matrices(a, square=True)
    return _general_eigen(np.linalg.eigvals, matrices, matrices.shape[-1:])[0]


def _general_eigen(function: Callable[..., Any], a: Node, *shapes: Shape) -> list[Array]:
    return _lapack(function, a, *[(shape, np.result_type(a.dtype, 1j)) for shape in shapes])


def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Array:
    """How many singular values exceed `tol`, or else `rtol` times the largest."""
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    matrices = as_array(A)
    if matrices.ndim < 2:
        return matrices.any().astype(np.intp)
    values = svd(matrices, compute_uv=False, hermitian=hermitian)
    threshold = _cutoff(matrices, values, rtol) if tol is None else _per_matrix(tol, values)
    return count_nonzero(values > threshold, axis=-1)


def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = _UNSET) -> Array:
    """The pseudo-inverse, without the singular values up to `rcond` or `rtol` times the largest."""
    if rcond is not None and rtol is not _UNSET:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    if rcond is None:
        rcond = 1e-15 if rtol is _UNSET else rtol
    a = as_array(a)
    matrices = wrap(as_matrices(a))
    if not matrices.size:
        keeps_dtype = 0 in a.shape[-2:] and not EMPTY_PINV_IS_INEXACT
        return zeros(matrices.mT.shape, (a if keeps_dtype else matrices).dtype, device=matrices.device)
    u, values, vh = _any_svd(matrices.conj(), bool(hermitian))
    inverted = where(values > _cutoff(matrices, values, rcond), 1 / values, 0)
    return vh.mT @ (inverted[..., None] * u.mT)


def _any_svd(a: Array, hermitian: bool) -> tuple[Array, Array, Array]:
    """A reduced SVD with any signs, and any left vectors for singular values of zero."""
    if not (a.device.target.has_float64 and suits_rotations(as_matrices(a, square=hermitian))):
        return svd(a, full_matrices=False, hermitian=hermitian)
    rows, columns = a.shape[-2:]
    if rows < columns:
        u, values, vh = _any_svd(a.mT, hermitian)
        return vh.mT, values, u.mT
    parts = wrap(rotate(as_node(_in_double(a)), hermitian=hermitian, vectors=True)).astype(a.dtype, copy=False)
    return parts[..., 1 : 1 + rows, :], parts[..., 0, :].real, parts[..., 1 + rows :, :].conj().mT


def _cutoff(matrices: Array, values: Array, rtol: Any) -> Array:
    if rtol is None:
        rtol = max(matrices.shape[-2:]) * np.finfo(values.dtype).eps
    return values[..., :1] * _per_matrix(rtol, values)


def _per_matrix(tolerance: Any, values: Array) -> Array:
    return asarray(tolerance, values.dtype, device=values.device)[..., None]


def lstsq(a: Any, b: Any, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """The shortest `x` that minimises `|a @ x - b|`, the squared residuals, the rank and the singular values."""
    matrix, sides = map(wrap, as_inexact(a, b))
    if matrix.ndim != 2 or sides.ndim not in (1, 2):
        raise LinAlgError(f"lstsq takes a matrix and a vector or matrix, not shapes {matrix.shape} and {sides.shape}")
    if len(matrix) != len(sides):
        raise LinAlgError("Incompatible dimensions")
    if sides.ndim == 1:
        x, *others = lstsq(matrix, sides[:, None], rcond)
        return x[:, 0], others[0], others[1], others[2]
    (rows, columns), count, real = matrix.shape, sides.shape[1], dtypes.real_part(matrix.dtype)
    results = ((columns, count), matrix.dtype), ((count,), real), ((), real), _real_values(as_node(matrix))
    rcond = float(np.finfo(float).eps * max(rows, columns) if rcond is None else rcond)
    if rows >= TALL_ROWS and columns and count and columns + count <= TALL_COLUMNS and matrix.device.target.has_float64:
        matrix, sides = _condensed(_in_double(matrix), _in_double(sides))
    x, residuals, rank, values = map(wrap, with_lapack(_lstsq, as_inexact(matrix, sides), *results, rcond=rcond))
    return x, residuals if int(rank) == columns < rows else residuals[:0], rank.astype(np.int32), values


def _condensed(matrix: Array, sides: Array) -> tuple[Array, Array]:
    """A problem with the same answers: a triangle, and one more row for the residuals.

    Modified Gram-Schmidt that takes the sides as further columns is as stable as Householder's reflections.
    """
    rest = concatenate([matrix.T, sides.T])
    tiny, columns = np.finfo(rest.dtype).smallest_normal, matrix.shape[1]
    scales = abs(rest).max(axis=1, initial=tiny)
    rest = rest / scales[:, None]
    small = zeros((columns + 1, len(rest)), rest.dtype, device=rest.device)
    for at in range(columns):
        products = (rest * rest[0].conj()).sum(axis=1)
        square = where(products[0].real < tiny, np.inf, products[0].real)
        small[at, at:] = products / sqrt(square)
        rest = (rest[1:] - (products[1:] / square)[:, None] * rest[0]).eval()
    small[columns, columns:] = sqrt((rest * rest.conj()).real.sum(axis=1))
    small *= scales
    return small[:, :columns], small[:, columns:]


def _lstsq(a: np.ndarray, b: np.ndarray, rcond: float) -> tuple[Any, ...]:
    """For a stack of one, with results whose shapes do not depend on the rank."""
    x, residuals, rank, values = np.linalg.lstsq(a[0], b[0], rcond)
    return x, residuals if residuals.size else np.zeros(b.shape[-1]), rank, values
