"""The table of operations: a row per elementwise op and per reduction.

A body is an OpenCL C expression over the vectors `a`, `b` and so on, keyed by the dtype group of `a`
(see `dtypes.groups`). `$name` calls a function of `kernels/library`, and a row without bodies calls
the function of its own name. Booleans are masks, 0 or -1 in each lane. Signed arithmetic goes through
unsigned types, where overflow is defined.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from . import dtypes
from .dtypes import BOOL, DType
from .numpy_changes import COMPLEX_RECIPROCAL_HAS_POLE

# Takes operand dtypes (or int, float and complex for Python scalars) to the dtypes that the op computes
# on, followed by that of its result. The rules of public ops also take a ufunc's `dtype` and `casting`.
type DTypeRule = Callable[..., tuple[DType, ...]]


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    arity: int
    rule: DTypeRule
    bodies: Mapping[str, str]
    cost: int  # rough count of vector instructions
    source: tuple[tuple[str, ...], str] | None = None  # a custom op's parameters and its scalar OpenCL C

    @property
    def needs_workers(self) -> bool:
        """Whether it is a custom op that may take any time, or trap, which PoCL forgives only on its own threads."""
        loops, divides = r"\b(for|while|goto)\b", r"(?<![/*])[/%]=?+\s*+(?![1-9/*]|\d*\.)"
        return bool(self.source and re.search(f"{loops}|{divides}", self.source[1]))

    def body(self, dtype: DType) -> str:
        return next(self.bodies[group] for group in dtypes.groups(dtype) if group in self.bodies)

    def __repr__(self) -> str:
        return self.name


# The op for each output of NumPy's ufuncs.
BY_UFUNC: dict[np.ufunc, tuple[Op, ...]] = {}


def _rule_of(ufunc: np.ufunc, result: int = 0) -> DTypeRule:
    def rule(*operands: Any, dtype: DType | None = None, casting: Any = "same_kind") -> tuple[DType, ...]:
        signature = (*(None,) * (ufunc.nin + result), dtype, *(None,) * (ufunc.nout - result - 1))
        resolved = ufunc.resolve_dtypes((*operands, *(None,) * ufunc.nout), signature=signature, casting=casting)
        return (*resolved[: ufunc.nin], resolved[ufunc.nin + result])

    return rule


def _on_booleans(*operands: Any, **_: Any) -> tuple[DType, ...]:
    return (BOOL,) * (len(operands) + 1)


def _to_real(operand: DType) -> tuple[DType, ...]:
    return operand, dtypes.real_part(operand)


def _unchanged(*operands: DType) -> tuple[DType, ...]:
    return *operands, operands[0]


def _to_boolean(*operands: DType) -> tuple[DType, ...]:
    return *operands, BOOL


def _row(name: str, arity: int, rule: DTypeRule, cost: int = 1, /, **bodies: str) -> Op:
    call = f"${name}({', '.join('abcd'[:arity])})"
    return Op(name, arity, rule, {"any": call, **bodies}, cost)


def _ufunc(ufunc: np.ufunc, cost: int = 1, rule: DTypeRule | None = None, /, **bodies: str) -> Op:
    """A row that takes its name, arity and dtype rule from NumPy's ufunc."""
    row = _row(ufunc.__name__, ufunc.nin, rule or _rule_of(ufunc), cost, **bodies)
    BY_UFUNC[ufunc] = (row,)
    return row


def _wrapping(symbol: str) -> str:
    return f"as_$T(as_$U(a) {symbol} as_$U(b))"


_CHEAP, _DIVISION, _SERIES, _HEAVY, _ATTEMPTS = 3, 6, 20, 50, 400
_REAL_FLOATS = _rule_of(np.cbrt)

