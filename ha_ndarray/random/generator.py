"""NumPy's `Generator`: the distributions that are derived from uniform, normal and exponential numbers."""

import math
from typing import Any

from ..api.creation import asarray
from ..api.elementwise import ceil, exp, expm1, log, log1p, logaddexp, maximum, minimum, sqrt, tan
from ..api.logic import allclose
from ..layout import Shape
from ..linalg import eigh
from ..ndarray import Array
from . import samplers
from .source import Source, draw_shape, require_non_negative

_LARGEST_COUNT = 2.0**63 - 2.0**35


def _require(holds: Array, message: str) -> None:
    if not holds.all():
        raise ValueError(message)


class Generator(Source):
    """Draws lazy arrays on `device`, or else on whichever is the default at the time."""

    def _arguments(self, size: Any, **parameters: Any) -> tuple[Shape, list[Array]]:
        """The shape of a draw, and its parameters as arrays. Only `loc` and `mean` may be negative."""
        values = self._parameters(*parameters.values())
        for name, value in zip(parameters, values, strict=True):
            if name not in ("loc", "mean"):
                require_non_negative(name, value)
        return draw_shape(size, None, *values), [asarray(value, device=self._device) for value in values]

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Array:
        """Numbers whose logarithms are normal."""
        return exp(self.normal(mean, sigma, size))

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Numbers that fall off exponentially on both sides of `loc`."""
        shape, (loc, scale) = self._arguments(size, loc=loc, scale=scale)
        return loc + scale * (self.standard_exponential(shape) - self.standard_exponential(shape))

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Numbers from the extreme value distribution."""
        shape, (loc, scale) = self._arguments(size, loc=loc, scale=scale)
        return loc - scale * log(self.standard_exponential(shape))

    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Array:
        """Numbers from the logistic distribution."""
        shape, (loc, scale) = self._arguments(size, loc=loc, scale=scale)
        return loc + scale * log(expm1(self.standard_exponential(shape)))

    def rayleigh(self, scale: Any = 1.0, size: Any = None) -> Array:
        """The lengths of normal vectors in the plane."""
        shape, (scale,) = self._arguments(size, scale=scale)
        return scale * sqrt(2 * self.standard_exponential(shape))

    def weibull(self, a: Any, size: Any = None) -> Array:
        """Weibull numbers of shape `a`."""
        shape, (a,) = self._arguments(size, a=a)
        return (a != 0) * self.standard_exponential(shape) ** (1 / (a + (a == 0)))

    def pareto(self, a: Any, size: Any = None) -> Array:
        """Pareto numbers of the second kind, which start at 0."""
        shape, (a,) = self._arguments(size, a=a)
        _require(a != 0, "a <= 0")
        return expm1(self.standard_exponential(shape) / a)

    def standard_cauchy(self, size: Any = None) -> Array:
        """Cauchy numbers of median 0 and scale 1."""
        return tan(math.pi * (self.random(size) - 0.5))

    def geometric(self, p: Any, size: Any = None) -> Array:
        """The number of trials up to the first success."""
        shape, (p,) = self._arguments(size, p=p)
        _require((p > 0) & (p <= 1), "p <= 0, p > 1 or p contains NaNs")
        return minimum(maximum(ceil(self.standard_exponential(shape) / -log1p(-p)), 1), _LARGEST_COUNT).astype(int)

    def standard_gamma(self, shape: Any, size: Any = None) -> Array:
        """Gamma numbers of scale 1."""
        return self.gamma(shape, 1.0, size)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Array:
        """Gamma numbers. These, and those derived from them, wait for the device."""
        extents, (alpha, scale) = self._arguments(size, shape=shape, scale=scale)
        return scale * exp(samplers.log_gamma(self, extents, alpha))

    def chisquare(self, df: Any, size: Any = None) -> Array:
        """Sums of the squares of `df` normal numbers."""
        shape, (df,) = self._arguments(size, df=df)
        _require(df != 0, "df <= 0")
        return self.gamma(df / 2, 2.0, shape)

    def standard_t(self, df: Any, size: Any = None) -> Array:
        """Student's t numbers with `df` degrees of freedom."""
        shape, (df,) = self._arguments(size, df=df)
        return self.standard_normal(shape) / sqrt(self.chisquare(df, shape) / df)

    def beta(self, a: Any, b: Any, size: Any = None) -> Array:
        """Beta numbers."""
        shape, (a, b) = self._arguments(size, a=a, b=b)
        _require((a != 0) & (b != 0), "a <= 0 or b <= 0")
        first, second = (samplers.log_gamma(self, shape, each) for each in (a, b))
        return exp(first - logaddexp(first, second))

    def dirichlet(self, alpha: Any, size: Any = None) -> Array:
        """Shares that sum to 1 along a last axis."""
        _, (alpha,) = self._arguments(None, alpha=alpha)
        if alpha.ndim != 1:
            raise ValueError("alpha must be a vector")
        logarithms = samplers.log_gamma(self, draw_shape(size, None) + alpha.shape, alpha)
        weights = exp(logarithms - logarithms.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Array:
        """Counts of events whose mean is `lam`. This waits for the device."""
        shape, (lam,) = self._arguments(size, lam=lam)
        _require(lam <= _LARGEST_COUNT, "lam is too large or is NaN")
        return samplers.poisson(self, shape, lam).astype(int)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Array:
        """The successes in `n` trials of chance `p`. This waits for the device."""
        shape, (n, p) = self._arguments(size, n=n, p=p)
        _require((p <= 1) & (n <= 2**53), "p > 1, n > 2**53, or one of them is NaN")
        return samplers.binomial(self, shape, n // 1, p).astype(int)

    def multivariate_normal(self, mean: Any, cov: Any, size: Any = None, *, tol: float = 1e-8) -> Array:
        """Normal vectors along a last axis. `cov` must be symmetric and positive semidefinite, within `tol`."""
        mean, cov = (asarray(each, float, device=self._device) for each in (mean, cov))
        if mean.ndim != 1 or cov.shape != mean.shape * 2:
            raise ValueError(f"mean must be a vector and cov a matching square, not {mean.shape} and {cov.shape}")
        variances, directions = eigh(cov)
        factor = directions * sqrt(maximum(variances, 0))
        if not allclose(factor @ factor.T, cov, tol, tol * (1 + abs(variances).max())):
            raise ValueError("covariance is not symmetric positive-semidefinite.")
        return mean + self.standard_normal(draw_shape(size, None) + mean.shape) @ factor.T


def default_rng(seed: Any = None, *, device: Any = None) -> Generator:
    """A generator from None, integers, or NumPy's `SeedSequence` or `BitGenerator`. A generator passes through."""
    return seed if isinstance(seed, Generator) else Generator(seed, device=device)
