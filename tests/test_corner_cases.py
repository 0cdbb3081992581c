"""Calls in the corners of NumPy's semantics, compared in type, value, aliasing and error. Most came from fuzzing."""

import array
import builtins
import collections
import copy
import itertools
import pickle
import re

import numpy as np
import pytest
from fuzzing.checking import Statement, namespace_of, report
from fuzzing.patterns import SUMMED
from support import assert_same

import ha_ndarray as ha

# A case is the values of `a0`, `a1` and so on, and a call.
CASES = """
[2, 3, 4]; [2, -1, 3]; xp.power(a0, a1, out=a0, where=a1 > 0)
[2, 3, 4]; xp.power(a0, -1, out=a0, where=a0 > 9)
[2, -1, 3]; np.power(2, a0, out=a0, where=[True, False, True])
[1, 0]; xp.logical_not(a0, dtype=bool)
[[1, 2], [3, 4]]; xp.linalg.matrix_power(a0, 1)
[1, 0]; xp.ix_(a0, [True, False])
[1, 5]; 0, "int8"; a0.argmin(out=a1)
2; xp.squeeze(a0, 0)
2; xp.unique_inverse(a0)
[True, False]; xp.angle(a0)
[1, 2], "int32"; xp.max(a0, initial=np.float32(2.5))
[1, 2], "float32"; xp.max(a0, initial=1e300)
np.zeros((0, 2, 2), "int32"); xp.linalg.pinv(a0)
nan; xp.isscalar(xp.nan_to_num(a0, copy=False))
[[1, 2], [0, 3]]; xp.apply_along_axis(lambda v: np.uint8(1) if v[0] else 300, 1, a0)
[[1, 2], [0, 3]]; xp.apply_along_axis(lambda v: 1.0 if v[0] else v[1:], 1, a0)
[[1, 2, 3], [4, 5, 6]]; xp.put(a0.T, [4, -1, 4], [7, 8, 9])
[[1, 2, 3], [4, 5, 6]]; xp.put(a0.T, 3, 9)
[[1, 2, 3], [4, 5, 6]]; xp.fill_diagonal(a0.T, [7, 8])
[1, 2]; np.zeros(0, int); xp.polymul(a0, a1)
np.zeros((0, 2), "int32"); xp.linalg.pinv(a0)
np.zeros((0, 3), "complex64"); xp.cov(a0)
np.zeros((0, 3)); [[1, 2, 4]]; xp.cov(a0, a1)
[[1, 2], [0, 3]]; xp.apply_along_axis(lambda v: v if v[0] else 7.5, 1, a0)
[[1, 2], [3, 4]]; [[[7, 8]]]; a0.__setitem__(a0[0] > 1, a1)
[1, 2, 3]; [[7, 8]]; a0.__setitem__((a0 > 1, ...), a1)
[True, False, False]; [0, 1, 3]; xp.gradient(a0, a1, edge_order=2)
[0.0, 1.0]; xp.linspace(a0, 4, 3, retstep=True)
[0, 1, 4]; [0, 1, 3], "float16"; xp.histogram2d(a0, a1, bins=2)
np.zeros((0, 2), "float32"); xp.histogramdd(a0, bins=1)
[-370.0, -10, 0, 95, 360, 725]; [350.0, 10, -170]; [1.0, 2, 5]; xp.interp(a0, a1, a2, period=360)
np.zeros((0, 3)); np.zeros(0); np.zeros(0, complex); xp.interp(a0, a1, a2)
[2, 4, 0, 9], "uint8"; xp.unwrap(a0, period=2.5)
[100, -100, 90], "int8"; xp.unwrap(a0)
[[1, 2], [3, 4], [5, 6]]; xp.fill_diagonal(a0[::-1].T, 7.5)
[[1, 2], [3, 4], [5, 6], [7, 8]]; xp.fill_diagonal(a0, 0, wrap=True)
[-1.0, 0.5, 7]; [3.0, 0]; [1j, 2]; xp.interp(a0, a1, a2, left=9, period=-4)
[0, 0, 2, -1]; [1.5, 0, 3]; xp.polymul(a0, a1)
[0, 0]; [1, 2]; xp.polymul(a0, a1)
[[0, 2], [nan, 0]]; [[1, 2, 3], [4, 5, 6]]; xp.extract(a0, a1.T)
[[1, 2], [3, 4]]; [0, 0, 0, 0]; a0.dot(a0[0], out=a1[1:3])
[1, 2]; [0, 0, 0, 0]; xp.dot(a0, 2, out=a1[::2])
[1, 2], "uint8"; xp.concatenate((a0, 3, 4), axis=None)
[1, 2], "uint8"; xp.concatenate((a0, 1.5, [2]), axis=None)
[1, 2], "uint8"; xp.concatenate((a0, 3), axis=None, dtype="uint16")
[1, 2], "float32"; xp.concatenate((3.3, a0), axis=None)
[1, 2], "uint8"; xp.append(a0, 300)
[1, 2], "uint64"; xp.union1d(a0, 4)
[1, 2], "uint8"; xp.setxor1d(a0, 3)
[1, 2], "uint8"; xp.setxor1d(a0, 2, assume_unique=True)
[1, 2], "int8"; xp.ediff1d(a0, to_begin=3)
[], "uint8"; xp.ix_(a0, [], np.ones(0, bool))
[0]; xp.fft.fftfreq(a0[0], 0.5)
[0]; xp.fft.rfftfreq(a0[0])
[3]; xp.fft.fftfreq(a0[0], np.float32(0.1))
5; 5 in a0
[1, 5]; xp.fft.fftfreq(a0.max())
[1, 5]; xp.fft.rfftfreq(a0.max())
[1, 5, 9]; xp.clip(a0, 2, 6, out=a0, where=a0 > 1)
[1, 5, 9]; a0.clip(2, 6.5, dtype="float32")
[1, 5, 9]; np.clip(a0, 2, 6.5, out=a0, casting="unsafe")
[[1, 5, 9]]; xp.moveaxis(a=a0, source=0, destination=1)
[1, 2]; list([None] * a0.sum() + a0.max() * [7]) + [(1,) * a0.max()]
[[1, 2], [3, 1]]; list([a0.flat == 1, a0.flat != 1, 2 > a0.flat, a0.flat <= a0.T.flat])
[[1.0, 2], [3, 1]]; bool(a0.T.astype(float, order="C", copy=False).flags.c_contiguous)
[[1.0, 2], [3, 1]]; a0.T.astype(float, order="F", copy=False)
[1, 2]; list(f(a0, b) for f in [xp.array_equal, xp.array_equiv] for b in [None, "a", [1, [2]], [1, 2]])
[1, 2, 3]; xp.putmask(a0, a0 > 1, [7.5])
[1.5, 2]; list([__import__("math").trunc(a0.sum()), a0.sum().is_integer(), a0.max().is_integer()])
np.zeros((0, 3, 2)); xp.take(a0, [[7]], 1)
[1, -2, nan, -1, inf, 3]; np.arange(6); xp.gradient(a0, a1)
np.eye(3); xp.linalg.det(a0)
np.eye(3); xp.linalg.cond(a0, 1)
[1, 2], "int8"; a0.__setitem__([0], np.uint32(1000)) or a0
[1, 2], "int8"; a0.__setitem__(a0 > 1, np.uint32(1000)) or a0
[1, 2]; 1; a0[..., a1]
[1, 2]; xp.add(a0, 2.5 + 1j, dtype="int16", casting="unsafe")
[1, 2, 5]; xp.std(a0, dtype=int)
[-inf, -0.0, 4]; 0.5; xp.power(a0, a1)
[-inf, -0.0, 4]; 1.5; xp.power(a0, a1)
"""
# These begin with what both libraries must raise.
RAISING = """
ValueError: [2, 3, 4]; [2, -1, 3]; xp.power(a0, a1, out=a0, where=a1 < 0)
TypeError: [1, 0]; xp.logical_and(a0, a0, dtype="int8")
TypeError: [1, 5]; 0.0; xp.argmax(a0, out=a1)
AxisError: 2; xp.mean(a0, axis=0)
OverflowError: [1, 2], "int32"; xp.min(a0, initial=np.float32(inf))
ValueError: [1, 2], "int32"; xp.sum(a0, initial=np.float64(nan))
OverflowError: [1, 2], "int8"; xp.max(a0, initial=np.int64(300))
IndexError: [[1, 2, 3], [4, 5, 6]]; xp.put(a0.T, [1, 6], 9)
ValueError: np.zeros((2, 0)); xp.geomspace(a0, 0, 3)
IndexError: np.zeros(0); [0]; xp.put(a0, a1, [])
ValueError: [[1, 2], [0, 3]]; xp.apply_along_axis(lambda v: v if v[0] else [1, 2, 3], 1, a0)
TypeError: [1, 2, 3]; [[7, 8]]; a0.__setitem__(a0 > 1, a1)
TypeError: [1, 2, 3]; a0.__setitem__(a0 > 1, [[7]])
TypeError: [True, False, False]; xp.gradient(a0)
TypeError: [True, False, False]; [0, 1, 3]; xp.gradient(a0, a1)
ValueError: [0.5]; xp.interp(a0, a0, a0, period=0)
IndexError: [0, 0, 1]; [1, 2]; xp.extract(a0, a1)
ValueError: [[1.0, 2], [3, 4]]; [[0.0, 0], [0, 0]]; xp.dot(a0, a0, out=a1.T)
ValueError: [[1, 2], [3, 4]]; [0, 0, 0, 0]; a0.dot(a0[0], out=a1[::2])
ValueError: [1.0, 2]; [0.0, 0, 0, 0]; xp.dot(a0, 2, out=a1[::2])
TypeError: [1, 2], "uint8"; xp.concatenate((a0, 1.5), axis=None, dtype="int8")
TypeError: [1, 2], "uint8"; xp.ediff1d(a0, to_end=3)
TypeError: np.ones((3, 0)); [1, 2, 3]; xp.nanquantile(a0, 1, weights=a1, method="inverted_cdf")
ValueError: np.ones((3, 0)); [1, 2, 3]; xp.quantile(a0, 1, axis=1, weights=a1, method="inverted_cdf")
ValueError: np.ones((3, 0)); [1, -2, 3]; xp.nanquantile(a0, 1, axis=0, weights=a1, method="inverted_cdf")
ValueError: np.ones((3, 0)); [1, 2, 3]; xp.nanquantile(a0, 1, axis=0, weights=a1)
ZeroDivisionError: [0]; xp.fft.fftfreq(0)
TypeError: [1, 5]; 5 in a0.max()
TypeError: [1.5, 2]; list([0] * a0.sum())
ValueError: [1.0]; a0.astype(float, order="bad", copy=False)
ValueError: [1.0, 2, 3]; a0.fill([1, 2, 3])
ValueError: [1.0, 2, 3]; a0.__setitem__(0, [1.0])
TypeError: [1, 2, 3]; [0.5]; xp.putmask(a0, a0 > 1, a1)
TypeError: [1, 2, 3]; [0.5]; xp.place(a0, a0 > 1, a1)
IndexError: np.zeros((2, 3, 0)); xp.take(a0, 7, 1)
ValueError: [1, 2, 5]; xp.delete(a0, a0[1:] > 2)
OverflowError: [1, 2], "int8"; xp.r_[a0, 300]
"""


