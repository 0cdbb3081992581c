"""Where among `n` sorted values each of NumPy's methods finds quantile `q` (Hyndman and Fan, 1996).

Only operators and ufuncs are used, so `n` and `q` may be numbers, NumPy's arrays or ours. The order of the
operations decides how a rank is rounded, and so which side of a jump it falls on.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

# A whole rank, which may be out of range, and the weight of the value after it; None where that is never used.
type Place = tuple[Any, Any]


def _between(rank: Any) -> Place:
    return np.floor(rank), rank - np.floor(rank)


def _plotting_position(alpha: float, beta: float) -> Callable[[Any, Any], Place]:
    return lambda n, q: _between(n * q + (alpha + q * (1 - alpha - beta)) - 1)


def _averaged_inverted_cdf(n: Any, q: Any) -> Place:
    rank, fraction = _between(n * q - 1)
    return rank, (np.ceil(fraction) + 1) / 2


def _midpoint(n: Any, q: Any) -> Place:
    rank, fraction = _between((n - 1) * q)
    return rank, np.ceil(fraction) / 2


METHODS: dict[str, Callable[[Any, Any], Place]] = {
    "inverted_cdf": lambda n, q: (np.ceil(n * q - 1), None),
    "averaged_inverted_cdf": _averaged_inverted_cdf,
    "closest_observation": lambda n, q: (np.rint(n * q) - 1, None),
    "interpolated_inverted_cdf": _plotting_position(0, 1),
    "hazen": _plotting_position(0.5, 0.5),
    "weibull": _plotting_position(0, 0),
    "linear": lambda n, q: _between((n - 1) * q),
    "median_unbiased": _plotting_position(1 / 3, 1 / 3),
    "normal_unbiased": _plotting_position(3 / 8, 3 / 8),
    "lower": lambda n, q: (np.floor((n - 1) * q), None),
    "higher": lambda n, q: (np.ceil((n - 1) * q), None),
    "midpoint": _midpoint,
    "nearest": lambda n, q: (np.rint((n - 1) * q), None),
}
