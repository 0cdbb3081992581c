"""Awkward inputs for elementwise functions, and how close to NumPy each function must come."""

import numpy as np
import scipy.special
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays, from_dtype

import ha_ndarray as ha
from ha_ndarray.api import elementwise
from ha_ndarray.api.ufunc import Ufunc

NAMES = sorted({value.__name__ for value in vars(elementwise).values() if isinstance(value, Ufunc)})
APPROXIMATE = {
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "logaddexp", "logaddexp2", "erf", "erfc"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "power", "float_power", "cbrt", "hypot"),
    *("arcsin", "arccos", "arctan", "arctan2", "arcsinh", "arccosh", "arctanh"),
}
APPROXIMATE_IF_COMPLEX = {"absolute", "sign", "sqrt"}
# Which of two zeros these return differs between NumPy's own loops.
EITHER_ZERO = {"maximum", "minimum", "fmax", "fmin"}
WIDER = {"e": "d", "f": "d", "d": "g", "F": "D", "D": "G"}


def reference(name):
    return getattr(np, name, None) or getattr(scipy.special, name)


def special_values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        small = np.array([0, 1, 2, 3, 7, 12, 100, info.bits - 1, info.bits, -1, -2, -3, -100]).astype(dtype)
        return np.concatenate([small, np.array([info.min, info.min + 1, info.max // 3, info.max - 1, info.max], dtype)])
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, np.log(info.max) + 0.25, info.max, np.inf]
    sizes += [] if dtype.kind == "c" else [info.eps, 0.1, 1 - info.epsneg, 1.5, np.pi, 3, 10, 1000, 1 / info.eps]
    reals = np.array([*sizes, *(-float(size) for size in sizes), np.nan], info.dtype)
    return np.stack(all_pairs(reals), axis=1).view(dtype).ravel() if dtype.kind == "c" else reals


def all_pairs(values):
    return np.repeat(values, len(values)), np.tile(values, len(values))


def scattered(dtype, size, seed):
    """Neighbours of every magnitude, with moderate and special values among them."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "c":
        return scattered(np.finfo(dtype).dtype, 2 * size, seed).view(dtype)
    if dtype.kind == "b":
        return rng.random(size) < 0.5
    bits = np.frombuffer(rng.bytes(size * dtype.itemsize), dtype)
    if dtype.kind == "f":
        kinds = [np.where(np.isnan(bits), np.nan, bits), rng.normal(0, 1, size), rng.normal(0, 20, size)]
    else:
        kinds = [bits, bits >> rng.integers(0, 8 * dtype.itemsize, size, dtype)]
    return rng.choice(np.concatenate([*kinds, special_values(dtype)], dtype=dtype), size)


def operands(dtype):
    """A strategy for arrays whose length is no multiple of a vector's."""
    drawn = arrays(dtype, 11, elements=from_dtype(np.dtype(dtype)), fill=st.nothing())
    # Arithmetic turns signalling NaNs, which NumPy's loops disagree about, into quiet ones.
    drawn = drawn.map(lambda x: np.where(x != x, x + x, x))
    return st.builds(lambda x, seed: np.concatenate([x, scattered(dtype, 500, seed)]), drawn, st.integers(0, 2**32))


def check(calls):
    """Evaluates (name, *operands) calls together, since each kernel takes a build, and compares them with NumPy."""
    uploads = {id(x): ha.asarray(x) for _, *given in calls for x in given if isinstance(x, np.ndarray)}
    results = [as_tuple(getattr(ha, name)(*[uploads.get(id(x), x) for x in given])) for name, *given in calls]
    ha.eval(*[result for outputs in results for result in outputs])
    for (name, *given), outputs in zip(calls, results, strict=True):
        for result, want in zip(outputs, as_tuple(reference(name)(*given)), strict=True):
            got = result.numpy()
            assert got.dtype == want.dtype or name in ("erf", "erfc"), name
            wrong = np.flatnonzero(~agrees(name, given, got, want))[:5]
            shown = [np.broadcast_to(x, got.shape)[wrong] for x in given]
            assert not wrong.size, f"{name} of {shown} gave {got[wrong]!r}, not {want[wrong]!r}"


def as_tuple(outputs):
    return outputs if isinstance(outputs, tuple) else (outputs,)


def agrees(name, given, got, want):
    if got.dtype.kind not in "fc":
        return got == want
    is_complex = np.iscomplexobj(given[0])
    if name not in APPROXIMATE and not (is_complex and name in APPROXIMATE_IF_COMPLEX):
        return is_same(got.real, want.real, name) & is_same(got.imag, want.imag, name)
    given = [np.asarray(x, np.result_type(x, got)) for x in given]
    if is_complex:
        return is_close_complex(name, given, got, want)
    return is_close_real(name, given, got, want)


def is_same(got, want, name):
    signed_alike = (np.signbit(got) == np.signbit(want)) | (name in EITHER_ZERO)
    return ((got == want) & signed_alike) | (np.isnan(got) & np.isnan(want))


def is_within(got, want, tolerance):
    """Infinities, NaNs and the signs of zeros must match, but a finite value may round across the overflow."""
    largest = np.finfo(got.dtype).max
    distance = abs(np.clip(got, -largest, largest).astype(want.dtype) - np.clip(want, -largest, largest))
    close = (distance <= tolerance) & ((got != 0) | (want != 0) | (np.signbit(got) == np.signbit(want)))
    return np.where(np.isfinite(want), close, (got == want) | (np.isnan(got) & np.isnan(want)))


def ulp(size, dtype):
    return np.spacing(np.minimum(size, np.finfo(dtype).max / 2).astype(np.finfo(dtype).dtype)).astype(np.float64)


def in_wider_dtype(name, given):
    return reference(name)(*[x.astype(WIDER[x.dtype.char]) for x in given])


def is_close_real(name, given, got, want):
    if name.startswith("logaddexp"):
        # The sum cancels near zero, in NumPy as here.
        want = in_wider_dtype(name, given)
        return is_within(got, want, 8 * ulp(np.maximum(abs(want), abs(np.maximum(*given))), got.dtype))
    if name.startswith("erf") and got.dtype == np.float64:
        # SciPy's erfc cancels below 1, rounds x^2 above, and has no subnormal results.
        slack = (np.clip(given[0], 0, 28) ** 2, np.finfo(got.dtype).tiny) if name == "erfc" else (0, 0)
        return is_within(got, want, (16 + slack[0]) * ulp(abs(want), got.dtype) + slack[1])
    want = in_wider_dtype(name, given)
    return is_within(got, want, np.where(want == 0, 0, 4 * ulp(abs(want), got.dtype)))


def is_close_complex(name, given, got, want):
    z, eps = given[0], np.finfo(got.dtype).eps
    ulps, floor, unchecked = 8, 0, False
    if name.endswith("power"):
        # The error of the logarithm is multiplied by the exponent, in NumPy as here.
        spread = abs(given[1].astype("G")) * (1 + abs(np.log(z.astype("G"))))
        ulps = 8 * (1 + np.where(np.isfinite(spread), spread, 0))
        unchecked = (ulps * eps > 0.01) | (np.isfinite(spread) & np.isinf(want))
    else:
        want = in_wider_dtype(name, given)
    if name == "exp2":
        ulps = 8 + 2 * np.nan_to_num(abs(z.imag), posinf=0).astype("g")
        unchecked = (ulps * eps > 0.01) | (np.isinf(got) & (ulps > 9))
    elif name == "log1p":
        floor = 2 * np.finfo(want.dtype).eps  # NumPy rounds 1 + z
    elif name == "expm1":
        unchecked = np.isfinite(z.real) & (z.real > np.log(np.finfo(want.dtype).max))  # NumPy overflows early
    parts = [np.where(np.isfinite(part), abs(part), 0) for part in (want.real, want.imag)]
    tolerance = ulps * ulp(np.maximum(*parts), got.dtype) + floor
    # Annex G leaves open the sign of a part beside a NaN, and that of the zeros of exp(-inf + inf j).
    open_sign = np.isnan(want) | np.isnan(z) | ((want == 0) & ~np.isfinite(z.imag))
    if name.endswith("power"):
        open_sign |= (want.real == 0) | (want.imag == 0)  # the angle is rounded
    close = [
        is_within(np.where(open_sign, abs(mine), mine), np.where(open_sign, abs(theirs), theirs), tolerance)
        for mine, theirs in ((got.real, want.real), (got.imag, want.imag))
    ]
    return (close[0] & close[1]) | unchecked
