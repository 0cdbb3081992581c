import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import DTYPES, assert_same, launches, sample

import ha_ndarray as ha
from ha_ndarray.layout import Layout, composed, may_overlap

CUBE = np.arange(4 * 6 * 6).reshape(4, 6, 6)
VIEWS = [
    "a[1:, ::-2, None, 3]",
    "a[..., 5:0:-3]",
    "a[np.int64(1):, np.int32(2)]",
    "a[9:, :2]",
    "a.T",
    "a.mT",
    "a.transpose(1, 2, 0)[::2]",
    "a.reshape(2, -1, 3)",
    "a[:, ::2].reshape(4, 3, 2, 3)",
    "a.T.reshape(-1)",
    "a.T.reshape(9, 16, order='F')",
    "a.ravel('F')",
    "a.T.ravel('K')",
    "a[:, :, 0].ravel()",
    "a.flatten()",
    "xp.broadcast_to(a[0, 0], (2, 6)).ravel('K')",
    "a == None",
    "xp.flip(a, (0, 2))",
    "xp.moveaxis(a, (0, 1), (2, 0))",
    "xp.swapaxes(a, 0, -1)",
    "xp.expand_dims(a, (0, -1)).squeeze(0)",
    "xp.squeeze(a[:1, 2:3])",
    "xp.broadcast_to(a[:, :1], (2, 4, 5, 6))",
    "xp.diagonal(a, 2, 2, 0)",
    "a.diagonal(-1)",
    "a[1, 2, 3]",
    "a[1, 2, 3, ...]",
]


@pytest.mark.parametrize("expression", VIEWS)
def test_views_read_and_write_as_numpys(expression):
    a = CUBE.copy()
    x = ha.asarray(a) + 0  # a view of a pending array must share with it too
    view, want = (eval(expression, {"a": array, "xp": xp, "np": np}) for array, xp in ((x, ha), (a, np)))
    assert_same(view, want)
    a += 1000
    x += 1000
    assert_same(view, want)
    if isinstance(want, np.ndarray) and want.flags.writeable:
        view[...] = want[...] = -1
        assert_same(x, a)
    elif isinstance(want, np.ndarray):
        with pytest.raises(ValueError, match="read-only"):
            view[...] = -1


@settings(max_examples=60)
@given(hnp.basic_indices(CUBE.shape, allow_newaxis=True))
def test_basic_indexing(key):
    assert_same(ha.asarray(CUBE)[key], CUBE[key])


@pytest.mark.parametrize("dtype", DTYPES)
def test_strided_copies_and_broadcasts(device, dtype):
    a = sample((37, 37), dtype)
    x = ha.asarray(a)
    assert_same(ha.where(x > x.T, x[::-1], x[0] * x[:, :1]), np.where(a > a.T, a[::-1], a[0] * a[:, :1]))
    x[::2, ::-1].T[...] = ha.asarray(a)[:, 3:22]
    a[::2, ::-1].T[...] = a[:, 3:22].copy()
    assert_same(x, a)


@pytest.mark.parametrize("shape", [(1, 1), (2, 100_003), (100_003, 3), (517, 517), (31, 17, 33)])
def test_ragged_sizes(device, shape):
    a, b = sample(shape, "float32"), sample(shape[::-1], "float32", seed=1)
    assert_same(ha.asarray(a) * 2 + ha.asarray(b).T + a[0], a * 2 + b.T + a[0])


def test_rank_32(device):
    a = sample((2,) * 12 + (1,) * 20, "int32")
    axes = np.random.default_rng(0).permutation(32)
    assert_same(ha.asarray(a).transpose(axes) + 1, a.transpose(axes) + 1)


def test_any_views_of_an_expression_are_one_kernel():
    def build(a):
        e = a[:, None] * 3 + a
        return (e.T * 1000 + e)[::-1].reshape(-1) - e.reshape(-1)[::-1]

    a = np.arange(12)
    result = build(ha.asarray(a))
    assert launches(result) == 1
    assert_same(result, build(a))


def test_reshapes_that_strides_cannot_follow():
    def build(a):
        e = a * 3 + 1
        return e.T.reshape(4, 9) - e.reshape(4, 9), (a[:, :1] + a[0]).reshape(-1)[3:-4:5]

    for got, want in zip(build(ha.asarray(CUBE[0])), build(CUBE[0]), strict=True):
        assert_same(got, want)


