"""The bounds of docs/accuracy.md, on a smaller sweep than that of `benchmarks/accuracy.py`."""

import runpy
from pathlib import Path

import numpy as np
import pytest

accuracy = runpy.run_path(str(Path(__file__).parent.parent / "benchmarks" / "accuracy.py"))
needs_long_double = pytest.mark.skipif(not accuracy["HAS_LONG_DOUBLE"], reason="the reference is long double")


def beyond(bound, dtype, names=accuracy["FUNCTIONS"]):
    worst = {name: accuracy["worst_error"](name, dtype, points=20_000) for name in names}
    return {name: error for name, error in worst.items() if error is not None and not error <= bound}


@pytest.mark.parametrize("dtype", ["float16", "float32", pytest.param("float64", marks=needs_long_double)])
@pytest.mark.exhaustive
def test_real_functions_are_within_four_ulp(device, dtype):
    assert beyond(4, dtype) == {}


@pytest.mark.exhaustive
def test_complex_functions_are_within_eight_ulp():
    assert beyond(8, "complex64", set(accuracy["FUNCTIONS"]) - {"power"}) == {}


def test_the_measure_of_error():
    x, eps = np.array([1.5, -1.5, 0, np.inf, np.nan, 1], "float32"), np.finfo("float32").eps
    got = np.array([1.5 + 5 * eps, 1.5, -0.0, np.finfo("float32").max, 1, np.nan], "float32")
    assert accuracy["errors"]("absolute", [x], got).tolist() == [5, 0, np.inf, np.inf, np.inf, np.inf]
