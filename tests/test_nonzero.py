import numpy as np
import pytest
from conftest import without_tape
from support import assert_same, sample

import ha_ndarray as ha


@pytest.mark.parametrize("size", [0, 1, 17, 1024, 1025, 700_001])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 1])
def test_flatnonzero(device, size, share):
    mask = np.random.default_rng(0).random(size + 3) < share
    assert_same(ha.flatnonzero(ha.asarray(mask)[3:]), np.flatnonzero(mask[3:]))


def test_what_counts_as_zero():
    a = np.array([0, -0.0, np.nan, 1j, 1e-40, 0], "complex64")
    assert_same(ha.flatnonzero(a), np.flatnonzero(a))


def test_coordinates_in_a_view(device):
    a = sample((5, 14, 9), "bool")
    a, x = a[:, ::-2].T, ha.asarray(a)[:, ::-2].T
    for coordinates in (ha.nonzero(x), x.nonzero(), ha.where(x)):
        assert isinstance(coordinates, tuple)
        for got, want in zip(coordinates, a.nonzero(), strict=True):
            assert_same(got, want)
    assert_same(ha.argwhere(x), np.argwhere(a))


@pytest.mark.parametrize("a", [True, False, [True, False, True], np.zeros((2, 0), bool), np.zeros((2, 3), bool)])
def test_few_elements(a):
    assert_same(ha.argwhere(a), np.argwhere(a))
    assert_same(ha.flatnonzero(a), np.flatnonzero(a))


@without_tape
def test_a_masked_read_brings_only_the_count_to_the_host(device):
    a = sample(5000, "float32")
    x = ha.asarray(a)
    with ha.profile() as profile:
        chosen = x[x > 1].eval()
    assert sum(launch.bytes for launch in profile.launches if launch not in profile.kernels) == 8
    assert_same(chosen, a[a > 1])


def test_errors():
    with pytest.raises(ValueError, match="0d"):
        ha.nonzero(ha.asarray(1))
    with pytest.raises(ValueError, match="both or neither"):
        ha.where([True], 1)
