import numpy as np
import pytest
from support import assert_close, assert_same, sample

import ha_ndarray as ha


def check_at(name, a, key, *operands, view=lambda array: array, compare=assert_same):
    x, want = ha.asarray(a), a.copy()
    before = x.copy()
    getattr(ha, name).at(view(x), ha.asarray(key) if isinstance(key, np.ndarray) else key, *operands)
    getattr(np, name).at(view(want), key, *operands)
    compare(x, want)
    assert_same(before, a)


def random_index(count, extent):
    return np.random.default_rng(2).integers(0, extent, count)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("fmax", "float32"),
        ("logical_xor", "float32"),
        ("bitwise_and", "uint16"),
    ],
)
def test_reduce_and_accumulate(name, dtype):
    a = sample((3, 40), dtype)
    if dtype == "float32":
        a[:, ::7], a[:, 1::5] = np.nan, 0
    for method in ("reduce", "accumulate"):
        assert_same(getattr(getattr(ha, name), method)(a, 1), getattr(getattr(np, name), method)(a, 1))


def test_numpys_ufuncs_reach_the_methods():
    a = sample((3, 4), "int64")
    x = ha.asarray(a)
    assert_same(np.add.reduce(x), np.add.reduce(a))
    assert_same(np.add.reduce(x, None, keepdims=True, initial=2), np.add.reduce(a, None, keepdims=True, initial=2))
    assert_same(np.bitwise_and.reduce(x[:0]), np.bitwise_and.reduce(a[:0]))
    assert_same(np.subtract.outer(x, x[0]), np.subtract.outer(a, a[0]))
    assert np.add.accumulate(x, 1, out=x) is x
    assert np.add.at(x, ([0, 0], 1), 5) is None
    np.add.at(a, ha.asarray([2, 2]), 1)
    want = sample((3, 4), "int64")
    assert (a - want).sum() == 8
    want = want.cumsum(1)
    want[0, 1] += 10
    assert_same(x, want)


@pytest.mark.parametrize(("extent", "count"), [(1, 1), (7, 130_001), (9000, 130_001), (50_000, 300)])
@pytest.mark.parametrize(("name", "dtype"), [("add", "int64"), ("multiply", "int64"), ("maximum", "float64")])
def test_at_repeated_indices(device, name, dtype, extent, count):
    values = sample(count, dtype, 1)
    check_at(name, sample(extent, dtype), random_index(count, extent), values | 1 if name == "multiply" else values)


@pytest.mark.parametrize(
    ("name", "dtype"), [("subtract", "uint8"), ("add", "complex64"), ("minimum", "int16"), ("fmin", "float16")]
)
def test_at_other_dtypes(device, name, dtype):
    index, values = random_index(130_001, 500) // 2, sample(130_001, dtype, 1).round()
    if dtype == "float16":
        values[::3] = np.nan
    check_at(name, sample(1000, dtype).round(), index, values, compare=assert_close)


def test_at_special_values(device):
    a, index = np.array([-0.0, 1, 2, 3, np.nan]), np.array([1, 1, 2, 3, 3, 4])
    check_at("add", a, index, np.inf)
    check_at("maximum", a, index, np.array([np.nan, 5, -np.inf, np.inf, 0, 1]))


def test_at_keeps_the_order_and_casts_each_time(device):
    index = random_index(90, 5)
    check_at("add", sample(5, "int32"), index, sample(90))
    check_at("negative", sample(5, "int64"), index - 5)
    check_at("logical_or", np.zeros(5, bool), np.arange(5) > 2, True)


@pytest.mark.parametrize(
    "key",
    [
        ([0, 2, 0], slice(None, None, 2)),
        (..., [[1], [1]], [0, -1, 0]),
        (np.array([True, False, True, True]), 1),
        (1, slice(2)),
        [],
    ],
)
def test_at_any_index_of_a_view(key):
    a = sample((5, 4, 3), "int64")
    view = lambda array: array[::-1].transpose(1, 0, 2)  # noqa: E731
    check_at("add", a, key, sample(view(a)[key].shape[-1:], "int64"), view=view)


def test_at_one_part_of_complex_numbers():
    check_at("add", sample(4, "complex128"), [1, 1], 2.0, view=lambda array: array.imag)


def test_at_reads_its_operands_first(device):
    a = np.array([1, 2, 2, 0])
    x = ha.asarray(a)
    ha.multiply.at(x, x, x)
    np.multiply.at(a, a.copy(), a.copy())
    assert_same(x, a)


def test_at_out_of_range_writes_nothing(device):
    x = ha.asarray([1, 2, 3])
    for index in ([0, 3], ha.asarray([0, -4])):
        with pytest.raises(IndexError):
            ha.add.at(x, index, 1)
    assert_same(x, [1, 2, 3])


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda xp, x: xp.add.at(x, [0])),
        (ValueError, lambda xp, x: xp.negative.at(x, [0], 1)),
        (ValueError, lambda xp, x: xp.add.at(x, [0], [1, 2])),
        (ValueError, lambda xp, x: xp.power.at(x, [0], -1)),
        (ValueError, lambda xp, x: xp.modf.at(x, [0])),
        (TypeError, lambda xp, x: xp.add.at([1], [0], 1)),
        (TypeError, lambda xp, x: xp.bitwise_or.at(x, [0], 0.5)),
        (TypeError, lambda xp, x: xp.add.accumulate(x[0, 0])),
        (ValueError, lambda xp, x: xp.add.accumulate(x, None)),
        (ValueError, lambda xp, x: xp.exp.reduce(x)),
        (ValueError, lambda xp, x: xp.exp.outer(x, x)),
        (ValueError, lambda xp, x: xp.maximum.reduce(x[:0])),
        (TypeError, lambda xp, x: xp.logical_or.reduce(x, dtype=float)),
    ],
)
def test_errors(error, call):
    for xp in (np, ha):
        with pytest.raises(error):
            call(xp, xp.ones((2, 3), "int64"))
