"""Matrix products of nodes: thin ones as fused sums, the others by a routine."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import DType
from ..engine.cells import view
from ..engine.evaluate import lock
from ..graph import VIEW, Node, view_layout
from ..layout import Layout, Shape, broadcast, composed, contiguous
from ..routines.product import Product
from ..routines.product_tiles import Extents, chunk_length
from . import nodes, views
from .nodes import cast
from .reductions import fold

_CPU_FUSED_RESULTS = 16  # matrices of a stack with no more results than this would waste most of a tile
_GPU_FUSED_RESULTS = 256
_GPU_FUSED_SIDE = 2  # a fused sum reads the long operand this many times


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
    a = cast(a if a.ndim > 1 else reshape(a, (1, a.size)), dtype)
    b = cast(b if b.ndim > 1 else reshape(b, (b.size, 1)), dtype)
    return nodes.reshape(_stacked_product(a, b, batch), shape)


def batch_shape(name: str, shapes: tuple[Shape, Shape], core_ranks: tuple[int, int]) -> Shape:
    first, second = (shape[:-rank] for shape, rank in zip(shapes, core_ranks, strict=True))
    try:
        return first if first == second else np.broadcast_shapes(first, second)
    except ValueError:
        raise ValueError(
            f"{name}: operands could not be broadcast together with shapes {shapes[0]} {shapes[1]}"
        ) from None


def _stacked_product(a: Node, b: Node, batch: Shape) -> Node:
    (rows, depth), columns, dtype, target = a.shape[-2:], b.shape[-1], a.dtype, a.device.target
    shape, count = (*batch, rows, columns), math.prod(batch)
    shared = b.size == depth * columns
    extents = Extents(1, count * rows, columns, depth) if shared else Extents(count, rows, columns, depth)
    if is_thin(extents, a):
        return sum_of_products(relaid(a, views.expand_dims, -1), relaid(b, views.expand_dims, -3), (-2,))
    operands = [relaid(each, broadcast, (*batch, *each.shape[-2:])) for each in (a, b)]
    length = chunk_length(extents, dtype, target)
    if length == depth:
        return nodes.call(Product(), operands, shape, dtype)
    sums = nodes.call(Product(length), operands, (-(-depth // length), *shape), dtypes.working(dtype))
    return cast(fold(ops.SUM, sums, 0), dtype)


def is_thin(extents: Extents, operand: Node) -> bool:
    """Whether a product reuses its operands so little that a fused sum does as well as tiles."""
    count, rows, columns, depth = extents
    if depth <= 1 or not count:
        return True
    if operand.device.target.gpu_shape:
        return min(rows, columns) <= _GPU_FUSED_SIDE or rows * columns <= _GPU_FUSED_RESULTS
    return min(rows, columns) <= 1 or rows * columns <= _CPU_FUSED_RESULTS


def sum_of_products(a: Node, b: Node, axes: tuple[int, ...]) -> Node:
    """`(a * b).sum(axes)` in the one dtype of the operands. Half precision is rounded only at the end."""
    working: DType = dtypes.working(a.dtype)
    return cast(fold(ops.SUM, nodes.dual(ops.multiply, cast(a, working), cast(b, working)), axes), a.dtype)


def relaid(a: Node, change: Callable[..., Layout], *arguments: Any) -> Node:
    """`nodes.relaid`, which makes one view of a view of a view: a routine reads that without a copy."""
    outer = change(contiguous(a.shape), *arguments)
    with lock:
        if a.form.kind is VIEW and outer.size and (joined := composed(view_layout(a), outer)):
            return view(a.inputs[0], joined)
    return view(a, outer)


def reshape(a: Node, shape: Shape) -> Node:
    return a if a.shape == shape else relaid(a, lambda _: contiguous(shape))