def test_real_and_imaginary_parts_are_views():
    a = sample((3, 4), "complex64")
    x = ha.asarray(a)
    for z in (a, x):
        real = z.real
        z.imag[1] = z.real[0]
        z.T.real[[0, 2]] = 5
        real *= 2
    assert_same(x, a)
    assert_same(real, a.real)
    assert_same(ha.imag(x.real), np.zeros((3, 4), "float32"))


@st.composite
def strided(draw, a):
    view = a[draw(hnp.basic_indices(a.shape, allow_ellipsis=False).filter(lambda key: np.ndim(a[key]) and a[key].size))]
    view = view.transpose(draw(st.permutations(range(view.ndim))))
    return view, Layout(view.shape, tuple(stride // a.itemsize for stride in view.strides), int(view.flat[0]))


@settings(max_examples=300)
@given(st.data())
@pytest.mark.exhaustive
def test_stride_arithmetic(data):
    (first, inner), (second, other) = data.draw(strided(CUBE)), data.draw(strided(CUBE))
    assert may_overlap(inner, other) == np.shares_memory(first, second)
    rows = data.draw(st.sampled_from([n for n in range(1, 13) if first.size % n == 0]))
    positions, outer = data.draw(strided(np.arange(first.size).reshape(rows, -1)))
    if both := composed(inner, outer):
        reached = both.offset + np.tensordot(both.strides, np.indices(both.shape), 1)
        np.testing.assert_array_equal(reached, first.ravel()[positions])


@pytest.mark.parametrize(
    "statement",
    [
        "a[4]",
        "a[0, -7]",
        "a[0, 0, 0, 0]",
        "a[..., ...]",
        "a[1.0]",
        "a['x']",
        "a[::0]",
        "a[1.5:]",
        "a.reshape(5, -1)",
        "a.reshape(-1, -1)",
        "a.T.reshape(-1, copy=False)",
        "a.transpose(0, 1)",
        "a.transpose(0, 1, 1)",
        "a.squeeze(0)",
        "a[0, 0].mT",
        "a.diagonal(0, 1, 1)",
        "xp.flip(a, 3)",
        "xp.expand_dims(a, 5)",
        "xp.broadcast_to(a, (6, 6))",
        "a + a.T",
        "a[0] = a",
        "a[0, 0] = [1, 2]",
        "a += 0.5",
        "a[0] += a",
        "a[0] = float('nan')",
        "a[0] = 2**70",
        "a.astype('uint8') + 300",
        "a ** -1",
        "a ** (a - 1)",
        "a + None",
        "a + 'x'",
        "a / 2 << 1",
        "-(a > 0)",
        "xp.add(a, 1, out=a[0])",
        "xp.sqrt(a, out=a)",
        "a.astype('int8', casting='safe')",
        "len(a[0, 0, 0, ...])",
    ],
)
def test_errors_are_numpys_and_change_nothing(statement):
    with pytest.raises((IndexError, OverflowError, TypeError, ValueError)) as expected:
        exec(statement, {"a": CUBE.copy(), "xp": np})
    public = next(kind for kind in expected.type.__mro__ if kind.__module__ in ("builtins", "numpy.exceptions"))
    x = ha.asarray(CUBE)
    with pytest.raises(public):
        exec(statement, {"a": x, "xp": ha})
    assert_same(x, CUBE)


def test_masked_operands_are_refused():
    with pytest.raises(TypeError, match="masked"):
        ha.ones(2) * np.ma.masked_invalid([1.0, np.nan])


def test_errors_name_the_shapes_and_dtypes():
    with pytest.raises(ValueError, match=r"\(2, 3\) \(4,\)"):
        ha.zeros((2, 3)) + ha.zeros(4)
    with pytest.raises(TypeError, match=r"float64.*int8"):
        ha.add(ha.zeros(2), 1, out=ha.zeros(2, "int8"))


def test_sharing_is_judged_without_memory():
    huge = ha.zeros((1 << 22, 1 << 22))
    assert np.shares_memory(huge[::2], huge[2])
    assert not np.shares_memory(huge[::2], huge[1])
    assert not np.may_share_memory(huge, huge + 1)
