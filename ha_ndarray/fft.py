"""Discrete Fourier transforms of any length, with NumPy's names and arguments. All are lazy."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import dtypes, ops
from .api.arguments import as_array
from .api.creation import arange
from .api.rearranging import roll
from .api.searching import where
from .graph import Node
from .lowering import nodes
from .lowering.fourier import check_norm, transform
from .lowering.operands import as_node
from .lowering.remembering import remembered
from .ndarray import Array, deliver

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def fft(a: Any, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None) -> Array:
    """The transform along an axis, which is first cut or padded with zeros to `n` points."""
    return _deliver(transform(as_node(a), n, axis, norm, inverse=False, real=False), out)


def ifft(a: Any, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None) -> Array:
    """The inverse of `fft`."""
    return _deliver(transform(as_node(a), n, axis, norm, inverse=True, real=False), out)


def rfft(a: Any, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None) -> Array:
    """The non-negative frequencies of a real signal."""
    return _deliver(transform(as_node(a), n, axis, norm, inverse=False, real=True), out)


def irfft(a: Any, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None) -> Array:
    """The inverse of `rfft`. The signal has `n` points, by default an even number."""
    return _deliver(transform(as_node(a), n, axis, norm, inverse=True, real=True), out)


def hfft(a: Any, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None) -> Array:
    """The real spectrum of a Hermitian signal, of which `a` is the first half."""
    return irfft(as_array(a).conj(), n, axis, _OPPOSITE[check_norm(norm)], out)


def ihfft(a: Any, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None) -> Array:
    """The inverse of `hfft`."""
    spectrum = transform(as_node(a), n, axis, _OPPOSITE[check_norm(norm)], inverse=False, real=True)
    return _deliver(nodes.unary(ops.conjugate, spectrum), out)


def fftn(a: Any, s: Any = None, axes: Any = None, norm: str | None = None, out: Any = None) -> Array:
    """`fft` along each of `axes`, with the lengths `s`."""
    return _deliver(_along_axes(as_node(a), s, axes, norm, inverse=False, real=False), out)


def ifftn(a: Any, s: Any = None, axes: Any = None, norm: str | None = None, out: Any = None) -> Array:
    """The inverse of `fftn`."""
    return _deliver(_along_axes(as_node(a), s, axes, norm, inverse=True, real=False), out)


def rfftn(a: Any, s: Any = None, axes: Any = None, norm: str | None = None, out: Any = None) -> Array:
    """`rfft` along the last of `axes`, and `fft` along the others."""
    return _deliver(_along_axes(as_node(a), s, axes, norm, inverse=False, real=True), out)


def irfftn(a: Any, s: Any = None, axes: Any = None, norm: str | None = None, out: Any = None) -> Array:
    """The inverse of `rfftn`."""
    return _deliver(_along_axes(as_node(a), s, axes, norm, inverse=True, real=True), out)


def fft2(a: Any, s: Any = None, axes: Any = (-2, -1), norm: str | None = None, out: Any = None) -> Array:
    """`fftn`, by default along the last two axes."""
    return fftn(a, s, axes, norm, out)


def ifft2(a: Any, s: Any = None, axes: Any = (-2, -1), norm: str | None = None, out: Any = None) -> Array:
    """`ifftn`, by default along the last two axes."""
    return ifftn(a, s, axes, norm, out)


def rfft2(a: Any, s: Any = None, axes: Any = (-2, -1), norm: str | None = None, out: Any = None) -> Array:
    """`rfftn`, by default along the last two axes."""
    return rfftn(a, s, axes, norm, out)


def irfft2(a: Any, s: Any = None, axes: Any = (-2, -1), norm: str | None = None, out: Any = None) -> Array:
    """`irfftn`, by default along the last two axes."""
    return irfftn(a, s, axes, norm, out)


@remembered
def fftfreq(n: int, d: Any = 1.0, device: Any = None, *, dtype: Any = None) -> Array:
    """The frequency of each element of `fft`, for `n` samples that are `d` apart."""
    n = _sample_count(n)
    cycles = arange(n, device=device)
    return _frequencies(where(cycles < (n + 1) // 2, cycles, cycles - n), n * d, dtype)


@remembered
def rfftfreq(n: int, d: Any = 1.0, device: Any = None, *, dtype: Any = None) -> Array:
    """The frequency of each element of `rfft`."""
    n = _sample_count(n)
    return _frequencies(arange(n // 2 + 1, device=device), n * d, dtype)


@remembered
def fftshift(x: Any, axes: Any = None) -> Array:
    """Move frequency zero to the middle."""
    return _shifted(as_array(x), axes, 1)


@remembered
def ifftshift(x: Any, axes: Any = None) -> Array:
    """The inverse of `fftshift`."""
    return _shifted(as_array(x), axes, -1)


def _along_axes(a: Node, s: Any, axes: Any, norm: str | None, inverse: bool, real: bool) -> Node:
    if axes is None:
        axes = range(-(a.ndim if s is None else len(s)), 0)
    axes = [normalize_axis_index(axis, a.ndim) for axis in axes]
    if s is None:
        s = [a.shape[axis] for axis in axes]
        if real and inverse:
            s[-1] = None
    if len(s) != len(axes):
        raise ValueError("Shape and axes have different lengths.")
    steps = [(a.shape[axis] if n == -1 else n, axis, False) for n, axis in zip(s, axes, strict=True)]
    if real:
        steps[-1] = (*steps[-1][:2], True)
    for n, axis, halved in steps if real and inverse else reversed(steps):
        a = transform(a, n, axis, norm, inverse, halved)
    return a


def _deliver(result: Node, out: Any) -> Array:
    if out is not None and np.shape(out) != result.shape:
        raise ValueError("output array has wrong shape.")
    return deliver(result, out, "fft")


def _sample_count(n: Any) -> Any:
    """Python's integer stays one, since only that raises on a division by zero."""
    if not isinstance(n, int | np.integer) and not (isinstance(n, Array) and not n.ndim and n.dtype.kind in "iu"):
        raise ValueError("n should be an integer")
    if n < 0:
        raise ValueError("negative dimensions are not allowed")
    return n if isinstance(n, int) else np.int64(int(n))


def _frequencies(cycles: Array, duration: Any, dtype: Any) -> Array:
    dtype = dtypes.FLOAT64 if dtype is None else dtypes.normalize(dtype)
    if dtype.kind != "f":
        raise ValueError(f"frequencies need a real floating dtype, not {dtype}")
    step = 1.0 / duration
    step = step.item() if isinstance(step, np.generic) else step  # or it would widen float32
    return (cycles.astype(dtypes.working(dtype)) * step).astype(dtype)


def _shifted(x: Array, axes: Any, direction: int) -> Array:
    axes = tuple(range(x.ndim)) if axes is None else tuple(axes) if np.ndim(axes) else (axes,)
    return roll(x, [direction * (x.shape[axis] // 2) for axis in axes], axes) if axes else x
