"""Triangles, diagonals, outer and cross products, and coordinate grids. All but `mgrid` and `indices` are lazy."""

import operator
from typing import Any

import numpy as np

from ..lowering.creation import diagonal_distance
from ..lowering.operands import as_nodes, as_window, as_windows
from ..lowering.remembering import remembered
from ..lowering.views import as_shape
from ..ndarray import Array, wrap
from .arguments import as_array, as_arrays
from .creation import arange, full, tri, zeros
from .elementwise import multiply, subtract
from .joining import stack
from .padding import pad
from .searching import where
from .views import broadcast_arrays, moveaxis


def _triangle(x: Array, k: int) -> tuple[Array, Array]:
    """The mask at and below a diagonal, and a zero."""
    if not x.ndim:
        raise TypeError("a triangle needs at least one dimension")
    rows, columns = (x.shape * 2)[-2:]
    return tri(rows, columns, k, bool, device=x.device), zeros((), x.dtype, device=x.device)


@remembered
def tril(m: Any, k: int = 0) -> Array:
    """The matrices with zeros above the `k`-th diagonal."""
    m = as_array(m)
    below, zero = _triangle(m, k)
    return where(below, m, zero)


@remembered
def triu(m: Any, k: int = 0) -> Array:
    """The matrices with zeros below the `k`-th diagonal."""
    m = as_array(m)
    below, zero = _triangle(m, operator.index(k) - 1)
    return where(below, zero, m)


@remembered
def diag(v: Any, k: int = 0) -> Array:
    """A view of a matrix's `k`-th diagonal, or the matrix that has a vector there."""
    x = wrap(as_window(v))
    if x.ndim == 2:
        return x.diagonal(k)
    if x.ndim != 1:
        raise ValueError(f"Input must be 1- or 2-d, not of shape {x.shape}")
    size = len(x) + abs(k)
    by_column = pad(x, (max(k, 0), max(-k, 0)))
    return where(wrap(diagonal_distance(size, size, x.device)) == k, by_column, zeros((), x.dtype, device=x.device))


@remembered
def diagflat(v: Any, k: int = 0) -> Array:
    """The matrix that has the flattened array on its `k`-th diagonal."""
    return diag(as_array(v).ravel(), k)


@remembered
def vander(x: Any, N: int | None = None, increasing: bool = False) -> Array:
    """The matrix whose columns are `N` powers of a vector, by default falling to the zeroth."""
    base = as_array(x)
    if base.ndim != 1:
        raise ValueError("x must be a one-dimensional array or sequence.")
    count = len(base) if N is None else N
    if count < 0:
        raise ValueError("negative dimensions are not allowed")
    factors = where(arange(count, device=base.device) == 0, 1, base[:, None].astype(np.result_type(base.dtype, int)))
    return factors.cumprod(1) if increasing else factors.cumprod(1)[:, ::-1].copy()


@remembered
def kron(a: Any, b: Any) -> Array:
    """The Kronecker product: a block for each element of `a`, which is that element times `b`."""
    left, right = as_arrays(a, b)
    rank = max(left.ndim, right.ndim)
    blocks, cells = ((1,) * (rank - each.ndim) + each.shape for each in (left, right))
    spread = left.reshape([n for extent in blocks for n in (extent, 1)])
    repeated = right.reshape([n for extent in cells for n in (1, extent)])
    return as_array((spread * repeated).reshape(tuple(map(operator.mul, blocks, cells, strict=True))))


@remembered
def outer(a: Any, b: Any, out: Any = None) -> Array:
    """The product of each element of one flattened array with each of another."""
    rows, columns = as_arrays(a, b)
    return multiply(rows.reshape(rows.size, 1), columns.reshape(columns.size), out=out)


@remembered
def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None) -> Array:
    """The sum along a diagonal."""
    return as_array(a).trace(offset, axis1, axis2, dtype, out)


@remembered
def cross(a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Array:
    """The cross products of vectors. Those with two components lie in the plane, and two such give only z."""
    if axis is not None:
        axisa = axisb = axisc = axis
    left, right = (moveaxis(wrap(each), at, -1) for each, at in zip(as_nodes(a, b), (axisa, axisb), strict=True))
    if not {left.shape[-1], right.shape[-1]} <= {2, 3}:
        raise ValueError("incompatible dimensions for cross product (dimension must be 2 or 3)")

    def component(i: int, j: int) -> Array:
        plus, minus = (
            left[..., m, None] * right[..., n, None] if m < left.shape[-1] and n < right.shape[-1] else 0
            for m, n in ((i, j), (j, i))
        )
        return subtract(plus, minus)

    if left.shape[-1] == right.shape[-1] == 2:
        return component(0, 1)[..., 0]
    which = arange(3, dtype="int32", device=left.device)
    result = where(which == 0, component(1, 2), where(which == 1, component(2, 0), component(0, 1)))
    return result if axisc == -1 else moveaxis(result, -1, axisc)


def _open_mesh(vectors: list[Array], axes: list[int]) -> list[Array]:
    return [
        vector.reshape([vector.size if each == axis else 1 for each in range(len(axes))])
        for vector, axis in zip(vectors, axes, strict=True)
    ]


@remembered
def meshgrid(*arrays: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[Array, ...]:
    """Coordinate arrays from coordinate vectors. They take no memory until they are stored."""
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    mesh = _open_mesh(list(map(wrap, as_windows(*arrays))), axes)
    return tuple(each.copy() if copy else each for each in (mesh if sparse else broadcast_arrays(*mesh)))


@remembered
def indices(dimensions: Any, dtype: Any = int, sparse: bool = False) -> Any:
    """Each element's index along each axis."""
    mesh = meshgrid(*[arange(extent, dtype=dtype) for extent in as_shape(dimensions)], sparse=sparse, indexing="ij")
    return mesh if sparse else stack(mesh) if mesh else full(0, 0, dtype)


class _Grid:
    """Index it with a slice for each axis; an imaginary step is a number of points that includes the stop."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        slices = key if isinstance(key, tuple) else (key,)
        bounds = [(each.start or 0, each.stop, 1 if each.step is None else each.step) for each in slices]
        dtype = np.result_type(0, *[abs(value) for triple in bounds for value in triple])
        vectors = []
        for start, stop, step in bounds:
            if np.iscomplexobj(step):
                count = int(abs(step))
                vectors.append(arange(count, dtype=dtype) * ((stop - start) / max(count - 1, 1)) + start)
            elif isinstance(key, tuple):
                vectors.append(arange(np.ceil((stop - start) / step), dtype=dtype) * step + start)
            else:
                vectors.append(arange(start, stop, step))
        if not isinstance(key, tuple):
            return vectors[0]
        mesh = meshgrid(*vectors, sparse=self._sparse, indexing="ij")
        return mesh if self._sparse else stack(mesh)


mgrid = _Grid(sparse=False)
ogrid = _Grid(sparse=True)
