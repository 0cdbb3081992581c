"""Small programs with ragged sizes that between them reach every kernel template. Each runs on NumPy and on us."""

import numpy as np
import scipy.special
from support import assert_close, awkward, sample

import ha_ndarray as ha

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


class Inputs:
    """Arrays of one library. `real`, `complex` and `whole` name the widest dtypes that the run uses."""

    def __init__(self, xp, real):
        self.xp, self.real, self.complex = xp, real, np.result_type(real, "complex64").name
        self.whole = f"int{8 * np.dtype(real).itemsize}"

    def __call__(self, *shape, dtype=None, seed=0):
        return self.xp.asarray(sample(shape, dtype or self.real, seed))

    def positions(self, count, stop):
        return self.xp.asarray(np.random.default_rng(1).integers(0, stop, count))

    def definite(self, count, size, dtype=None):
        a = sample((count, size, size), dtype or self.real)
        return self.xp.asarray(a + a.conj().mT + 16 * size * np.eye(size, dtype=a.dtype))

    def shuffled(self, count, size, dtype=None):
        """Well-conditioned matrices that need pivoting."""
        return self.definite(count, size, dtype)[:, np.random.default_rng(0).permutation(size)] / (16 * size)


@case
def maps(xp, given):
    a, b, row = given(19, 37), given(37, 19), given(37)
    yield a * 2 + row, -a.astype("int8") // 3
    yield a + b.T
    yield xp.where(a[1:, ::-2] > 0, a[:-1, ::-2], 1)
    yield given(3, 5, 7, dtype=given.complex).transpose(2, 0, 1) * 1j
    yield given(531, dtype="float16") + 1, given(531, dtype=given.complex) / 3j
    yield given(67)[given.positions(131, 67)]
    a[2:, 1:] += a[:-2, :-1]
    yield a
    yield ha.custom_op("a", "a + a")(row) if xp is ha else row + row


