import numpy as np
import pytest
from support import assert_close, assert_same, sample

import ha_ndarray as ha
from ha_ndarray.lowering.quantile_methods import METHODS


def with_nans(shape, dtype="float32"):
    """The first slice has no NaN, and the last nothing else."""
    a = sample(shape, dtype)
    a[1:][sample(a[1:].shape, "bool", seed=1)] = np.nan
    a[-1] = np.nan
    return a


def check(name, a, *arguments, **options):
    assert_same(getattr(ha, name)(a, *arguments, **options), getattr(np, name)(a, *arguments, **options))


@pytest.mark.parametrize("length", [1, 2, 7, 3000, 3001])
def test_rows(device, length):
    a = with_nans((4, length))
    for prefix in ("", "nan"):
        check(f"{prefix}median", a, axis=1)
        check(f"{prefix}quantile", a, 0.3, axis=1)


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "complex64"])
def test_median_of_other_kinds(dtype):
    check("median", sample(10, dtype))


def test_median_does_not_overflow_a_lone_value():
    check("median", np.full(3, 3e38, "float32"))


@pytest.mark.parametrize("axis", [None, 0, (2, 0), ()])
def test_axes(axis):
    a = sample((3, 4, 5))
    check("median", a, axis=axis, keepdims=True)
    check("percentile", a, [[10, 50], [0, 100]], axis=axis)


@pytest.mark.parametrize("method", METHODS)
def test_methods(method):
    q = np.arange(41) / 40
    for length in (1, 2, 10, 21):
        check("quantile", sample((3, length)), q, axis=1, method=method)


@pytest.mark.parametrize("method", ["averaged_inverted_cdf", "closest_observation", "hazen"])
def test_methods_on_counts_that_the_device_holds(method):
    check("nanpercentile", with_nans((9, 21), "float64"), np.arange(0, 101, 5), axis=1, method=method)


@pytest.mark.parametrize(
    ("dtype", "q"),
    [("float32", np.float64(0.3)), ("float32", np.float32(0.3)), ("int16", 0.3), ("int16", 1), ("int16", [0, 1])],
)
def test_result_dtypes(dtype, q):
    check("quantile", sample(10, dtype), q)


def test_q_on_the_device_and_out(device):
    a, q = sample((3, 20), "float32"), np.array([0.1, 0.75], "float32")
    out = ha.empty((2, 3, 1), "float32")
    assert ha.quantile(a, ha.asarray(q), 1, out, keepdims=True) is out
    assert_same(out, np.quantile(a, q, 1, keepdims=True))


def test_weights():
    a, weights = with_nans((4, 12), "float64")[:-1], np.arange(12) % 3
    for name, given in (("quantile", weights), ("nanquantile", np.tile(weights, (3, 1)))):
        check(name, a, [0, 0.25, 0.5, 1], axis=1, method="inverted_cdf", weights=given)


def test_without_float64(device_without_float64):
    a = with_nans((4, 9))
    assert_close(ha.nanquantile(a, 0.3, axis=1), np.nanquantile(a, 0.3, axis=1))
    check("quantile", a, 0.3, axis=1)


def test_empty_and_zero_dimensional():
    for a, axis in ((np.zeros((0, 3)), 0), (np.zeros((0, 3)), 1), (np.array(2.0), None)):
        check("median", a, axis=axis)
        check("nanmedian", a, axis=axis)
        check("nanquantile", a, 0.5, axis=axis)
    check("quantile", np.zeros((0, 3)), [0.5], axis=1)
    check("quantile", np.zeros(3), [])


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda xp, x: xp.quantile(x, 1.5)),
        (ValueError, lambda xp, x: xp.quantile(x, np.nan)),
        (ValueError, lambda xp, x: xp.nanpercentile(x, xp.asarray([-1.0]))),
        (ValueError, lambda xp, x: xp.quantile(x, 0.5, method="best")),
        (ValueError, lambda xp, x: xp.quantile(x, 0.5, weights=x)),
        (ValueError, lambda xp, x: xp.quantile(x, 0.5, weights=-x, method="inverted_cdf")),
        (ValueError, lambda xp, x: xp.quantile(x, 0.5, weights=0 * x, method="inverted_cdf")),
        (TypeError, lambda xp, x: xp.quantile(x * 1j, 0.5)),
        (TypeError, lambda xp, x: xp.quantile(x > 1, 0.5)),
        (IndexError, lambda xp, x: xp.quantile(x[:0], 0.5)),
        (np.exceptions.AxisError, lambda xp, x: xp.median(x, 1)),
    ],
)
def test_errors(error, call):
    for xp in (np, ha):
        with pytest.raises(error):
            call(xp, xp.asarray([3.0, 1.0, 2.0]))
