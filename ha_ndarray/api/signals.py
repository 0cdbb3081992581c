"""Convolution, and the window functions that go with Fourier transforms."""

import math
from typing import Any

from .. import ops
from ..dtypes import FLOAT64
from ..lowering import nodes
from ..lowering.operands import as_node
from ..lowering.remembering import remembered
from ..ndarray import Array, wrap
from ..runtime import discovery
from .arguments import as_array, as_arrays
from .creation import zeros
from .elementwise import cos, sin, sqrt
from .joining import concatenate
from .scalars import numpys_for_scalars
from .searching import where
from .views import sliding_window_view


@remembered
def convolve(a: Any, v: Any, mode: str = "full") -> Array:
    """The discrete convolution of two vectors, summed directly. `mode` is 'full', 'same' or 'valid'."""
    shorter, longer = sorted(_vectors(v, a), key=len)
    return _slid(longer, shorter[::-1], mode)


@remembered
def correlate(a: Any, v: Any, mode: str = "valid") -> Array:
    """The cross-correlation of two vectors, with `v` conjugated. `mode` is 'full', 'same' or 'valid'."""
    signal, taps = _vectors(a, v)
    if len(signal) >= len(taps):
        return _slid(signal, taps.conj(), mode)
    return _slid(taps.conj(), signal, mode)[::-1].copy()


def _vectors(*values: Any) -> list[Array]:
    arrays = as_arrays(*values)
    if any(each.ndim > 1 or not each.size for each in arrays):
        raise ValueError(f"expected non-empty vectors, not shapes {' and '.join(str(each.shape) for each in arrays)}")
    return [each.ravel() for each in arrays]


def _slid(signal: Array, taps: Array, mode: str) -> Array:
    """The dot product of `taps` with each window of a signal that is no shorter."""
    count = len(taps)
    margins = {"valid": (0, 0), "same": (count // 2, (count - 1) // 2), "full": (count - 1, count - 1)}
    if mode not in margins:
        raise ValueError(f"mode must be one of 'valid', 'same' or 'full' (got {mode!r})")
    if any(margins[mode]):
        before, after = (zeros(width, signal.dtype, device=signal.device) for width in margins[mode])
        signal = concatenate((before, signal, after))
    products = sliding_window_view(signal, count).T * taps[:, None]
    return products.sum(0, products.dtype)


@numpys_for_scalars
@remembered
def sinc(x: Any) -> Array:
    """`sin(pi * x) / (pi * x)`, and 1 at zero."""
    angle = math.pi * as_array(x)
    return as_array(where(angle == 0, 1, sin(angle) / angle))


def _window_positions(points: float, edge: float = 1.0) -> Array:
    """From `-edge` to `edge`, or just the middle for a window of one point."""
    middle = float(points - 1) / 2
    count = math.ceil(2 * middle + 0.5) if middle >= 0 else 0
    return (wrap(nodes.iota((count,), discovery.find(None), FLOAT64)) - middle) / (middle / edge or 1.0)


@remembered
def hanning(M: int) -> Array:
    """The Hann window of `M` points."""
    return 0.5 + 0.5 * cos(_window_positions(M, math.pi))


@remembered
def hamming(M: int) -> Array:
    """The Hamming window of `M` points."""
    return 0.54 + 0.46 * cos(_window_positions(M, math.pi))


@remembered
def blackman(M: int) -> Array:
    """The Blackman window of `M` points."""
    angle = _window_positions(M, math.pi)
    return 0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle)


@remembered
def bartlett(M: int) -> Array:
    """The triangular window of `M` points."""
    return 1 - abs(_window_positions(M))


def kaiser(M: int, beta: float) -> Array:
    """The Kaiser window of `M` points."""
    positions, peak = _window_positions(M), as_array(float(beta))
    return _i0(peak * sqrt(1 - positions * positions)) / _i0(peak)


def _i0(x: Array) -> Array:
    return wrap(nodes.unary(ops.i0, as_node(x)))
