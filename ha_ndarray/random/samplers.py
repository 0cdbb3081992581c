"""The distributions that take rejection sampling. Each round waits for the device, to count what it must redraw."""

import math
from collections.abc import Callable

from ..api.creation import zeros
from ..api.elementwise import exp, floor, log, log1p, maximum, minimum, sqrt
from ..api.execution import eval
from ..api.searching import flatnonzero, where
from ..api.views import broadcast_to
from ..layout import Shape
from ..ndarray import Array
from .source import Source

_SMALL_MEAN = 10  # below it, counts come from inverting the distribution
_SMALL_COUNTS = 56  # a count of such a mean exceeds this with a chance below 2^-53


def _redrawn(propose: Callable[..., tuple[Array, Array]], shape: Shape, *parameters: Array) -> Array:
    """`propose(shape, *parameters)` gives candidates and which of them are rejected."""
    # Stored parameters let every round, and every distribution built on this one, share a program.
    values, rejected = eval(*propose(shape, *[each.eval() for each in parameters]))
    again = flatnonzero(rejected)
    if again.size:
        theirs = [broadcast_to(each, shape).take(again) if each.ndim else each for each in parameters]
        values.put(again, _redrawn(propose, again.shape, *theirs))
    return values


def log_gamma(source: Source, shape: Shape, alpha: Array) -> Array:
    """Logarithms of gamma numbers, which underflow for a small `alpha` (Marsaglia and Tsang, 2000)."""

    def propose(shape: Shape, d: Array) -> tuple[Array, Array]:
        x = source.standard_normal(shape)
        root = 1 + x / sqrt(9 * d)
        log_v = 3 * log(root)
        return log(d) + log_v, (root <= 0) | (log(source.random(shape)) >= x * x / 2 + d * (1 - root**3 + log_v))

    alpha = alpha.eval()
    raised = _redrawn(propose, shape, where(alpha < 1, alpha + 1, alpha) - 1 / 3)
    return where(alpha < 1, raised - source.standard_exponential(shape) / alpha, raised)


def _log_factorial(k: Array) -> Array:
    """Stirling's series at `k + 9`, where it is good to 1e-11, brought back down."""
    z = k + 9
    series = (1 / 12 - (1 / 360 - (1 / 1260 - 1 / 1680 / z**2) / z**2) / z**2) / z
    skipped = math.prod([k + step for step in range(2, 9)], start=k + 1)
    return (z - 0.5) * log(z) - z + math.log(math.tau) / 2 + series - log(skipped)


def _under_hat(source: Source, shape: Shape, a: Array, b: Array, centre: Array) -> tuple[Array, Array]:
    """Candidate counts, and the logarithm of a random height under their hat (Hörmann, 1993)."""
    u = source.random(shape) - 0.5
    margin = 0.5 - abs(u)
    return floor((2 * a / margin + b) * u + centre), log(source.random(shape) / (a / margin**2 + b))


def _inverted(source: Source, shape: Shape, chance: Array, growth: Callable[[int], Array]) -> Array:
    """Counts, from the chance of 0 and the ratio of each count's chance to that of the one before."""
    left, counts = source.random(shape), zeros(shape, device=chance.device)
    for count in range(1, _SMALL_COUNTS + 1):
        left = left - chance
        counts, chance = counts + ((left >= 0) & (chance > 0)), chance * growth(count)
        if count % 8 == 0 and not (eval(left, counts, chance)[0] >= 0).any():
            break
    return counts


def _by_mean(mean: Array, small: Callable[[], Array], large: Callable[[], Array]) -> Array:
    """Each method runs only if some element needs it."""
    is_small = mean < _SMALL_MEAN
    if is_small.all():
        return small()
    return where(is_small, small(), large()) if is_small.any() else large()


def poisson(source: Source, shape: Shape, lam: Array) -> Array:
    def propose(shape: Shape, mean: Array) -> tuple[Array, Array]:
        b = 0.931 + 2.53 * sqrt(mean)
        k, height = _under_hat(source, shape, 0.02483 * b - 0.059, b, mean + 0.43)
        chance = k * log(mean) - mean - _log_factorial(k)
        return k, (k < 0) | (height + log(1.1239 + 1.1328 / (b - 3.4)) > chance)

    return _by_mean(
        lam,
        lambda: _inverted(source, shape, exp(-minimum(lam, _SMALL_MEAN)), lambda k: minimum(lam, _SMALL_MEAN) / k),
        lambda: _redrawn(propose, shape, maximum(lam, _SMALL_MEAN)),
    )


def binomial(source: Source, shape: Shape, n: Array, p: Array) -> Array:
    def propose(shape: Shape, n: Array, p: Array) -> tuple[Array, Array]:
        deviation, mode = sqrt(n * p * (1 - p)), floor((n + 1) * p)
        b = 1.15 + 2.53 * deviation
        k, height = _under_hat(source, shape, 0.0248 * b + 0.01 * p - 0.0873, b, n * p + 0.5)
        ways = _log_factorial(mode) + _log_factorial(n - mode) - _log_factorial(k) - _log_factorial(n - k)
        too_high = height + log((2.83 + 5.1 / b) * deviation) > ways + (k - mode) * log(p / (1 - p))
        return k, (n * p >= _SMALL_MEAN) & ((k < 0) | (k > n) | too_high)

    rarer = minimum(p, 1 - p)
    counts = _by_mean(
        n * rarer,
        lambda: _inverted(source, shape, exp(n * log1p(-rarer)), lambda k: (n + (1 - k)) / k * rarer / (1 - rarer)),
        lambda: _redrawn(propose, shape, n, rarer),
    )
    return where(p > 0.5, n - counts, counts)
