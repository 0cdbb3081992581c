import numpy as np
import pytest
from support import DTYPES, assert_close, assert_same, launches, sample

import ha_ndarray as ha

EXACT = ["max", "min", "argmax", "argmin", "all", "any", "count_nonzero"]
ROUNDED = ["sum", "mean", "var", "std"]
NAN_FORMS = ["nansum", "nanmax", "nanmin", "nanmean", "nanvar", "nanstd", "nanargmax", "nanargmin"]


def check(names, a, x, **options):
    results = [getattr(ha, name)(x, **options) for name in names]
    ha.eval(*results)
    # NumPy's own sums along other axes than the last are less accurate than ours.
    wide = a.astype(np.result_type(a, np.float64)) if a.dtype.kind in "fc" else a
    for name, got in zip(names, results, strict=True):
        want = getattr(np, name)(a, **options)
        if name in EXACT:
            assert_same(got, want)
        else:
            assert_close(got, getattr(np, name)(wide, **options).astype(np.asarray(want).dtype), 64)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(device, dtype):
    a = sample((19, 45), dtype)
    check(EXACT + ROUNDED, a, ha.asarray(a), axis=1)
    check(["sum", "max", "argmin"], a, ha.asarray(a), axis=0)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((1,), None),
        ((3,), 0),
        ((700_001,), None),
        ((3, 250_003), 1),
        ((3, 250_003), 0),
        ((250_003, 3), 0),
        ((250_003, 3), 1),
        ((40_001, 11), 1),
        ((1501, 703), 0),
        ((1501, 703), 1),
        ((37, 1201, 21), 1),
        ((5, 1, 6), 1),
    ],
)
@pytest.mark.exhaustive
def test_every_geometry(device, shape, axis):
    a = sample(shape, "float32")
    check(["sum", "var" if a.ndim == 1 else "mean", "argmin"], a, ha.asarray(a), axis=axis)


@pytest.mark.parametrize("axis", [None, (0, 2), (1, 3), (-1, 0, 1), ()])
def test_several_axes_of_a_strided_view(device, axis):
    a = sample((12, 50, 7, 60), "int32")
    view = np.s_[1:, ::-2, :, 3:]
    x = ha.asarray(a)[view].transpose(0, 3, 2, 1)
    check(["sum", "min"], a[view].transpose(0, 3, 2, 1), x, axis=axis, keepdims=True)
    assert_same(x.argmax(), a[view].transpose(0, 3, 2, 1).argmax())


def test_nan_wins_and_ties_go_to_the_first(device):
    a = (np.arange(3 * 300_001, dtype=np.float32) % 97).reshape(3, -1)
    a[0, [170_000, 290_000]] = a[1, -1] = np.nan
    for axis in (None, 1):
        check(["max", "min", "argmax", "argmin"], a, ha.asarray(a), axis=axis)
    lowest = np.full(9, -np.inf)
    check(["max", "argmax"], lowest, ha.asarray(lowest))


def test_infinities_survive_the_compensation(device):
    a = np.ones((4, 3000))
    a[0, 5], a[1, 5], a[1, 2000], a[2, :2] = np.inf, np.inf, -np.inf, 1.7e308
    assert_same(ha.sum(a, axis=1), a.sum(axis=1))


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
def test_nan_forms(device, dtype):
    a = sample((23, 40), dtype)
    if dtype != "int16":
        a[sample(a.shape, "bool")] = np.nan
    check(NAN_FORMS, a, ha.asarray(a), axis=1)
    assert_close(ha.nanprod(a[:, :6], axis=1), np.nanprod(a[:, :6], axis=1))


def test_slices_of_nothing_but_nan():
    a = np.array([[np.nan] * 5, [1, np.nan, np.nan, np.nan, np.nan], [1, 2, 3, 4, 5]])
    check(["nanmax", "nanmean", "nansum"], a, ha.asarray(a), axis=1)
    assert_same(ha.nanvar(a, axis=1, ddof=1), np.nanvar(a, axis=1, ddof=1))
    with pytest.raises(ValueError, match="All-NaN"):
        ha.nanargmax(a, axis=1)


def test_sums_are_at_least_as_accurate_as_numpys(device):
    """Either may be lucky in the last place of one sum, so this compares the errors of many."""
    ours, numpys = [], []
    for seed in range(12):
        size = 700_001 * (1 + seed % 4)
        a = np.abs(sample(size, "float32", seed)) if seed % 2 else np.full(size, 0.7 + seed, np.float32)
        exact = a.sum(dtype=np.float64)
        ours.append(abs(float(ha.sum(a)) - exact) / np.spacing(np.float32(exact)))
        numpys.append(abs(float(a.sum()) - exact) / np.spacing(np.float32(exact)))
    assert np.mean(ours) <= np.mean(numpys)
    assert max(ours) < 2


def test_sums_repeat_bit_for_bit(device):
    x = ha.asarray(sample(2_000_003, "float32"))
    assert len({float((x * x).sum()) for _ in range(5)}) == 1


def test_arguments():
    a = sample((6, 9), "int8")
    x, mask = ha.asarray(a), a % 3 == 0
    for name, options in [
        ("sum", {"dtype": "int8"}),
        ("sum", {"axis": 0, "initial": 5, "where": mask}),
        ("prod", {"axis": 1, "dtype": "float64"}),
        ("prod", {"axis": 0}),
        ("max", {"axis": 1, "initial": -7, "where": mask}),
        ("mean", {"axis": 1, "where": mask, "dtype": "float32"}),
        ("var", {"axis": 0, "ddof": 1}),
        ("std", {"axis": 1, "mean": a.mean(1, keepdims=True)}),
        ("any", {"axis": 1, "where": mask, "keepdims": True}),
        ("argmax", {"keepdims": True}),
    ]:
        assert_close(getattr(x, name)(**options), getattr(a, name)(**options))
        assert_close(getattr(ha, name)(x, **options), getattr(a, name)(**options))
    assert_close(ha.var(x, correction=1), a.var(ddof=1))
    assert_same(ha.ptp(x, axis=0), np.ptp(a, axis=0))
    assert ha.ptp(ha.asarray([-100, 100], "int8"), out=ha.zeros(())) == 200
    assert_same(np.sum(x, axis=0), a.sum(axis=0))


