"""The bound of 4 ulp, on a smaller sweep than that of `benchmarks/accuracy.py`."""

import runpy
from pathlib import Path

import pytest

accuracy = runpy.run_path(str(Path(__file__).parent.parent / "benchmarks" / "accuracy.py"))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_real_functions_are_within_four_ulp(device, dtype):
    worst = accuracy["worst_errors"](list(accuracy["FUNCTIONS"]), dtype, points=20_000)
    assert {name: error for name, error in worst.items() if error > 4} == {}
