"""Sums of products over labelled axes, and the functions that contract two arrays."""

import math
import operator
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import ops
from ..graph import Node
from ..layout import Layout
from ..routines.product_tiles import Extents
from . import nodes, products, views
from .joined_views import joined_reshape, joined_view
from .writes import write_result

type Labels = tuple[Hashable, ...]


class Factor(NamedTuple):
    """An array with a different label on each axis. Factors agree on the extent of a label."""

    node: Node
    labels: Labels


def arranged(layout: Layout, labels: Labels, wanted: Labels) -> Layout:
    """An axis for each wanted label: a diagonal where it is repeated, and of extent one where it is missing."""
    extents, strides = dict(zip(labels, layout.shape, strict=True)), dict.fromkeys(labels, 0)
    for label, stride in zip(labels, layout.strides, strict=True):
        strides[label] += stride
    shape = tuple([extents.get(label, 1) for label in wanted])
    return views.rank_checked(Layout(shape, tuple([strides.get(label, 0) for label in wanted]), layout.offset))


def with_axes(factor: Factor, wanted: Labels) -> Node:
    return factor.node if factor.labels == wanted else joined_view(factor.node, arranged, factor.labels, wanted)


def contract(factors: Sequence[Factor], kept: Labels) -> Factor:
    """The product of factors of one dtype, summed over the labels not in `kept`, whose order is a preference."""
    extents = {label: n for node, labels in factors for label, n in zip(labels, node.shape, strict=True)}
    kept = tuple([label for label in kept if label in extents])
    summed = [label for label in extents if label not in kept]

    def size(labels: Iterable[Hashable]) -> int:
        return math.prod([extents[label] for label in labels])

    if len(factors) == 2 and all(label in each.labels for each in factors for label in summed):
        batch = [label for label in kept if all(label in each.labels for each in factors)]
        leader = next((label for label in kept if label not in batch), None)
        a, b = factors[::-1] if leader in factors[1].labels else factors
        rows, columns = ([x for x in each.labels if x in kept and x not in batch] for each in (a, b))
        thin = products.is_thin(Extents(size(batch), size(rows), size(columns), size(summed)), a.node.device.target)
        # Joining axes may take a copy, which only tiles repay.
        if not thin or (len(summed) == 1 and max(len(rows), len(columns)) <= 1):
            stack = [extents[label] for label in batch]
            left = joined_reshape(with_axes(a, (*batch, *rows, *summed)), (*stack, size(rows), size(summed)))
            right = joined_reshape(with_axes(b, (*batch, *summed, *columns)), (*stack, size(summed), size(columns)))
            labels = (*batch, *rows, *columns)
            return Factor(nodes.reshape(products.matmul(left, right), tuple([extents[x] for x in labels])), labels)
    aligned = [with_axes(each, (*kept, *summed)) for each in factors]
    return Factor(products.sum_of_products(aligned, tuple(range(len(kept), len(extents)))), kept)


def _paired(name: str, a: Node, b: Node, a_axes: Sequence[int], b_axes: Sequence[int]) -> Node:
    """Sum over these pairs of axes. The other axes of `a` come first in the result."""
    if [a.shape[axis] for axis in a_axes] != [b.shape[axis] for axis in b_axes]:
        raise ValueError(f"{name}: shapes {a.shape} and {b.shape} are not aligned on axes {a_axes} and {b_axes}")
    partners, dtype = dict(zip(b_axes, a_axes, strict=True)), np.promote_types(a.dtype, b.dtype)
    left = Factor(nodes.cast(a, dtype), tuple(range(a.ndim)))
    right = Factor(nodes.cast(b, dtype), tuple([partners.get(axis, a.ndim + axis) for axis in range(b.ndim)]))
    kept = tuple([label for label in left.labels + right.labels if label not in a_axes])
    return with_axes(contract([left, right], kept), kept)


def tensordot(a: Node, b: Node, axes: Any) -> Node:
    if isinstance(axes, Iterable) and getattr(axes, "ndim", None) != 0:
        a_axes, b_axes = map(views.as_shape, axes)
    else:
        count = operator.index(axes)
        a_axes, b_axes = tuple(range(-count, 0)), tuple(range(count))
    return _paired("tensordot", a, b, normalize_axis_tuple(a_axes, a.ndim), normalize_axis_tuple(b_axes, b.ndim))


def dot(a: Node, b: Node) -> Node:
    if not a.ndim or not b.ndim:
        return nodes.dual(ops.multiply, a, b)
    return _paired("dot", a, b, (a.ndim - 1,), (max(b.ndim - 2, 0),))


def dot_into(out: Any, a: Node, b: Node) -> None:
    """`dot` neither casts nor broadcasts into `out`."""
    result = dot(a, b)
    if hasattr(out, "dtype") and (out.shape, out.dtype) != (result.shape, result.dtype):
        raise ValueError(
            f"dot: the output must be {result.dtype} of shape {result.shape}, not {out.dtype} of {out.shape}"
        )
    # NumPy leaves a scaling that BLAS cannot do to `multiply`, which takes any strides.
    by_multiply = not (a.ndim and b.ndim) and (result.ndim > 2 or result.dtype.char not in "fdFD")
    if hasattr(out, "flags") and not (out.flags.c_contiguous or by_multiply):
        raise ValueError("dot: the output must be C-contiguous")
    write_result(out, result, "dot")


def inner(a: Node, b: Node) -> Node:
    if not a.ndim or not b.ndim:
        return nodes.dual(ops.multiply, a, b)
    return _paired("inner", a, b, (a.ndim - 1,), (b.ndim - 1,))


def vdot(a: Node, b: Node) -> Node:
    if a.size != b.size:
        raise ValueError(f"vdot: shapes {a.shape} and {b.shape} differ in size")
    return products.matmul(joined_reshape(products.conjugated(a), (a.size,)), joined_reshape(b, (b.size,)))
