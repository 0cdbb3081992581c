"""Builds nodes: elementwise ones, calls, ranges and views. The first three are every expression's hot path."""

import math
import struct
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import DType
from ..engine.bounds import bounded, shrinking
from ..engine.cells import constant, empty, view
from ..graph import Form, Kind, Node, Spec, form_of, spec_of
from ..layout import Layout, Shape, broadcast, contiguous
from ..ops import Op
from ..schedule.tuning import GRAPH_WEIGHT
from .ranges import integer_range

_memoized: Any = lru_cache(16384)
_broadcast_shapes = _memoized(np.broadcast_shapes)
WEAK_SCALARS = (int, float, complex)
SCALAR_TYPES = frozenset({bool, *WEAK_SCALARS, *(dtype.type for dtype in dtypes.ALL)})
# The few exponents of real floats that are worth a program of their own.
SIMPLE_POWERS: dict[float, tuple[Op, ...]] = {
    0.5: (ops.sqrt,),
    -1: (ops.reciprocal,),
    1: (ops.positive,),
    2: (ops.square,),
    3: (ops.cube,),
    4: (ops.square, ops.square),
}


def unary(op: Op, a: Node) -> Node:
    form = _unary_form(op, a.spec)
    if form is None:
        operand, result = op.rule(a.dtype)
        return unary(op, cast(a, operand)) if a.size else empty(spec_of(a.shape, result, a.device))
    node = Node(form, (a,), None, a.weight + 1)
    return node if node.weight <= GRAPH_WEIGHT else bounded(node)


def dual(op: Op, a: Node, b: Node) -> Node:
    form = _dual_form(op, a.spec, b.spec)
    if form is None:
        loop = plain_loop(op, a.spec.dtype, b.spec.dtype)
        if loop and not (a.spec.size and b.spec.size):
            return empty(joint_spec(loop[-1], a.spec, b.spec))
        return dual_in(op, loop or op.rule(a.dtype, b.dtype), a, b)
    node = Node(form, (a, b), None, a.weight + b.weight + 1)
    return node if node.weight <= GRAPH_WEIGHT else bounded(node)


def dual_scalar(op: Op, a: Node, scalar: Any, scalar_first: bool = False) -> Node:
    """`scalar` is of one of the `SCALAR_TYPES`."""
    form = _dual_scalar_form(op, a.spec, type(scalar), scalar_first)
    if form is not None:
        try:
            node = Node(form, (a,), form.pack(scalar), a.weight + 1)
            return node if node.weight <= GRAPH_WEIGHT else bounded(node)
        except struct.error, OverflowError, TypeError:
            pass
    operands = (scalar, a) if scalar_first else (a, scalar)
    return dual_in(op, op.rule(*map(rule_dtype, operands)), *operands)


@_memoized
def _unary_form(op: Op, a: Spec) -> Form | None:
    """None, here and below, where the operands need a cast or a closer look."""
    operand, result = op.rule(a.dtype)
    if operand != a.dtype or not a.size:
        return None
    return form_of(Kind.UNARY, spec_of(a.shape, result, a.device), op, None)


@_memoized
def _dual_form(op: Op, a: Spec, b: Spec) -> Form | None:
    left, right, result = op.rule(a.dtype, b.dtype)
    spec = joint_spec(result, a, b)
    if (left, right) != (a.dtype, b.dtype) or not spec.size or _is_special(op, left, right):
        return None
    if op is ops.power and not b.shape:
        return None
    return form_of(Kind.DUAL, spec, op, None)


@_memoized
def _dual_scalar_form(op: Op, a: Spec, scalar_type: Any, scalar_first: bool) -> Form | None:
    order = slice(None, None, -1 if scalar_first else 1)
    scalar = scalar_type if scalar_type in WEAK_SCALARS else np.dtype(scalar_type)
    *loop, result = op.rule(*[a.dtype, scalar][order])
    operand, scalar_dtype = loop[order]
    if operand != a.dtype or not a.size or _is_special(op, *loop) or (op is ops.power and not scalar_first):
        return None
    return form_of(Kind.DUAL_SCALAR, spec_of(a.shape, result, a.device), op, (scalar_dtype, scalar_first))


@lru_cache(4096, typed=True)  # a dtype equals the Python type that it is the default for
def plain_loop(op: Op, *operands: Any) -> tuple[DType, ...] | None:
    """What `op.rule` gives, unless it refuses the dtypes or their values need a closer look."""
    try:
        loop = op.rule(*operands)
    except TypeError:
        return None
    return None if op.arity == 2 and _is_special(op, *loop[:2]) else loop


