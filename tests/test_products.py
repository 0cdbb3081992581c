"""Matrix products, against NumPy. Cases share dtypes and layouts where they can, as each new pair is a compile."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from conftest import gpu_shaped_device, reshaped_device, using, without_tape
from support import DTYPES, assert_close, assert_same, launches, sample

import ha_ndarray as ha


def pair(left, right, dtype="float32"):
    return sample(left, dtype), sample(right, dtype, seed=1)


def check(function, *operands, **options):
    got = getattr(ha, function)(*map(ha.asarray, operands), **options)
    assert_close(got, getattr(np, function)(*operands, **options), 32)


def steps(array):
    with ha.profile() as profile:
        array.eval()
    return [record.name for record in profile.launches]


@pytest.fixture
def portable_gpu():
    """Takes the GPU for another vendor's; on a CPU, stands for one that a few tiles leave idle."""
    real = ha.default_device().target.gpu_shape
    yield from using(reshaped_device(nvidia=False) if real else gpu_shaped_device(compute_units=8))


@pytest.fixture
def tensor_cores():
    if ha.default_device().target.compute_capability != (9, 0):
        pytest.skip("needs an NVIDIA GPU with tensor cores for every float dtype")


SHAPES = [
    ((70, 33), (33, 45)),
    ((64, 16), (16, 128)),
    ((200, 300), (300, 131)),
    ((3, 50, 7), (7, 40)),
    ((50, 9), (3, 9, 40)),
    ((2, 1, 30, 5), (3, 5, 37)),
    ((300, 20), (20, 3)),
    ((3, 20), (20, 300)),
    ((20, 9001), (9001, 21)),
    ((50, 8, 8), (50, 8, 8)),
    ((5, 70, 3, 3), (5, 70, 3, 3)),
    ((40, 2, 7), (40, 7, 5)),
    ((40, 30), (30,)),
    ((30,), (2, 30, 40)),
    ((50, 9), (40, 9, 1)),
    ((30,), (30,)),
    ((40, 1), (1, 40)),
    ((40, 0), (0, 40)),
    ((0, 5), (5, 40)),
    ((0, 40, 5), (5, 40)),
]


@pytest.mark.parametrize(("left", "right"), SHAPES)
def test_shapes(device, left, right):
    check("matmul", *pair(left, right))


def test_portable_kernel_cuts_up_a_long_sum_and_repeats(portable_gpu):
    a, b = pair((30, 9001), (9001, 20))
    x, y = ha.asarray(a), ha.asarray(b)
    product = x @ y
    assert launches(product) == 2
    assert_close(product, a @ b, 32)
    assert_same(x @ y, product.numpy())


def test_portable_kernel_on_many_tiles(portable_gpu):
    check("matmul", *pair((600, 40), (40, 300)))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64", "complex64"])
def test_dtypes(device, dtype):
    depth = 3 if dtype == "bool" else 20
    a, b = pair((30, depth), (depth, 21), dtype)
    check("matmul", a * a.dtype.type(2**60 + 1) if dtype == "uint64" else a, b)


@pytest.mark.parametrize("dtype", ["bool", "complex64"])
def test_dtypes_of_vectors(dtype):
    check("vecmat", *pair(3, (3, 21), dtype))


def test_result_dtypes():
    for left in DTYPES:
        for right in DTYPES:
            a, b = np.ones((20, 2), left), np.ones((2, 20), right)
            assert (ha.asarray(a) @ ha.asarray(b)).dtype == (a @ b).dtype
    x = ha.ones((2, 2), "int8")
    assert ha.matmul(x, x, dtype="float32").dtype == np.float32
    assert ha.dot(x, 2).dtype == np.dot(np.ones(2, "int8"), 2).dtype


def test_half_precision_sums_in_single(device):
    ones = ha.asarray(np.ones((20, 3000), "float16"))
    assert_same(ones @ ones.T.copy().eval(), np.full((20, 20), 3000, "float16"))
    assert_same(ones @ ones[0], np.full(20, 3000, "float16"))


