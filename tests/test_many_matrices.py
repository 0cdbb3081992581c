"""Stacks that Jacobi's rotations take, and tall problems that `lstsq` condenses."""

import numpy as np
import pytest
from support import assert_close, assert_same, sample

import ha_ndarray as ha
from ha_ndarray.linalg.decompositions import TALL_ROWS
from ha_ndarray.routines.jacobi import FEWEST_MATRICES

COUNT = FEWEST_MATRICES + 3


def hard_matrices(shape, dtype):
    a, limits = sample((COUNT, *shape), dtype), np.finfo(dtype)
    a[0], a[1], a[2] = 0, 1, np.eye(*shape)
    a[3:9] = np.round(a[3:9, :, :1]) * np.round(a[3:9, :1])
    a[9:15, 0] = 0
    a[15:21] *= np.logspace(0, -30, shape[1])
    a[21:27] *= np.logspace(-30, 0, shape[0])[:, None]
    a[27:30] *= limits.max / 256
    a[30:33] *= limits.smallest_normal * 256
    a[33:39] = np.eye(*shape) + a[33:39] * limits.eps
    return a


def assert_each_close(got, want, epsilons=16):
    """Each matrix has a scale of its own."""
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    errors, sizes = (abs(each).reshape(len(want), -1).max(axis=1) for each in (got.numpy() - want, want))
    assert (errors <= sizes * (epsilons * np.finfo(want.dtype).eps)).all()


@pytest.mark.parametrize(("shape", "dtype"), [((8, 8), "float32"), ((3, 5), "complex128"), ((4, 1), "float64")])
def test_singular_values(device, shape, dtype):
    a = hard_matrices(shape, dtype)
    with ha.profile() as profile:
        values = ha.linalg.svdvals(a)
    assert not [record for record in profile.launches if "lapack" in record.name]
    assert_each_close(values, np.linalg.svdvals(a))
    assert_same(ha.linalg.matrix_rank(a[:15].repeat(9, axis=0)), np.linalg.matrix_rank(a[:15].repeat(9, axis=0)))


@pytest.mark.parametrize(("size", "dtype"), [(2, "float64"), (5, "complex64"), (16, "float64")])
def test_eigenvalues_read_one_triangle(device, size, dtype):
    a = hard_matrices((size, size), dtype)
    assert_each_close(ha.linalg.eigvalsh(a, "U"), np.linalg.eigvalsh(a, "U"))
    a[:, 0, 1] = np.nan
    assert_each_close(ha.linalg.eigvalsh(a), np.linalg.eigvalsh(a))


def test_graded_columns_keep_their_small_values():
    a = (np.eye(3) + sample((COUNT, 3, 3)) / 40) * [1, 1e-20, 1e-10]
    np.testing.assert_allclose(ha.linalg.svdvals(a).numpy().prod(axis=1), abs(np.linalg.det(a)), rtol=1e-13)


@pytest.mark.parametrize(("shape", "dtype", "hermitian"), [((2, 4), "float32", False), ((3, 3), "complex128", True)])
def test_pseudo_inverses(device, shape, dtype, hermitian):
    a = sample((COUNT, *shape), dtype) + 40 * np.eye(*shape, dtype=dtype)
    a[0], a[1], a[2, 0], a[2, :, 0] = 0, 3, 0, 0
    assert_each_close(ha.linalg.pinv(a, hermitian=hermitian), np.linalg.pinv(a, hermitian=hermitian))


def test_condition_numbers_and_norms():
    a = sample((2, COUNT, 3, 3)) + 40 * np.eye(3)
    a[0, 0], a[0, 1, 0, 0] = 0, np.inf
    for order in (None, -2):
        assert_close(ha.linalg.cond(a, order), np.linalg.cond(a, order))
    a[0, 1, 0, 0] = 1
    assert_close(ha.linalg.matrix_norm(a, ord="nuc"), np.linalg.matrix_norm(a, ord="nuc"))


@pytest.mark.parametrize("name", ["svdvals", "eigvalsh"])
def test_nan_raises(device, name):
    a, function = sample((COUNT, 3, 3)), getattr(ha.linalg, name)
    assert_close(function(ha.asarray(a)), getattr(np.linalg, name)(a), 16)
    a[7, 2, 1] = np.nan
    with pytest.raises(np.linalg.LinAlgError, match="did not converge"):
        function(ha.asarray(a))


def test_single_precision_needs_no_doubles(device_without_float64):
    a = sample((COUNT, 3, 2), "float32") + 40 * np.eye(3, 2, dtype="float32")
    assert_each_close(ha.linalg.svdvals(a), np.linalg.svdvals(a))
    assert_each_close(ha.linalg.pinv(a), np.linalg.pinv(a))


def assert_same_fit(a, b, epsilons=256):
    for got, want in zip(ha.linalg.lstsq(a, b), np.linalg.lstsq(a, b), strict=True):
        assert_close(got, want, epsilons)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_tall_least_squares(dtype):
    a = sample((TALL_ROWS, 3), dtype)
    b = a[:, :2] + sample((TALL_ROWS, 2), dtype, seed=1)
    assert_same_fit(a, b)
    a[:, 0], a[:, 2] = 0, 2 * a[:, 1]
    assert_same_fit(a, b)


@pytest.mark.exhaustive
def test_tall_least_squares_keep_range_and_conditioning(device):
    a, x = np.vander(np.linspace(100, 101, TALL_ROWS), 3), np.array([1.0, -2, 3])
    for scale in (1e-200, 1e200):
        with ha.profile() as profile:
            got = ha.linalg.lstsq(a * scale, a @ x * scale, 1e-15)[0]
        assert max(record.bytes for record in profile.launches if record.kind == "host") < 1000
        np.testing.assert_allclose(got.numpy(), x, rtol=1e-7)