@case
def functions(xp, given):
    x, z, n = given(13), given(5, dtype=given.complex), given(13, dtype=given.whole)
    erf = ha.erf if xp is ha else scipy.special.erf
    yield xp.sin(x * 1e30), xp.exp(x), xp.tanh(x), xp.arctan(x), xp.log(abs(x)), abs(x) ** x, erf(x), x % 0.7
    yield xp.sqrt(z), xp.cosh(z)
    yield n << n[::-1], n % (n // 50)


@case
def remainders(xp, given):
    divisors = xp.arange(1, 38, dtype=given.real)
    yield (divisors[:, None] * xp.asarray([1, 3, 7, 2**22 - 1, 2**23 - 3, 2**70], given.real)) % divisors[:, None]


@case
def reductions(xp, given):
    a = given(7, 333)
    yield a.sum(axis=1)
    yield given(71, 45).max(axis=0)
    yield a.argmin(axis=1)
    yield given(40_003, dtype="int8").sum()
    yield given(5, 3, 67)[:, :, 1:].sum(axis=(0, 2))
    yield given(3, 150, dtype=given.complex).sum(axis=1)
    e = xp.exp(a - a.max(axis=1, keepdims=True))
    yield e / e.sum(axis=1, keepdims=True)
    yield a.var(axis=1)
    yield given(1101, 3).sum(axis=0)
    yield (given(9, 1, 5) * given(11, 5)).sum(axis=2).argmax(axis=1)


@case
def scans(xp, given):
    yield given(5, 37).cumsum(axis=1)
    yield xp.cumsum(given(4301, dtype=given.whole), dtype=given.whole)
    yield given(2, 71, 7).cumsum(axis=1)
    yield given(16_403, dtype="int8").cumsum(dtype="int8")
    yield given(69, 5, dtype=given.complex).cumsum(axis=0)


@case
def selections(xp, given):
    yield xp.flatnonzero(given(2101, dtype="bool"))
    yield xp.searchsorted(xp.arange(-99, 99, 3, dtype=given.whole), given(75, dtype=given.whole))
    a, at = given(23), given.positions(201, 23)
    a[at] = given(201)
    yield a
    xp.subtract.at(a, at, given(201))
    yield a
    bits = given(2, dtype=given.whole)
    xp.bitwise_xor.at(bits, at // 20, given(201, dtype=given.whole))
    yield bits


@case
def tallies(xp, given):
    at = given.positions(1101, 13)
    yield xp.bincount(at)
    yield xp.bincount(at[:41] * 50)
    for ufunc in (xp.add, xp.maximum):
        totals = given(13)
        ufunc.at(totals, at, given(1101))
        yield totals


@case
def sorts(xp, given):
    yield xp.argsort(xp.asarray(awkward((9, 13), given.real)), stable=True)
    yield xp.argsort(given(3, 77, dtype="int8"), stable=True)
    yield xp.sort(given(301, dtype="float16"))
    yield xp.argsort(given(6151, dtype="int16"), stable=True)


@case
def products(xp, given):
    yield xp.maximum(given(37, 41) @ given(41, 35), 0)
    yield given(2, 19, 33).mT @ given(2, 17, 19).mT
    yield given(35, 3, 5) @ given(35, 5, 3)
    yield given(17, 601, dtype="int8") @ given(601, 18, dtype="int8")
    yield given(18, 17, dtype=given.complex) @ given(17, 19, dtype=given.complex)


@case
def factorisations(xp, given):
    yield xp.linalg.solve(given.shuffled(19, 3), given(19, 3, 2))
    yield xp.linalg.inv(given.shuffled(2, 11))
    yield xp.linalg.det(given.shuffled(2, 9))
    yield xp.linalg.cholesky(given.definite(2, 10, given.complex))


@case
def rotations(xp, given):
    yield xp.linalg.svdvals(given(131, 2, 3))
    yield xp.linalg.eigvalsh(given(131, 3, 3, dtype=given.complex))


@case
def large_factorisations(xp, given):
    size = 89 if given.real == "float32" else 67  # too large for 32 KB of local memory
    yield xp.linalg.solve(given.shuffled(1, size), given(1, size, 3))
    yield xp.linalg.cholesky(given.definite(1, size))


@case
def transforms(xp, given):
    yield xp.fft.fft(given(3, 105, dtype=given.complex))
    yield xp.fft.rfft(given(3, 61), 64)
    yield xp.fft.irfft(given(9, 3, dtype=given.complex), 17, axis=0)
    yield xp.fft.ifft(given(2310, dtype=given.complex))


@case
def draws(xp, given):
    """A stream does not depend on how many are drawn, so this compares two launches of ours."""
    count, rng = 37 if xp is ha else 64, ha.random.default_rng
    results = [rng(0).standard_normal(count, given.real), rng(0).standard_gamma(0.7, count, given.real)]
    if given.real == "float64":
        results += [rng(0).poisson(30, count), rng(0).binomial(100, 0.25, count)]
    yield tuple(drawn if xp is ha else drawn.numpy()[:37] for drawn in results)


@case
def windows(xp, given):
    if given.real == "float64":
        yield xp.kaiser(13, 9.5)


@case
def taped_maps(xp, given):
    a, b, row, z = given(19, 37), given(37, 19), given(37), given(3, 5, 7, dtype=given.complex)
    yield a * 2 + row, -a.astype("int8") // 3, a + b.T, xp.where(a[1:, ::-2] > 0, a[:-1, ::-2], 1)
    yield z.transpose(2, 0, 1) * 1j, given(41, 3) - given(3), given(9, 1) * given(20), xp.tanh(given(601)[::-1])
    yield xp.arange(77), xp.roll(a, 3, 1), xp.concatenate([given(5, dtype="int16"), given(40, dtype="int16")[::2]])
    a[2:, 1:] += a[:-2, :-1]
    a[:, -1] = a[:, -2]
    a[3, 4], a[5] = row[7], 0
    yield a, a[a > 0], xp.asarray([1, 2, 3], given.whole)


@case
def taped_folds(xp, given):
    a, z = given(7, 333), given(3, 50, dtype=given.complex)
    yield a.sum(axis=1), a.max(axis=0), a.argmin(axis=1), given(2101).sum(), z.sum(axis=1), (a > 3).any(axis=0)
    yield given(5, 3, 67)[:, :, 1:].sum(axis=(0, 2)), given(301, 3).min(axis=1), given(5, 37).cumsum(axis=1)
    yield xp.cumsum(given(1101, dtype=given.whole), dtype=given.whole), z.cumsum(axis=0)
    yield given(9, 11) @ given(11, 18), given(9, 21) @ given(7, 21).T, a @ given(333), given(7) @ a, z[0] @ z[1]
    yield given(2, 1, 3, 4) @ given(3, 4, 5)


@case
def taped_positions(xp, given):
    a, at = given(23), given.positions(201, 23)
    yield a[at], given(9, 4, dtype=given.complex)[at[:11] % 9, 1:], xp.flatnonzero(given(701, dtype="bool"))
    a[at] = given(201)
    mask = a > 0
    a[mask] = a[mask][::-1]
    yield a


@case
def taped_order(xp, given):
    a, whole = given(3, 43), given(21, dtype="int16")
    yield xp.sort(a), xp.argsort(a[:, ::-2], axis=0, kind="stable"), xp.sort(whole), xp.sort(given(9, dtype="bool"))
    yield xp.searchsorted(xp.sort(a[0]), a[1:]), xp.searchsorted(xp.sort(whole), whole, "right")


def check(name, real):
    for got, want in zip(*(CASES[name](xp, Inputs(xp, real)) for xp in (ha, np)), strict=True):
        got, want = (each if isinstance(each, tuple) else (each,) for each in (got, want))
        ha.eval(*got)
        for mine, theirs in zip(got, want, strict=True):
            assert_close(mine, theirs, epsilons=64)
