"""Counter-based random numbers.

Element i of a draw is a function of the seed and of a counter that the draw starts at. So a draw is an
expression like any other: it fuses into its consumer, and has one value however often and wherever it is read.
The streams are not NumPy's.
"""

import math
import operator
import threading
from typing import Any, Self

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes, ops
from ..api.creation import asarray
from ..api.elementwise import log
from ..api.searching import where
from ..api.sets import unique
from ..api.sorting import sort
from ..dtypes import INT32, INT64, UINT64, DType
from ..layout import Shape
from ..lowering import nodes, sorting
from ..lowering.elementwise import binary
from ..lowering.extremes import within
from ..lowering.operands import as_node
from ..lowering.views import as_shape
from ..ndarray import Array, deliver_reduced, wrap
from ..runtime import discovery

_counting = threading.Lock()


class Source:
    """The bits, and the draws made straight from them, on `device`, or else on whichever is the default at the time."""

    def __init__(self, seed: Any = None, *, device: Any = None) -> None:
        if isinstance(seed, np.random.BitGenerator):
            seed = seed.random_raw(4)
        self._seed = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
        key, self._counter = self._seed.generate_state(2, np.uint64).tolist()
        self._key = key % 2**32
        self._device = device

    def spawn(self, n_children: int) -> list[Self]:
        """Independent generators, for other threads or processes."""
        return [type(self)(seed, device=self._device) for seed in self._seed.spawn(n_children)]

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Array:
        """Uniform numbers in [0, 1)."""
        dtype = _float_dtype(dtype)
        digits = np.finfo(dtype).nmant + 1
        whole = (self._bits(draw_shape(size, out)) >> 64 - digits).astype(INT32 if digits < 32 else INT64)
        return deliver_reduced(as_node(whole.astype(dtype) * 2.0**-digits), out)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Array:
        """Uniform numbers in [low, high)."""
        low, high = self._parameters(low, high)
        width = high - low
        if not np.isfinite(width).all():
            raise OverflowError("high - low range exceeds valid bounds")
        require_non_negative("high - low", width)
        return low + width * self.random(draw_shape(size, None, low, high))

    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Array:
        """Normal numbers of mean 0 and deviation 1, by inverting the distribution."""
        signed = (self._bits(draw_shape(size, out)) | 1).astype(INT64).astype(_float_dtype(dtype)) * 2.0**-63
        return deliver_reduced(nodes.unary(ops.normal_deviate, as_node(signed)), out)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Normal numbers of mean `loc` and deviation `scale`."""
        loc, scale = self._parameters(loc, scale)
        require_non_negative("scale", scale)
        return loc + scale * self.standard_normal(draw_shape(size, None, loc, scale))

    def standard_exponential(self, size: Any = None, dtype: Any = np.float64, *, out: Any = None) -> Array:
        """Exponential numbers of mean 1."""
        chance = (self._bits(draw_shape(size, out)) >> 1 | 1).astype(INT64).astype(_float_dtype(dtype)) * 2.0**-63
        return deliver_reduced(as_node(0 - log(chance)), out)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Array:
        """Exponential numbers of mean `scale`."""
        (scale,) = self._parameters(scale)
        require_non_negative("scale", scale)
        return scale * self.standard_exponential(draw_shape(size, None, scale))

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
    ) -> Array:
        """Integers from `low` up to `high`, or from 0 up to `low`. The bias is below 2^-32."""
        dtype = dtypes.normalize(dtype)
        if dtype.kind not in "biu":
            raise TypeError(f"Unsupported dtype {dtype!r} for integers")
        low, high = (np.asarray(bound).astype(object) for bound in ((0, low) if high is None else (low, high)))
        shape = draw_shape(size, None, low, high)
        if not math.prod(shape):
            return self._bits(shape).astype(dtype)
        low, last = (np.asarray(bound // 1, object) for bound in (low, high - (not endpoint)))
        least, greatest = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if low.min() < least or last.max() > greatest:
            raise ValueError(f"{'low' if low.min() < least else 'high'} is out of bounds for {dtype}")
        if np.any(low > last):
            raise ValueError("low > high" if endpoint else "low >= high")
        span, start = (np.asarray(np.asarray(value, object) % 2**64, UINT64) for value in (last - low, low))
        result = (self._up_to(span, shape) + start).astype(dtype)
        return wrap(within(as_node(result), int(low.min()), int(last.max())))

    def permutation(self, x: Any, axis: int = 0) -> Array:
        """The numbers below an integer, or the slices of an array along `axis`, in random order."""
        if not np.ndim(x):
            return self._order(max(operator.index(x), 0))
        x = asarray(x, device=None if isinstance(x, Array) else self._device)
        return x.take(self._order(x.shape[normalize_axis_index(axis, x.ndim)], x.device), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """`permutation`, in place, of an array or of a list of anything."""
        if isinstance(x, list):
            normalize_axis_index(axis, 1)
            x[:] = [x[at] for at in self._order(len(x)).tolist()]
        else:
            x[...] = self.permutation(x, axis)

    def choice(
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
    ) -> Array:
        """A sample of the numbers below an integer, or of an array's slices. It is always in random order."""
        population = asarray(a, device=None if isinstance(a, Array) else self._device) if np.ndim(a) else None
        count = (
            operator.index(a) if population is None else population.shape[normalize_axis_index(axis, population.ndim)]
        )
        shape = draw_shape(size, None)
        wanted = math.prod(shape)
        if wanted and count <= 0:
            raise ValueError("a must be a positive integer or a non-empty array, unless no samples are taken")
        if not replace and wanted > max(count, 0):
            raise ValueError("Cannot take a larger sample than population when replace is False")
        if p is not None:
            picks = self._weighted(_probabilities(asarray(p, device=self._device), count), wanted, replace)
        else:
            picks = self.integers(count, size=wanted) if replace else self._distinct(count, wanted)
        picks = wrap(within(as_node(picks.reshape(shape)), 0, count - 1))
        return picks if population is None else population.take(picks.to_device(population.device), axis)

    def _bits(self, shape: Shape, device: Any = None) -> Array:
        """64 random bits for each element."""
        counters = wrap(nodes.iota(shape, discovery.find(device or self._device), UINT64))
        with _counting:
            start, self._counter = self._counter, (self._counter + counters.size) % 2**64
        return wrap(binary(ops.philox, counters + start, np.uint64(self._key)))

    def _up_to(self, last: np.ndarray, shape: Shape) -> Array:
        """Integers in [0, last]: a random fraction of last + 1, which takes 128 bits if that is large."""
        fraction = self._bits(shape)
        if last.max() < 2**32:
            return wrap(binary(ops.multiply_high, fraction, last + np.uint64(1)))
        count = asarray(last, device=fraction.device) + 1  # wraps to zero for the whole range
        lower = fraction * count
        carry = lower + wrap(binary(ops.multiply_high, self._bits(shape), count)) < lower
        return where(count == 0, fraction, wrap(binary(ops.multiply_high, fraction, count)) + carry)

    def _order(self, count: int, device: Any = None) -> Array:
        return wrap(sorting.argsort(as_node(self._bits((count,), device)), 0))

    def _distinct(self, count: int, wanted: int) -> Array:
        if 8 * wanted >= count:
            return self._order(count)[:wanted]
        # The first appearances in a run of draws, which spares a pass over a huge population.
        while True:
            draws = self.integers(count, size=2 * wanted + 16)
            firsts = unique(draws, return_index=True)[1]
            if len(firsts) >= wanted:
                return draws[sort(firsts)[:wanted]]

    def _weighted(self, p: Array, wanted: int, replace: bool) -> Array:
        if replace:
            ends = p.cumsum()
            return (ends / ends[-1]).searchsorted(self.random(wanted, p.dtype), side="right")
        if int((p > 0).sum()) < wanted:
            raise ValueError("Fewer non-zero entries in p than size")
        # Each item arrives after an exponential wait at its own rate; the earliest are the sample.
        return (self.standard_exponential(len(p), p.dtype) / p).argsort()[:wanted]

    @staticmethod
    def _parameters(*values: Any) -> list[Any]:
        return [value.astype(float) if isinstance(value, Array) else np.asarray(value, float)[()] for value in values]


def _float_dtype(dtype: Any) -> DType:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise TypeError(f"Unsupported dtype {np.dtype(dtype)!r}: random floats are float32 or float64")
    return np.dtype(dtype)


def draw_shape(size: Any, out: Any, *parameters: Any) -> Shape:
    common = np.broadcast_shapes(*map(np.shape, parameters))
    if size is None:
        return common if out is None else out.shape
    shape = as_shape(size)
    if np.broadcast_shapes(shape, common) != shape:
        raise ValueError(f"size {shape} is not compatible with parameters of shape {common}")
    return shape


def require_non_negative(name: str, value: Any) -> None:
    if (value < 0).any():
        raise ValueError(f"{name} < 0")


def _probabilities(p: Array, count: int) -> Array:
    if p.shape != (count,):
        raise ValueError(f"p must have one entry for each of the {count} choices, not shape {p.shape}")
    precision = np.finfo(p.dtype if p.dtype.kind == "f" else float).eps
    p = p.astype(float if p.device.target.has_float64 else np.float32)
    require_non_negative("a probability", p)
    if not abs(float(p.sum()) - 1) <= math.sqrt(precision):
        raise ValueError("Probabilities do not sum to 1")
    return p
