import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DTYPES, assert_same, sample

import ha_ndarray as ha


@pytest.mark.parametrize("dtype", DTYPES)
def test_round_trip_and_constants(device, dtype):
    a = sample((5, 7), dtype)
    assert_same(ha.asarray(a), a)
    for name, arguments in [("zeros", [(2, 3)]), ("ones", [()]), ("full", [4, 3]), ("eye", [3, 4, 1]), ("arange", [2])]:
        assert_same(getattr(ha, name)(*arguments, dtype=dtype), getattr(np, name)(*arguments, dtype=dtype))


@pytest.mark.parametrize(
    "data",
    [
        True,
        3,
        2.5,
        1j,
        np.float32(2),
        [],
        [[1, 2], [3, 4.5]],
        range(4),
        np.arange(6).astype(">i4"),
        np.arange(6, dtype=np.longlong),
        np.asfortranarray(sample((3, 4))),
        sample((6, 5))[::-2, 1::3],
        np.broadcast_to(np.arange(3), (2, 3)),
        np.zeros((2, 0, 3)),
        np.ones((1,) * 32),
    ],
    ids=lambda data: type(data).__name__,
)
def test_asarray_takes_what_numpy_takes(device, data):
    want = np.asarray(data)
    assert_same(ha.asarray(data), want.astype(want.dtype.newbyteorder("=")))
    assert_same(ha.array(data, "complex64"), np.array(data, "complex64"))


