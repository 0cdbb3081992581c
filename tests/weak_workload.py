"""Every family of operation on a device without float64: NumPy's result, or TypeError if that has doubles."""

import numpy as np
from elementwise_support import check, scattered
from support import assert_close, sample
from test_elementwise import all_calls

import ha_ndarray as ha

# `a` is a matrix, `v` a vector, `s` an invertible matrix, `at` positions in `v`, and `f` is float32.
CALLS = """
a.sum(0); a.prod(1); a.max(); a.argmin(1); a.any(0); xp.count_nonzero(a); xp.ptp(a, 0); xp.nansum(a); xp.nanmax(a, 1)
a.mean(); a.var(0); a.std(1, ddof=1); a.mean(dtype=f); a.var(dtype=f); a.std(dtype=f); xp.nanmean(a); xp.nanvar(a, 0)
xp.nanmean(a, dtype=f); xp.nanstd(a, dtype=f); xp.average(v, weights=abs(v)); xp.average(a, 0); xp.trace(a)
xp.cov(a, dtype=f); xp.corrcoef(a, dtype=f); xp.cov(a); xp.nanargmax(a); xp.add.reduce(a, 1, initial=3); a.cumsum(1)
v[:5].cumprod(); xp.nancumsum(v); xp.maximum.accumulate(v); xp.diff(a, 2); xp.ediff1d(v); xp.gradient(v)
xp.gradient(v, 0.5, edge_order=2); xp.trapezoid(v); xp.trapezoid(v, dx=0.1); xp.unwrap(v); xp.unwrap(v, period=7)
xp.interp(v, xp.sort(v), v); xp.convolve(v, v[:5]); xp.correlate(v, v[:3], "full"); xp.sort(a)
a.argsort(0, stable=True); xp.partition(v, 3)[3]; xp.lexsort(a); xp.searchsorted(xp.sort(v), v)
xp.searchsorted(xp.sort(v), 2); xp.searchsorted(xp.sort(v), 0.3); xp.digitize(v, xp.sort(v)); xp.digitize(v, [-1, 0, 4])
xp.digitize(v, [-1.5, 0.1]); xp.unique(v, return_counts=True); xp.isin(a, v); xp.isin(a, [1, 2]); xp.union1d(a, v)
xp.setdiff1d(a, v); xp.nonzero(a > 0); v[v > 0]; v[at]; xp.repeat(v[:19], at[:19]); xp.roll(a, 3); xp.delete(v, [1, 4])
xp.median(a, 0); xp.nanmedian(v); xp.quantile(v, 0.3); xp.percentile(a, 30, 1); xp.nanquantile(a, 0.7, 0)
xp.quantile(v, [0.1, 0.9], method="nearest"); xp.quantile(v, 0.3, method="lower"); xp.quantile(v, f([0.25, 0.5]))
xp.quantile(v, 0.3, method="median_unbiased"); xp.nanpercentile(v, 20, method="higher"); xp.bincount(at)
xp.bincount(at, v); xp.histogram(v, 5); xp.histogram(v, 4, (-3, 3)); xp.histogram(v, [-9, 0, 2, 50])
xp.histogram(v, 5, weights=v); xp.histogram(v, f([-2, 0, 3]), density=True); xp.histogram2d(v, v[::-1], 3); a @ a.T
a @ a[0]; v @ v; xp.einsum("ij,kj,k->i", a, a, a[:, 0]); xp.outer(v, v); xp.kron(s, s); xp.cross(v[:3], v[3:6])
xp.linalg.inv(s); xp.linalg.solve(s, s[0]); xp.linalg.det(s); xp.linalg.slogdet(s); xp.linalg.cholesky(s @ s.T)
xp.linalg.norm(a); xp.linalg.norm(v, 3); xp.linalg.norm(a, 2); xp.linalg.norm(v, 0); xp.linalg.matrix_power(s, 3)
xp.linalg.svdvals(a); xp.linalg.pinv(s); xp.linalg.qr(s); xp.linalg.eigvalsh(s); xp.linalg.matrix_rank(s)
xp.linalg.cond(s); xp.linalg.lstsq(s, s[0])[0]; xp.polyval(v[:3], v); xp.polymul(v[:3], v[:4]); xp.vander(v[:4])
xp.fft.fft(v); xp.fft.rfft2(a); xp.fft.irfft(v, norm="ortho"); xp.fft.ifftn(a); xp.fft.hfft(v); xp.fft.fftshift(a)
xp.exp(v / 64); xp.sqrt(abs(v)); v * 0.1; v // 3; v % 3; v**2; abs(v) ** 0.3; v > 0.1; v == 2.0; v < 1e300; xp.sinc(v)
xp.round(v, 1); xp.round(v, -1); xp.clip(v, -1, 2); xp.clip(v, -0.5, 0.5); xp.where(v > 0, v, 0)
xp.where(v > 0, v, 0.5); xp.isclose(v, v[::-1]); xp.isclose(v, 1.5); xp.nan_to_num(v); xp.angle(v, deg=True); xp.fix(v)
xp.ldexp(v, 2); xp.sign(v); xp.isposinf(v); xp.logical_and(v, 0.5); xp.select([v > 0], [v], 1)
xp.piecewise(v, [v > 0], [1.5, 2]); xp.tril(a); xp.pad(a, 2, "mean"); xp.pad(a, 2, "linear_ramp")
xp.pad(v, 3, "median"); xp.pad(v, 2, constant_values=1.5); xp.insert(v, 2, 1.5); xp.append(v, v); xp.full_like(v, 2.5)
xp.concatenate([a, a]); xp.diag(v); xp.trim_zeros(v); xp.linspace(0, 1, 11, dtype=v.dtype); xp.linspace(v[0], v[1], 7)
xp.linspace(v[:2], v[2:4], 7, dtype=f); xp.arange(0.5, 9, 1.25, dtype=v.dtype); xp.logspace(0, 2.1, 5, dtype=v.dtype)
xp.geomspace(1, 9.5, 5, dtype=v.dtype); xp.eye(3, dtype=v.dtype); xp.tri(3, dtype=v.dtype); xp.indices((2, 3), v.dtype)
xp.asarray([1.5, 2], v.dtype); xp.linspace(0, 1, 11); xp.hanning(9); xp.fft.fftfreq(8); xp.unravel_index(at, (5, 5))
xp.tril_indices(4)
"""
# NumPy takes doubles on the way from integers to these results, so they may be refused too.
THROUGH_DOUBLES = """
xp.unwrap(v, period=7); xp.searchsorted(xp.sort(v), 0.3)
xp.digitize(v, [-1.5, 0.1]); xp.linalg.matrix_rank(s); xp.round(v, -1)
xp.isclose(v, v[::-1]); xp.isclose(v, 1.5); xp.pad(a, 2, "mean"); xp.pad(v, 3, "median")
xp.logspace(0, 2.1, 5, dtype=v.dtype); xp.geomspace(1, 9.5, 5, dtype=v.dtype)
"""


