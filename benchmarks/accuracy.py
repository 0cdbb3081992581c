"""Prints the worst error of each real function, in units in the last place, on the default device.

The reference for float32 is float64. That for float64 is x86's 80-bit long double, or mpmath on fewer
points where NumPy lacks the function or the type.
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import mpmath
import numpy as np
import scipy.special

import ha_ndarray as ha

MPMATH_SHARE = 40  # it gets one point in this many
HAS_LONG_DOUBLE = np.finfo(np.longdouble).nmant > np.finfo(np.float64).nmant


class Sweep:
    """Draws the arguments for one dtype. They are shuffled, so each vector holds very different magnitudes."""

    def __init__(self, dtype: str, points: int) -> None:
        self.dtype, self.points = np.dtype(dtype), points
        self.info = np.finfo(dtype)
        self.rng = np.random.default_rng(0)
        self.log_range = -float(np.log(self.info.smallest_subnormal))

    def uniform(self, low: float, high: float) -> np.ndarray:
        return self.rng.uniform(low, high, self.points)

    def everywhere(self) -> np.ndarray:
        """Uniform in the bits: every binade is as likely, that of the subnormal numbers too."""
        values = np.frombuffer(self.rng.bytes(self.points * self.dtype.itemsize), self.dtype)
        return np.where(np.isfinite(values), values, 1)

    def near(self, centre: float | np.ndarray) -> np.ndarray:
        return centre + self.uniform(-1, 1) * 2 ** self.uniform(-self.info.nmant, 0)

    def mixed(self, *parts: np.ndarray) -> np.ndarray:
        pool = np.concatenate([self.everywhere(), self.near(0), *parts])
        return self.rng.choice(pool, self.points).astype(self.dtype)

    def exponents(self) -> list[np.ndarray]:
        return [self.mixed(self.uniform(-3, 3), self.uniform(-1.5, 1.5) * self.log_range)]

    def positives(self) -> list[np.ndarray]:
        return [abs(self.mixed(self.uniform(0, 4), self.near(1)))]

    def around_one(self) -> list[np.ndarray]:
        return [self.mixed(self.uniform(-1, 1), self.uniform(-4, 4), self.near(1), self.near(-1))]

    def angles(self) -> list[np.ndarray]:
        wide = self.uniform(-1, 1) * 2 ** self.uniform(0, self.info.nmant)
        return [self.mixed(self.uniform(-7, 7), wide, np.rint(wide) * (np.pi / 2))]

    def deviations(self) -> list[np.ndarray]:
        return [self.mixed(self.uniform(-2, 2), self.uniform(-6, 6), self.uniform(0, self.log_range**0.5))]

    def sides(self) -> list[np.ndarray]:
        first = self.mixed(self.uniform(-4, 4))
        second = np.where(self.uniform(0, 1) < 0.3, self.everywhere(), first * self.uniform(-4, 4))
        return [first, second.astype(self.dtype)]

    def powers(self) -> list[np.ndarray]:
        (base,) = self.positives()
        spanning = self.uniform(-1, 1) * self.log_range / np.log(base)
        return [base, np.where(self.uniform(0, 1) < 0.3, self.uniform(-4, 4), spanning).astype(self.dtype)]


class Function(NamedTuple):
    arguments: Callable[[Sweep], list[np.ndarray]]
    exact: Callable[..., mpmath.mpf]


FUNCTIONS = {
    "exp": Function(Sweep.exponents, mpmath.exp),
    "exp2": Function(Sweep.exponents, lambda x: 2**x),
    "expm1": Function(Sweep.exponents, mpmath.expm1),
    "log": Function(Sweep.positives, mpmath.log),
    "log2": Function(Sweep.positives, lambda x: mpmath.log(x, 2)),
    "log10": Function(Sweep.positives, mpmath.log10),
    "log1p": Function(Sweep.around_one, mpmath.log1p),
    "power": Function(Sweep.powers, mpmath.power),
    "cbrt": Function(Sweep.positives, mpmath.cbrt),
    "hypot": Function(Sweep.sides, mpmath.hypot),
    "sin": Function(Sweep.angles, mpmath.sin),
    "cos": Function(Sweep.angles, mpmath.cos),
    "tan": Function(Sweep.angles, mpmath.tan),
    "arcsin": Function(Sweep.around_one, mpmath.asin),
    "arccos": Function(Sweep.around_one, mpmath.acos),
    "arctan": Function(Sweep.around_one, mpmath.atan),
    "arctan2": Function(Sweep.sides, mpmath.atan2),
    "sinh": Function(Sweep.exponents, mpmath.sinh),
    "cosh": Function(Sweep.exponents, mpmath.cosh),
    "tanh": Function(Sweep.deviations, mpmath.tanh),
    "arcsinh": Function(Sweep.around_one, mpmath.asinh),
    "arccosh": Function(Sweep.positives, mpmath.acosh),
    "arctanh": Function(Sweep.around_one, mpmath.atanh),
    "erf": Function(Sweep.deviations, mpmath.erf),
    "erfc": Function(Sweep.deviations, lambda x: mpmath.erfc(max(-99, min(x, 99)))),
}


def true_values(name: str, arguments: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The function's values, for the leading points at least, as their nearest numbers and the rest in ulp."""
    dtype = arguments[0].dtype
    ufunc = getattr(np, name, None) or getattr(scipy.special, name)
    if dtype == np.float32 or (HAS_LONG_DOUBLE and hasattr(np, name)):
        wide = ufunc(*[x.astype(np.float64 if dtype == np.float32 else np.longdouble) for x in arguments])
        nearest = wide.astype(dtype)
        return nearest, ((wide - nearest) / ulp(nearest)).astype(np.float64)
    nearest = ufunc(*[x[: len(x) // MPMATH_SHARE] for x in arguments])
    rest = np.zeros_like(nearest)
    with mpmath.workprec(80):
        for at in np.flatnonzero(np.isfinite(nearest) & np.isfinite(arguments).all(axis=0)[: len(nearest)]):
            exact = FUNCTIONS[name].exact(*[mpmath.mpf(x[at]) for x in arguments])
            nearest[at] = exact
            rest[at] = (exact - nearest[at]) / ulp(nearest[at])
    return nearest, rest


def ulp(values: np.ndarray) -> np.ndarray:
    return np.spacing(np.minimum(abs(values), np.finfo(values.dtype).max * 0.75))


def worst_errors(names: list[str], dtype: str, points: int) -> dict[str, float]:
    """Infinite for a function that gets an infinity or a NaN wrong."""
    worst = {}
    with np.errstate(all="ignore"):
        inputs = [FUNCTIONS[name].arguments(Sweep(dtype, points)) for name in names]
        results = [getattr(ha, name)(*arguments) for name, arguments in zip(names, inputs, strict=True)]
        ha.eval(*results)
        for name, arguments, result in zip(names, inputs, results, strict=True):
            nearest, rest = true_values(name, arguments)
            got = result.numpy()[: len(nearest)]
            same_special = ~np.isfinite(nearest) & ((got == nearest) | (np.isnan(got) & np.isnan(nearest)))
            errors = np.where(same_special, 0, abs((got - nearest) / ulp(nearest) - rest))
            worst[name] = float(np.where(np.isnan(errors), np.inf, errors).max())
    return worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FUNCTIONS), help="functions to sweep; all by default")
    parser.add_argument("--points", type=int, default=1_000_000, help="for each function and dtype")
    options = parser.parse_args()
    device = ha.default_device()
    dtypes = ["float32", "float64"] if device.target.has_float64 else ["float32"]
    columns = [worst_errors(options.names, dtype, options.points) for dtype in dtypes]
    print(f"Worst error in ulp on {device.name}\n")
    print(f"| function | {' | '.join(dtypes)} |\n|---|{'---:|' * len(dtypes)}")
    for name in options.names:
        print(f"| {name} | {' | '.join(f'{column[name]:.2f}' for column in columns)} |")


if __name__ == "__main__":
    main()
