"""Covariance and correlation matrices."""

import math
from typing import Any

import numpy as np

from ..lowering.remembering import remembered
from ..ndarray import Array
from .arguments import as_arrays
from .creation import array, asarray, zeros_like
from .elementwise import maximum, sqrt
from .joining import concatenate
from .statistics import average


@remembered
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> Array:
    """The covariance of variables that are rows, or else columns. Weights wait for the device, to be checked."""
    if ddof is not None and ddof != int(ddof):
        raise ValueError("ddof must be integer")
    ddof = int(not bias) if ddof is None else ddof
    given = as_arrays(m) if y is None else as_arrays(m, y)
    if any(each.ndim > 2 for each in given):
        raise ValueError("m and y must have at most 2 dimensions")
    dtype = np.result_type(*[each.dtype for each in given], float) if dtype is None else dtype
    parts = [array(each if rowvar else each.T, dtype, copy=None, ndmin=2) for each in given]
    if not len(parts[0]):
        return zeros_like(parts[0], float if parts[0].device.target.has_float64 else dtype, shape=(0, 0))
    rows = concatenate(parts) if y is not None else parts[0]
    frequencies, importances = (_weights(each, rows) for each in (fweights, aweights))
    if fweights is not None and (frequencies != frequencies.round()).any():
        raise TypeError("fweights must be integer")
    if fweights is None and aweights is None:
        weighted = centred = rows - rows.mean(1, keepdims=True)
        freedom: Any = rows.shape[1] - ddof
        scale = 1 / freedom if freedom > 0 else math.inf
    else:
        weights = frequencies * importances
        centred = rows - average(rows, 1, weights, keepdims=True)
        weighted = centred * weights
        scale = 1 / maximum(weights.sum() - ddof * (weights * importances).sum() / weights.sum(), 0)
    return (centred @ weighted.T.conj() * scale).squeeze()


def _weights(given: Any, rows: Array) -> Any:
    if given is None:
        return 1
    weights = asarray(given, float, device=rows.device)
    if weights.shape != rows.shape[1:]:
        raise RuntimeError(f"{rows.shape[1]} samples need as many weights, not shape {weights.shape}")
    if (weights < 0).any():
        raise ValueError("weights cannot be negative")
    return weights


@remembered
def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> Array:
    """Pearson's correlation of variables that are rows, or else columns."""
    covariance = cov(x, y, rowvar, dtype=dtype)
    if not covariance.ndim:
        return covariance / covariance
    deviations = sqrt(covariance.diagonal().real)
    result = covariance / deviations[:, None] / deviations
    if result.dtype.kind == "c":
        return result.real.clip(-1, 1) + 1j * result.imag.clip(-1, 1)
    return result.clip(-1, 1)