def _is_special(op: Op, left: DType, right: DType) -> bool:
    return (op is ops.power and left.kind == "i") or (op in ops.COMPARISONS and left != right)


def is_number(value: Any) -> bool:
    return type(value) in SCALAR_TYPES


def rule_dtype(operand: Any) -> Any:
    """What a dtype rule takes for a node or a scalar: Python's numbers adapt to the other operand."""
    if type(operand) in WEAK_SCALARS:
        return type(operand)
    return dtypes.BOOL if type(operand) is bool else operand.dtype


@_memoized
def joint_spec(dtype: DType, *specs: Spec) -> Spec:
    """The spec of a result that the operands broadcast to."""
    device, shapes = specs[0].device, [spec.shape for spec in specs]
    require_device(device, *specs)
    try:
        shape = _broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"operands could not be broadcast together with shapes {' '.join(map(str, shapes))}") from None
    return spec_of(shape, dtype, device)


def require_device(device: Any, *specs: Spec) -> None:
    for spec in specs:
        if spec.device is not device:
            raise ValueError(f"operands are on different devices, {device} and {spec.device}; move one with to_device")


def dual_in(op: Op, loop: tuple[DType, ...], a: Any, b: Any) -> Node:
    """`op` in the dtypes of `loop`. One operand may be a scalar."""
    left, right, result = loop
    arrays = [operand for operand in (a, b) if type(operand) is Node]
    spec = joint_spec(result, *[array.spec for array in arrays])
    if op in ops.COMPARISONS and (special := _integer_comparison(op, left, right, a, b, spec)):
        return special
    if op is ops.power and right.kind == "i" and spec.size:
        refuse_negative_exponent(b)
    if len(arrays) == 2:
        value = combine(op, result, cast(a, left), cast(b, right))
        if op is ops.power and result.kind == "f" and not b.shape:  # as for a number: they differ at -inf and -0.0
            return select(dual_scalar(ops.equal, b, 0.5), unary(ops.sqrt, cast(a, left)), value)
        return value
    first = type(a) is not Node
    scalar, scalar_dtype, array = (a, left, cast(b, right)) if first else (b, right, cast(a, left))
    if op is ops.ldexp and type(b) is int:
        scalar = max(-(2**30), min(b, 2**30))
    packed = dtypes.pack(scalar, scalar_dtype)
    if not spec.size:
        return empty(spec)
    if op is ops.power and not first and (simpler := _simple_power(array, scalar)):
        return simpler
    return bounded(Node(form_of(Kind.DUAL_SCALAR, spec, op, (scalar_dtype, first)), (array,), packed, array.weight + 1))


def refuse_negative_exponent(exponent: Any) -> None:
    if type(exponent) is Node:
        exponent = integer_range(exponent, 0, math.inf)[0] if exponent.dtype.kind == "i" else 0
    if exponent < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")


def _integer_comparison(op: Op, left: DType, right: DType, a: Any, b: Any, spec: Spec) -> Node | None:
    """NumPy compares integers by value, where no dtype holds both."""
    compare = getattr(np, op.name)
    if left.kind not in "iu":
        return None if spec.device.target.has_float64 else _comparison_with_a_float(op, a, b, spec)
    for scalar, order in ((a, 1), (b, -1)):
        if type(scalar) is int and not np.iinfo(left).min <= scalar <= np.iinfo(left).max:
            return constant(spec, dtypes.pack(compare(*(1 if scalar > 0 else -1, 0)[::order]), dtypes.BOOL))
    if left == right:
        return None
    if type(a) is not Node or type(b) is not Node:
        a, b = (operand if type(operand) is Node else int(operand) for operand in (a, b))
        dtype = left if type(a) is Node else right
        return dual_in(op, (dtype, dtype, dtypes.BOOL), a, b)
    signed, if_negative = (a, compare(-1, 0)) if left.kind == "i" else (b, compare(0, -1))
    unsigned = dual_in(op, (dtypes.UINT64, dtypes.UINT64, dtypes.BOOL), a, b)
    if if_negative:
        return dual(ops.logical_or, dual_scalar(ops.less, signed, 0), unsigned)
    return dual(ops.logical_and, dual_scalar(ops.greater_equal, signed, 0), unsigned)


