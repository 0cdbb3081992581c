"""Prints the worst error of each math function, in units in the last place, on the default device.

docs/accuracy.md describes the arguments and the references.
"""

import argparse
import itertools
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import mpmath
import numpy as np
import scipy.special

import ha_ndarray as ha

WIDER = {"float16": "d", "float32": "d", "float64": "g", "complex64": "D", "complex128": "G"}
HAS_LONG_DOUBLE = np.finfo(np.longdouble).nmant > np.finfo(np.float64).nmant
MPMATH_SHARE = 40  # it gets one point in this many
COMPLEX_SHARE = 4
HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16)
HALVES[np.isnan(HALVES)] = np.nan  # C's hypot and pow treat signalling NaNs apart
PARTNERS_AT_ONCE = 16
# The float32 and the float64 that are nearest to a multiple of pi / 2.
HARDEST_ANGLES = [16367173 * 2.0**72, 6381956970095103 * 2.0**797]

_mpmath_lock = threading.Lock()  # its precision is global


class Sweep:
    """Draws the arguments for one dtype. They are shuffled, so each vector holds very different magnitudes."""

    def __init__(self, dtype: np.dtype, points: int) -> None:
        self.dtype, self.points = dtype, points
        self.info = np.finfo(dtype)
        self.rng = np.random.default_rng(0)
        self.log_range = -float(np.log(self.info.smallest_subnormal))

    def uniform(self, low: float, high: float) -> np.ndarray:
        return self.rng.uniform(low, high, self.points)

    def everywhere(self) -> np.ndarray:
        """Uniform in the bits: every binade is as likely, that of the subnormal numbers too."""
        values = np.frombuffer(self.rng.bytes(self.points * self.info.dtype.itemsize), self.info.dtype)
        return np.where(np.isfinite(values), values, 1)

    def near(self, centre: float | np.ndarray) -> np.ndarray:
        return centre + self.uniform(-1, 1) * 2 ** self.uniform(-self.info.nmant, 0)

    def among(self, *parts: np.ndarray) -> np.ndarray:
        return np.choose(self.rng.integers(len(parts), size=self.points), parts).astype(self.info.dtype)

    def mixed(self, *parts: np.ndarray) -> np.ndarray:
        extreme = np.where(self.uniform(0, 1) < 0.5, self.info.tiny, self.info.max / 4) * self.uniform(-4, 4)
        return self.among(self.everywhere(), self.near(0), extreme, *parts)

    def exponents(self) -> list[np.ndarray]:
        edge = self.rng.choice([np.log(self.info.max), np.log(self.info.tiny), self.info.maxexp], self.points)
        return [self.mixed(self.uniform(-3, 3), self.uniform(-1.5, 1.5) * self.log_range, self.near(edge))]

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
        return [first, self.among(self.everywhere(), first * self.uniform(-4, 4), first * self.near(-1))]

    def powers(self) -> list[np.ndarray]:
        (base,) = self.positives()
        spanning = self.uniform(-1, 1) * self.log_range / np.log(base)
        exponent = self.among(self.uniform(-4, 4), spanning, spanning, np.rint(spanning))
        return [np.where((exponent == np.rint(exponent)) & (self.uniform(0, 1) < 0.5), -base, base), exponent]

    def logarithms(self) -> list[np.ndarray]:
        """Also where the first is as small as the exponential of the second, so that both matter."""
        second = self.mixed(self.uniform(-4, 4), self.uniform(-2 * self.info.nmant, 0))
        small = self.uniform(0, 1) * self.rng.choice([2, np.e], self.points) ** second
        return [self.among(self.everywhere(), second + self.uniform(-9, 9), small), second]

    def two_positives(self) -> list[np.ndarray]:
        return self.positives() + self.positives()

    def joined(self, real: np.ndarray, imag: np.ndarray) -> np.ndarray:
        return np.stack([real, imag], axis=1).astype(self.info.dtype).view(self.dtype).ravel()

    def plane(self) -> list[np.ndarray]:
        """Each part is hard for some real function, or the number is near the unit circle, or that around -1."""
        real, imag = (self.among(*self.around_one(), *self.exponents(), *self.angles()) for _ in range(2))
        circle = self.near(1) * np.exp(4j * self.near(0)) - self.rng.integers(2, size=self.points)
        return [np.where(self.uniform(0, 1) < 0.2, circle.astype(self.dtype), self.joined(real, imag))]

    def square(self) -> list[np.ndarray]:
        return [self.joined(self.uniform(-2, 2), self.uniform(-2, 2))]

    def two_squares(self) -> list[np.ndarray]:
        return self.square() + self.square()

    def moderate_pairs(self) -> list[np.ndarray]:
        """No product or quotient of the two leaves the range."""
        reach = self.info.maxexp / 3
        return [(z * 2 ** self.uniform(-reach, reach)).astype(self.dtype) for z in self.two_squares()]

    def specials(self, arity: int) -> list[np.ndarray]:
        info = self.info
        sizes = np.array([0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, 3, *HARDEST_ANGLES, info.max, np.inf])
        return list(np.array(list(itertools.product([*sizes, *-sizes, np.nan], repeat=arity)), self.dtype).T)


