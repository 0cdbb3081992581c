"""The arrays that the sweep's calls name."""

import math
from functools import cached_property

import numpy as np

from ..case import uniform

_STACKED_ORDER = 8


class Operands:
    """Each array has about `n` elements. If `strided`, vectors skip every other one and matrices are transposed."""

    def __init__(self, library, n, dtype, strided):
        self._upload, self._strided = library.upload, strided
        self.xp, self.n, self.side, self.dtype = library.namespace, n, math.isqrt(n), dtype

    def _values(self, shape, seed):
        if np.dtype(self.dtype).kind == "c":
            return uniform((*shape, 2), np.finfo(self.dtype).dtype, seed=seed).view(self.dtype)[..., 0]
        return uniform(shape, self.dtype, *((1, 20) if np.dtype(self.dtype).kind == "i" else (0.1, 1.9)), seed)

    def _laid_out(self, values):
        if not self._strided:
            return self._upload(values)
        if values.ndim == 1:
            return self._upload(values.repeat(2))[::2]
        return self._upload(np.ascontiguousarray(values.swapaxes(-1, -2))).swapaxes(-1, -2)

    def _integers(self, high, shape):
        return self._laid_out(np.random.default_rng(high).integers(0, high, shape))

    @cached_property
    def v(self):
        return self._laid_out(self._values((self.n,), 0))

    @cached_property
    def w(self):
        return self._laid_out(self._values((self.n,), 1))

    @cached_property
    def m(self):
        return self._laid_out(self._values((self.side, self.side), 2))

    @cached_property
    def k(self):
        return self._laid_out(self._values((self.side, self.side), 3))

    @cached_property
    def triples(self):
        return self._laid_out(self._values((self.n // 3, 3), 4))

    @cached_property
    def stack(self):
        """Positive definite matrices. There are fewer elements, as NumPy takes seconds for some of their functions."""
        count = max(1, min(self.n, 500_000) // _STACKED_ORDER**2)
        roots = self._values((count, _STACKED_ORDER, _STACKED_ORDER), 5)
        return self._laid_out(roots @ roots.conj().mT + np.eye(_STACKED_ORDER, dtype=self.dtype) * 8)

    @cached_property
    def grid(self):
        """Up to a hundred sorted values."""
        return self._upload(np.unique(self._values((min(100, self.side),), 6)))

    @cached_property
    def keys(self):
        return self._integers(self.n, (self.n,))

    @cached_property
    def columns(self):
        return self._integers(self.side, (self.side, self.side))

    @cached_property
    def bits(self):
        return self._integers(2, (self.n,))

    @cached_property
    def mask(self):
        return self._laid_out(uniform(self.n, float, 0, 1) < 0.5)
