"""Fourier transforms with NumPy's own kernels, shared among the cores."""

import math
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np

from ..dtypes import DType
from ..threads import spread_along
from .fourier_passes import roots

ELEMENTS_PER_THREAD = 1 << 15
SPLIT_POINTS = 1 << 20  # from which one signal is transformed as a matrix
LEAST_FACTOR = 16  # of its rows, and of the columns in a step of the twiddles


try:
    # Unscaled, the public functions convert single precision to double, and take three times as long as these ufuncs.
    _ufuncs: Any = import_module("numpy.fft._pocketfft_umath")
except ImportError:
    _ufuncs = None


def transform(name: str, points: int, axis: int, scale: float, cores: int, source: np.ndarray, out: np.ndarray) -> None:
    """`name` is that of NumPy's function."""
    alone = points >= SPLIT_POINTS and source.size == source.shape[axis] == points and name != "irfft"
    if alone and min(factors := _split(points)) >= LEAST_FACTOR:
        _as_matrix(name, scale, cores, source.reshape(factors[0], -1), out.reshape(-1))
        return
    ufunc = getattr(_ufuncs, ("rfft_n_even", "rfft_n_odd")[points % 2] if name == "rfft" else name, None)

    def compute(part: np.ndarray, result: np.ndarray) -> None:
        if ufunc:
            ufunc(part, result.real.dtype.type(scale), axes=[(axis,), (), (axis,)], out=result)
        else:
            unscaled = "forward" if name.startswith("i") else "backward"
            np.multiply(getattr(np.fft, name)(part, points, axis, unscaled), scale, out=result, casting="same_kind")

    threads = min(cores, out.size // ELEMENTS_PER_THREAD)
    others = [each for each in range(out.ndim) if each != axis]
    if threads > 1 and others:
        spread_along(max(others, key=out.shape.__getitem__), compute, [source, out], threads)
    else:
        compute(source, out)


def _as_matrix(name: str, scale: float, cores: int, source: np.ndarray, out: np.ndarray) -> None:
    """The four-step transform: columns, twiddles, rows, and a transposition. Its batches fit the cache."""
    (rows, columns), real = source.shape, name == "rfft"
    middle = np.empty((rows // 2 + 1 if real else rows, columns), out.dtype)
    transform(name, rows, 0, 1, cores, source, middle)

    def twiddle(part: np.ndarray, coarse: np.ndarray, fine: np.ndarray) -> None:
        part = part.reshape(len(part), coarse.shape[1], -1)
        part *= coarse[:, :, None]
        part *= fine[:, None]

    spread_along(0, twiddle, [middle, *_twiddles(middle.shape, source.size, name == "ifft", out.dtype)], cores)
    if not real:
        transform(name, columns, 1, scale, cores, middle, out.reshape(columns, rows).T)
        return
    transform("fft", columns, 1, scale, cores, middle, middle)
    # The rows that `rfft` left out are the mirror images of the others.
    whole, kept = len(out) // rows, len(middle)
    block, mirrored = out[: whole * rows].reshape(whole, rows), middle[rows - kept : 0 : -1, ::-1]
    block[:, :kept] = middle[:, :whole].T
    np.conjugate(mirrored[:, :whole].T, out=block[:, kept:])
    out[whole * rows :] = middle[: len(out) - whole * rows, whole]
    out.imag[[0, -1][: 2 - source.size % 2]] = 0


@lru_cache(4)
def _twiddles(shape: tuple[int, int], points: int, inverse: bool, dtype: DType) -> list[np.ndarray]:
    """Two small tables, whose products are the twiddles."""
    rows, columns = shape
    step, powers = _split(points)[1], np.arange(rows) * (-1 if inverse else 1)
    return [roots(np.outer(powers, each), points).astype(dtype) for each in (range(0, columns, step), range(step))]


@lru_cache(64)
def _split(points: int) -> tuple[int, int]:
    rows = _largest_divisor(points, math.isqrt(points))
    return rows, _largest_divisor(points // rows, 4 * math.isqrt(points // rows))


def _largest_divisor(number: int, limit: int) -> int:
    return next(each for each in range(limit, 0, -1) if number % each == 0)
