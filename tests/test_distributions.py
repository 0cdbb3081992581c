"""The derived distributions, against SciPy's, and NumPy's older random interface."""

import numpy as np
import pytest
from conftest import gpu_shaped_device
from scipy import stats
from support import assert_same

import ha_ndarray as ha
from ha_ndarray import ops

COUNT = 100_000
UNLIKELY = 1e-4


@pytest.mark.parametrize(
    ("method", "parameters", "distribution"),
    [
        ("lognormal", (0, 0.5), stats.lognorm(0.5)),
        ("laplace", (1, 2), stats.laplace(1, 2)),
        ("gumbel", (1, 2), stats.gumbel_r(1, 2)),
        ("logistic", (1, 2), stats.logistic(1, 2)),
        ("rayleigh", (2,), stats.rayleigh(0, 2)),
        ("weibull", (1.5,), stats.weibull_min(1.5)),
        ("pareto", (3,), stats.lomax(3)),
        ("standard_cauchy", (), stats.cauchy()),
        *[("gamma", (shape, 2), stats.gamma(shape, 0, 2)) for shape in (0.02, 0.3, 1, 2.5, 100, 1e12)],
        ("chisquare", (3,), stats.chi2(3)),
        *[("standard_t", (df,), stats.t(df)) for df in (0.5, 3)],
        *[("beta", each, stats.beta(*each)) for each in ((0.5, 4), (0.05, 0.4), (300, 2))],
        ("geometric", (0.2,), stats.geom(0.2)),
        *[("poisson", (mean,), stats.poisson(mean)) for mean in (0, 0.01, 3, 29.9, 30, 200, 1e6)],
        ("poisson", (1e18,), stats.norm(1e18, 1e9)),
        *[("binomial", each, stats.binom(*each)) for each in ((1, 0.3), (5, 1), (0, 0.5), (59, 0.5), (60, 0.5))],
        *[("binomial", each, stats.binom(*each)) for each in ((10**6, 0.9), (10**12, 2e-11), (10**12, 4e-11))],
        ("binomial", (2**53, 0.5), stats.norm(2**52, 2**25.5)),
    ],
)
def test_distributions(method, parameters, distribution):
    draws = getattr(ha.random.default_rng(1), method)(*parameters, size=COUNT).numpy()
    assert draws.dtype == getattr(np.random.default_rng(), method)(*parameters, size=1).dtype
    assert_follows(draws, distribution)


def assert_follows(draws, distribution):
    chances = distribution.cdf(draws)
    if hasattr(distribution.dist, "pmf"):  # a random point within each step is uniform too
        chances -= np.random.default_rng(0).random(draws.shape) * distribution.pmf(draws)
    chances = chances.ravel()
    assert stats.kstest(chances, "uniform").pvalue > UNLIKELY
    assert stats.pearsonr(chances[1:], chances[:-1]).pvalue > UNLIKELY


MIXED = [
    ("gamma", ([0.05, 0.9, 1, 7, 1e4],), stats.gamma),
    ("beta", ([0.1, 0.9, 1, 7, 1e4], [0.5, 3, 1, 0.6, 1e3]), stats.beta),
    ("poisson", ([0, 0.5, 29, 31, 4000],), stats.poisson),
    ("binomial", ([0, 7, 100, 100, 10**5], [0.5, 0.9, 0.2, 0.6, 0.01]), stats.binom),
]


