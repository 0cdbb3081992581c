"""Elementwise functions of any operands: arrays, NumPy arrays, sequences and scalars."""

import warnings
from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import DType
from ..engine.cells import Cell
from ..engine.rehearsal import refuse_if_rehearsing
from ..graph import Node
from ..ops import Op
from ..runtime import discovery
from . import nodes
from .nodes import cast, dual, dual_scalar, unary
from .operands import as_node, device_among, gather_operands, read, result_dtype


def apply(
    op: Op, *values: Any, dtype: Any = None, casting: str = "same_kind", device: Any = None, wanted: Node | None = None
) -> Node:
    """`op` as NumPy's ufunc. `device` is for when no operand has one. Only `wanted` elements, a mask, can raise."""
    device = device_among(values) or device
    operands = gather_operands(*values, device=device)
    if op.arity == 1 and type(operands[0]) is not Node:
        operands[0] = as_node(operands[0], device)
    options = {} if dtype is None and casting == "same_kind" else {"dtype": _maybe(dtype), "casting": casting}
    loop = op.rule(*map(nodes.rule_dtype, operands), **options)
    if dtype is not None and loop[-1] != options["dtype"]:
        raise TypeError(f"{op.name} has no loop that gives {options['dtype']}")
    if op.arity == 1:
        return unary(op, cast(operands[0], loop[0]))
    a, b = operands
    if casting == "unsafe":
        a, b = (
            np.array(x).astype(to)[()] if type(x) in (float, complex) else x
            for x, to in zip(operands, loop, strict=False)
        )
    if type(a) is not Node and type(b) is not Node:
        a = nodes.full((), a, dtypes.normalize(loop[0]), discovery.find(device))
    if wanted and op is ops.power and loop[1].kind == "i":
        exponent = cast(b, loop[1]) if type(b) is Node else nodes.full((), b, loop[1], wanted.device)
        b = nodes.select(wanted, exponent, nodes.full((), 0, loop[1], wanted.device))
    return nodes.dual_in(op, loop, a, b)


def binary(op: Op, a: Any, b: Any) -> Node:
    """`apply` for two operands, with short cuts for the usual kinds."""
    if isinstance(a, Cell):
        a = a._node or read(a)
    if isinstance(b, Cell):
        b = b._node or read(b)
    if type(a) is Node:
        if type(b) is Node:
            return dual(op, a, b)
        if type(b) in nodes.SCALAR_TYPES:
            return dual_scalar(op, a, b)
    elif type(b) is Node and type(a) in nodes.SCALAR_TYPES:
        return dual_scalar(op, b, a, True)
    return apply(op, a, b)


def plainly(op: Op, *operands: Any) -> Node:
    """`apply` with no options."""
    a = operands[0]
    if op.arity == 2:
        return binary(op, a, operands[1])
    if isinstance(a, Cell):
        a = a._node or read(a)
    return unary(op, a) if type(a) is Node else apply(op, a)


def _maybe(dtype: Any) -> DType | None:
    return None if dtype is None else dtypes.normalize(dtype)


def astype(a: Node, dtype: Any, casting: Any = "unsafe") -> Node:
    if dtype is a.spec.dtype:
        return a
    dtype = dtypes.normalize(dtype)
    if not np.can_cast(a.dtype, dtype, casting):
        raise dtypes.cast_error(a.dtype, dtype, casting)
    if a.dtype.kind == "c" and dtype.kind not in "cb":
        message = "Casting complex values to real discards the imaginary part"
        refuse_if_rehearsing()  # every call must warn
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=3)
    return cast(a, dtype)


def promoted(*values: Any, device: Any = None) -> list[Node]:
    """The values as nodes of their common dtype."""
    device = discovery.find(device_among(values) or device)
    operands = gather_operands(*values, device=device)
    dtype = result_dtype(*operands)

    def as_common(operand: Any) -> Node:
        if type(operand) is Node:
            return cast(operand, dtype)
        if type(operand) is int and dtype.kind in "iu":
            operand = np.where(True, operand, dtype.type(0))  # NumPy has its own way with ints that do not fit
        return nodes.full((), operand, dtype, device)

    return list(map(as_common, operands))


def where(condition: Any, x: Any, y: Any) -> Node:
    x, y = promoted(x, y, device=device_among((condition,)))
    return nodes.select(as_node(condition, x.device), x, y)


def clip(x: Any, low: Any, high: Any, dtype: Any = None, casting: str = "same_kind") -> Node:
    result = as_node(x, device_among((low, high)))
    if result.dtype.kind in "iu":
        limits = np.iinfo(result.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    steps = [(op, bound) for op, bound in ((ops.maximum, low), (ops.minimum, high)) if bound is not None]
    bounds = gather_operands(*[bound for _, bound in steps], device=result.device)
    dtype = result_dtype(result, *bounds) if dtype is None else dtype
    result = astype(result, dtype, casting)
    for (op, _), bound in zip(steps, bounds, strict=True):
        result = apply(op, bound, result, dtype=dtype, casting=casting)
    return result


def round_to(a: Node, decimals: int) -> Node:
    if a.dtype.kind == "c" and decimals:
        return complex_from(round_to(unary(ops.real, a), decimals), round_to(unary(ops.imag, a), decimals))
    if a.dtype.kind in "iu" and decimals >= 0:
        return a
    if not decimals:
        return unary(ops.rint, a)
    if a.dtype.kind == "b":
        raise TypeError("cannot round booleans to a number of decimals")
    scale = float(f"1e{abs(decimals)}")
    there, back = (ops.multiply, ops.divide) if decimals > 0 else (ops.divide, ops.multiply)
    return cast(dual_scalar(back, unary(ops.rint, dual_scalar(there, a, scale)), scale), a.dtype)


def complex_from(real: Node, imag: Node) -> Node:
    dtype = np.result_type(real.dtype, imag.dtype, np.complex64)
    return dual(ops.with_imag, cast(real, dtype), cast(imag, dtypes.real_part(dtype)))


def real(a: Node) -> Node:
    return unary(ops.real, a) if a.dtype.kind == "c" else a


def imag(a: Node) -> Node:
    return unary(ops.imag, a) if a.dtype.kind == "c" else nodes.full(a.shape, 0, a.dtype, a.device)