def test_views_are_read_in_place(device):
    a, b = pair((90, 90), (90, 90))
    x, y = ha.asarray(a), ha.asarray(b)
    for view in (lambda m: m.T, lambda m: m[1:80:2, 3:81:2], lambda m: m[::-1, ::-1], lambda m: m[1:, 1:]):
        left, right = view(x)[:39, :39], view(y)[:39, :39]
        product = left @ right
        assert launches(product) == 1
        assert_close(product, view(a)[:39, :39] @ view(b)[:39, :39], 32)


def test_infinities_do_not_leak_into_their_neighbours(device):
    a, b = pair((40, 40), (40, 40))
    a[3, 5], a[7, 1], b[2, 9], a[:, 33:], b[33:] = np.inf, np.nan, -np.inf, np.nan, np.nan
    with np.errstate(invalid="ignore"):
        assert_close(ha.asarray(a)[:, :33] @ ha.asarray(b)[:33], a[:, :33] @ b[:33], 32)


@without_tape
def test_consumers_fuse_and_producers_are_stored(device):
    (a, b), bias = pair((70, 33), (33, 45)), sample(45, "float32")
    x, w, c = map(ha.asarray, (a, b, bias))
    layer = ha.maximum(x @ w + c, 0)
    assert launches(layer) == 1
    assert_close(layer, np.maximum(a @ b + bias, 0), 32)
    scaled = (x * 2) @ w
    assert launches(scaled) == 2
    assert_close(scaled, (a * 2) @ b, 32)
    stacked = ha.maximum(x.reshape(2, 35, 33) @ w + c, 0)
    assert launches(stacked) == 1
    assert_close(stacked, np.maximum(a @ b + bias, 0).reshape(2, 35, 45), 32)
    residual = w[:, 0] - (w * 2) @ c
    assert launches(residual) == 1
    assert_close(residual, b[:, 0] - (b * 2) @ bias, 32)


def test_sizes_do_not_recompile(device):
    x = ha.asarray(sample((200, 200), "float32"))
    (x[:128, :32] @ x[:32, :128]).eval()
    before = ha.cache_info().misses
    (x[1:127, :29] @ x[:29, 2:125]).eval()
    assert ha.cache_info().misses == before


def test_float32_kernels_have_no_double(device_without_float64):
    x = ha.asarray(sample((40, 40), "float32"))
    assert not any("double" in source for source in ha.explain(x @ x).kernels)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_blas_runs_only_on_host_memory(dtype, fused):
    a, b = pair((300, 600), (600, 130), dtype)
    x, y = ha.asarray(a), ha.asarray(b)
    for multiply in (lambda p, q: p @ q, lambda p, q: q.T @ p.T, lambda p, q: p @ q[:, 1], lambda p, q: p[:, 0] @ p):
        product = multiply(x, y)
        assert ("blas_matmul" in steps(product)) == x.device.target.host_memory
        assert_close(product, multiply(a, b), 32)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_narrow_products_need_no_blas(dtype):
    a, b = pair((500 * ha.default_device().target.compute_units, 600), (600, 12), dtype)
    x, y = ha.asarray(a), ha.asarray(b)
    for multiply in (lambda p, q: p @ q, lambda p, q: q.T @ p.T):
        assert "blas_matmul" not in steps(multiply(x, y))
        assert_close(multiply(x, y), multiply(a, b), 32)


def test_operators_and_out(device):
    a, b = pair((30, 30), (30, 30))
    x, y = ha.asarray(a), ha.asarray(b)
    for product in (x @ b, a @ y, np.matmul(x, y), x.dot(y)):
        assert_close(product, a @ b, 32)
    alias = x[:]
    x @= y
    assert_close(alias, a @ b, 32)
    assert ha.matmul(y, y, out=y) is y
    assert_close(y, b @ b, 32)
    want = sample((30, 60), "float32")
    got = ha.asarray(want)
    for m in (want, got):
        np.matmul(m[:, :30], m[:, 30:], out=m[:, ::2])
    assert_close(got, want, 32)


def test_vector_functions():
    a, b = pair((4, 5, 6), (4, 5, 6))
    check("vecdot", a, b[0])
    check("vecdot", a, b, axis=1, keepdims=True)
    check("matvec", a, b[:, 0])
    check("vecmat", a[..., 0], b)
    check("matmul", a, b, axes=[(1, 2), (2, 1), (0, 2)])
    check("vdot", *pair((3, 4), (12,), "complex64"))


