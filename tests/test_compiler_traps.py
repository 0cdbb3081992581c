"""What an OpenCL compiler gets wrong, or refuses, unless the source is written to prevent it.

Those that one op shows by itself are among the special values of `test_elementwise.py` and `test_casts.py`.
"""

import functools

import numpy as np
import pytest
from conftest import gpu_shaped_device, without_tape
from support import assert_close, assert_same, launches, sample

import ha_ndarray as ha


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@without_tape
def test_a_fused_product_and_sum_round_twice(device, dtype):
    a, b, c = (sample(999, dtype, seed) for seed in range(3))
    x, y, z = map(ha.asarray, (a, b, c))
    result = (x * y + z) / y - x * 0.1
    assert launches(result) == 1
    assert_same(result, (a * b + c) / b - a * 0.1)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@without_tape
def test_the_optimiser_may_not_rule_out_signed_overflow(device, dtype):
    def comparisons(n):
        one = n // n
        return n + one > n, n - one < n, n * n >= 0, abs(n) >= 0, (-n > 0) == (n < 0), (n + n) // (one + one) == n

    a = np.resize(np.array([np.iinfo(dtype).max, np.iinfo(dtype).min, np.iinfo(dtype).max // 3, 1], dtype), 37)
    results = comparisons(ha.asarray(a))
    ha.eval(*results)
    for got, want in zip(results, comparisons(a), strict=True):
        assert_same(got, want)


@without_tape
def test_undefined_operations_that_the_optimiser_can_see(device):
    """It knows that n - n is zero, and would fold what follows into anything."""

    def results(xp, n):
        zero = n - n
        return n // zero, n % zero, n << (zero + 32), n >> (zero + 32), xp.bitwise_or(n, n.min()) // ~zero

    a = np.resize(np.array([7, -7, np.iinfo("int32").min], "int32"), 37)
    for got, want in zip(results(ha, ha.asarray(a)), results(np, a), strict=True):
        assert_same(got, want)
    zero = (ha.asarray(a) ^ 0).astype(bool).astype("float32") * 0
    assert_same((zero / zero).astype("int32"), np.full(37, np.iinfo("int32").min, "int32"))


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
@without_tape
def test_one_huge_angle_leaves_its_neighbours_alone(device, name):
    a = sample(128, "float32")
    a[[3, 40, 77, 110]] = 2**23, 1e30, np.inf, np.nan
    want = getattr(np, name)(a.astype("float64")).astype("float32")
    np.testing.assert_allclose(getattr(ha, name)(a).numpy(), want, rtol=4 * np.finfo("float32").eps)


@without_tape
def test_an_expression_nested_deeper_than_compilers_allow(device):
    def nested(x):
        return functools.reduce(lambda inner, _: -(inner + x), range(301), x)

    a = sample(37, "float32")
    assert_same(nested(ha.asarray(a)), nested(a))


@pytest.mark.exhaustive
def test_no_private_array_grows_with_the_data(fused):
    """Kept whole, such a row or such columns would overflow a worker's stack."""
    a = sample((5, 2**21 + 3), "float32")
    x = ha.asarray(a)
    assert_same(x - x.max(axis=1, keepdims=True), a - a.max(axis=1, keepdims=True))
    assert_same(x.max(axis=0), a.max(axis=0))
    assert_close(x.cumsum(axis=0), a.cumsum(axis=0))


@pytest.mark.parametrize("name", ["sin", "kernel", "float", "load_float32"])
def test_an_op_may_have_the_name_of_a_builtin_or_a_keyword(name, fused):
    a = sample(37, "float32")
    assert_same(ha.custom_op("x", "x + x", name=name)(a), a + a)


def test_a_group_that_the_kernel_cannot_have_is_refused_before_any_launch(fused):
    if ha.default_device().target.nvidia:
        pytest.skip("NVIDIA's limit for a kernel cannot be trusted")
    with pytest.raises(ha.DeviceError, match="groups of 16384"):
        (ha.ones(3, device=gpu_shaped_device(group_size=16384)) + 1).eval()