def outcome(case, xp):
    *inputs, call = case.split("; ")
    arrays = {f"a{at}": eval(f"xp.array({values})", namespace_of(xp)) for at, values in enumerate(inputs)}
    try:
        eval(call, namespace_of(xp) | arrays)
    except Exception as error:
        return error
    return None


def assert_agrees(case):
    """The comparison passes if both raise alike, so the callers first check whether they should."""
    *inputs, call = case.split("; ")
    statements = [Statement(f"a{at} = xp.array({values})") for at, values in enumerate(inputs)]
    failure = report([*statements, Statement(f"r9 = {call}", re.match(r"[\w.]+", call)[0], SUMMED)])
    assert not failure, "\n".join(failure)


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_agrees_with_numpy(case):
    assert outcome(case, np) is None
    assert_agrees(case)


@pytest.mark.parametrize("line", RAISING.strip().splitlines())
def test_raises_as_numpy_does(line):
    name, case = line.split(": ", 1)
    for xp in (np, ha):
        assert isinstance(outcome(case, xp), getattr(builtins, name, None) or getattr(np.exceptions, name))
    assert_agrees(case)


def test_nan_to_num_changes_a_numpy_array_in_place():
    values = np.array([np.nan, 1])
    ha.nan_to_num(values, copy=False)
    assert values.tolist() == [0, 1]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda function: pickle.loads(pickle.dumps(function))])
