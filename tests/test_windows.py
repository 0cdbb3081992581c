"""The window functions."""

import numpy as np
import pytest
from support import assert_close

import ha_ndarray as ha


@pytest.mark.parametrize("name", ["bartlett", "blackman", "hamming", "hanning"])
def test_windows(name):
    for points in (-1, 0, 0.5, 1, 2, 5.5, 6.0, 101):
        assert_close(getattr(ha, name)(points), getattr(np, name)(points))


def test_kaiser_is_accurate_and_stays_on_the_device(device):
    for beta in (0, 1e-9, 2, -8.6, 19.99, 20.01, 50, 709, np.nan):
        for points in (0, 2, 1001):
            with ha.profile() as profile:
                window = ha.kaiser(points, beta).eval()
            assert len(profile.launches) == len(profile.kernels)
            np.testing.assert_allclose(window.numpy(), np.kaiser(points, beta), rtol=1e-14)
    assert ha.kaiser(1, 5).tolist() == [1]
