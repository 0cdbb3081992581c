"""Truth tests and comparisons of whole arrays."""

from typing import Any

from .. import ops
from ..lowering import elementwise, reductions
from ..lowering.operands import as_node, as_nodes, device_among
from ..ndarray import Array, deliver_reduced, wrap
from .elementwise import absolute, isfinite, isnan


def all(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Array:
    """Whether every element is true."""
    return deliver_reduced(reductions.truth(ops.PROD, as_node(a), axis, keepdims, where), out)


def any(a: Any, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Array:
    """Whether some element is true."""
    return deliver_reduced(reductions.truth(ops.SUM, as_node(a), axis, keepdims, where), out)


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
    x, y = map(wrap, as_nodes(a1, a2))
    return x.shape == y.shape and bool(((x == y) | isnan(x) & isnan(y) if equal_nan else x == y).all())
