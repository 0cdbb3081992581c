"""Factors stacks of matrices, on the device or with LAPACK. Whatever can fail is evaluated at the call."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from .. import dtypes, ops
from ..dtypes import DType
from ..engine import cells, host
from ..engine.cells import Window
from ..engine.evaluate import evaluate
from ..engine.transfer import to_numpy
from ..graph import Node
from ..layout import Layout, Shape, contiguous
from ..routines import elimination, jacobi
from ..routines.elimination import Elimination
from ..routines.elimination import Task as Task
from ..routines.lapack import Lapack
from . import nodes
from .operands import as_nodes, upload


def require_matrices(shape: Shape, square: bool = False) -> None:
    if len(shape) < 2:
        raise LinAlgError(f"{len(shape)}-dimensional array given. Array must be at least two-dimensional")
    if square and shape[-2] != shape[-1]:
        raise LinAlgError("Last 2 dimensions of the array must be square")


def as_inexact(*values: Any) -> list[Node]:
    """In NumPy's common dtype for `linalg`, where integers of any width count as float64."""
    arrays = as_nodes(*values)
    if len(arrays) == 1 and arrays[0].dtype.char in "fdFD":
        return arrays
    if any(each.dtype == dtypes.FLOAT16 for each in arrays):
        raise TypeError("array type float16 is unsupported in linalg")
    dtype = np.result_type(*[each.dtype if each.dtype.kind in "fc" else dtypes.FLOAT64 for each in arrays])
    return [nodes.cast(each, dtype) for each in arrays]


def as_matrices(value: Any, square: bool = False) -> Node:
    (a,) = as_inexact(value)
    require_matrices(a.shape, square)
    return a


def with_lapack(
    function: Callable[..., Any], inputs: Sequence[Node], *results: tuple[Shape, DType], **options: Any
) -> list[Node | Window]:
    """`function` of inputs with one batch shape. Each of `results` is a shape for one matrix, and a dtype."""
    batch, device = inputs[0].shape[:-2], inputs[0].device
    routine = Lapack(function, tuple(options.items()), tuple([shape for shape, _ in results]))
    shapes = [batch + shape for shape, _ in results]
    if all(each.spec.small for each in inputs) or not all(each.size for each in inputs):
        arrays = [to_numpy(each).reshape(math.prod(batch), *each.shape[-2:]) for each in inputs]
        with host.observed(routine.label, "host", device, sum([each.nbytes for each in arrays])):
            values = zip(routine.apply(*arrays), shapes, results, strict=True)
        return [upload(np.asarray(value).reshape(shape), device, dtype) for value, shape, (_, dtype) in values]
    stacks = list(map(_stack, inputs))
    sizes = list(map(math.prod, shapes))
    packed = nodes.call(routine, stacks, (sum(sizes),), np.result_type(*[dtype for _, dtype in results]))
    evaluate(packed)
    return [_section(packed, sum(sizes[:at]), shapes[at], dtype) for at, (_, dtype) in enumerate(results)]


def suits_kernels(*inputs: Node) -> bool:
    a = inputs[0]
    filled = all(each.size for each in inputs)
    return filled and elimination.beats_lapack(math.prod(a.shape[:-2]), a.shape[-1], a.device.target)


def eliminate(task: Task, *inputs: Node, failure: str | None = None) -> Node | Window:
    """For inputs that suit the kernels. With a message for a `failure` it waits for the device; else it is lazy."""
    last = inputs[-1]
    shape = last.shape[:-1] if task is Task.PIVOTS else last.shape
    size = math.prod(shape)
    packed = nodes.call(Elimination(task), [_stack(each) for each in inputs], (size + 1,), last.dtype)
    if failure:
        evaluate(packed)
        if to_numpy(cells.view(packed, Layout((), (), size))):
            raise LinAlgError(failure)
    return _section(packed, 0, shape, last.dtype)


def suits_rotations(a: Node) -> bool:
    many = math.prod(a.shape[:-2]) >= jacobi.FEWEST_MATRICES
    return many and a.size > 0 and max(a.shape[-2:]) <= jacobi.LARGEST_SIZE


def rotate(a: Node, *, eigenvalues: bool = False, hermitian: bool = False, vectors: bool = False) -> Node:
    """The output of `Jacobi`, for matrices that suit it and are not wide."""
    *batch, rows, columns = a.shape
    shape = (*batch, 1 + rows + columns, columns) if vectors else (*batch, columns)
    routine = jacobi.Jacobi(eigenvalues, hermitian, vectors)
    result = nodes.call(routine, [_stack(a)], shape, a.dtype if vectors else dtypes.real_part(a.dtype))
    evaluate(result)
    return result


def _stack(a: Node) -> Node:
    return nodes.reshape(a, (math.prod(a.shape[:-2]), *a.shape[-2:]))


def _section(packed: Node, start: int, shape: Shape, dtype: DType) -> Node | Window:
    """A window where it can be one, as evaluating a view would copy it."""
    layout = contiguous(shape)._replace(offset=start)
    if dtype != packed.dtype:
        return nodes.unary(ops.real, cells.view(packed, layout))
    return cells.new_window(packed).with_layout(layout) if shape and layout.size else cells.view(packed, layout)
