"""Conversions between all dtypes, against NumPy."""

import numpy as np
import pytest
from elementwise_support import operands, special_values
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DTYPES, assert_same

import ha_ndarray as ha

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")


def cast_like_x86(values, dtype):
    """C leaves floats that an integer cannot hold to the machine, and NumPy's loops differ on them."""
    if values.dtype.kind not in "fc" or np.dtype(dtype).kind not in "iu":
        return values.astype(dtype)
    bits = 64 if dtype in ("uint32", "int64", "uint64") else 32
    lowest, stop = -(2 ** (bits - 1)), 2 ** (bits - (dtype != "uint64"))

    def whole(x):
        return int(x) if lowest <= x < stop else 0 if x > 0 and dtype == "uint64" else lowest

    return np.array([whole(x) % 2**64 for x in values.real.tolist()], "uint64").astype(dtype)


@pytest.mark.parametrize("source", DTYPES)
@settings(max_examples=5)
@given(data=st.data())
def test_to_every_dtype(device, source, data):
    edges = np.array(
        [sign * (2.0**bits + step) for sign in (1, -1) for bits in (7, 16, 31, 32, 63, 64) for step in (-1, 0)]
    )
    values = np.concatenate([data.draw(operands(source)), special_values(source), edges.astype(source)])
    x = ha.asarray(values)
    results = [x.astype(dtype) for dtype in DTYPES]
    ha.eval(*results)
    for dtype, result in zip(DTYPES, results, strict=True):
        assert_same(result, cast_like_x86(values, dtype))


def every_half():
    return np.arange(2**16, dtype="uint16").view("float16")


def test_every_half_is_read_exactly(device):
    assert_same(ha.asarray(every_half()).astype("float32"), every_half().astype("float32"))


@pytest.mark.parametrize("source", ["float32", "float64"])
def test_ties_between_halves_round_once(device, source):
    halves = np.append(np.unique(every_half()[np.isfinite(every_half())]).astype(source), np.array(2**16, source))
    ties = (halves[1:] + halves[:-1]) / 2
    values = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
    assert_same(ha.asarray(values).astype("float16"), values.astype("float16"))


def test_long_integers_round_once(device):
    values = np.array([2**62 + 2**38 + step for step in (-1, 0, 1)], "uint64")
    for given_values in (2 * values, values.astype("int64")):
        assert_same(ha.asarray(given_values).astype("float32"), given_values.astype("float32"))
