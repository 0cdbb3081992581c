"""Other libraries take our arrays, give ours back, and agree with themselves on NumPy's."""

import numpy as np
import pytest
from support import assert_close, sample

import ha_ndarray as ha

X, Y = sample((24, 6)), sample((24, 6), seed=1)
GROUPS = np.arange(24) % 3


def cases(**calls):
    return pytest.mark.parametrize("call", calls.values(), ids=calls)


def assert_agrees(call, library):
    assert_close(call(library, ha.asarray(X), ha.asarray(Y)), call(library, X, Y), epsilons=256)


@cases(
    zscore=lambda scipy, x, y: scipy.stats.zscore(x),
    ttest=lambda scipy, x, y: scipy.stats.ttest_ind(x, y).pvalue,
    gmean=lambda scipy, x, y: scipy.stats.gmean(abs(x)),
    logsumexp=lambda scipy, x, y: scipy.special.logsumexp(x, axis=1),
    softmax=lambda scipy, x, y: scipy.special.softmax(x, axis=1),
    gammaln=lambda scipy, x, y: scipy.special.gammaln(x),
    rfft2=lambda scipy, x, y: scipy.fft.rfft2(x),
    dct=lambda scipy, x, y: scipy.fft.dct(x),
)
def test_scipy(call):
    assert_agrees(call, pytest.importorskip("scipy"))


@pytest.mark.parametrize(
    ("module", "name", "options"),
    [
        ("preprocessing", "StandardScaler", {}),
        ("preprocessing", "MinMaxScaler", {}),
        ("decomposition", "PCA", {"n_components": 2, "svd_solver": "full"}),
        ("linear_model", "Ridge", {"solver": "svd"}),
        ("discriminant_analysis", "LinearDiscriminantAnalysis", {}),
    ],
)
@pytest.mark.exhaustive
def test_scikit_learns_own_check(module, name, options):
    """It compares the namespace, device, dtype and values of each fitted attribute and each method's result."""
    estimator = getattr(pytest.importorskip(f"sklearn.{module}"), name)(**options)
    checks = pytest.importorskip("sklearn.utils.estimator_checks")
    namespace = checks.NamespaceAndDevice("ha_ndarray", None)
    checks.check_array_api_input(name, estimator, namespace, dtype_name="float64", check_values=True)


@cases(
    std=lambda x, y: x.std("time"),
    skips_nan=lambda x, y: x.where(y > 0).mean("time"),
    rolling=lambda x, y: x.rolling(time=3).mean(),
    groupby=lambda x, y: x.groupby("group") - x.groupby("group").mean(),
    select=lambda x, y: x.isel(time=[1, 5]).shift(place=1),
    ufunc_keeps_labels=lambda x, y: np.add(y.data, x).transpose("place", "time"),
)
def test_xarray(call):
    def labelled(xarray, *arrays):
        return call(*[xarray.DataArray(x, {"group": ("time", GROUPS)}, ("time", "place")) for x in arrays]).data

    assert_agrees(labelled, pytest.importorskip("xarray"))


@cases(
    rearrange=lambda einops, x, y: einops.rearrange(x, "(a b) c -> b (c a)", a=4),
    reduce=lambda einops, x, y: einops.reduce(x, "(a b) c -> b c", "mean", a=4),
    repeat=lambda einops, x, y: einops.repeat(x, "a b -> a b c", c=2),
    pack=lambda einops, x, y: einops.pack([x, y], "a *")[0],
)
def test_einops(call):
    assert_agrees(call, pytest.importorskip("einops.array_api"))


@cases(
    products=lambda opt_einsum, x, y: opt_einsum.contract("ab,ac,dc->bd", x, y, x),
    batched=lambda opt_einsum, x, y: opt_einsum.contract("ab,ab,ac->c", x, y, x),
)
def test_opt_einsum(call):
    assert_agrees(call, pytest.importorskip("opt_einsum"))
