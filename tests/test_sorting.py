import numpy as np
import pytest
from conftest import reshaped_device, without_tape
from support import DTYPES, assert_same, awkward, sample

import ha_ndarray as ha
from ha_ndarray.routines import host_sort


def check(a, axis=-1, device=None):
    x = ha.asarray(a, device=device)
    assert ha.sort(x, axis).numpy().tobytes() == np.sort(a, axis, stable=True).tobytes()
    assert_same(ha.argsort(x, axis), np.argsort(a, axis, stable=True))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(device, dtype):
    check(awkward((150, 29), dtype))


@pytest.mark.parametrize("shape", [(70, 2), (9, 32), (41, 33), (5, 257), (3, 512), (513,), (3, 2500), (300_001,)])
def test_every_geometry(device, shape):
    check(awkward(shape, "float32"))


@pytest.mark.parametrize(("dtype", "length"), [("uint8", 7001), ("int64", 7001), ("float16", 300)])
def test_other_key_widths(device, dtype, length):
    a = awkward((3, length), dtype)
    assert_same(ha.argsort(a), np.argsort(a, stable=True))


def test_constant_and_ordered_rows(device):
    check(np.stack([np.full(9000, np.nan), np.zeros(9000), np.arange(9000), -np.arange(9000)]).astype("float32"))


@pytest.mark.parametrize("shape", [(40_001,), (2, 9001), (700, 30), (3000, 3)])
@pytest.mark.parametrize("dtype", ["int8", "int16", "uint32", "int64", "uint64", "float16", "float64"])
def test_threads_on_the_host(monkeypatch, dtype, shape):
    if not ha.default_device().target.host_memory:
        pytest.skip("only a CPU sorts on the host")
    monkeypatch.setattr(host_sort, "ELEMENTS_PER_THREAD", 100)
    monkeypatch.setattr(host_sort, "BLOCK", 1000)
    for a in (awkward(shape, dtype), sample(shape, dtype)):
        check(a, device=reshaped_device(compute_units=5))


def test_axes_and_views(device):
    a = awkward((6, 7, 8), "float32")
    for axis in (0, 1, None):
        check(a, axis)
    assert_same(ha.sort(ha.asarray(a)[1:, ::-2].T), np.sort(a[1:, ::-2].T, stable=True))
    assert_same(ha.sort(ha.asarray(a)[2]), np.sort(a[2], stable=True))


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3), (1,), (4, 1)])
def test_nothing_to_sort(shape):
    check(sample(shape))
    assert ha.partition(sample(shape), 0).shape == shape


def test_zero_dimensions():
    assert_same(ha.argsort(3.0), np.argsort(3.0))
    assert_same(ha.sort(3.0, None), np.sort(3.0, None))
    assert_same(ha.lexsort([3, 1]), np.lexsort([3, 1]))


def test_descending_is_stable(device):
    a = np.array([0.0, 2, np.nan, -0.0, 2, -1], "float32")
    order = [2, 1, 4, 0, 3, 5]
    assert_same(ha.argsort(a, descending=True), order)
    assert_same(ha.sort(a, descending=True), a[order])


def test_in_place(device):
    a = sample((9, 12), "float32")
    x = ha.asarray(a)
    before, row, untouched = x.copy(), x[3], a.copy()
    for array in (a, x):
        array[1:, ::2].sort(axis=0)
        array[4].sort()
    assert_same(x, a)
    for array in (a, x):
        array.sort()
    assert_same(row, a[3])
    assert_same(before, untouched)
    assert_same(before.argsort(0), untouched.argsort(0, stable=True))


@without_tape
def test_an_order_is_lazy_and_needs_no_check(device):
    x = ha.asarray(sample(20, "float32"))
    with ha.profile() as profile:
        ordered = x[ha.argsort(x)]
        places = ha.searchsorted(x, x, sorter=x.argsort())
    assert not profile.launches
    assert_same(ordered[places], x.numpy())


