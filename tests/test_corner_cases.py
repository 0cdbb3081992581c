"""Calls in the corners of NumPy's semantics, compared in type, value, aliasing and error. Most came from fuzzing."""

import array
import collections
import re

import numpy as np
import pytest
from fuzzing.checking import Statement, report
from fuzzing.patterns import SUMMED
from support import assert_same

import ha_ndarray as ha

# A case is the values of `a0`, `a1` and so on, and a call.
CASES = """
[2, 3, 4]; [2, -1, 3]; xp.power(a0, a1, out=a0, where=a1 > 0)
[2, 3, 4]; [2, -1, 3]; xp.power(a0, a1, out=a0, where=a1 < 0)
[2, 3, 4]; xp.power(a0, -1, out=a0, where=a0 > 9)
[2, -1, 3]; np.power(2, a0, out=a0, where=[True, False, True])
[1, 0]; xp.logical_and(a0, a0, dtype="int8")
[1, 0]; xp.logical_not(a0, dtype=bool)
[[1, 2], [3, 4]]; xp.linalg.matrix_power(a0, 1)
[1, 0]; xp.ix_(a0, [True, False])
[1, 5]; 0.0; xp.argmax(a0, out=a1)
[1, 5]; 0, "int8"; a0.argmin(out=a1)
2; xp.mean(a0, axis=0)
2; xp.squeeze(a0, 0)
2; xp.unique_inverse(a0)
[True, False]; xp.angle(a0)
[0.0, 1.0]; xp.linspace(a0, 4, 3, retstep=True)
[0, 1, 4]; [0, 1, 3], "float16"; xp.histogram2d(a0, a1, bins=2)
np.zeros((0, 2), "float32"); xp.histogramdd(a0, bins=1)
[-370.0, -10, 0, 95, 360, 725]; [350.0, 10, -170]; [1.0, 2, 5]; xp.interp(a0, a1, a2, period=360)
[-1.0, 0.5, 7]; [3.0, 0]; [1j, 2]; xp.interp(a0, a1, a2, left=9, period=-4)
[0.5]; xp.interp(a0, a0, a0, period=0)
[0, 0, 2, -1]; [1.5, 0, 3]; xp.polymul(a0, a1)
[0, 0]; [1, 2]; xp.polymul(a0, a1)
[[0, 2], [nan, 0]]; [[1, 2, 3], [4, 5, 6]]; xp.extract(a0, a1.T)
[0, 0, 1]; [1, 2]; xp.extract(a0, a1)
[1, 5]; xp.fft.fftfreq(a0.max())
[1, 5]; xp.fft.rfftfreq(a0.max())
[1, 5, 9]; xp.clip(a0, 2, 6, out=a0, where=a0 > 1)
[1, 5, 9]; a0.clip(2, 6.5, dtype="float32")
[1, 5, 9]; np.clip(a0, 2, 6.5, out=a0, casting="unsafe")
[[1, 5, 9]]; xp.moveaxis(a=a0, source=0, destination=1)
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_agrees_with_numpy(case):
    *inputs, call = case.split("; ")
    statements = [Statement(f"a{at} = xp.array({values})") for at, values in enumerate(inputs)]
    failure = report([*statements, Statement(f"r9 = {call}", re.match(r"[\w.]+", call)[0], SUMMED)])
    assert not failure, "\n".join(failure)


@pytest.mark.parametrize(
    "other", [array.array("h", [1, -2]), memoryview(array.array("f", [1, 2])), collections.deque([0.5, 3])]
)
def test_the_standard_containers_are_operands(other):
    values = np.array([4, 5], "int8")
    x = ha.asarray(values)
    assert_same(x - other, values - other)
    assert_same(other / x, other / values)
    assert_same(x @ other, values @ other)
