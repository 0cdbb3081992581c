"""Counter-based random numbers.

Element i of a draw is a function of the seed and of a counter that the draw starts at. So a draw is an
expression like any other: it fuses into its consumer, and has one value however often and wherever it is read.
The streams are not NumPy's.
"""

import math
import threading
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from .. import dtypes, ops
from ..api.arguments import as_array
from ..api.creation import asarray
from ..api.searching import where
from ..dtypes import FLOAT64, UINT64, DType
from ..graph import Node
from ..layout import Shape
from ..lowering import nodes
from ..lowering.elementwise import binary
from ..lowering.operands import as_node
from ..lowering.ranges import within
from ..ndarray import Array, deliver_reduced, wrap
from ..runtime import discovery
from .parameters import draw_shape, float_dtype, refuse, size_of_out

_counting = threading.Lock()
_INTEGER_RANGES = {dtypes.BOOL: (0, 1)} | {
    dtype: (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in dtypes.ALL if dtype.kind in "iu"
}


class Source:
    """The bits, and the draws made straight from them, on `device`, or else on whichever is the default at the time."""

    def __init__(self, seed: Any = None, *, device: Any = None) -> None:
        if isinstance(seed, np.random.Generator):
            seed = seed.bit_generator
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
        return self._floats(ops.UNIFORM, size, dtype, out)

    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Array:
        """Normal numbers of mean 0 and deviation 1, by inverting the distribution."""
        return self._floats(ops.NORMAL, size, dtype, out)

    def standard_exponential(self, size: Any = None, dtype: Any = np.float64, *, out: Any = None) -> Array:
        """Exponential numbers of mean 1."""
        return self._floats(ops.EXPONENTIAL, size, dtype, out)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
    ) -> Array:
        """Integers from `low` up to `high`, or from 0 up to `low`. The bias is below 2^-32."""
        dtype = dtypes.normalize(dtype)
        if dtype not in _INTEGER_RANGES:
            raise TypeError(f"Unsupported dtype {dtype!r} for integers")
        low, high = map(_python_integers, (0, low) if high is None else (low, high))
        shape = draw_shape(size, low, high)
        if not math.prod(shape):
            return wrap(self._bits(shape)).astype(dtype)
        last = high - (not endpoint)
        lowest, highest = low if type(low) is int else low.min(), last if type(last) is int else last.max()
        least, greatest = _INTEGER_RANGES[dtype]
        if lowest < least or highest > greatest:
            raise ValueError(f"{'low' if lowest < least else 'high'} is out of bounds for {dtype}")
        refuse(low > last, "low > high" if endpoint else "low >= high")
        result = self._below(last - low + 1, shape) + _wrapped(low)
        return wrap(within(nodes.cast(as_node(result), dtype), lowest, highest))

    def _counters(self, shape: Shape, stride: int = 1, device: Any = None) -> Node:
        """The first of `stride` counters for each element, which no other draw gets."""
        positions = nodes.iota(shape, discovery.find(device or self._device), UINT64)
        with _counting:
            start, self._counter = self._counter, (self._counter + stride * positions.spec.size) % 2**64
        offsets = positions if stride == 1 else nodes.dual_scalar(ops.multiply, positions, stride)
        return nodes.dual_scalar(ops.add, offsets, start)

    def _bits(self, shape: Shape, device: Any = None) -> Node:
        """64 random bits for each element."""
        return nodes.dual_scalar(ops.philox, self._counters(shape, 1, device), np.uint64(self._key))

    def _floats(self, conversions: Mapping[DType, ops.Op], size: Any, dtype: Any, out: Any) -> Array:
        dtype = float_dtype(dtype)
        bits = self._bits(draw_shape(size_of_out(size, dtype, out)))
        return deliver_reduced(nodes.unary(conversions[dtype], bits), out)

    def _sampled(self, sampler: ops.Op, shape: Shape, *parameters: Any, dtype: DType = FLOAT64) -> Node:
        """A draw by an op that makes its own attempts."""
        counters = self._counters(shape, ops.COUNTERS_PER_ELEMENT)
        device = counters.spec.device
        inputs = [
            nodes.full((), each, dtype, device) if type(each) is float else as_node(each, device) for each in parameters
        ]
        return nodes.combine(sampler, dtype, *inputs, counters, nodes.full((), self._key, UINT64, device))

    def _below(self, count: Any, shape: Shape) -> Array:
        """Integers in [0, count): a random fraction of the count, which takes 128 bits if that is large."""
        fraction = wrap(self._bits(shape))
        if (count if type(count) is int else count.max()) <= 2**32:
            return wrap(binary(ops.multiply_high, fraction, _wrapped(count)))
        count = as_array(_wrapped(count), fraction.device)  # zero for the whole range
        lower = fraction * count
        carry = lower + wrap(binary(ops.multiply_high, wrap(self._bits(shape)), count)) < lower
        return where(count == 0, fraction, wrap(binary(ops.multiply_high, fraction, count)) + carry)

    def _parameter(self, value: Any, dtype: DType = FLOAT64) -> Any:
        """`value` as a Python float, a NumPy array, or one of our arrays if it is one."""
        if type(value) in (float, int):
            return float(value)
        if isinstance(value, Array):
            return asarray(value, dtype, device=self._device)
        value = np.asarray(value, dtype)
        return value if value.ndim else float(value)


def _python_integers(bound: Any) -> Any:
    """An integer, or a NumPy array of them, that cannot overflow."""
    if type(bound) is int:
        return bound
    bound = np.asarray(bound)
    return np.frompyfunc(math.floor, 1, 1)(bound.astype(object))


def _wrapped(integers: Any) -> Any:
    return np.uint64(integers % 2**64)
