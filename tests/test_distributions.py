"""The derived distributions, against SciPy's, and NumPy's older random interface."""

import numpy as np
import pytest
from scipy import stats
from support import assert_same

import ha_ndarray as ha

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
        ("gamma", (0.3, 2), stats.gamma(0.3, 0, 2)),
        ("standard_t", (3,), stats.t(3)),
        ("beta", (0.5, 4), stats.beta(0.5, 4)),
        ("geometric", (0.2,), stats.geom(0.2)),
        *[("poisson", (mean,), stats.poisson(mean)) for mean in (0, 9.9, 10, 1e6)],
        *[("binomial", each, stats.binom(*each)) for each in ((1, 0.3), (5, 1), (19, 0.5), (20, 0.5), (10**6, 0.9))],
    ],
)
def test_distributions(method, parameters, distribution):
    draws = getattr(ha.random.default_rng(1), method)(*parameters, size=COUNT).numpy()
    assert draws.dtype == getattr(np.random.default_rng(), method)(*parameters, size=1).dtype
    chances = distribution.cdf(draws)
    if draws.dtype.kind == "i":  # a random point within each step is uniform too
        chances -= np.random.default_rng(0).random(COUNT) * distribution.pmf(draws)
    assert stats.kstest(chances, "uniform").pvalue > UNLIKELY


def test_parameters_broadcast():
    rng, means = ha.random.default_rng(2), np.array([0.5, 30, 400])
    np.testing.assert_allclose(rng.dirichlet(means, COUNT).numpy().mean(0), means / means.sum(), rtol=0.02)


def test_poisson_of_small_and_large_means_in_one_array():
    means = np.array([0, 0.5, 9.9, 30, 4000])
    draws = ha.random.default_rng(2).poisson(ha.asarray(means), (COUNT, 5)).numpy()
    np.testing.assert_allclose([draws.mean(0), draws.var(0)], [means, means], rtol=0.03)


def test_multivariate_normal():
    covariance = [[2, 1], [1, 3]]
    draws = ha.random.default_rng(3).multivariate_normal([1, -1], covariance, COUNT).numpy()
    np.testing.assert_allclose([draws.mean(0), *np.cov(draws.T)], [[1, -1], *covariance], atol=0.05)


@pytest.mark.parametrize("call", ["poisson(-1)", "gamma(-1)", "binomial(3, 2)", "multivariate_normal([0], [[-1]])"])
def test_bad_parameters(call):
    with pytest.raises(ValueError):
        eval(f"ha.random.{call}")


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
