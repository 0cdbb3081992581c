"""NumPy's `Generator`: the distributions that have parameters, or are derived from others."""

import math
import sys
import warnings
from typing import Any

import numpy as np

from .. import ops
from ..api.elementwise import ceil, exp, expm1, log, maximum, minimum, sqrt, tan
from ..dtypes import FLOAT64, INT64, DType
from ..lowering.nodes import cast
from ..ndarray import Array, deliver_reduced, wrap
from .parameters import draw_shape, float_dtype, is_negative, refuse, require, size_of_out
from .selection import Selector

_LARGEST_COUNT = 2.0**63 - 2.0**35


def _stretched(draw: Array, scale: Any, loc: Any = 0.0) -> Array:
    """`loc + scale * draw`, with no node for a default."""
    if type(scale) is not float or scale != 1:
        draw = draw * scale
    return draw if type(loc) is float and loc == 0 else draw + loc


def _log_scale(alpha: Any) -> Any:
    """What keeps the logarithm of a gamma number of this shape finite, as a factor."""
    tiniest = math.ulp(0)
    return max(min(alpha, 1.0), tiniest) if type(alpha) is float else alpha.clip(tiniest, 1)


class Generator(Selector):
    """Draws lazy arrays on `device`, or else on whichever is the default at the time."""

    def _non_negative(self, name: str, value: Any, dtype: DType = FLOAT64) -> Any:
        value = self._parameter(value, dtype)
        refuse(is_negative(value), f"{name} < 0")
        return value

    def _positive(self, name: str, value: Any) -> Any:
        value = self._parameter(value)
        refuse(value <= 0, f"{name} <= 0")
        return value

    def _width(self, width: Any) -> Any:
        return self._non_negative("high - low", width)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Array:
        """Uniform numbers in [low, high)."""
        low = self._parameter(low)
        width = self._parameter(high) - low
        require(abs(width) < math.inf, "high - low range exceeds valid bounds", OverflowError)
        width = self._width(width)
        return _stretched(self.random(draw_shape(size, width)), width, low)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Normal numbers of mean `loc` and deviation `scale`."""
        loc, scale = self._parameter(loc), self._non_negative("scale", scale)
        return _stretched(self.standard_normal(draw_shape(size, loc, scale)), scale, loc)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Array:
        """Exponential numbers of mean `scale`."""
        scale = self._non_negative("scale", scale)
        return _stretched(self.standard_exponential(draw_shape(size, scale)), scale)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Array:
        """Numbers whose logarithms are normal."""
        return exp(self.normal(mean, sigma, size))

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Numbers that fall off exponentially on both sides of `loc`."""
        loc, scale = self._parameter(loc), self._non_negative("scale", scale)
        shape = draw_shape(size, loc, scale)
        return _stretched(self.standard_exponential(shape) - self.standard_exponential(shape), scale, loc)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Numbers from the extreme value distribution."""
        loc, scale = self._parameter(loc), self._non_negative("scale", scale)
        return _stretched(log(self.standard_exponential(draw_shape(size, loc, scale))), -scale, loc)

    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Numbers from the logistic distribution."""
        loc, scale = self._parameter(loc), self._non_negative("scale", scale)
        return _stretched(log(expm1(self.standard_exponential(draw_shape(size, loc, scale)))), scale, loc)

    def rayleigh(self, scale: Any = 1.0, size: Any = None) -> Array:
        """The lengths of normal vectors in the plane."""
        scale = self._non_negative("scale", scale)
        return _stretched(sqrt(2 * self.standard_exponential(draw_shape(size, scale))), scale)

    def weibull(self, a: Any, size: Any = None) -> Array:
        """Weibull numbers of shape `a`."""
        a = self._non_negative("a", a)
        return _stretched(self.standard_exponential(draw_shape(size, a)) ** (1 / (a + (a == 0))), 1.0 * (a != 0))

    def pareto(self, a: Any, size: Any = None) -> Array:
        """Pareto numbers of the second kind, which start at 0."""
        a = self._positive("a", a)
        return expm1(self.standard_exponential(draw_shape(size, a)) / a)

    def standard_cauchy(self, size: Any = None) -> Array:
        """Cauchy numbers of median 0 and scale 1."""
        return tan(math.pi * (self.random(size) - 0.5))

    def geometric(self, p: Any, size: Any = None) -> Array:
        """The number of trials up to the first success."""
        p = self._parameter(p)
        require((p > 0) & (p <= 1), "p <= 0, p > 1 or p contains NaNs")
        with np.errstate(divide="ignore"):
            rate = -np.log1p(-p)
        trials = ceil(self.standard_exponential(draw_shape(size, p)) / rate)
        return minimum(maximum(trials, 1), _LARGEST_COUNT).astype(INT64)

    def standard_gamma(self, shape: Any, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Array:
        """Gamma numbers of scale 1."""
        dtype = float_dtype(dtype)
        alpha = self._non_negative("shape", shape, dtype)
        extents = draw_shape(size_of_out(size, dtype, out), alpha)
        return deliver_reduced(self._sampled(ops.gamma, extents, alpha, dtype=dtype), out)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Array:
        """Gamma numbers of mean `shape * scale`."""
        alpha, scale = self._non_negative("shape", shape), self._non_negative("scale", scale)
        return _stretched(wrap(self._sampled(ops.gamma, draw_shape(size, alpha, scale), alpha)), scale)

    def chisquare(self, df: Any, size: Any = None) -> Array:
        """Sums of the squares of `df` normal numbers."""
        df = self._positive("df", df)
        return 2 * wrap(self._sampled(ops.gamma, draw_shape(size, df), df / 2))

    def standard_t(self, df: Any, size: Any = None) -> Array:
        """Student's t numbers with `df` degrees of freedom."""
        alpha = self._positive("df", df) / 2
        shape = draw_shape(size, alpha)
        return self.standard_normal(shape) * sqrt(alpha / wrap(self._sampled(ops.gamma, shape, alpha)))

    def beta(self, a: Any, b: Any, size: Any = None) -> Array:
        """Beta numbers."""
        a, b = self._positive("a", a), self._positive("b", b)
        shape, scale = draw_shape(size, a, b), _log_scale(a + b)
        first, second = [wrap(self._sampled(ops.scaled_log_gamma, shape, each, scale)) for each in (a, b)]
        return 1 / (1 + exp((second - first) / scale))

    def dirichlet(self, alpha: Any, size: Any = None) -> Array:
        """Shares that sum to 1 along a last axis, or zeros if `alpha` is all zeros."""
        alpha = self._parameter(alpha)
        refuse(alpha < 0, "alpha < 0")
        if np.ndim(alpha) != 1:
            raise ValueError("alpha must be a vector")
        scale = _log_scale(self._parameter(alpha.sum()))
        logarithms = wrap(self._sampled(ops.scaled_log_gamma, draw_shape(size) + alpha.shape, alpha, scale))
        weights = exp((logarithms - logarithms.max(-1, keepdims=True, initial=-sys.float_info.max)) / scale)
        return weights / maximum(weights.sum(-1, keepdims=True), 1)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Array:
        """Counts of events whose mean is `lam`."""
        lam = self._parameter(lam)
        require((lam >= 0) & (lam <= _LARGEST_COUNT), "lam < 0, lam is too large, or lam is NaN")
        return wrap(cast(self._sampled(ops.poisson, draw_shape(size, lam), lam), INT64))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Array:
        """The successes in `n` trials of chance `p`."""
        n, p = self._parameter(n), self._parameter(p)
        require((n >= 0) & (n <= 2**53), "n < 0, n > 2**53 or n is NaN")
        require((p >= 0) & (p <= 1), "p < 0, p > 1 or p is NaN")
        return wrap(cast(self._sampled(ops.binomial, draw_shape(size, n, p), n, p), INT64))

    def multivariate_normal(
        self, mean: Any, cov: Any, size: Any = None, check_valid: str = "raise", tol: float = 1e-8
    ) -> Array:
        """Normal vectors along a last axis. NumPy factors `cov`, on the host.

        Unless that is symmetric and positive semidefinite within `tol`, `check_valid` says whether to 'raise',
        'warn' or 'ignore'.
        """
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError("check_valid must equal 'warn', 'raise', or 'ignore'")
        mean, cov = self._parameter(mean), np.asarray(cov, float)
        if np.ndim(mean) != 1 or cov.shape != mean.shape * 2:
            raise ValueError(f"mean must be a vector and cov a matching square, not {np.shape(mean)} and {cov.shape}")
        variances, directions = np.linalg.eigh(cov)
        factor = directions * np.sqrt(np.maximum(variances, 0))
        slack = tol * (1 + abs(variances).max(initial=0))
        if check_valid != "ignore" and not np.allclose(factor @ factor.T, cov, tol, slack):
            message = "covariance is not symmetric positive-semidefinite."
            if check_valid == "raise":
                raise ValueError(message)
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return self.standard_normal(draw_shape(size) + mean.shape) @ factor.T + mean


def default_rng(seed: Any = None, *, device: Any = None) -> Generator:
    """A generator from None, integers, or NumPy's `SeedSequence`, `BitGenerator` or `Generator`. Ours pass through."""
    return seed if isinstance(seed, Generator) else Generator(seed, device=device)
