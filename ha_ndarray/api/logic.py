"""Truth tests and comparisons of whole arrays."""

import math
from typing import Any

import numpy as np

from ..lowering import elementwise, reductions
from ..lowering.operands import as_node, device_among
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver_reduced, wrap
from ..statements import reductions as small_reductions
from .arguments import as_array, as_arrays
from .elementwise import absolute, equal, imag, isfinite, isnan
from .scalars import numpys_for_scalars


@small_reductions.tried(small_reductions.all_of)
@numpys_for_scalars
@remembered
def all(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Array:
    """Whether every element is true."""
    return deliver_reduced(reductions.all_of(as_node(a), axis, keepdims, where), out)


@small_reductions.tried(small_reductions.any_of)
@numpys_for_scalars
@remembered
def any(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Array:
    """Whether some element is true."""
    return deliver_reduced(reductions.any_of(as_node(a), axis, keepdims, where), out)


@numpys_for_scalars
@remembered
def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Array:
    """Where `abs(a - b) <= atol + rtol * abs(b)`; infinities are close only to themselves."""
    x, y = map(wrap, elementwise.promoted(a, b, 1.0, device=device_among((rtol, atol)))[:2])
    close = (absolute(x - y) <= atol + rtol * absolute(y)) & isfinite(y) | (x == y)
    return close | isnan(x) & isnan(y) if equal_nan else close


def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Whether the arrays have the same shape and elements."""
    if not (_is_numeric(a1) and _is_numeric(a2)):
        return False
    x, y = as_arrays(a1, a2)
    return x.shape == y.shape and bool(((x == y) | isnan(x) & isnan(y) if equal_nan else x == y).all())


def array_equiv(a1: Any, a2: Any) -> bool:
    """Whether the arrays broadcast together and then have the same elements."""
    if not (_is_numeric(a1) and _is_numeric(a2)):
        return False
    x, y = as_arrays(a1, a2)
    extents = zip(x.shape[::-1], y.shape[::-1], strict=False)
    return not [pair for pair in extents if len({*pair} - {1}) > 1] and bool((x == y).all())


def _is_numeric(value: Any) -> bool:
    """Not so None, a string or a ragged list, which equal no array."""
    try:
        return isinstance(value, Array) or np.asarray(value).dtype.kind in "biufc"
    except ValueError:
        return False


@numpys_for_scalars
@remembered
def isposinf(x: Any, out: Any = None) -> Array:
    """Where the values are positive infinity."""
    return equal(_real_numbers(x), math.inf, out=out)


@numpys_for_scalars
@remembered
def isneginf(x: Any, out: Any = None) -> Array:
    """Where the values are negative infinity."""
    return equal(_real_numbers(x), -math.inf, out=out)


def _real_numbers(x: Any) -> Array:
    values = as_array(x)
    if values.dtype.kind == "c":
        raise TypeError(f"the sign of a {values.dtype} infinity is ambiguous")
    return values


@numpys_for_scalars
@remembered
def isreal(x: Any) -> Array:
    """Where the imaginary part is zero."""
    return imag(x) == 0


@numpys_for_scalars
@remembered
def iscomplex(x: Any) -> Array:
    """Where the imaginary part is not zero."""
    return imag(x) != 0
