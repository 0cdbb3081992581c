"""Random orders of a population, and samples of it."""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..api.creation import asarray
from ..api.sets import unique
from ..api.sorting import sort
from ..lowering import sorting
from ..lowering.operands import as_node
from ..lowering.ranges import within
from ..ndarray import Array, wrap
from ..runtime import discovery
from .parameters import draw_shape, refuse
from .source import Source


class Selector(Source):
    """A source that also permutes and chooses."""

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
        shape = draw_shape(size)
        wanted = math.prod(shape)
        if wanted and count <= 0:
            raise ValueError("a must be a positive integer or a non-empty array, unless no samples are taken")
        if not replace and wanted > max(count, 0):
            raise ValueError("Cannot take a larger sample than population when replace is False")
        if p is not None:
            picks = self._weighted(self._probabilities(p, count), wanted, replace)
        else:
            picks = self.integers(count, size=wanted) if replace else self._distinct(count, wanted)
        picks = wrap(within(as_node(picks.reshape(shape)), 0, count - 1))
        return picks if population is None else population.take(picks.to_device(population.device), axis)

    def _order(self, count: int, device: Any = None) -> Array:
        return wrap(sorting.argsort(self._bits((count,), device), 0))

    def _distinct(self, count: int, wanted: int) -> Array:
        if 8 * wanted >= count:
            return self._order(count)[:wanted]
        # The first appearances in a run of draws, which spares a pass over a huge population.
        while True:
            draws = self.integers(count, size=2 * wanted + 16)
            firsts = unique(draws, return_index=True)[1]
            if len(firsts) >= wanted:
                return draws[sort(firsts)[:wanted]]

    def _weighted(self, p: Any, wanted: int, replace: bool) -> Array:
        if not replace and int((p > 0).sum()) < wanted:
            raise ValueError("Fewer non-zero entries in p than size")
        p = asarray(p, device=self._device)
        if replace:
            ends = p.cumsum()
            return (ends / ends[-1]).searchsorted(self.random(wanted, p.dtype), side="right")
        # Each item arrives after an exponential wait at its own rate; the earliest are the sample.
        return (self.standard_exponential(len(p), p.dtype) / p).argsort()[:wanted]

    def _probabilities(self, p: Any, count: int) -> Any:
        """`p`, checked where it is."""
        p = p if isinstance(p, Array) else np.asarray(p)
        if p.shape != (count,):
            raise ValueError(f"p must have one entry for each of the {count} choices, not shape {p.shape}")
        precision = np.finfo(p.dtype if p.dtype.kind == "f" else float).eps
        p = p.astype(discovery.find(self._device).target.widest_float)
        refuse(p < 0, "a probability < 0")
        if not abs(float(p.sum()) - 1) <= math.sqrt(precision):
            raise ValueError("Probabilities do not sum to 1")
        return p