def test_out_may_be_a_strided_view_of_the_operand():
    a = sample((9, 9))
    x = ha.asarray(a)
    out = x[::-1, 2]
    assert x.max(axis=0, out=out) is out
    a[::-1, 2] = a.max(axis=0)
    assert_same(x, a)
    with pytest.raises(ValueError, match="shape"):
        x.sum(axis=0, out=x)


def test_average():
    a, weights = sample((4, 5, 6)), np.abs(sample((6, 4)))
    for options in [{}, {"axis": 1}, {"axis": (2, 0), "weights": weights}, {"weights": a * a, "keepdims": True}]:
        for got, want in zip(*(xp.average(a, returned=True, **options) for xp in (ha, np)), strict=True):
            assert_close(got, want, 64)
    with pytest.raises(ZeroDivisionError):
        ha.average([1, 2], weights=[1, -1])
    with pytest.raises(TypeError):
        ha.average(a, weights=weights)


def test_comparisons_of_whole_arrays():
    a, b = np.array([1, np.inf, np.nan, 1e-9, np.inf, 5]), np.array([1 + 1e-6, np.inf, np.nan, 0, -np.inf, 6])
    for equal_nan in (False, True):
        assert_same(ha.isclose(a, b, equal_nan=equal_nan), np.isclose(a, b, equal_nan=equal_nan))
        assert ha.allclose(a[:4], b[:4], equal_nan=equal_nan) is equal_nan
        assert ha.array_equal(a, a, equal_nan=equal_nan) is equal_nan
    assert not ha.array_equal(ha.zeros(3), ha.zeros((1, 3)))


def test_empty_arrays():
    a = np.zeros((0, 4))
    check(["sum", "all", "any", "mean"], a, ha.asarray(a), axis=0)
    check(["max", "argmin", "sum"], a, ha.asarray(a), axis=1)
    assert_same(ha.prod(a), a.prod())
    for name in ("max", "argmax"):
        with pytest.raises(ValueError, match=r"zero-size|empty"):
            getattr(ha, name)(a, axis=0)


def test_bad_axes():
    with pytest.raises(np.exceptions.AxisError):
        ha.zeros((2, 3)).sum(2)
    with pytest.raises(ValueError, match="repeated"):
        ha.zeros((2, 3)).sum((0, -2))


def softmax(xp, x):
    e = xp.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def standardise(xp, x):
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


@pytest.mark.parametrize("rows", [softmax, standardise])
@pytest.mark.parametrize("shape", [(3001, 3), (3001, 10), (2100, 301)])
def test_row_stages_are_one_kernel(device, rows, shape):
    a = sample(shape, "float32")
    result = rows(ha, ha.asarray(a))
    assert launches(result) == 1
    assert_close(result, rows(np, a.astype(float)).astype("float32"), 256)


def test_reductions_of_one_input_share_a_pass(device):
    x = ha.asarray(sample((9000, 90)))
    results = x.sum(1), (x * x).sum(1), x.max(1), x.argmin(1)
    (source,) = ha.explain(*results).kernels
    assert source.count("(in0 + ") == 1


@pytest.mark.parametrize("dimensions", [2, 7, 40])
def test_nearest_centre_stores_no_broadcast(device, dimensions):
    points, centres = sample((20_000, dimensions), "float32"), sample((500, dimensions), "float32", seed=1)
    p, c = ha.asarray(points), ha.asarray(centres)
    nearest = ((p[:, None] - c) ** 2).sum(-1).min(1)
    with ha.profile() as profile:
        nearest.eval()
    assert sum(record.bytes for record in profile.kernels) < len(centres) * nearest.nbytes / 2
    assert_close(nearest[::97], ((points[::97, None] - centres) ** 2).sum(-1).min(1))


@pytest.mark.parametrize("dimensions", [3, 16])
def test_a_split_reduction_keeps_the_one_inside_it(device, dimensions):
    def longest_distance(points):
        return ((points[:, None] - points) ** 2).sum(-1).max()

    points = sample((1501, dimensions), "float32")
    result = longest_distance(ha.asarray(points))
    with ha.profile() as profile:
        result.eval()
    assert sum(record.bytes for record in profile.kernels) < len(points) ** 2
    assert_close(result, longest_distance(points))


def test_more_than_2_to_the_31_elements():
    row = np.ones(65536, bool)
    row[-2] = False
    big = ha.broadcast_to(row, (32771, 65536))
    assert int(ha.count_nonzero(big)) == 32771 * 65535
    assert_same(big[-1, -3:], row[-3:])


def test_a_strided_sum_around_a_whole_reduction(device):
    def nested(xp):
        cube, row = xp.asarray(sample((12, 12, 12), "int64")), xp.asarray(sample(70, "int64"))
        limit = xp.array(xp.where(row > 0, row * 3, row).argmax())
        chosen = xp.where(limit.reshape(1, 1) < cube.T, cube.T * 3, limit.reshape(1, 1))
        return xp.array(chosen.transpose(2, 0, 1).reshape(36, 48).sum(axis=0).tolist())

    assert_same(nested(ha), nested(np))
