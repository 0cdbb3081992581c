import numpy as np
import pytest
from support import DTYPES, assert_same, sample

import ha_ndarray as ha


@pytest.mark.parametrize("dtype", DTYPES)
def test_arithmetic_on_views(device, dtype):
    a = sample((37, 37), dtype)
    x = ha.asarray(a)
    assert_same(x * x + x, a * a + a)
    assert_same(ha.where(x > x.T, x[::-1], x[0]), np.where(a > a.T, a[::-1], a[0]))
