"""Programs written for NumPy give the same results with only their import changed.

Run this file to time them under both imports, at their large sizes.
"""

import time
from pathlib import Path

import numpy as np
import pytest

import ha_ndarray as ha

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))


def load(path, library):
    program = {}
    exec(compile(path.read_text().replace("import numpy as np", f"import {library} as np"), path, "exec"), program)
    return program


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program(path):
    ours, theirs = load(path, "ha_ndarray"), load(path, "numpy")
    for got, want in zip(ha.eval(*ours["run"](*ours["SMALL"])), theirs["run"](*theirs["SMALL"]), strict=True):
        scale = np.abs(want[np.isfinite(want)]).max()
        np.testing.assert_allclose(got.numpy(), want, rtol=0, atol=1e-9 * scale, strict=True)


def seconds(program):
    start = time.perf_counter()
    list(map(np.asarray, program["run"](*program["LARGE"])))
    return time.perf_counter() - start


if __name__ == "__main__":
    for path in PROGRAMS:
        theirs, ours = (min(seconds(load(path, library)) for _ in range(3)) for library in ("numpy", "ha_ndarray"))
        print(f"{path.stem:20} NumPy {theirs:5.2f} s   ha_ndarray {ours:5.2f} s   {theirs / ours:4.1f}x", flush=True)
