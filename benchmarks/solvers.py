"""Linear systems and Fourier transforms."""

import math

import numpy as np

from .case import Case, uniform

_PEERS = ("numpy", "cupy", "jax.jit", "torch")


def _definite(shape, dtype):
    values = uniform(shape, dtype, -1, 1)
    return values + values.swapaxes(-1, -2) + np.eye(shape[-1], dtype=dtype) * (4 * math.sqrt(shape[-1]))


def _linear(name, count, size, dtype):
    shape = (count, size, size) if count > 1 else (size, size)

    def inputs():
        return [_definite(shape, dtype), *[uniform((*shape[:-1], 1), dtype, seed=1)] * (name == "solve")]

    label = f"{name}, {f'{count} of ' * (count > 1)}{size}x{size} f{np.finfo(dtype).bits}"
    return Case(label, inputs, lambda xp, *operands: getattr(xp.linalg, name)(*operands), only=_PEERS)


def _fourier(name, shape, dtype):
    def inputs():
        parts = 1 + (np.dtype(dtype).kind == "c")
        return [uniform((*shape[:-1], parts * shape[-1]), np.finfo(dtype).dtype, -1, 1).view(dtype)]

    label = f"{name}, {' x '.join(map(str, shape))} {dtype[0]}{8 * np.dtype(dtype).itemsize}"
    return Case(label, inputs, lambda xp, x: getattr(xp.fft, name)(x), only=_PEERS)


def cases(size):
    """These take far longer per element than the other suites' cases, so they get a tenth of the elements."""
    size //= 10
    side, length = math.isqrt(size), 1 << size.bit_length()
    square = 1 << length.bit_length() // 2
    return [
        *[_linear(name, size // n**2, n, "float64") for n in (3, 8, 32) for name in ("inv", "solve")],
        _linear("inv", size // 16, 4, "float32"),
        _linear("solve", 1, side, "float64"),
        _linear("cholesky", 1, side, "float64"),
        _fourier("fft", (length,), "complex64"),
        _fourier("fft", (length,), "complex128"),
        _fourier("fft", (length // 1024, 1024), "complex64"),
        _fourier("fft", (size // 1000, 1000), "complex64"),
        _fourier("fft", (size // 1009, 1009), "complex64"),
        _fourier("rfft", (length // 4096, 4096), "float32"),
        _fourier("fft2", (square, square), "complex64"),
    ]
