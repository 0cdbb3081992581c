"""Programs written for NumPy give the same results with only their import changed."""

from pathlib import Path

import numpy as np
import pytest
from support import quick_first

import ha_ndarray as ha
from benchmarks import programs

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.py"))


def load(path, library):
    program = {}
    exec(compile(path.read_text().replace("import numpy as np", f"import {library} as np"), path, "exec"), program)
    return program


@pytest.mark.parametrize("path", quick_first(PROGRAMS, 3), ids=lambda path: path.stem)
def test_program(path):
    ours, theirs = load(path, "ha_ndarray"), load(path, "numpy")
    for got, want in zip(ha.eval(*ours["run"](*ours["ARGUMENTS"])), theirs["run"](*theirs["ARGUMENTS"]), strict=True):
        scale = np.abs(want[np.isfinite(want)]).max()
        np.testing.assert_allclose(got.numpy(), want, rtol=0, atol=1e-9 * scale, strict=True)


@pytest.mark.parametrize("path", programs.PATHS, ids=lambda path: path.stem)
@pytest.mark.exhaustive
def test_benchmarked_program(path):
    programs.check(programs.results(path, ha, scale=0.05), programs.results(path, np, scale=0.05))