def test_lexsort(device):
    keys = [sample((5, 30), "float32"), sample((5, 30), "int8") // 30, sample((5, 30), "bool")]
    assert_same(ha.lexsort([ha.asarray(key) for key in keys], 0), np.lexsort(keys, 0))
    assert_same(ha.lexsort(ha.asarray(keys[1])), np.lexsort(keys[1]))


@pytest.mark.parametrize("kth", [0, -1, [1500, 7, 1501, -2]])
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_partition(device, kth, dtype):
    a = awkward((2, 3000), dtype)
    want = np.sort(a)
    for got in (ha.partition(a, kth).numpy(), np.take_along_axis(a, ha.argpartition(a, kth).numpy(), -1)):
        np.testing.assert_array_equal(got[:, kth], want[:, kth])
        parts = np.split(got, np.sort(np.ravel(kth) % 3000), axis=1)
        np.testing.assert_array_equal(np.hstack([np.sort(part) for part in parts]), want)


@pytest.mark.parametrize("dtype", ["bool", "uint64", "float16", "float32", "complex64"])
def test_searchsorted(device, dtype):
    values = awkward((7, 301), dtype, seed=1)
    for length in (0, 1, 2, 37, 5000):
        a = np.sort(awkward((length,), dtype))
        for side in ("left", "right"):
            assert_same(ha.searchsorted(a, values, side), np.searchsorted(a, values, side))


def test_searchsorted_promotes_and_takes_a_sorter():
    a = sample(50, "int8")
    x, order = ha.asarray(a), a.argsort()
    for values in (2.5, 1000, [], [[-3.5], [7.0]]):
        assert_same(x.searchsorted(values, sorter=order), a.searchsorted(values, sorter=order))


@pytest.mark.parametrize("bins", [[], [1.0], [-2.0, 0, 0, 3], [3.0, 3, 0, -2], [1.0, 1]])
@pytest.mark.parametrize("right", [False, True])
def test_digitize(bins, right):
    a = np.array([[-5, -2, 0, 0.5], [1, 3, 9, np.nan]])
    assert_same(ha.digitize(a, bins, right), np.digitize(a, bins, right))


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (np.exceptions.AxisError, lambda xp, x: xp.sort(x, 1)),
        (np.exceptions.AxisError, lambda xp, x: xp.sort(xp.asarray(1.0))),
        (np.exceptions.AxisError, lambda xp, x: xp.argsort(x, -2)),
        (TypeError, lambda xp, x: x.sort(None)),
        (ValueError, lambda xp, x: xp.sort(x, kind="bubble")),
        (ValueError, lambda xp, x: xp.sort(x, kind="stable", stable=True)),
        (ValueError, lambda xp, x: xp.argsort(x, order="name")),
        (ValueError, lambda xp, x: xp.broadcast_to(x, (2, 3)).sort()),
        (TypeError, lambda xp, x: xp.lexsort([])),
        (ValueError, lambda xp, x: xp.lexsort([x, x[1:]])),
        (ValueError, lambda xp, x: xp.partition(x, 3)),
        (ValueError, lambda xp, x: xp.argpartition(x, -4)),
        (TypeError, lambda xp, x: xp.partition(x, 1.0)),
        (ValueError, lambda xp, x: xp.searchsorted(x, 1, "middle")),
        (ValueError, lambda xp, x: xp.searchsorted(x[None], 1)),
        (ValueError, lambda xp, x: xp.searchsorted(x, 1, sorter=[0, 1])),
        (ValueError, lambda xp, x: xp.searchsorted(x, 1, sorter=[0, 3, 1])),
        (TypeError, lambda xp, x: xp.searchsorted(x, 1, sorter=[0.0, 1, 2])),
        (ValueError, lambda xp, x: xp.digitize(1, x)),
        (TypeError, lambda xp, x: xp.digitize(1j, [1])),
    ],
)
def test_errors(error, call):
    for xp in (np, ha):
        with pytest.raises(error):
            call(xp, xp.asarray([3.0, 1.0, 2.0]))
