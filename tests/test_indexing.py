import numpy as np
import pytest
from support import DTYPES, assert_same, launches, sample

import ha_ndarray as ha

ARRAY = np.arange(4 * 5 * 6 * 3).reshape(4, 5, 6, 3)
KEYS = [
    "i([3, -1, 0, 0])",
    "i([[0], [2]]), i([1, -2, 4])",
    ":, i([1, 4]), i([0, 5])",
    "i([0, 3]), :, i([1, 2])",
    "1, ::-2, i([5, 0])",
    ":, 2, i([[1, 2]]), None",
    ":, i([1]), None, i([2, 3])",
    ":, i([1]), ..., i([2, 3]), :",
    "..., i([2, 0])",
    "i(2)",
    "i(np.uint8([3, 1]))",
    "i(np.zeros(0, int))",
    "i([True, False, True, True])",
    "1:, i(ARRAY[0, :, :, 0] % 4 == 0)",
    "i(ARRAY % 7 == 0)",
    "i(ARRAY < 0)",
    "i([True, False, True, False]), :, i([0, 1])",
    "True",
    ":, False",
]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("index_array", [ha.asarray, np.asarray], ids=["device", "host"])
def test_advanced_indexing(key, index_array):
    ours, theirs = (eval(f"np.s_[{key}]", {"i": i, "np": np, "ARRAY": ARRAY}) for i in (index_array, np.asarray))
    a = np.flip(ARRAY, 2).copy()
    x = ha.asarray(ARRAY)[:, :, ::-1]
    assert_same(x[ours], a[theirs])
    values = -np.arange(a[theirs].size).reshape(a[theirs].shape)
    x[ours], a[theirs] = values, values
    assert_same(x, a)
    x[ours], a[theirs] = 7, 7
    assert_same(x, a)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_and_the_last_write_wins(device, dtype):
    a, values = sample(700, dtype), sample(5000, dtype, seed=1)
    index = np.random.default_rng(0).integers(-700, 700, 5000)
    x = ha.asarray(a)
    assert_same(x[ha.asarray(index)], a[index])
    x[ha.asarray(index)], a[index] = values, values
    assert_same(x, a)


def test_an_update_through_repeated_indices_counts_once(device):
    a, index = np.zeros(9, int), np.arange(20_000) % 7
    x = ha.asarray(a)
    before = x[index[:3]]
    x[index] += 1
    a[index] += 1
    assert_same(x, a)
    assert_same(before, [0, 0, 0])


def test_an_array_may_index_and_feed_itself(device):
    a = np.random.default_rng(0).permutation(3000)
    x = ha.asarray(a)
    assert_same(x[x], a[a])
    x[x] = x[::-1]
    a[a.copy()] = a[::-1].copy()
    assert_same(x, a)
    mask = x > 50
    x[mask] = x[mask] - 60
    assert_same(mask, a > 50)
    assert_same(x, np.where(a > 50, a - 60, a))


def test_gathers_fuse_and_indices_are_checked_once():
    x, index = ha.asarray(sample(100)), ha.asarray(np.arange(50) * 2)
    x[index].eval()
    with ha.profile() as profile:
        (ha.exp(x[index]) * x[index[::-1]]).sum().eval()
    assert [record.kind for record in profile.launches] == ["kernel"]


def test_a_masked_fill_does_not_wait():
    a = sample((30, 4))
    x = ha.asarray(a)
    with ha.profile() as profile:
        x[x < 0] = 0
        x[1:, x[0] > 1] = x[0, 0]
    assert {record.kind for record in profile.launches} <= {"kernel"}
    a[a < 0] = 0
    a[1:, a[0] > 1] = a[0, 0]
    assert_same(x, a)


def test_a_write_forgets_the_checked_range():
    x, index = ha.arange(5), ha.asarray([0, 1, 2])
    assert_same(x[index], [0, 1, 2])
    index[1] = 5
    with pytest.raises(IndexError, match="index 5 is out of bounds for axis 0 with size 5"):
        x[index]
    assert_same(x[index[::2]], [0, 2])


@pytest.mark.parametrize(
    "key",
    [
        "i([1, 2]) * 2",
        ":, i([-6])",
        "i(np.uint64([2**63]))",
        "i([2**32])",
        "i([0, 1]), i([0, 1, 2])",
        "i([0.0])",
        "i([True, False])",
        "i([0]), 0, 0, 0, 0",
        "i([0]), 9",
        "i([0]), 1.5",
    ],
)
@pytest.mark.parametrize("index_array", [ha.asarray, np.asarray], ids=["device", "host"])
def test_bad_indices_raise_and_write_nothing(key, index_array):
    key = eval(f"np.s_[{key}]", {"i": index_array, "np": np})
    x = ha.asarray(ARRAY)
    with pytest.raises(IndexError):
        x[key]
    with pytest.raises(IndexError):
        x[key] = -1
    assert_same(x, ARRAY)


def test_take_and_along_axis():
    a = sample((4, 5, 6))
    x, order = ha.asarray(a), np.argsort(a, axis=1)[:, :2]
    for arguments in [([[7, -1]],), ([1, 3], 1), (2, -1), ([-9, 9], 0, None, "wrap"), ([-9, 9], 0, None, "clip")]:
        assert_same(ha.take(x, *arguments), np.take(a, *arguments))
    assert_same(ha.take_along_axis(x, ha.asarray(order), axis=1), np.take_along_axis(a, order, axis=1))
    assert launches(ha.take_along_axis(x, order[:1], axis=1) + 1) == 1
    ha.put_along_axis(x, order, 0, axis=1)
    np.put_along_axis(a, order, 0, axis=1)
    ha.put_along_axis(x, np.array([3, 70]), [8, 9], axis=None)
    np.put_along_axis(a, np.array([3, 70]), [8, 9], axis=None)
    assert_same(x, a)
    with pytest.raises(IndexError):
        ha.take(x, [120])
    with pytest.raises(ValueError, match="dimensions"):
        ha.take_along_axis(x, order[0], axis=1)


def test_an_index_broadcast_against_an_empty_one_is_not_checked():
    x = ha.ones((1, 2, 3))
    for empty in (np.array([], int), ha.zeros(2, bool)):
        assert x[[1], empty].shape == (0, 3)
        x[[1], empty] = 0
        with pytest.raises(IndexError):
            x[1, empty]
    assert x.all()


def test_a_mask_is_counted_once_until_it_is_written(device):
    a, b = np.arange(12.0), np.arange(12) % 3 == 0
    x, mask = ha.asarray(a), ha.asarray(b)
    assert_same(x[mask], a[b])
    with ha.profile() as profile:
        x[mask] = x[mask] * 2
    assert "ha_nonzero" not in [kernel.name for kernel in profile.kernels]
    a[b] *= 2

    def one_element(mask):
        mask[1] = ~mask[1]

    def scattered(mask):
        mask[mask] = mask[mask] & (mask[mask].cumsum() > 1)

    for change in (one_element, one_element, scattered):
        change(mask)
        getattr(change, "__wrapped__", change)(b)
        assert_same(x[mask], a[b])


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_an_array_may_index_its_own_assignment(device, dtype):
    a = np.random.default_rng(0).permutation(50).astype(dtype)
    x = ha.asarray(a)
    x[x], a[a.copy()] = ha.arange(50), np.arange(50)
    assert_same(x, a)
