"""Elementwise functions, under NumPy's names and the standard's."""

import math
import operator
from typing import Any

import numpy as np

from .. import ops
from ..lowering import elementwise, nodes, ufuncs
from ..lowering.operands import as_node, as_window
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver, wrap, wrap_results
from .scalars import numpys_for_scalars
from .ufunc import Ufunc

add = Ufunc(ops.add)
subtract = Ufunc(ops.subtract)
multiply = Ufunc(ops.multiply)
divide = true_divide = Ufunc(ops.divide)
floor_divide = Ufunc(ops.floor_divide)
remainder = mod = Ufunc(ops.remainder)
fmod = Ufunc(ops.fmod)
power = pow = Ufunc(ops.power)
float_power = Ufunc(ops.float_power)
negative = Ufunc(ops.negative)
positive = Ufunc(ops.positive)
absolute = abs = Ufunc(ops.absolute)
fabs = Ufunc(ops.fabs)
sign = Ufunc(ops.sign)
square = Ufunc(ops.square)
reciprocal = Ufunc(ops.reciprocal)
sqrt = Ufunc(ops.sqrt)
cbrt = Ufunc(ops.cbrt)
hypot = Ufunc(ops.hypot)
gcd = Ufunc(ops.gcd)
lcm = Ufunc(ops.lcm)
heaviside = Ufunc(ops.heaviside)
maximum = Ufunc(ops.maximum)
minimum = Ufunc(ops.minimum)
fmax = Ufunc(ops.fmax)
fmin = Ufunc(ops.fmin)

exp = Ufunc(ops.exp)
exp2 = Ufunc(ops.exp2)
expm1 = Ufunc(ops.expm1)
log = Ufunc(ops.log)
log2 = Ufunc(ops.log2)
log10 = Ufunc(ops.log10)
log1p = Ufunc(ops.log1p)
logaddexp = Ufunc(ops.logaddexp)
logaddexp2 = Ufunc(ops.logaddexp2)
sin = Ufunc(ops.sin)
cos = Ufunc(ops.cos)
tan = Ufunc(ops.tan)
arcsin = asin = Ufunc(ops.arcsin)
arccos = acos = Ufunc(ops.arccos)
arctan = atan = Ufunc(ops.arctan)
arctan2 = atan2 = Ufunc(ops.arctan2)
sinh = Ufunc(ops.sinh)
cosh = Ufunc(ops.cosh)
tanh = Ufunc(ops.tanh)
arcsinh = asinh = Ufunc(ops.arcsinh)
arccosh = acosh = Ufunc(ops.arccosh)
arctanh = atanh = Ufunc(ops.arctanh)
erf = Ufunc(ops.erf)
erfc = Ufunc(ops.erfc)
deg2rad = radians = Ufunc(ops.deg2rad)
rad2deg = degrees = Ufunc(ops.rad2deg)

floor = Ufunc(ops.floor)
ceil = Ufunc(ops.ceil)
trunc = Ufunc(ops.trunc)
rint = Ufunc(ops.rint)
copysign = Ufunc(ops.copysign)
signbit = Ufunc(ops.signbit)
nextafter = Ufunc(ops.nextafter)
spacing = Ufunc(ops.spacing)
ldexp = Ufunc(ops.ldexp)
conjugate = conj = Ufunc(ops.conjugate)

isnan = Ufunc(ops.isnan)
isinf = Ufunc(ops.isinf)
isfinite = Ufunc(ops.isfinite)
equal = Ufunc(ops.equal)
not_equal = Ufunc(ops.not_equal)
less = Ufunc(ops.less)
less_equal = Ufunc(ops.less_equal)
greater = Ufunc(ops.greater)
greater_equal = Ufunc(ops.greater_equal)

logical_and = Ufunc(ops.logical_and)
logical_or = Ufunc(ops.logical_or)
logical_xor = Ufunc(ops.logical_xor)
logical_not = Ufunc(ops.logical_not)
bitwise_and = Ufunc(ops.bitwise_and)
bitwise_or = Ufunc(ops.bitwise_or)
bitwise_xor = Ufunc(ops.bitwise_xor)
invert = bitwise_invert = bitwise_not = Ufunc(ops.invert)
left_shift = bitwise_left_shift = Ufunc(ops.left_shift)
right_shift = bitwise_right_shift = Ufunc(ops.right_shift)
bitwise_count = Ufunc(ops.bitwise_count)

divmod = Ufunc(ops.floor_divide, ops.remainder, name="divmod")
frexp = Ufunc(ops.mantissa, ops.exponent, name="frexp")
modf = Ufunc(ops.fraction, ops.whole_part, name="modf")


@remembered
def logn(base: Any, x: Any, /, *, out: Any = None) -> Array:
    """The logarithm of `x` to any `base`, with the arguments of `numpy.emath.logn`. A negative `x` gives NaN."""
    if type(base) in (int, float) and base > 0:
        exact = {2: ops.log2, 10: ops.log10}.get(base)
        result = elementwise.apply(exact or ops.log, x)
        return deliver(result if exact else nodes.dual_scalar(ops.divide, result, math.log(base)), out, "logn")
    numbers, bases = elementwise.promoted(x, base)
    return deliver(nodes.dual(ops.divide, nodes.unary(ops.log, numbers), nodes.unary(ops.log, bases)), out, "logn")


@numpys_for_scalars
@remembered
def clip(
    a: Any, min: Any = None, max: Any = None, out: Any = None, *, a_min: Any = None, a_max: Any = None, **options: Any
) -> Array:
    """Limit the values to a range. Either bound may be None. It takes a ufunc's `where`, `dtype` and `casting`."""
    if (a_min is not None and min is not None) or (a_max is not None and max is not None):
        raise ValueError("give each bound once: as `a_min` and `a_max`, or as `min` and `max`")
    return wrap_results(
        ufuncs.clip(a, min if a_min is None else a_min, max if a_max is None else a_max, out, **options)
    )


@numpys_for_scalars
@remembered
def round(a: Any, decimals: int = 0, out: Any = None) -> Array:
    """Round to `decimals` places, with ties to even."""
    return deliver(elementwise.round_to(as_node(a), operator.index(decimals)), out, "round")


around = round


@numpys_for_scalars
def fix(x: Any, out: Any = None) -> Array:
    """Round towards zero."""
    return trunc(x, out=out)


def real_if_close(a: Any, tol: float = 100) -> Array:
    """The real part, if every imaginary part is within `tol` epsilons of zero. This waits for the device."""
    values = wrap(as_window(a))
    if values.dtype.kind != "c":
        return values
    bound = tol * np.finfo(values.dtype).eps if tol > 1 else tol
    return values.real if (absolute(values.imag) < bound).all() else values


def _uncopied(value: Any) -> Array:
    """Unlike `as_array`, it keeps a view a view."""
    return value if type(value) is Array else wrap(as_window(value))


@numpys_for_scalars
def real(val: Any) -> Array:
    """The real part, as a view."""
    return _uncopied(val).real


@numpys_for_scalars
def imag(val: Any) -> Array:
    """The imaginary part, as a view."""
    return _uncopied(val).imag


@numpys_for_scalars
@remembered
def angle(z: Any, deg: bool = False) -> Array:
    """The argument of each complex number, in radians or degrees."""
    node = as_node(z)
    radians = elementwise.apply(
        ops.arctan2, elementwise.imag(node) if node.dtype.kind == "c" else 0, elementwise.real(node)
    )
    return wrap(nodes.dual_scalar(ops.multiply, radians, 180 / math.pi) if deg else radians)