# Arithmetic
add = _ufunc(np.add, bool="a | b", signed=_wrapping("+"), real="a + b")
subtract = _ufunc(np.subtract, signed=_wrapping("-"), real="a - b")
multiply = _ufunc(np.multiply, bool="a & b", signed=_wrapping("*"), real="a * b")
divide = _ufunc(np.divide, _DIVISION, float="a / b")
floor_divide = _ufunc(np.floor_divide, _SERIES)
remainder = _ufunc(np.remainder, _SERIES)
fmod = _ufunc(np.fmod, _SERIES)
power = _ufunc(np.power, _HEAVY)
float_power = _ufunc(np.float_power, _HEAVY, any="$power(a, b)")
negative = _ufunc(np.negative, integer="as_$T($negated<unsigned>(as_$U(a)))", float="-a")
positive = _ufunc(np.positive, any="a")
absolute = _ufunc(np.absolute, bool="a", unsigned="a", float="fabs(a)", complex="$hypot<real>(a.re, a.im)")
fabs = _ufunc(np.fabs, float="fabs(a)")
sign = _ufunc(np.sign, _CHEAP)
square = _ufunc(np.square, integer="as_$T(as_$U(a) * as_$U(a))", float="a * a", complex="$multiply(a, a)")
cube = _row("cube", 1, _unchanged, 2, float="a * a * a")
reciprocal = _ufunc(
    np.reciprocal, _DIVISION, float="1 / a", complex=f"$reciprocal{'_with_pole' * COMPLEX_RECIPROCAL_HAS_POLE}(a)"
)
sqrt = _ufunc(np.sqrt, _DIVISION, float="sqrt(a)")
cbrt = _ufunc(np.cbrt, _SERIES)
hypot = _ufunc(np.hypot, _SERIES)
gcd = _ufunc(np.gcd, _HEAVY)
lcm = _ufunc(np.lcm, _HEAVY)
heaviside = _ufunc(np.heaviside, _CHEAP, float="a == 0 ? b : a > 0 ? ($T)1 : a < 0 ? ($T)0 : a")
# With a plain `a` for NaN, compilers merge the two choices and lose the CPU's one instruction for the second.
maximum = _ufunc(np.maximum, bool="a | b", integer="a > b ? a : b", float="a != a ? a + a : a > b ? a : b")
minimum = _ufunc(np.minimum, bool="a & b", integer="a < b ? a : b", float="a != a ? a + a : a < b ? a : b")
fmax = _ufunc(np.fmax, bool="a | b", integer="a > b ? a : b", float="(a > b) | (b != b) ? a : b")
fmin = _ufunc(np.fmin, bool="a & b", integer="a < b ? a : b", float="(a < b) | (b != b) ? a : b")

# Exponentials, logarithms and trigonometry
exp = _ufunc(np.exp, _SERIES)
exp2 = _ufunc(np.exp2, _SERIES)
expm1 = _ufunc(np.expm1, _SERIES)
log = _ufunc(np.log, _SERIES)
log2 = _ufunc(np.log2, _SERIES)
log10 = _ufunc(np.log10, _SERIES)
log1p = _ufunc(np.log1p, _SERIES)
logaddexp = _ufunc(np.logaddexp, _HEAVY)
logaddexp2 = _ufunc(np.logaddexp2, _HEAVY)
sin = _ufunc(np.sin, _SERIES)
cos = _ufunc(np.cos, _SERIES)
tan = _ufunc(np.tan, _SERIES)
arcsin = _ufunc(np.arcsin, _SERIES)
arccos = _ufunc(np.arccos, _SERIES)
arctan = _ufunc(np.arctan, _SERIES)
arctan2 = _ufunc(np.arctan2, _SERIES)
sinh = _ufunc(np.sinh, _SERIES)
cosh = _ufunc(np.cosh, _SERIES)
tanh = _ufunc(np.tanh, _SERIES)
arcsinh = _ufunc(np.arcsinh, _HEAVY)
arccosh = _ufunc(np.arccosh, _HEAVY)
arctanh = _ufunc(np.arctanh, _HEAVY)
erf = _row("erf", 1, _REAL_FLOATS, _SERIES)
erfc = _row("erfc", 1, _REAL_FLOATS, _HEAVY)
i0 = _row("i0", 1, _unchanged, _HEAVY)
deg2rad = _ufunc(np.deg2rad, float="a * ($K(3.141592653589793) / 180)")
rad2deg = _ufunc(np.rad2deg, float="a * (180 / $K(3.141592653589793))")
BY_UFUNC.update({np.radians: (deg2rad,), np.degrees: (rad2deg,)})

