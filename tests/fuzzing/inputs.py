"""The values that random programs start from, in families that keep a comparison with NumPy meaningful."""

import numpy as np
from support import awkward

LARGEST_LITERAL = 12


def values(shape, dtype, family, seed):
    """A NumPy array. `family` is a name below, or a range of integers to draw from."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if isinstance(family, range):
        return np.array(rng.integers(family.start, max(family.stop, family.start + 1), shape)).astype(dtype)
    return np.array(_FAMILIES[family](rng, shape, dtype), dtype, order="C")


def as_source(shape, dtype, family, seed):
    """An expression for `values`, which spells out a small array."""
    if not 0 < np.prod(shape) <= LARGEST_LITERAL:
        return f"values({shape}, {dtype!r}, {family!r}, {seed})"
    return f"np.array({literal(values(shape, dtype, family, seed).tolist())}, {dtype!r})"


def literal(value):
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return f"complex({value.real}, {value.imag})" if isinstance(value, complex) else repr(value)


def _finite(rng, shape, dtype):
    """Small multiples of a half, whose sums are exact in any order."""
    numbers = rng.integers(-4 * (dtype.kind not in "bu"), 2 if dtype.kind == "b" else 5, (2, *shape))
    if dtype.kind == "c":
        return (numbers[0] + 1j * numbers[1]) / 2
    return numbers[0] / 2 if dtype.kind == "f" else numbers[0]


def _sprinkled(rng, numbers, specials):
    share = rng.choice([0, 0, 0.1, 0.5])
    return np.where(rng.random(np.shape(numbers)) < share, rng.choice(specials, np.shape(numbers)), numbers)


def _gaps(rng, shape, dtype):
    numbers = _finite(rng, shape, dtype)
    return _sprinkled(rng, numbers, [np.nan, -0.0]) if dtype.kind in "fc" else numbers


def _moderate(rng, shape, dtype):
    numbers = _gaps(rng, shape, dtype)
    return _sprinkled(rng, numbers, [np.inf, -np.inf]) if dtype.kind == "f" else numbers


def _any(rng, shape, dtype):
    extremes = awkward(shape, dtype, rng.integers(1 << 30))
    if dtype.kind in "fc":
        extremes = np.where(np.isnan(extremes), np.nan, extremes)  # libm treats signalling NaNs in its own way
    return np.where(rng.random(shape) < rng.choice([0, 0.3, 1]), extremes, np.array(_finite(rng, shape, dtype), dtype))


def _real_extremes(rng, shape, dtype):
    """`any`, but for complex numbers, where NumPy's overflows depend on its build."""
    return (_finite if dtype.kind == "c" else _any)(rng, shape, dtype)


def _whole_extremes(rng, shape, dtype):
    """`moderate`, but for integers, whose sums wrap alike in any order."""
    return (_any if dtype.kind in "iu" else _moderate)(rng, shape, dtype)


def _positive(rng, shape, dtype):
    return rng.integers(1, 5, shape)


def _sorted(rng, shape, dtype):
    return np.sort(_any(rng, shape, dtype), axis=None).reshape(shape)


def _rising(rng, shape, dtype):
    return np.cumsum(rng.integers(1, 3, shape)).reshape(shape) - 3 * (dtype.kind not in "bu")


def _distinct(rng, shape, dtype):
    return rng.permutation(int(np.prod(shape))).reshape(shape)


def _dominant(rng, shape, dtype):
    """Matrices that are far from singular."""
    if dtype.kind == "b":
        return np.broadcast_to(np.eye(*shape[-2:]), shape)
    return np.sign(_finite(rng, shape, dtype)) + np.eye(*shape[-2:]) * min(2 * max(shape[-2:]) + 1, 120)


def _definite(rng, shape, dtype):
    lower = np.tril(_dominant(rng, shape, dtype))
    return np.tril(lower, -1) + np.triu(lower.conj().mT, 1) + lower.real * np.eye(shape[-1])


_FAMILIES = {
    "any": _any,
    "real extremes": _real_extremes,
    "whole extremes": _whole_extremes,
    "moderate": _moderate,
    "gaps": _gaps,
    "finite": _finite,
    "positive": _positive,
    "sorted": _sorted,
    "rising": _rising,
    "distinct": _distinct,
    "dominant": _dominant,
    "definite": _definite,
}
