import numpy as np
import pytest
from support import DTYPES, assert_close, assert_same, sample

import ha_ndarray as ha


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(device, dtype):
    a = sample((5, 45), dtype)
    wide = a.astype(np.result_type(a, np.float64)) if a.dtype.kind in "fc" else a
    axis = int(dtype in ("bool", "int64", "float16", "float32"))  # the kernel for rows takes longer to build
    assert_close(ha.cumsum(a, axis), wide.cumsum(axis).astype(a.cumsum().dtype))


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((2,), 0),
        ((700_001,), None),
        ((3, 100_003), 1),
        ((100_003, 3), 0),
        ((100_003, 3), 1),
        ((1501, 203), 0),
        ((1501, 203), 1),
        ((1501, 203), None),
        ((70, 4099), 0),
        ((7, 1201, 41), 1),
        ((2, 9001, 19), -2),
        ((5, 1, 6), 1),
    ],
)
def test_every_geometry(device, shape, axis):
    a = sample(shape, "int64")
    assert_same(ha.asarray(a).cumsum(axis), a.cumsum(axis))


def test_views(device):
    a = sample((12, 50, 7), "int64")
    x = ha.asarray(a)
    for view in (lambda v: v[3:], lambda v: v[1:, ::-2].T, lambda v: v[2, 3, 4], lambda v: v[:, :0]):
        for axis in (None, 0, -1):
            assert_same(view(x).cumsum(axis), view(a).cumsum(axis))


def test_long_sums_beat_numpy_and_repeat(device):
    a = np.abs(sample(1_000_003, "float32"))
    exact, got = a.cumsum(dtype="float64"), ha.cumsum(a).numpy()
    assert np.abs(got - exact).max() <= np.abs(a.cumsum() - exact).max()
    assert_same(ha.cumsum(a), got)


def test_special_values(device):
    a = np.array([-0.0, -0.0, 1, np.nan, 2, np.inf, -np.inf, 3, 4, 5], "float32")
    for name in ("cumsum", "nancumsum"):
        assert_same(getattr(ha, name)(a), getattr(np, name)(a))
    columns = a.reshape(5, 2)
    assert_same(ha.nancumprod(columns, 0), np.nancumprod(columns, 0))
    assert_same(ha.cumulative_max(columns, axis=0), np.maximum.accumulate(columns))


def test_products(device):
    a = np.exp(1j * sample(1500)).astype("complex64")
    assert_close(ha.asarray(a).cumprod(), a.astype(complex).cumprod().astype("complex64"), 200)


def test_cpu_products_overflow_only_where_numpys_do():
    if ha.default_device().target.gpu_shape:
        pytest.skip("a GPU regroups the factors")
    a = np.arange(400_000, dtype="float32")
    assert_same(ha.cumprod(a), a.cumprod())


def test_dtype_out_and_initial():
    a = sample((4, 9), "int64")
    assert_same(ha.cumsum(a, 1, "int8"), a.cumsum(1, "int8"))
    assert_same(ha.cumulative_min(a, axis=1), np.minimum.accumulate(a, 1))
    for name in ("cumulative_sum", "cumulative_prod"):
        for operand, axis in ((a, -1), (a[0], None), (a[0, 0], None), (a[:, :0], 1)):
            options = {"axis": axis, "include_initial": True}
            assert_same(getattr(ha, name)(operand, **options), getattr(np, name)(operand, **options))
    x = ha.asarray(a)
    assert ha.cumsum(x, 1, out=x) is x
    assert_same(x, a.cumsum(1))


def test_scans_are_lazy_and_compile_once(device):
    ha.cumsum(ha.asarray(np.arange(9))).eval()
    x = ha.asarray(np.arange(500_000))
    misses = ha.cache_info().misses
    with ha.profile() as profile:
        y = x[7:].cumsum()
        ha.cumulative_sum(x, include_initial=True)
    assert not profile.kernels
    y.eval()
    assert ha.cache_info().misses == misses


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n": 0},
        {"n": 2, "axis": 0},
        {"n": 9},
        {"prepend": 0.5},
        {"axis": 0, "prepend": 1, "append": np.ones((2, 6))},
    ],
)
def test_diff(options):
    a = sample((4, 6), "int32")
    assert_same(ha.diff(a, **options), np.diff(a, **options))


def test_diff_of_booleans():
    a = sample(20, "bool")
    assert_same(ha.diff(a), np.diff(a))


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (np.exceptions.AxisError, lambda xp, x: xp.cumsum(x, 2)),
        (TypeError, lambda xp, x: xp.cumsum(x, (0, 1))),
        (ValueError, lambda xp, x: xp.cumsum(x, 0, out=xp.zeros(3))),
        (ValueError, lambda xp, x: xp.cumulative_sum(x)),
        (ValueError, lambda xp, x: xp.diff(x, -1)),
        (ValueError, lambda xp, x: xp.diff(x[0, 0])),
        (ValueError, lambda xp, x: xp.diff(x, prepend=[1])),
    ],
)
def test_errors(error, call):
    for xp in (np, ha):
        with pytest.raises(error):
            call(xp, xp.ones((2, 3)))