def test_copies_of_elementwise_functions_are_the_same_op(duplicate):
    for name in ha.__all__:
        if isinstance(function := getattr(ha, name), ha.ufunc):
            assert duplicate(function) is function
    halved, x = ha.custom_op("x", "x / 2", dtype="int8"), ha.arange(9)
    halved(x).eval()
    misses = ha.cache_info().misses
    assert_same(duplicate(halved)(x), np.arange(9, dtype="int8") // 2)
    assert ha.cache_info().misses == misses


def test_comparisons_with_doubles_are_exact_without_float64(device_without_float64):
    near = np.float32(0.3)
    floats, whole = np.float32([np.nextafter(near, 0), near, np.nextafter(near, 1), 0.7]), np.arange(-2, 3)
    x, edges = ha.asarray(floats), [0.3, float(near), 0.7]
    for side in ("left", "right"):
        assert_same(ha.searchsorted(x, edges, side), np.searchsorted(floats, edges, side))
        assert_same(ha.searchsorted(edges, x, side), np.searchsorted(edges, floats, side))
        assert_same(ha.digitize(x, edges, side == "left"), np.digitize(floats, edges, side == "left"))
    assert_same(ha.isin(x, edges), np.isin(floats, edges))
    for name, number in itertools.product(["less", "greater", "less_equal", "not_equal"], [-0.5, 1.0, np.nan, 1e99]):
        compare = getattr(np, name)
        assert_same(compare(ha.asarray(whole), number), compare(whole, number))
        assert_same(compare(number, ha.asarray(whole)), compare(number, whole))


@pytest.mark.parametrize(
    "other", [array.array("h", [1, -2]), memoryview(array.array("f", [1, 2])), collections.deque([0.5, 3])]
)
def test_the_standard_containers_are_operands(other):
    values = np.array([4, 5], "int8")
    x = ha.asarray(values)
    assert_same(x - other, values - other)
    assert_same(other / x, other / values)
    assert_same(x @ other, values @ other)


@pytest.mark.parametrize("convert", [int, float])
def test_a_complex_scalar_converts_to_its_real_part_but_an_array_does_not(convert):
    with pytest.warns(np.exceptions.ComplexWarning):
        assert convert(ha.asarray([1.5 + 2j, 2]).sum()) == convert(3.5)
    with pytest.raises(TypeError):
        convert(ha.asarray(1.5 + 2j))