def _comparison_with_a_float(op: Op, a: Any, b: Any, spec: Spec) -> Node | None:
    """Integers and a Python float, without the float64 that NumPy compares them in."""
    array, number, order = (a, b, 1) if type(a) is Node else (b, a, -1)
    if type(number) is not float or array.dtype.kind not in "biu" or 2**53 <= abs(number) < 2**64:
        return None
    if not abs(number) < 2**64:
        return constant(spec, dtypes.pack(getattr(np, op.name)(*(0, number)[::order]), dtypes.BOOL))
    below, above = math.floor(number), math.ceil(number)
    if below != above and op in (ops.equal, ops.not_equal):
        return constant(spec, dtypes.pack(op is ops.not_equal, dtypes.BOOL))
    upwards = (op in (ops.less, ops.greater_equal)) == (order == 1)
    return dual_scalar(op, array, above if upwards else below, order == -1)


def _simple_power(base: Node, exponent: Any) -> Node | None:
    if exponent == 2:
        return unary(ops.square, base)
    if base.dtype.kind != "f":
        return None
    if exponent == 4 and base.dtype == dtypes.FLOAT16:
        return None
    for op in (steps := SIMPLE_POWERS.get(exponent, ())):
        base = unary(op, base)
    return base if steps else None


def cast(a: Node, dtype: DType) -> Node:
    if a.spec.dtype == dtype:
        return a
    spec = spec_of(a.spec.shape, dtype, a.spec.device)
    if not spec.size:
        return empty(spec)
    return bounded(Node(form_of(Kind.CAST, spec, None, None), (a,), None, a.weight + 1))


def combine(op: Op, dtype: DType, *inputs: Node) -> Node:
    """`op` of any number of nodes that have the dtypes it takes."""
    spec = joint_spec(dtype, *[each.spec for each in inputs])
    if not spec.size:
        return empty(spec)
    form = form_of(Kind.DUAL if len(inputs) > 1 else Kind.UNARY, spec, op, None)
    return bounded(Node(form, inputs, None, 1 + sum([each.weight for each in inputs])))


def select(condition: Node, a: Node, b: Node) -> Node:
    """`a` where the condition holds and `b`, of the same dtype, elsewhere."""
    return combine(ops.where, a.dtype, a, b, cast(condition, dtypes.BOOL))


def call(routine: Any, inputs: Sequence[Node], shape: Shape, dtype: DType) -> Node:
    """The result of a routine on non-empty inputs."""
    spec = spec_of(shape, dtype, inputs[0].device)
    require_device(spec.device, *[each.spec for each in inputs])
    if not spec.size:
        return empty(spec)
    node = Node(form_of(Kind.CALL, spec, routine, None), tuple(inputs), None, 1 + sum([each.weight for each in inputs]))
    return shrinking(node, max([each.spec.nbytes for each in inputs]))


def full(shape: Shape, value: Any, dtype: DType, device: Any) -> Node:
    return constant(spec_of(shape, dtype, device), dtypes.pack(value, dtype))


def iota(shape: Shape, device: Any, dtype: DType | None = None) -> Node:
    """Each element's C-order position, in the narrowest dtype for that unless one is given."""
    spec = spec_of(shape, dtypes.position_dtype(contiguous(shape).size), device)
    node = Node(form_of(Kind.IOTA, spec, None, None), (), None, 1) if spec.size else empty(spec)
    return node if dtype is None else cast(node, dtype)


def broadcast_to(a: Node, shape: Shape) -> Node:
    return a if a.spec.shape == shape else view(a, broadcast(contiguous(a.spec.shape), shape))


def relaid(a: Node, change: Callable[..., Layout], *arguments: Any) -> Node:
    """The view of `a` that a function of `views` gives."""
    return view(a, change(contiguous(a.spec.shape), *arguments))


def reshape(a: Node, shape: Shape) -> Node:
    return a if shape == a.spec.shape else view(a, contiguous(shape))


def flattened(a: Node) -> Node:
    return reshape(a, (a.size,))


def without_leading_ones(a: Node, rank: int) -> Node:
    """`a` with no more than `rank` axes, if those before them have one element each."""
    extra = a.ndim - rank
    return reshape(a, a.shape[extra:]) if extra > 0 and a.shape[:extra] == (1,) * extra else a


def neighbours(vector: Node) -> list[Node]:
    """`vector[:-1]` and `vector[1:]`."""
    return [view(vector, Layout((max(vector.size - 1, 0),), (1,), start)) for start in (0, 1)]


def last_of(vector: Node) -> Node:
    return view(vector, Layout((), (), vector.size - 1))
