"""Calls on which the supported versions of NumPy differ. We give, or raise, what the installed one does."""

import numpy as np
import pytest
from support import assert_agrees, assert_close, assert_same, sample

from ha_ndarray.routines.jacobi import FEWEST_MATRICES


@pytest.mark.parametrize("dtype", ["bool", "int32", "float32"])
def test_the_pseudo_inverse_of_an_empty_matrix(dtype):
    assert_agrees(lambda xp: xp.linalg.pinv(xp.zeros((0, 2), dtype)))


@pytest.mark.parametrize("number", [-3, 300, 2**70])
@pytest.mark.parametrize(
    "join",
    [
        lambda xp, x, number: xp.concatenate((x, number), axis=None),
        lambda xp, x, number: xp.concatenate((x, number), axis=None, dtype="int8", casting="unsafe"),
        lambda xp, x, number: xp.union1d(x, number),
        lambda xp, x, number: xp.setxor1d(x, number, assume_unique=True),
    ],
)
def test_joining_an_integer_that_does_not_fit(join, number):
    assert_agrees(lambda xp: join(xp, xp.asarray([1, 2], "uint8"), number))


@pytest.mark.parametrize(
    ("name", "array", "number"),
    [
        ("add", np.int16([1]), 100_000),
        ("add", np.uint64([2**63 + 1]), 1),
        ("subtract", np.float32([0.1]), 0.1),
        ("less", np.int8([1]), 1000),
    ],
)
def test_a_python_number_in_an_unbuffered_update(name, array, number):
    def update(xp):
        x = xp.array(array)
        getattr(xp, name).at(x, [0], number)
        return x

    assert_agrees(update)


@pytest.mark.parametrize(("dtype", "number"), [("int8", 3), ("int8", 300), ("float32", 0.1)])
def test_a_python_number_in_an_outer_op(dtype, number):
    assert_agrees(lambda xp: xp.subtract.outer(xp.arange(3, dtype=dtype), number))
    assert_agrees(lambda xp: xp.subtract.outer(number, xp.arange(3, dtype=dtype)))


@pytest.mark.parametrize("bins", [[-2, 0, 0, 3, np.nan], [0, 2, np.nan, np.nan], [np.nan]])
@pytest.mark.parametrize("right", [False, True])
def test_bins_that_end_in_nan(bins, right):
    assert_agrees(lambda xp: xp.digitize(xp.asarray([-5, -2, 0, 0.5, 3, 9, np.nan]), bins, right))


@pytest.mark.parametrize("invert", [np.reciprocal, lambda z: z**-1])
def test_the_reciprocal_of_a_complex_zero(invert):
    assert_agrees(lambda xp: invert(xp.asarray([0j, 2j])), assert_same)


@pytest.mark.parametrize("value", [np.inf, np.nan])
@pytest.mark.parametrize(
    "call",
    [
        lambda linalg, a: linalg.svdvals(a),
        lambda linalg, a: linalg.eigvalsh(a),
        lambda linalg, a: linalg.matrix_rank(a),
        lambda linalg, a: linalg.matrix_norm(a, ord="nuc"),
        lambda linalg, a: linalg.cond(a),
        lambda linalg, a: linalg.cond(a, "nuc"),
    ],
)
def test_a_stack_with_a_matrix_that_is_not_finite(device, call, value):
    a = sample((FEWEST_MATRICES, 3, 3)) + 40 * np.eye(3)
    a[5, 0, 0] = value
    assert_agrees(lambda xp: call(xp.linalg, xp.asarray(a)), lambda got, want: assert_close(got, want, 16))
