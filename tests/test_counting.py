import math

import numpy as np
import pytest
from support import assert_close, assert_same, sample

import ha_ndarray as ha


def random_bins(count, bin_count, dtype="int64"):
    return np.random.default_rng(1).integers(0, bin_count, count, dtype)


@pytest.mark.parametrize(("count", "bin_count"), [(1, 1), (77, 300), (200_003, 5), (200_003, 1000), (200_003, 20_000)])
def test_bincount(device, count, bin_count):
    bins, weights = random_bins(count, bin_count), sample(count)
    assert_same(ha.bincount(bins), np.bincount(bins))
    assert_close(ha.bincount(bins, weights, 7), np.bincount(bins, weights, 7), 200)


def test_bincount_of_few_elements_and_views():
    for bins in ([], [True, False, True], np.array([200, 3], "uint8")):
        assert_same(ha.bincount(bins, minlength=2), np.bincount(bins, minlength=2))
    bins = random_bins(50, 9)
    assert_same(ha.bincount(ha.asarray(bins)[::-3]), np.bincount(bins[::-3]))


def test_each_bin_is_accurate_at_its_own_scale_and_repeats(device):
    bins = random_bins(150_000, 6)
    weights = np.abs(sample(bins.size)) * np.array([1e-318, 1e-300, 1e-9, 1, 1e9, 1e300])[bins]
    exact = np.array([math.fsum(weights[bins == each]) for each in range(6)])
    got = ha.bincount(bins, weights).numpy()
    assert np.abs(got / exact - 1).max() <= np.abs(np.bincount(bins, weights) / exact - 1).max()
    assert_same(ha.bincount(bins, weights), got)


def test_weights_that_are_not_finite(device):
    bins = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 6, 6]
    weights = [np.inf, -1, -np.inf, 1e300, np.inf, -np.inf, np.nan, 1, 1.7e308, 1.7e308, 2.5, -2.5]
    assert_same(ha.bincount(bins, weights), np.bincount(bins, weights))


def check_histogram(a, *arguments, **options):
    (totals, edges), want = ha.histogram(a, *arguments, **options), np.histogram(a, *arguments, **options)
    assert_close(totals, want[0], 64)
    assert_same(edges, want[1])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_samples_on_and_beside_the_edges(dtype):
    edges = np.histogram_bin_edges(np.empty(0, dtype), 997, (-0.3, 7.1))
    a = np.concatenate([edges, np.nextafter(edges, 9), np.nextafter(edges, -9), sample(130_001, dtype)])
    check_histogram(a, 31)
    a[:3] = np.nan, np.inf, -np.inf
    check_histogram(a, 997, (-0.3, 7.1))


@pytest.mark.parametrize(
    "bins", [[-np.inf, -1, 0, 0, 0.5, 3, 3], [-2, 0, 1, np.inf], [-7, 0, 0.1, 1, 4], [1.0], [], 70_000]
)
def test_bins(device, bins):
    check_histogram(np.append(sample((40, 5)).round(), [np.nan, np.inf]), bins, (-5, 5))


def test_edges_on_the_device(device):
    a, edges = sample(99), np.array([-3, -1, 0.1, 8])
    assert_same(ha.histogram(a, ha.asarray(edges))[0], np.histogram(a, edges)[0])
    with pytest.raises(ValueError, match="monotonically"):
        ha.histogram(a, ha.asarray(edges)[::-1])


@pytest.mark.parametrize("dtype", ["int8", "float32", "complex128"])
def test_weights_and_density(dtype):
    a, weights = sample((30, 7)), sample((30, 7), dtype, 1)
    check_histogram(a, weights=weights)
    if dtype == "float32":
        check_histogram(a, weights=np.abs(weights), density=True)


@pytest.mark.parametrize("a", [[], 3.0, [2, 2], np.array([-128, 127, 0], "int8"), sample(50, "float16"), [True, False]])
def test_ranges(a):
    check_histogram(a, 4)
    assert_same(ha.histogram_bin_edges(a, 3), np.histogram_bin_edges(a, 3))


def test_single_precision_needs_no_double(device_without_float64):
    a = sample(500, "float32")
    check_histogram(a, weights=a)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda xp: xp.bincount([1, -1])),
        (ValueError, lambda xp: xp.bincount([[1]])),
        (ValueError, lambda xp: xp.bincount([1], minlength=-1)),
        (ValueError, lambda xp: xp.bincount([1], [1, 2])),
        (TypeError, lambda xp: xp.bincount(xp.ones(2))),
        (TypeError, lambda xp: xp.bincount([1], [1j])),
        (ValueError, lambda xp: xp.histogram([1, np.nan])),
        (ValueError, lambda xp: xp.histogram([1], 0)),
        (TypeError, lambda xp: xp.histogram([1], 2.5)),
        (ValueError, lambda xp: xp.histogram([1], [2, 1])),
        (ValueError, lambda xp: xp.histogram([1], range=(1, 0))),
        (ValueError, lambda xp: xp.histogram([1], weights=[1, 2])),
    ],
)
def test_errors(error, call):
    for xp in (np, ha):
        with pytest.raises(error):
            call(xp)