def _erfs(name: str) -> Callable[[np.ndarray], np.ndarray]:
    """SciPy has no long double. Its doubles are kept where they are exact: at zero, the limits and NaN."""

    def reference(x: np.ndarray) -> np.ndarray:
        if x.dtype == np.float64:
            return getattr(scipy.special, name)(x)
        x = x[: max(len(x) // MPMATH_SHARE, 100)].astype(np.float64)
        values = getattr(scipy.special, name)(x).astype(np.longdouble)
        with _mpmath_lock, mpmath.workprec(80):
            for at in np.flatnonzero((x != 0) & (abs(x) < 30)):
                values[at] = str(getattr(mpmath, name)(x[at]))
        return values

    return reference


def _log1p(z: np.ndarray) -> np.ndarray:
    """NumPy rounds a complex 1 + z."""
    if z.dtype.kind == "f":
        return np.log1p(z)
    small = np.log1p(z.real * (2 + z.real) + z.imag**2) / 2 + 1j * np.arctan2(z.imag, 1 + z.real)
    return np.where(abs(z) < 0.5, small, np.log(z - (-1 + 0j)))  # this way keeps the sign of a zero part


class Function(NamedTuple):
    real: Callable[[Sweep], list[np.ndarray]]
    complex: Callable[[Sweep], list[np.ndarray]] | None = None
    ours: Callable[..., Any] | None = None  # by default, these two are ours and NumPy's of the same name
    reference: Callable[..., np.ndarray] | None = None


def _raised_to(exponent: int) -> Function:
    """These exponents have formulas of their own."""
    return Function(Sweep.around_one, None, lambda x: x**exponent, lambda x: x**exponent)


FUNCTIONS = {
    "add": Function(Sweep.sides, Sweep.moderate_pairs),
    "subtract": Function(Sweep.sides, Sweep.moderate_pairs),
    "multiply": Function(Sweep.sides, Sweep.moderate_pairs),
    "divide": Function(Sweep.sides, Sweep.moderate_pairs),
    "fmod": Function(Sweep.sides),
    "remainder": Function(Sweep.sides),
    "absolute": Function(Sweep.around_one, Sweep.plane),
    "sqrt": Function(Sweep.positives, Sweep.plane),
    "cbrt": Function(Sweep.around_one),
    "hypot": Function(Sweep.sides),
    "power": Function(Sweep.powers, Sweep.two_squares),
    "x ** 3": _raised_to(3),
    "x ** 4": _raised_to(4),
    "exp": Function(Sweep.exponents, Sweep.plane),
    "exp2": Function(Sweep.exponents, Sweep.square),
    "expm1": Function(Sweep.exponents, Sweep.plane),
    "log": Function(Sweep.positives, Sweep.plane),
    "log2": Function(Sweep.positives, Sweep.plane),
    "log10": Function(Sweep.positives, Sweep.plane),
    "log1p": Function(Sweep.around_one, Sweep.plane, reference=_log1p),
    "logn": Function(Sweep.two_positives, reference=lambda base, x: np.log(x) / np.log(base)),
    "logaddexp": Function(Sweep.logarithms),
    "logaddexp2": Function(Sweep.logarithms),
    "sin": Function(Sweep.angles, Sweep.plane),
    "cos": Function(Sweep.angles, Sweep.plane),
    "tan": Function(Sweep.angles, Sweep.plane),
    "arcsin": Function(Sweep.around_one, Sweep.plane),
    "arccos": Function(Sweep.around_one, Sweep.plane),
    "arctan": Function(Sweep.around_one, Sweep.plane),
    "arctan2": Function(Sweep.sides),
    "sinh": Function(Sweep.exponents, Sweep.plane),
    "cosh": Function(Sweep.exponents, Sweep.plane),
    "tanh": Function(Sweep.deviations, Sweep.plane),
    "arcsinh": Function(Sweep.around_one, Sweep.plane),
    "arccosh": Function(Sweep.positives, Sweep.plane),
    "arctanh": Function(Sweep.around_one, Sweep.plane),
    "deg2rad": Function(Sweep.around_one),
    "rad2deg": Function(Sweep.around_one),
    "erf": Function(Sweep.deviations, reference=_erfs("erf")),
    "erfc": Function(Sweep.deviations, reference=_erfs("erfc")),
}


def batches(name: str, dtype: np.dtype, points: int) -> Iterator[list[np.ndarray]]:
    """The arguments of each call. In float16 every number meets one partner for each 65,536 points."""
    function = FUNCTIONS[name]
    if dtype.kind == "c":
        assert function.complex
        yield function.complex(Sweep(dtype, points // COMPLEX_SHARE))
        return
    drawn = function.real(Sweep(dtype, 1 if dtype == np.float16 else points))
    specials = Sweep(dtype, 1).specials(len(drawn))
    if dtype != np.float16:
        yield [np.concatenate(parts) for parts in zip(specials, drawn, strict=True)]
    elif len(drawn) == 1:
        yield [HALVES]
    else:
        yield specials
        rng = np.random.default_rng(0)
        partners, shifts = rng.permutation(HALVES), rng.permutation(2**16)[: max(points >> 16, 1)]
        for some in np.split(shifts, range(PARTNERS_AT_ONCE, len(shifts), PARTNERS_AT_ONCE)):
            yield [np.tile(HALVES, len(some)), np.concatenate([np.roll(partners, shift) for shift in some])]


def distance(got: np.ndarray, exact: np.ndarray) -> np.ndarray:
    """A finite value may round across the overflow. Any other wrong infinity or NaN is infinitely far."""
    largest = np.finfo(got.dtype).max
    finite = abs(np.clip(got, -largest, largest) - np.clip(exact, -largest, largest))
    same = (got == exact) | (np.isnan(got) & np.isnan(exact))
    return np.where(same, 0, np.where(np.isfinite(exact) & ~np.isnan(got), finite, np.inf))


def errors(name: str, arguments: list[np.ndarray], got: np.ndarray) -> np.ndarray:
    """In ulp, for the leading points at least."""
    wide = [x.astype(WIDER[x.dtype.name]) for x in arguments]
    exact = (FUNCTIONS[name].reference or getattr(np, name))(*wide)
    got, info = got[: len(exact)], np.finfo(got.dtype)
    size = abs(exact)
    if got.dtype.kind == "c":
        error = np.hypot(distance(got.real, exact.real), distance(got.imag, exact.imag))
        error = np.where(np.isfinite(exact), error, 0)  # the reference itself has overflowed
    else:
        wrong_zero = (exact == 0) & ((got != 0) | (np.signbit(got) != np.signbit(exact)))
        error = np.where(wrong_zero, np.inf, distance(got, exact))
    if name.startswith("logaddexp"):
        larger = np.maximum(*wide)
        size = np.fmax(size, np.fmax(abs(larger), exact - larger))  # the two terms can cancel, in NumPy as here
    _, exponent = np.frexp(np.fmax(np.fmin(size, info.max), info.tiny))
    return np.ldexp(error, info.nmant + 1 - exponent)


def worst_error(name: str, dtype: str, points: int) -> float | None:
    """None where the function takes no such dtype."""
    if np.dtype(dtype).kind == "c" and not FUNCTIONS[name].complex:
        return None
    ours = FUNCTIONS[name].ours or getattr(ha, name)
    with np.errstate(all="ignore"):
        return max(
            float(errors(name, arguments, ours(*map(ha.asarray, arguments)).numpy()).max())
            for arguments in batches(name, np.dtype(dtype), points)
        )


def main() -> None:
    doubles = HAS_LONG_DOUBLE and ha.default_device().target.has_float64
    dtypes = [dtype for dtype, wider in WIDER.items() if doubles or wider in "dD"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FUNCTIONS), help="functions to sweep; all by default")
    parser.add_argument("--dtypes", nargs="+", default=dtypes, choices=dtypes)
    parser.add_argument("--points", type=int, default=2**20, help="for each function and dtype")
    options = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = [[pool.submit(worst_error, n, dtype, options.points) for dtype in options.dtypes] for n in options.names]
        print(f"Worst error in ulp on {ha.default_device().name}\n")
        print(f"| function | {' | '.join(options.dtypes)} |\n|---|{'--:|' * len(options.dtypes)}")
        for name, row in zip(options.names, rows, strict=True):
            cells = ["" if job.result() is None else f"{job.result():.2f}" for job in row]
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
