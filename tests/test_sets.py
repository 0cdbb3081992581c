import numpy as np
import pytest
from support import assert_same, awkward, sample

import ha_ndarray as ha

EVERYTHING = {"return_index": True, "return_inverse": True, "return_counts": True}


def check(a, **options):
    for got, want in zip(ha.unique(a, **EVERYTHING, **options), np.unique(a, **EVERYTHING, **options), strict=True):
        assert_same(got, want)


@pytest.mark.parametrize("equal_nan", [True, False])
def test_unique(device, equal_nan):
    a = awkward((37, 41), "float32")
    check(a, equal_nan=equal_nan)
    np.testing.assert_array_equal(ha.unique(a, equal_nan=equal_nan).numpy(), np.unique(a, equal_nan=equal_nan))


@pytest.mark.parametrize("dtype", ["bool", "int64", "complex64"])
def test_unique_of_other_kinds(dtype):
    check(awkward((300,), dtype))


@pytest.mark.parametrize("shape", [(), (0,), (1,), (2, 0)])
def test_unique_of_next_to_nothing(shape):
    check(sample(shape, "float32"))


@pytest.mark.parametrize(("shape", "axis"), [((30, 2, 2), 0), ((2, 30, 2), -2), ((30,), 0), ((3, 0), 0), ((0, 3), 0)])
def test_unique_slices(shape, axis):
    check(sample(shape, "bool").astype("float32"), axis=axis)


def test_the_standards_forms():
    a = np.array([[2, np.nan, 1], [2, np.nan, 5]], "float32")
    for name in ("unique_all", "unique_counts", "unique_inverse"):
        got, want = getattr(ha, name)(a), getattr(np, name)(a)
        assert got._fields == want._fields
        for each, wanted in zip(got, want, strict=True):
            assert_same(each, wanted)
    assert_same(ha.unique_values(a), np.sort(np.unique_values(a)))


@pytest.mark.parametrize("members", [0, 1, 9, 200])
def test_isin(device, members):
    a, b = awkward((11, 31), "float32"), awkward((members,), "float32", seed=1)
    assert_same(ha.isin(a, b), np.isin(a, b))


@pytest.mark.parametrize(("dtype", "offset"), [("int8", 0), ("uint64", 2**63 - 50)])
def test_isin_of_many_integers(dtype, offset):
    a, b = sample(70_000, dtype) + offset, sample(40, dtype, seed=1) + offset
    assert_same(ha.isin(a, b), np.isin(a, b))


def test_isin_compares_by_value():
    assert_same(ha.isin(2, [[1.5, 2]], invert=True), False)
    signed, unsigned = np.array([-1, 2**62, 2**62 + 1]), np.array([2**64 - 1, 2**62], "uint64")
    assert_same(ha.isin(signed, unsigned), [False, True, False])
    assert_same(ha.isin(unsigned, signed), [False, True])


@pytest.mark.parametrize("name", ["union1d", "intersect1d", "setdiff1d", "setxor1d"])
def test_set_operations(name):
    a, b = sample((8, 9), "int16"), sample(60, "float32", seed=1).round()
    for pair in ((a, b), (b, a[:0])):
        assert_same(getattr(ha, name)(*pair) + 0, getattr(np, name)(*pair) + 0)


def test_options_of_set_operations():
    a, b = sample((8, 9), "int64"), sample(60, "int64", seed=1)
    results = (xp.intersect1d(a, b, return_indices=True) for xp in (ha, np))
    for got, want in zip(*results, strict=True):
        assert_same(got, want)
    assert_same(ha.setdiff1d([5, 1, 3], [1], assume_unique=True), [5, 3])


def test_errors():
    with pytest.raises(np.exceptions.AxisError):
        ha.unique([1, 2], axis=1)
    with pytest.raises(ValueError, match="kind"):
        ha.isin([1], [1], kind="hash")
    with pytest.raises(ValueError, match="table"):
        ha.isin([1.0], [1], kind="table")