# Rounding and the parts of a number
floor = _ufunc(np.floor, float="$floor(a)", any="a")
ceil = _ufunc(np.ceil, float="$ceil(a)", any="a")
trunc = _ufunc(np.trunc, float="$trunc(a)", any="a")
rint = _ufunc(np.rint, complex="$complex($rint<real>(a.re), $rint<real>(a.im))")
copysign = _ufunc(np.copysign)
signbit = _ufunc(np.signbit, float="$boolean(as_$I(a) < 0)")
nextafter = _ufunc(np.nextafter, _DIVISION)
spacing = _ufunc(np.spacing, _DIVISION)
ldexp = _ufunc(np.ldexp, _DIVISION, float="$ldexp(a, convert_$T(b))")
mantissa = _row("mantissa", 1, _rule_of(np.frexp), _DIVISION)
exponent = _row("exponent", 1, _rule_of(np.frexp, 1), _DIVISION)
fraction = _row("fraction", 1, _rule_of(np.modf), _CHEAP)
whole_part = _row("whole_part", 1, _rule_of(np.modf, 1), float="$trunc(a)")
BY_UFUNC.update({np.frexp: (mantissa, exponent), np.modf: (fraction, whole_part), np.divmod: (floor_divide, remainder)})
conjugate = _ufunc(np.conjugate, complex="$complex(a.re, -a.im)", any="a")
real = _row("real", 1, _to_real, complex="a.re")
imag = _row("imag", 1, _to_real, complex="a.im")
with_real = _row("with_real", 2, _unchanged, complex="$complex(b, a.im)")
with_imag = _row("with_imag", 2, _unchanged, complex="$complex(a.re, b)")


def _bits_as(result: DType) -> Op:
    bodies = {
        "bool": f"as_$T<{result}>(-a)",
        "any": "$boolean(a != ($T)0)" if result == BOOL else f"as_$T<{result}>(a)",
    }
    return _row(f"bits_as_{result}", 1, lambda operand: (operand, result), **bodies)


# The same bits as another dtype of their size. Kernels do not hold a half or a complex number as its bits.
BITS_AS = {dtype: _bits_as(dtype) for dtype in dtypes.ALL if dtype.kind != "c" and dtype != dtypes.FLOAT16}

# Tests and comparisons
isnan = _ufunc(np.isnan, real="$boolean(a != a)", complex="$boolean($has_nan(a))")
isinf = _ufunc(np.isinf, _CHEAP, float="$boolean(fabs(a) == INFINITY)", real="$zero<bool>()")
isfinite = _ufunc(np.isfinite, _CHEAP, float="$boolean(fabs(a) < INFINITY)", real="$one<bool>()")
equal = _ufunc(np.equal, any="$boolean($equal(a, b))")
not_equal = _ufunc(np.not_equal, any="$boolean(~$equal(a, b))")
less = _ufunc(np.less, any="$boolean($less(a, b))")
less_equal = _ufunc(np.less_equal, any="$boolean($less_equal(a, b))")
greater = _ufunc(np.greater, any="$boolean($less(b, a))")
greater_equal = _ufunc(np.greater_equal, any="$boolean($less_equal(b, a))")
COMPARISONS = (equal, not_equal, less, less_equal, greater, greater_equal)