@pytest.mark.parametrize(("method", "parameters", "distribution"), MIXED)
@pytest.mark.exhaustive
def test_every_regime_in_one_array_under_any_view_and_kernel_shape(method, parameters, distribution):
    def draw(device=None):
        rng = ha.random.default_rng(2, device=device)
        return getattr(rng, method)(ha.asarray(parameters[0]), *parameters[1:], size=(COUNT // 5, 5))

    draws = draw().numpy()
    assert_follows(draws, distribution(*parameters))
    np.testing.assert_allclose(draw()[::-7, 3].numpy(), draws[::-7, 3], rtol=1e-12)
    np.testing.assert_allclose(draw(gpu_shaped_device()).numpy(), draws, rtol=1e-12)


def test_attempts_use_no_counter_of_a_later_draw():
    rng, twin = ha.random.default_rng(6), ha.random.default_rng(6)
    rng.gamma(2, size=3), twin.random(3 * ops.COUNTERS_PER_ELEMENT)
    assert_same(rng.random(4), twin.random(4).numpy())


def test_extreme_shapes():
    rng = ha.random.default_rng(7)
    for shape, expected in ((0, 0), (1e-310, 0), (1e300, 1e300), (np.inf, np.inf), (np.nan, np.nan)):
        np.testing.assert_allclose(rng.gamma(shape, size=50).numpy(), expected, rtol=1e-14)
    for tiny in (1e-20, 1e-310):
        ends, shares = rng.beta(tiny, 3 * tiny, 10_000).numpy(), rng.dirichlet([tiny, 0, 3 * tiny], 10_000).numpy()
        assert set(ends) == set(shares.ravel()) == {0, 1}
        np.testing.assert_allclose([ends.mean(), *shares.mean(0)], [0.25, 0.25, 0, 0.75], atol=0.02)
    assert_same(rng.dirichlet([0, 0], 3), np.zeros((3, 2)))
    assert_same(rng.dirichlet([], 3), np.zeros((3, 0)))


PLAIN_CALLS = """
    uniform(1,2) normal(1,2) exponential(2) lognormal(1,2) laplace(1,2) gumbel(1,2) logistic(1,2) rayleigh(2)
    weibull(1.5) pareto(2.0) geometric(0.5) standard_gamma(2) gamma(0.5,2) chisquare(3) standard_t(3) beta(2,3)
    poisson(3) binomial(100,0.4) integers(9) integers(2**50)
"""


@pytest.mark.parametrize("call", PLAIN_CALLS.split())
def test_a_draw_with_python_numbers_is_lazy_and_fuses(call, fused):
    with ha.profile() as profile:
        draw = eval(f"ha.random.default_rng(8).{call[:-1]}, size=100)")
    assert not profile.launches
    assert len(ha.explain(draw + 1).kernels) == 1


def test_parameters_broadcast():
    rng, means = ha.random.default_rng(2), np.array([0.5, 30, 400])
    np.testing.assert_allclose(rng.dirichlet(means, COUNT).numpy().mean(0), means / means.sum(), rtol=0.02)


def test_multivariate_normal():
    covariance = [[2, 1], [1, 3]]
    draws = ha.random.default_rng(3).multivariate_normal([1, -1], covariance, COUNT).numpy()
    np.testing.assert_allclose([draws.mean(0), *np.cov(draws.T)], [[1, -1], *covariance], atol=0.05)
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        ha.random.multivariate_normal([0], [[-1]], 2, "warn")
    assert ha.random.multivariate_normal([5], [[-1]], check_valid="ignore").tolist() == [5]


def test_the_older_uniform_takes_its_ends_in_either_order():
    assert_follows(ha.random.RandomState(9).uniform(5, 1, COUNT).numpy(), stats.uniform(1, 4))


BAD_CALLS = """
    poisson(-1) poisson(np.nan) poisson(1e19) poisson(ha.asarray([1,np.inf])) gamma(-1) gamma([1,-1]) beta(0,1)
    binomial(3,2) binomial(-1,0.5) binomial(3,np.nan) geometric(0) pareto(0) standard_t(0) dirichlet(1)
    multivariate_normal([0],[[-1]]) multivariate_normal([0],[[1]],check_valid=1)
    gamma(1,-0.0) gamma([1,-0.0]) normal(0,ha.asarray([-0.0])) exponential(-0.0) weibull(-0.0)
    binomial(np.zeros(0,int),30) binomial(np.zeros(0,int),np.nan) binomial(-1,[]) beta([],0) beta(0,[])
"""


@pytest.mark.parametrize("call", BAD_CALLS.split())
def test_bad_parameters(call):
    with pytest.raises(ValueError):
        eval(f"ha.random.{call}")


def test_a_scale_may_be_zero_or_any_nan():
    rng = ha.random.default_rng(0)
    assert_same(rng.exponential([0, -np.nan]), np.array([0, np.nan]))
    assert_same(rng.exponential(0.0, 2), np.zeros(2))
    assert ha.isnan(rng.exponential(-np.nan))
    assert rng.dirichlet([-0.0, 1]).tolist() == [0, 1]


def test_the_shared_stream_repeats():
    ha.random.seed(4)
    state, first = ha.random.get_state(), ha.random.rand(2, 3)
    assert_same(ha.random.RandomState(4).random_sample((2, 3)), first)
    assert not ha.array_equal(ha.random.rand(2, 3), first)
    ha.random.set_state(state)
    assert_same(ha.random.rand(2, 3), first)
    assert (ha.random.randn().shape, ha.random.randint(5, size=3).dtype) == ((), int)


def test_shuffling_a_list():
    letters = list("abcdefghij")
    ha.random.default_rng(5).shuffle(letters)
    assert letters != sorted(letters) == list("abcdefghij")
