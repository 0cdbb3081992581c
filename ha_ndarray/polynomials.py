"""Polynomials as vectors of coefficients, the highest power first."""

import operator
import warnings
from typing import Any

import numpy as np

from .api.arguments import as_array, as_arrays
from .api.creation import arange, array, asarray, eye, zeros, zeros_like
from .api.editing import trim_zeros
from .api.joining import concatenate
from .api.matrices import vander
from .api.padding import pad
from .api.searching import where
from .api.signals import convolve
from .linalg import eigvals, inv, lstsq, norm
from .lowering.operands import device_among
from .lowering.remembering import remembered
from .ndarray import Array


@remembered
def polyval(p: Any, x: Any) -> Array:
    """The polynomial's value at `x`, by Horner's rule."""
    at = as_array(x, device_among((p,)))
    result = zeros_like(at)
    for coefficient in p if isinstance(p, Array) else np.asarray(p):
        result = result * at + coefficient
    return result


def polyfit(
    x: Any, y: Any, deg: int, rcond: float | None = None, full: bool = False, w: Any = None, cov: Any = False
) -> Any:
    """The least-squares polynomial; with `full`, what `lstsq` reports too, or with `cov` its covariance."""
    at, values = (each + 0.0 for each in as_arrays(x, y))
    if deg < 0:
        raise ValueError("expected deg >= 0")
    if at.ndim != 1 or not at.size or values.ndim not in (1, 2) or len(values) != len(at):
        raise TypeError(f"expected a vector x and a row of y for each element, not {at.shape} and {values.shape}")
    terms, per_fit = int(deg) + 1, (..., *(None,) * (values.ndim - 1))
    powers = vander(at, terms)
    if w is not None:
        weights = asarray(w, device=at.device) + 0.0
        if weights.shape != at.shape:
            raise TypeError(f"expected a weight for each of {len(at)} points, not shape {weights.shape}")
        powers, values = powers * weights[:, None], values * weights[per_fit]
    rcond = len(at) * np.finfo(at.dtype).eps if rcond is None else rcond
    lengths = norm(powers, axis=0)
    powers = powers / lengths  # columns of one length are better conditioned
    solution, residuals, rank, singular_values = lstsq(powers, values, rcond)
    coefficients = solution / lengths[per_fit]
    if full:
        return coefficients, residuals, rank, singular_values, rcond
    if rank != terms:
        warnings.warn("Polyfit may be poorly conditioned", np.exceptions.RankWarning, stacklevel=2)
    if not cov:
        return coefficients
    if cov != "unscaled" and len(at) <= terms:
        raise ValueError("the number of data points must exceed order to scale the covariance matrix")
    covariance = (inv(powers.T @ powers) / lengths / lengths[:, None])[per_fit]
    return coefficients, covariance if cov == "unscaled" else covariance * residuals / (len(at) - terms)


def _aligned(*polynomials: Any) -> list[Array]:
    vectors = [array(each, copy=None, ndmin=1) for each in as_arrays(*polynomials)]
    return [pad(each, (max(map(len, vectors)) - len(each), 0)) for each in vectors]


@remembered
def polyadd(a1: Any, a2: Any) -> Array:
    """The sum of two polynomials."""
    return operator.add(*_aligned(a1, a2))


@remembered
def polysub(a1: Any, a2: Any) -> Array:
    """The difference of two polynomials."""
    return operator.sub(*_aligned(a1, a2))


def polymul(a1: Any, a2: Any) -> Array:
    """The product of two polynomials. This waits for the device, to drop leading zeros."""
    factors = [trim_zeros(each.ravel(), "f") for each in as_arrays(a1, a2)]
    first, second = (each if each.size else zeros_like(each, shape=1) for each in factors)
    return convolve(first, second)


@remembered
def polyder(p: Any, m: int = 1) -> Array:
    """The `m`-th derivative."""
    result = asarray(p)
    for _ in range(_order(m)):
        result = result[:-1] * arange(len(result) - 1, 0, -1, device=result.device)
    return result


def polyint(p: Any, m: int = 1, k: Any = None) -> Array:
    """The `m`-th antiderivative, with the integration constants `k`, by default zeros."""
    result = asarray(p)
    constants = zeros(1, device=result.device) if k is None else asarray(k, device=result.device).ravel()
    if 1 != len(constants) < _order(m):
        raise ValueError(f"k must be a scalar or hold at least {m} constants")
    for step in range(_order(m)):
        integrated = result / arange(len(result), 0, -1, device=result.device)
        result = concatenate((integrated, constants[step % len(constants)]), None)
    return result


def _order(m: int) -> int:
    if m < 0:
        raise ValueError("the order must not be negative")
    return int(m)


def roots(p: Any) -> Array:
    """The roots, as the eigenvalues of the companion matrix. This waits for the device."""
    coefficients = array(p, copy=None, ndmin=1)
    if coefficients.ndim != 1:
        raise ValueError("Input must be a rank-1 array.")
    leading = trim_zeros(coefficients + 0.0, "f")
    core = trim_zeros(leading)
    degree, device = max(len(core) - 1, 0), core.device
    first_row = arange(degree, device=device)[:, None] == 0
    companion = where(first_row, -core[1:] / core[:1], eye(degree, k=-1, dtype=core.dtype, device=device))
    found = eigvals(companion) if degree else zeros(0, device=device)
    if core.dtype.kind != "c" and not found.imag.any():
        found = found.real
    return pad(found, (0, len(leading) - len(core)))