@pytest.mark.parametrize(
    ("function", "left", "right", "options"),
    [
        ("dot", (4, 10, 6), (5, 6, 8), {}),
        ("dot", (40, 30), (30,), {}),
        ("dot", (), (7,), {}),
        ("inner", (4, 10, 6), (40, 6), {}),
        ("tensordot", (40, 3, 4), (3, 4, 40), {}),
        ("tensordot", (3, 40, 4), (4, 3, 40), {"axes": ([0, -1], [1, 0])}),
        ("tensordot", (3, 4), (5,), {"axes": 0}),
        ("tensordot", (3, 0), (0, 5), {"axes": 1}),
    ],
)
def test_contractions(function, left, right, options):
    check(function, *pair(left, right), **options)


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ij,jk", [(40, 5), (5, 40)]),
        ("ij, jk -> ki", [(40, 5), (5, 41)]),
        ("ba,aC", [(40, 5), (5, 41)]),
        ("...qd,...kd->...qk", [(2, 1, 20, 6), (3, 21, 6)]),
        ("ii", [(6, 6)]),
        ("iij,j->i", [(6, 6, 4), (4,)]),
        ("ij,ij->", [(6, 5), (1, 5)]),
        (",i", [(), (5,)]),
        ("ij,jk,kl,l", [(40, 5), (5, 41), (41, 42), (42,)]),
        ("bi,ij,bj->b", [(40, 20), (20, 20), (40, 20)]),
        ("ij,jk,kl", [(4, 0), (0, 3), (3, 2)]),
    ],
)
def test_einsum(subscripts, shapes):
    operands = [sample(shape, "float32", seed) for seed, shape in enumerate(shapes)]
    assert_close(ha.einsum(subscripts, *map(ha.asarray, operands)), np.einsum(subscripts, *operands), 32)


def test_einsum_arguments():
    a, b = pair((40, 5), (5, 40))
    x, y = ha.asarray(a), ha.asarray(b)
    assert_close(ha.einsum(x, [0, 1], y, [1, 2]), a @ b, 32)
    assert_close(ha.einsum(x, [..., 1], y, [1, 30], [30, ...]), (a @ b).T, 32)
    for optimize in (True, "optimal", ["einsum_path", (0, 1), (0, 1)]):
        assert_close(ha.einsum("ij,jk,kl", x, y, x, optimize=optimize), a @ b @ a, 32)
    out = ha.empty((40, 40), "float32")
    assert ha.einsum("ij,jk", x, y, out=out) is out
    assert_close(out, a @ b, 32)
    assert ha.einsum("ij->", x, dtype="float64").dtype == np.float64
    assert ha.einsum("i->", ha.ones(3, "int8")).dtype == np.int8


def test_einsum_avoids_a_large_intermediate():
    column = ha.asarray(np.ones((3000, 1), "float32"))
    assert "[3000, 3000]" not in ha.explain(ha.einsum("ij,kj,kl", column, column, column))


def test_einsum_without_a_sum_is_a_view():
    x = ha.zeros((3, 3), "float32")
    ha.einsum("ii->i", x)[...] = 1
    assert_same(x, np.eye(3, dtype="float32"))


def in_place(a, b):
    a @= b