def _calls(text):
    return text.strip().replace("\n", "; ").split("; ")


def _outputs(result):
    return result if isinstance(result, tuple) else (result,)


def _evaluate(call, xp, dtype):
    s = (np.sign(sample((5, 5))) + 9 * np.eye(5)).astype(dtype)
    arrays = {"a": sample((7, 9), dtype), "v": sample(23, dtype), "s": s, "at": np.arange(23) ** 2 % 23}
    return _outputs(eval(call, {"xp": xp, "f": np.float32} | {name: xp.asarray(x) for name, x in arrays.items()}))


def _draws(dtype):
    """NumPy's streams are other than ours, so each comes with its mean and standard deviation."""
    rng, count = ha.random.default_rng(0), 201
    if dtype == "int32":
        yield rng.integers(0, 100, count, dtype), 49.5, 29
        yield rng.permutation(count), 100, 0
        yield rng.choice(100, count), 49.5, 29
    else:
        yield rng.random(count, dtype), 0.5, 0.29
        yield rng.standard_normal(count, dtype), 0, 1
        yield rng.standard_exponential(count, dtype), 1, 1
        yield rng.standard_gamma(4, count, dtype), 4, 2


def faults(dtype):
    for each in {"float32": ["float16", "float32", "complex64"], "int32": ["int8", "int32", "uint64"]}[dtype]:
        check(all_calls(each, *(scattered(each, 21, seed) for seed in (0, 1))))
    for drawn, mean, deviation in _draws(dtype):
        assert abs(drawn.numpy().mean() - mean) <= 4 * deviation / drawn.size**0.5
    for call in _calls(CALLS):
        want = _evaluate(call, np, dtype)
        try:
            for mine, theirs in zip(_evaluate(call, ha, dtype), want, strict=True):
                assert_close(mine, theirs, epsilons=64)
        except (TypeError, AssertionError) as error:
            has_doubles = any(np.asarray(each).dtype.char in "dD" for each in want)
            has_doubles |= dtype == "int32" and call in _calls(THROUGH_DOUBLES)
            if not (has_doubles and isinstance(error, TypeError) and "float64" in str(error)):
                yield f"{call} of {dtype}: {error!r}"
