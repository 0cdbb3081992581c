"""Matrix products of nodes: thin ones as fused sums, the others by a routine."""

import math
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from .. import dtypes, ops
from ..engine import taped_routines
from ..engine.evaluate import lock
from ..graph import BUFFER, VIEW, Kind, Node, view_layout
from ..layout import Layout, Shape, broadcast, ceil_div, contiguous, reshaped
from ..routines.blas_product import BlasProduct, suits_blas
from ..routines.product import Product
from ..routines.product_tiles import Extents, chunk_length
from ..routines.tiny_products import TinyProducts, are_tiny
from ..target import Target
from . import nodes, views
from .joined_views import joined_reshape, joined_view
from .nodes import cast
from .reductions import fold

_CPU_FUSED_RESULTS = 15  # matrices of a stack with no more results than this would waste most of a tile
_GPU_FUSED_RESULTS = 150
_FUSED_OPERAND = 15  # as would an operand with no more elements
_FEW_COLUMNS, _LONG_ROW, _MANY_ROWS = 4, 192, 1024


def matmul(a: Node, b: Node) -> Node:
    """`a @ b`."""
    if not a.ndim or not b.ndim:
        raise ValueError(f"matmul: operands of shapes {a.shape} and {b.shape} do not have enough dimensions")
    if a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ValueError(f"matmul: shapes {a.shape} and {b.shape} have a mismatch in their core dimension")
    batch = batch_shape("matmul", (a.shape, b.shape), (2, 2))
    shape = (*batch, *a.shape[-2:-1], *b.shape[1:][-1:])
    nodes.require_device(a.device, b.spec)
    dtype = np.promote_types(a.dtype, b.dtype)
    a = cast(a if a.ndim > 1 else joined_reshape(a, (1, a.size)), dtype)
    b = cast(b if b.ndim > 1 else joined_reshape(b, (b.size, 1)), dtype)
    return taped_routines.product(a, b, batch, shape) or nodes.reshape(_stacked_product(a, b, batch), shape)


def batch_shape(name: str, shapes: tuple[Shape, Shape], core_ranks: tuple[int, int]) -> Shape:
    first, second = (shape[:-rank] for shape, rank in zip(shapes, core_ranks, strict=True))
    try:
        return first if first == second else np.broadcast_shapes(first, second)
    except ValueError:
        raise ValueError(
            f"{name}: operands could not be broadcast together with shapes {shapes[0]} {shapes[1]}"
        ) from None


def _stacked_product(a: Node, b: Node, batch: Shape) -> Node:
    """The elements of the result in C order, in whatever shape suits the way taken."""
    (rows, depth), columns, dtype, target = a.shape[-2:], b.shape[-1], a.dtype, a.device.target
    shape, count = (*batch, rows, columns), math.prod(batch)
    shared = b.size == depth * columns
    # Many vectors or matrices that meet the same matrix make one product.
    if count > 1 and columns == 1 and not shared and a.size == rows * depth:
        return _stacked_product(joined_view(b, views.matrix_transpose), joined_view(a, views.matrix_transpose), batch)
    if count > 1 and shared and a.size and reshaped(_layout(a), (count * rows, depth)):
        return _stacked_product(joined_reshape(a, (count * rows, depth)), joined_reshape(b, (depth, columns)), ())
    extents = Extents(1, count * rows, columns, depth) if shared else Extents(count, rows, columns, depth)
    thin = is_thin(extents, target)
    # A CPU would convert half precision again at each use.
    read_as = dtype if target.gpu_shape else dtypes.working(dtype)
    a, b = cast(a, read_as), cast(b, read_as)
    operands = [_stacked(a, batch), _stacked(b, batch)]
    if not target.gpu_shape:
        left, right = map(_layout, operands)
        if are_tiny(left, right, read_as, target):
            return cast(nodes.call(TinyProducts(), operands, (math.prod(shape),), read_as), dtype)
        if left.strides[-1] == 1 and dtype.char in "fd" and _has_few_columns(extents):
            thin = True
        # A thin product is quicker fused with the work that makes its matrix than after it.
        elif suits_blas(left, right, read_as, target) and (not thin or _is_stored(a if a.size > b.size else b)):
            return cast(nodes.call(BlasProduct(), operands, shape, read_as), dtype)
    if thin:
        factors = joined_view(a, views.expand_dims, -1), joined_view(b, views.expand_dims, -3)
        return cast(sum_of_products(factors, (-2,)), dtype)
    length = chunk_length(extents, read_as, target)
    if length == depth:
        return cast(nodes.call(Product(), operands, shape, read_as), dtype)
    sums = nodes.call(Product(length), operands, (ceil_div(depth, length), *shape), dtypes.working(dtype))
    return cast(fold(ops.SUM, sums, 0), dtype)


def _stacked(a: Node, batch: Shape) -> Node:
    return joined_view(a, broadcast, (*batch, *a.shape[-2:])) if a.shape[:-2] != batch or a.form.kind is VIEW else a


def _layout(a: Node) -> Layout:
    with lock:
        return view_layout(a) if a.form.kind is VIEW else contiguous(a.shape)


def _is_stored(a: Node) -> bool:
    with lock:
        return (a.inputs[0] if a.form.kind is VIEW else a).form.kind in (BUFFER, Kind.CALL)


def _has_few_columns(extents: Extents) -> bool:
    """Whether rereading each row from the cache beats BLAS, which would first pack the whole left matrix."""
    return 1 < extents.columns <= _FEW_COLUMNS and extents.depth >= _LONG_ROW and extents.rows >= _MANY_ROWS


def is_thin(extents: Extents, target: Target) -> bool:
    """Whether a product reuses its operands so little that a fused sum does as well as tiles."""
    count, rows, columns, depth = extents
    if not count or min(rows, columns, depth) <= 1 or min(rows, columns) * depth <= _FUSED_OPERAND:
        return True
    return rows * columns <= (_GPU_FUSED_RESULTS if target.gpu_shape else _CPU_FUSED_RESULTS)


def sum_of_products(factors: Sequence[Node], axes: tuple[int, ...]) -> Node:
    """`(a * b * ...).sum(axes)` in the one dtype of the factors. Half precision is rounded only at the end."""
    dtype = factors[0].dtype
    product = reduce(partial(nodes.dual, ops.multiply), [cast(each, dtypes.working(dtype)) for each in factors])
    return cast(fold(ops.SUM, product, axes) if axes else product, dtype)


def conjugated(a: Node) -> Node:
    return nodes.unary(ops.conjugate, a) if a.dtype.kind == "c" else a