@pytest.mark.parametrize(
    "fault",
    [
        lambda xp, x: x @ x,
        lambda xp, x: x @ 2,
        lambda xp, x: xp.ones((2, 3, 3)) @ xp.ones((4, 3, 3)),
        lambda xp, x: in_place(x, xp.ones(3)),
        lambda xp, x: in_place(x, xp.ones((3, 1))),
        lambda xp, x: in_place(x.astype(int), xp.ones((3, 3))),
        lambda xp, x: xp.matmul(x, x.T, out=xp.ones((2, 3))),
        lambda xp, x: xp.matmul(x, x.T, dtype=int),
        lambda xp, x: xp.matmul(x, x.T, axis=0),
        lambda xp, x: xp.matmul(x, x.T, where=True),
        lambda xp, x: xp.vecdot(x, x[:, :1]),
        lambda xp, x: xp.vecdot(x, x, axis=2),
        lambda xp, x: xp.matvec(x[0], x[0]),
        lambda xp, x: xp.vecmat(x, x),
        lambda xp, x: xp.dot(x, x),
        lambda xp, x: xp.dot(x, x.T, out=xp.ones((2, 2), "float32")),
        lambda xp, x: xp.inner(x, x.T),
        lambda xp, x: xp.vdot(x, x[0]),
        lambda xp, x: xp.tensordot(x, x, 1),
        lambda xp, x: xp.tensordot(x, x, ([0, 1], [0])),
        lambda xp, x: xp.tensordot(x, x, ([2], [0])),
        lambda xp, x: xp.einsum("ij,jk", x, x),
        lambda xp, x: xp.einsum("ij,jk", x),
        lambda xp, x: xp.einsum("ii", x),
        lambda xp, x: xp.einsum("i", x),
        lambda xp, x: xp.einsum("i1", x),
        lambda xp, x: xp.einsum("i..", x),
        lambda xp, x: xp.einsum("i...->i", x),
        lambda xp, x: xp.einsum("ij->k", x),
        lambda xp, x: xp.einsum("ij->ii", x),
        lambda xp, x: xp.einsum("ij->i", x, dtype="float32"),
        lambda xp, x: xp.einsum(x, [0, 52]),
        lambda xp, x: xp.einsum(),
    ],
)
def test_errors(fault):
    with pytest.raises((ValueError, TypeError, IndexError)) as expected:
        fault(np, np.ones((2, 3)))
    with pytest.raises(next(kind for kind in (IndexError, TypeError, ValueError) if issubclass(expected.type, kind))):
        fault(ha, ha.ones((2, 3)))


def test_errors_name_the_shapes():
    with pytest.raises(ValueError, match=r"\(2, 3\) and \(4, 5\)"):
        ha.ones((2, 3)) @ ha.ones((4, 5))


def test_mlp_example(fused):
    error, kernels = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "mlp_inference.py"))["main"](300)
    assert error < 1e-5
    assert kernels == 4


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("sides", [(2040, 200, 2040), (1000, 136, 504), (200, 72, 200), (40000, 72, 8), (8, 72, 40000)])
def test_tensor_cores(tensor_cores, dtype, transposed, sides):
    a, b = pair(sides[:2], sides[1:], dtype)
    x, y = (ha.asarray(m.T.copy()).T if transposed else ha.asarray(m) for m in (a, b))
    for part in (slice(None), slice(1, None), slice(-1), slice(None, None, -1)):
        product = x[part, part] @ y[part, part]
        assert steps(product) == ["ha_product_tensor_cores"]
        assert_close(product, (a[part, part].astype(float) @ b[part, part].astype(float)).astype(dtype), 8)


@pytest.mark.parametrize("scales", [(1, 1), (2.0**-125, 2.0**100), (2.0**-140, 2.0**120), (2.0**123, 2.0**-100)])
def test_split_float32_keeps_its_precision(tensor_cores, scales):
    a, b = (m * np.float32(scale) for m, scale in zip(pair((200, 100), (100, 200)), scales, strict=True))
    assert_close(ha.asarray(a) @ ha.asarray(b), (a.astype(float) @ b.astype(float)).astype("float32"), 8)


def test_split_float32_with_extreme_values(tensor_cores):
    a, b = np.eye(200, dtype="float32"), np.eye(200, dtype="float32")
    a[3, 5], a[70, 1], a[140, 140], a[199, 199], b[2, 190] = np.inf, np.nan, np.finfo("float32").max, 2.0**-137, -np.inf
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal((ha.asarray(a) @ ha.asarray(b)).numpy(), (a[..., None] * b).sum(axis=1))


@pytest.mark.parametrize("left", [(1031, 203), (3, 401, 203)])
def test_long_rows_meet_a_few_columns(left):
    a, b = sample(left), sample((203, 3), seed=1)
    np.testing.assert_allclose(ha.asarray(a) @ ha.asarray(b), a @ b, atol=1e-12 * abs(a @ b).max())