# Logic and bits
logical_and = _ufunc(np.logical_and, 1, _on_booleans, bool="a & b")
logical_or = _ufunc(np.logical_or, 1, _on_booleans, bool="a | b")
logical_xor = _ufunc(np.logical_xor, 1, _on_booleans, bool="a ^ b")
logical_not = _ufunc(np.logical_not, 1, _on_booleans, bool="~a")
bitwise_and = _ufunc(np.bitwise_and, real="a & b")
bitwise_or = _ufunc(np.bitwise_or, real="a | b")
bitwise_xor = _ufunc(np.bitwise_xor, real="a ^ b")
invert = _ufunc(np.invert, real="~a")
left_shift = _ufunc(np.left_shift, 2)
right_shift = _ufunc(np.right_shift, 2)
bitwise_count = _ufunc(np.bitwise_count, _DIVISION)


def _from_bits(name: str, cost: int) -> dict[DType, Op]:
    """For each dtype of random floats, the op that makes one from 64 bits."""

    def row(result: DType) -> Op:
        return _row(f"{name}_as_{result}", 1, lambda bits: (bits, result), cost, any=f"${name}<{result}>(a)")

    return {dtype: row(dtype) for dtype in (dtypes.FLOAT32, dtypes.FLOAT64)}


# Random numbers
philox = _row("philox", 2, _unchanged, _HEAVY)
multiply_high = _row("multiply_high", 2, _unchanged, _DIVISION)
UNIFORM = _from_bits("uniform", _CHEAP)
NORMAL = _from_bits("normal", _HEAVY)
EXPONENTIAL = _from_bits("exponential", _SERIES)

# These take their parameters, the first of an element's counters, and the key.
COUNTERS_PER_ELEMENT = 128
gamma = _row("gamma", 3, _unchanged, _ATTEMPTS)
scaled_log_gamma = _row("scaled_log_gamma", 4, _unchanged, _ATTEMPTS)
poisson = _row("poisson", 3, _unchanged, _ATTEMPTS)
binomial = _row("binomial", 4, _unchanged, _ATTEMPTS)

where = _row("where", 3, _unchanged, any="$choose(c, a, b)")

# Whether `a` takes the place of `b` in argmax and argmin, where NaN beats every number.
beats_max = _row(
    "beats_max",
    2,
    _to_boolean,
    float="$boolean(~(a <= b) & (b == b))",
    any="$boolean($less(b, a) | ($has_nan(a) & ~$has_nan(b)))",
)
beats_min = _row(
    "beats_min",
    2,
    _to_boolean,
    float="$boolean(~(a >= b) & (b == b))",
    any="$boolean($less(a, b) | ($has_nan(a) & ~$has_nan(b)))",
)


@dataclass(frozen=True, eq=False)
class Reduction:
    name: str
    combine: Op
    identity: str  # a function of the kernel library
    beats: Op | None = None  # set where the result is the winner's position, given as a second input

    def __repr__(self) -> str:
        return self.name


SUM = Reduction("sum", add, "zero")
PROD = Reduction("prod", multiply, "one")
MAX = Reduction("max", maximum, "lowest")
MIN = Reduction("min", minimum, "highest")
NANMAX = Reduction("nanmax", fmax, "nan")
NANMIN = Reduction("nanmin", fmin, "nan")
BIT_AND = Reduction("bitwise_and", bitwise_and, "all_bits")
BIT_OR = Reduction("bitwise_or", bitwise_or, "zero")
BIT_XOR = Reduction("bitwise_xor", bitwise_xor, "zero")
ARGMAX = Reduction("argmax", maximum, "lowest", beats_max)
ARGMIN = Reduction("argmin", minimum, "highest", beats_min)


@lru_cache(1024)
def custom(name: str, parameters: tuple[str, ...], code: str) -> Op:
    """The user's own op. Equal definitions are one op, and so share their programs."""
    return Op(name, len(parameters), _unchanged, {}, _SERIES, (parameters, code))
