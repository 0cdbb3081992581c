"""Inputs and comparisons that the tests share. NumPy is the reference throughout."""

import numpy as np
import pytest

import ha_ndarray as ha
from ha_ndarray.engine.evaluate import lock

DTYPES = [dtype.name for dtype in ha.dtypes.ALL]


def quick_first(values, count=1):
    """Parameters of which only the first are in the quick run."""
    return [
        value if at < count else pytest.param(value, marks=pytest.mark.exhaustive) for at, value in enumerate(values)
    ]


def sample(shape, dtype="float64", seed=0):
    """Random values of moderate size and both signs."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(-100 * (dtype.kind == "i"), 100, shape, dtype))
    values = rng.standard_normal(shape) + (1j * rng.standard_normal(shape) if dtype.kind == "c" else 0)
    return np.asarray(4 * values).astype(dtype)


def assert_same(got, want):
    """Equal in type, shape, dtype and value, down to the sign of zero."""
    assert isinstance(got, ha.Array)
    want = np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    got = got.numpy()
    for part in (np.real, np.imag)[: 1 + (want.dtype.kind == "c")]:
        np.testing.assert_array_equal(part(got), part(want), strict=True)
        if want.dtype.kind in "fc":
            zero = part(want) == 0
            np.testing.assert_array_equal(np.signbit(part(got))[zero], np.signbit(part(want))[zero], "sign of zero")


def assert_close(got, want, epsilons=8):
    """As `assert_same` for exact dtypes; else within `epsilons` of the largest finite value's precision."""
    want = np.asarray(want)
    if want.dtype.kind not in "fc":
        return assert_same(got, want)
    assert isinstance(got, ha.Array)
    tolerance = epsilons * float(np.finfo(want.dtype).eps) * float(np.abs(want[np.isfinite(want)]).max(initial=0))
    np.testing.assert_allclose(got.numpy(), want, rtol=0, atol=tolerance, strict=True)


def assert_agrees(call, compare=assert_same):
    """For calls on which versions of NumPy differ: `call` of a namespace gives, or raises, what it does with NumPy."""
    try:
        want = call(np)
    except (ValueError, OverflowError) as error:
        with pytest.raises(type(error)):
            call(ha)
    else:
        compare(call(ha), want)


def launch_tape():
    with lock:
        ha.default_device().tape.flush(inline=False)


def launches(*arrays):
    """The kernels that evaluating the arrays takes."""
    with ha.profile() as profile:
        ha.eval(*arrays)
    return len(profile.kernels)


def awkward(shape, dtype, seed=0):
    """Values from the whole range of the dtype, with many repeats, both zeros, infinities and NaNs of both signs."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return sample(shape, dtype, seed)
    if dtype.kind == "c":
        return awkward((*shape, 2), np.finfo(dtype).dtype, seed).view(dtype)[..., 0]
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        special = [
            0.0,
            -0.0,
            np.inf,
            -np.inf,
            np.nan,
            -np.nan,
            limits.max,
            limits.smallest_subnormal,
            1,
            1 + limits.eps,
        ]
    else:
        special = [np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1]
    anything = rng.integers(0, 256, (*shape, dtype.itemsize), np.uint8).view(dtype)[..., 0]
    return np.where(rng.random(shape) < 0.5, rng.choice(np.array(special, dtype), shape), anything)