def test_asarray_of_our_own_arrays():
    x = ha.arange(4)
    assert ha.asarray(x) is x
    assert ha.ascontiguousarray(x) is x
    assert_same(ha.asarray([x, x * 2]), np.arange(4) * np.array([[1], [2]]))
    assert_same(ha.asarray([x[1], x[3]]), [1, 3])
    assert_same(ha.array(x, ndmin=3), np.arange(4)[None, None])
    for duplicate in (ha.array(x), ha.copy(x), x.copy(), copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        duplicate[0] = 9
        assert_same(duplicate, [9, 1, 2, 3])
    assert_same(x, np.arange(4))
    with pytest.raises(ValueError, match="copy"):
        ha.asarray(x, "float32", copy=False)


def test_host_memory_is_not_aliased_unasked(device):
    a = np.arange(5.0)
    x = ha.asarray(a)
    y = x + a
    a[:] = -1
    x.numpy()[:] = -2
    np.asarray(x)[:] = -3
    assert_same(x, np.arange(5.0))
    assert_same(y, 2 * np.arange(5.0))


def test_copy_false_shares_or_raises(device):
    whole = np.arange(24.0).reshape(4, 6)
    a = whole[::-1, 1::2]
    if not device.target.host_memory:
        with pytest.raises(ValueError, match="copy=False"):
            ha.asarray(a, copy=False)
        return
    x, start = ha.asarray(a, copy=False), a.copy()
    doubled = x * 2
    a[0] = -1
    assert_same(x, a)
    x += x[::-1]
    x[[1], 0] = 77
    assert a[1, 0] == 77
    assert a[0, 1] == start[3, 1] - 1
    assert_same(doubled, start * 2)
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ha.asarray(a, copy=False)[0] = 1
    for unshareable in ([1, 2], np.arange(3).astype(">i4"), np.zeros(17, np.uint8)[1:].view(np.float64)):
        with pytest.raises(ValueError, match="copy"):
            ha.asarray(unshareable, copy=False)


@given(
    st.floats(-50, 50) | st.integers(-50, 50),
    st.floats(-50, 50) | st.integers(-50, 50),
    (st.floats(0.01, 9) | st.integers(1, 9)).flatmap(lambda step: st.sampled_from([step, -step])),
    st.sampled_from([None, "float32", "int32", "float16"]),
)
def test_arange(start, stop, step, dtype):
    assert_same(ha.arange(start, stop, step, dtype), np.arange(start, stop, step, dtype))


@given(
    st.floats(-1e3, 1e3),
    st.floats(-1e3, 1e3),
    st.integers(0, 70),
    st.booleans(),
    st.sampled_from([None, "float32", "int64"]),
)
def test_linspace(start, stop, count, endpoint, dtype):
    assert_same(*(xp.linspace(start, stop, count, endpoint, dtype=dtype) for xp in (ha, np)))


def test_linspace_between_arrays():
    got, want = (xp.linspace([0, 1j], np.float32(5), 4, retstep=True, axis=1) for xp in (ha, np))
    assert_same(got[0], want[0])
    np.testing.assert_array_equal(got[1], want[1])


def test_like_forms_and_order():
    a = sample((3, 4), "int16")
    x = ha.asarray(a)
    assert_same(ha.zeros_like(x), np.zeros_like(a))
    assert_same(ha.ones_like(a, "float32", shape=(2,)), np.ones(2, "float32"))
    assert_same(ha.full_like(x, 2.9), np.full_like(a, 2.9))
    assert_same(ha.full((2, 3), [1, 2, 3]), np.full((2, 3), [1, 2, 3]))
    assert_same(ha.full(2, x[0, 0]), np.full(2, a[0, 0]))
    assert (ha.empty_like(x).shape, ha.empty(3).dtype) == (a.shape, np.float64)
    assert ha.zeros((3, 4), order="F").strides == np.zeros((3, 4), order="F").strides
    assert_same(x.copy("F"), a)
    assert ha.ascontiguousarray(x.T).strides == np.ascontiguousarray(a.T).strides


def test_constants_and_ranges_take_no_memory():
    pool = ha.default_device().pool
    before = pool.fresh_bytes
    n = 10**6
    assert_same(ha.zeros((n, n))[5, :3] + ha.eye(n)[1, :3], [0.0, 1, 0])
    assert_same(ha.arange(n * n)[-2:], [n * n - 2, n * n - 1])
    assert float(ha.linspace(0, 1, n * n)[-1]) == 1
    assert pool.fresh_bytes - before < 10_000


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: ha.zeros((2, -1)), ValueError),
        (lambda: ha.zeros(2.5), TypeError),
        (lambda: ha.zeros((1,) * 33), ValueError),
        (lambda: ha.zeros((2**40, 2**40)), ValueError),
        (lambda: ha.zeros(2, "U3"), TypeError),
        (lambda: ha.zeros(2, order="X"), ValueError),
        (lambda: ha.asarray(["a"]), TypeError),
        (lambda: ha.asarray([object()]), TypeError),
        (lambda: ha.asarray([[1], [1, 2]]), ValueError),
        (lambda: ha.asarray([300], "uint8"), OverflowError),
        (lambda: ha.asarray(np.ma.masked_invalid([1.0, np.nan])), TypeError),
        (lambda: ha.full(2, 300, "uint8"), OverflowError),
        (lambda: ha.arange(0, 1, 0), ZeroDivisionError),
        (lambda: ha.arange(np.inf), ValueError),
        (lambda: ha.linspace(0, 1, -1), ValueError),
        (lambda: ha.zeros(2, device="no such device"), ValueError),
        (lambda: ha.Array((2, 3)), TypeError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()


@pytest.mark.parametrize(
    "a",
    [
        np.arange(6).reshape(2, 3),
        np.float32([1.5, np.nan]),
        np.array(2.0),
        np.zeros((0, 3)),
        sample((40, 2, 50), "int8"),
    ],
    ids=lambda a: str(a.shape),
)
def test_printing_is_numpys(a):
    x = ha.asarray(a)
    assert (repr(x), str(x)) == (repr(a).replace("array", "Array"), str(a))


def test_printing_fetches_only_what_it_shows():
    with ha.profile() as profile:
        text = str(ha.arange(10**12).reshape(10**6, -1))
    assert text.endswith("999999999999]]")
    assert sum(record.bytes for record in profile.launches) < 2000


def test_python_scalars():
    x = ha.asarray([[1.5, 0], [3, 4]])
    assert (float(x[0, 0]), int(x[0, 0]), complex(x[1, 0]), bool(x[0, 1])) == (1.5, 1, 3 + 0j, False)
    assert (x.item(2), x.item(1, 1), x.tolist(), f"{x[0, 0]:.2f}", len(x)) == (3, 4, [[1.5, 0], [3, 4]], "1.50", 2)
    assert [10, 20, 30][ha.asarray(1)] == 20
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)
    with pytest.raises(TypeError):
        float(x)
    with pytest.raises(TypeError):
        range(x[0, 0])
