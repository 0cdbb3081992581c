"""`ha.linalg` against NumPy."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from support import assert_close, assert_same, launches, sample

import ha_ndarray as ha
from ha_ndarray.routines import elimination

# A stack for each way: in lanes, in lanes on a CPU but in a group on a GPU, and in blocks.
TINY, MIDDLING, LARGE = (37, 3, 3), (18, 13, 13), (2, 75, 75)


def check(name, *operands, epsilons=200, **options):
    given = [ha.asarray(each) if isinstance(each, np.ndarray) else each for each in operands]
    got, want = getattr(ha.linalg, name)(*given, **options), getattr(np.linalg, name)(*operands, **options)
    assert getattr(got, "_fields", None) == getattr(want, "_fields", None)
    for ours, numpys in zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]:
        assert_close(ours, numpys, epsilons)


def shuffled(shape, dtype="float64"):
    """Well-conditioned matrices that need pivoting, with determinants near one."""
    unitary = np.linalg.qr(sample(shape, dtype)).Q
    return unitary + sample(shape, dtype, seed=1) / (40 * shape[-1])


def definite(shape, dtype="float64"):
    root = shuffled(shape, dtype)
    return root @ root.conj().mT


@pytest.mark.parametrize("shape", [TINY, MIDDLING, LARGE])
def test_elimination(device, shape):
    a = shuffled(shape)
    check("solve", a, sample((*shape[:-1], 2)))
    check("inv", a)


@pytest.mark.parametrize(("shape", "dtype"), [(TINY, "float64"), (MIDDLING, "float64"), ((140, 140), "complex64")])
def test_cholesky(device, shape, dtype):
    a = definite(shape, dtype)
    check("cholesky", np.tril(a))
    a.flat[-1] = -1
    with pytest.raises(np.linalg.LinAlgError):
        ha.linalg.cholesky(a)


def test_complex_single_precision(device):
    check("inv", shuffled(TINY, "complex64"))


@pytest.mark.exhaustive
def test_panels_that_outgrow_the_registers(device, monkeypatch):
    monkeypatch.setattr(elimination, "PANEL_STRIPS", (8,))
    check("solve", shuffled((2, 140, 140)), sample((2, 140, 2)))


def test_single_precision_needs_no_double(device_without_float64):
    check("inv", shuffled((5, 8, 8), "float32"))


def test_whole_blocks(device):
    a = sample((64, 64))
    assert np.abs(a @ ha.linalg.inv(a).numpy() - np.eye(64)).max() < 1e-11


@pytest.mark.parametrize("shape", [TINY, MIDDLING, LARGE])
def test_one_bad_matrix_raises_at_the_call(device, shape):
    a = definite(shape)
    a[-1, :, -2] = 0
    for call in (ha.linalg.inv, lambda a: ha.linalg.solve(a, np.ones((*shape[:-1], 2)))):
        with pytest.raises(np.linalg.LinAlgError):
            call(a)
    check("inv", definite(shape))


@pytest.mark.parametrize("shape", [MIDDLING, LARGE])
def test_signs_and_logarithms_of_determinants(device, shape):
    a = 2 * shuffled(shape)
    check("slogdet", a)
    a[-1, :, -2] = 0
    check("slogdet", a)


def test_determinants(device):
    a = shuffled(TINY)
    a[0], a[1], a[2] = np.diag([1e200, 1e200, 1e-300]), np.diag([1e-200, 1e-200, -1e300]), 0
    np.testing.assert_allclose(ha.linalg.det(a), np.linalg.det(a), 1e-12)
    assert ha.linalg.det(a[3]).shape == ()


def test_nan_spreads_through_its_own_matrix_only(device):
    a = shuffled(TINY)
    a[5] = np.nan
    check("inv", a)


def test_broadcasting_and_views(device):
    a = shuffled((2, 20, 3, 3))
    check("solve", a, sample(3))
    check("solve", a, sample((20, 3, 2)))
    check("solve", a[:1, :1], sample((4, 3, 1)))
    assert_close(ha.linalg.inv(ha.asarray(a)[::-1, 1:].mT), np.linalg.inv(a[::-1, 1:].mT))
    assert_close(ha.linalg.inv(ha.asarray(a)[1]), np.linalg.inv(a[1]))


def test_a_gpu_does_not_eliminate_on_the_host(device):
    a = ha.asarray(shuffled(LARGE))
    with ha.profile() as profile:
        ha.linalg.inv(a)
    assert any(record.kind == "host" for record in profile.launches) == device.target.host_memory


def test_result_dtypes():
    a = np.array([[2, 1], [1, 3]])
    check("inv", a.astype("int8"))
    check("solve", a.astype("float32"), a.astype("int8"))
    check("slogdet", a.astype("complex64"))
    check("cholesky", np.array([[2, 1j], [0, 3]]), upper=True)
    check("norm", a)


@pytest.mark.parametrize("shape", [(0, 3, 3), (2, 0, 0), (0, 0)])
def test_empty(device, shape):
    for name in ("inv", "det", "slogdet", "cholesky", "qr", "svd", "eigh", "eig", "pinv", "matrix_norm", "trace"):
        check(name, np.zeros(shape))
    check("solve", np.zeros(shape), np.zeros(shape[-1]))
    check("solve", np.eye(2), np.zeros((2, 0)))


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_decompositions(device, dtype):
    tall, square = sample((2, 5, 3), dtype), sample((2, 4, 4), dtype)
    for a in (tall, tall[0].T):
        for mode in ("reduced", "complete", "r", "raw"):
            check("qr", a, mode)
        check("svd", a)
        check("svd", a, full_matrices=False)
        check("svdvals", a)
    for name in ("eig", "eigvals", "eigh", "eigvalsh"):
        check(name, square)
    check("eigh", square, "U")
    check("eig", definite((3, 3), dtype))


def test_a_stack_large_enough_for_threads():
    check("qr", sample((41, 21, 20)))


def test_rank_and_least_squares():
    a = sample((2, 5, 3))
    a[1, :, 2] = a[1, :, 0]
    check("matrix_rank", a)
    check("matrix_rank", a, rtol=np.array([0.9, 0.1]))
    check("pinv", a)
    for matrix in a:
        check("lstsq", matrix, sample(5))
        check("lstsq", matrix.T, sample((3, 2)))


@pytest.mark.parametrize("order", [None, 0, 3, np.inf])
def test_vector_norms(order):
    check("norm", sample((4, 5)), order, 1, keepdims=True)


@pytest.mark.parametrize("order", ["fro", "nuc", 1, -2, -np.inf])
def test_matrix_norms(order):
    check("norm", sample((4, 2, 5)), order, (2, 0), keepdims=True)


def test_condition_numbers():
    a = shuffled(TINY)
    check("cond", a)
    a[4] = 0
    check("cond", a, 1)


def test_norms_fuse():
    x = ha.asarray(values := sample((6, 50), "complex64"))
    result = ha.linalg.vector_norm(2 * x, axis=1)
    assert launches(result) == 1
    assert_close(result, np.linalg.vector_norm(2 * values, axis=1))


def test_cross_and_trace():
    a, b = sample((3, 7)), sample((3, 1), seed=1)
    result = ha.linalg.cross(ha.asarray(a), ha.asarray(b), axis=0) + 1
    assert launches(result) == 1
    assert_same(result, np.cross(a, b, axis=0) + 1)
    assert_close(ha.trace(a, 1), np.trace(a, 1))


def test_cross_in_the_plane():
    assert ha.cross([1, 2], [3, 4]).tolist() == -2
    assert ha.cross([1, 2], [3, 4, 5]).tolist() == [10, -5, -2]


def test_chains_of_products():
    a = shuffled((4, 4))
    for power in (0, 1, 6, -3):
        check("matrix_power", a, power)
    check("multi_dot", [sample(3), sample((3, 6)), sample((6, 2)), sample((2, 5))])
    check("tensorinv", a.reshape(2, 2, 4))
    check("tensorsolve", a.reshape(2, 4, 2), sample(4), axes=(0, 2))
    check("outer", a[0], a[1])
    check("diagonal", sample((2, 3, 4)), offset=1)


@pytest.mark.parametrize(
    ("error", "name", "arguments"),
    [
        (np.linalg.LinAlgError, "inv", [np.ones(3)]),
        (np.linalg.LinAlgError, "det", [np.ones((2, 3))]),
        (np.linalg.LinAlgError, "eig", [np.full((2, 2), np.nan)]),
        (np.linalg.LinAlgError, "cond", [np.ones((0, 0))]),
        (np.linalg.LinAlgError, "lstsq", [np.ones((2, 3)), np.ones(3)]),
        (np.linalg.LinAlgError, "matrix_power", [np.ones((2, 2)), -1]),
        (TypeError, "inv", [np.eye(2, dtype="float16")]),
        (TypeError, "matrix_power", [np.eye(2), 1.5]),
        (ValueError, "solve", [np.eye(2), np.ones(3)]),
        (ValueError, "qr", [np.eye(2), "thin"]),
        (ValueError, "eigh", [np.eye(2), "X"]),
        (ValueError, "norm", [np.ones(2), "fro"]),
        (ValueError, "norm", [np.eye(2), 3]),
        (ValueError, "norm", [np.ones((2, 2, 2)), 1]),
        (ValueError, "cross", [np.ones(2), np.ones(2)]),
        (ValueError, "outer", [np.eye(2), np.ones(2)]),
    ],
)
def test_errors(error, name, arguments):
    for xp in (np, ha):
        with pytest.raises(error) as raised:
            getattr(xp.linalg, name)(*arguments)
        assert raised.type is error


def test_conjugate_gradient_example():
    example = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "conjugate_gradient.py"))
    assert example["main"](24) < 1e-7
