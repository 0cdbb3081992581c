"""A fused expression gives the bits that NumPy gives step by step."""

import itertools

import numpy as np
import pytest
from conftest import without_tape
from support import DTYPES, assert_same, awkward, sample

import ha_ndarray as ha

FLOATS = ["float16", "float32", "float64"]


def check(program, *inputs):
    results = ha.eval(*program(ha, *map(ha.asarray, inputs)))
    for got, want in zip(results, program(np, *inputs), strict=True):
        assert_same(got, want)


@pytest.mark.parametrize("dtype", FLOATS)
def test_identities_that_fail_for_special_values_are_not_applied(dtype, fused):
    def program(xp, x):
        return 0 * x, x + -x, x / x, 0 + x, 0 - x, x != x, 0 / x, (x + 1) - 1, x * 2 / 2, xp.sqrt(x * x)

    check(program, awkward((200,), dtype))


@pytest.mark.parametrize("dtype", FLOATS)
@without_tape
def test_a_product_is_rounded_before_it_is_added(device, dtype):
    a, b = sample(500, dtype), sample(500, dtype, seed=1)
    check(lambda xp, x, y, z: (x * y - z, z - x * y, x * 0.3 + y * y), a, b, a * b)


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if "int" in dtype])
def test_integers_wrap_at_every_step(dtype, fused):
    def program(xp, x):
        return (x * 5) // 5, x + 2 < x, -x < 0, abs(x) >= 0, (x << 3) >> 3, ~x // 4, (x - 1).astype("float64")

    def widened(xp, x):
        return [each.astype("float64") for each in (-x, abs(x), x // (x * 0 - 1), xp.fmod(x, x + 1), xp.gcd(x, x))]

    check(program, awkward((200,), dtype))
    check(widened, awkward((200,), dtype))


@pytest.mark.parametrize("narrow", ["float16", "float32", "int8", "bool"])
def test_a_narrowing_cast_is_not_skipped(narrow, fused):
    check(lambda xp, x: (x.astype(narrow).astype("float64") - x, x.astype(narrow) == x), sample(100))


@pytest.mark.parametrize("dtype", FLOATS)
def test_scalars_keep_every_digit(dtype, fused):
    limits = np.finfo(dtype)
    for scalar in (1 / 3, 1 - float(limits.epsneg), float(limits.smallest_subnormal), -np.inf, np.nan, -0.0):
        check(lambda xp, x, scalar=scalar: (x * scalar, xp.where(x > 0, x, scalar)), sample(50, dtype))


@pytest.mark.parametrize("scalar", [-(2**63), 2**63 - 1, 2**53 + 1])
def test_integer_scalars_keep_every_digit(scalar, fused):
    check(lambda xp, x: (x ^ scalar, x + scalar), sample(50, "int64"))


def test_python_scalars_adapt_and_numpys_do_not(fused):
    scalars = [True, 3, 0.1, 1j, *[np.dtype(dtype).type(1) for dtype in DTYPES]]
    for dtype, scalar in itertools.product(DTYPES, scalars):
        a, x = np.ones(2, dtype), ha.ones(2, dtype)
        assert [(x * scalar).dtype, (scalar / x).dtype] == [(a * scalar).dtype, (scalar / a).dtype]
    check(lambda xp, x: (x == 0.3, x == np.float64(0.3)), np.float32([0.3, 0.5]))


@pytest.mark.parametrize("dtype", FLOATS)
def test_clipping_keeps_nan_and_rounding_goes_to_even(dtype, fused):
    def program(xp, x):
        return xp.clip(x, -2, 2), xp.clip(x, 1, np.nan), xp.clip(x, x[::-1], None), xp.round(x), xp.sign(x)

    below_half, odd = np.nextafter(np.array(0.5, dtype), 0, dtype=dtype), 1 / np.finfo(dtype).eps + 1
    check(program, np.array([*np.arange(-3.5, 4), np.nan, -np.inf, below_half, odd], dtype))


@without_tape
def test_one_pending_value_is_read_through_several_views(device):
    def program(xp, c_ordered, f_ordered):
        value = c_ordered * 7 - f_ordered
        return value - value.T * 100, value[::-1].reshape(2, 8) + value.T.reshape(2, 8), value[1] * value[:, 2]

    check(program, sample((4, 4), "int32"), np.asfortranarray(sample((4, 4), "int32", seed=1)))
