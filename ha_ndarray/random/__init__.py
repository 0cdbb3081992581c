"""Lazy random numbers, under NumPy's names. The streams are not NumPy's."""

import typing as _typing

from numpy.random import SeedSequence

from ..lowering import dispatch as _dispatch
from .generator import Generator, default_rng
from .legacy import RandomState

_shared = RandomState()

beta = _shared.beta
binomial = _shared.binomial
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
gamma = _shared.gamma
geometric = _shared.geometric
get_state = _shared.get_state
gumbel = _shared.gumbel
laplace = _shared.laplace
logistic = _shared.logistic
lognormal = _shared.lognormal
multivariate_normal = _shared.multivariate_normal
normal = _shared.normal
pareto = _shared.pareto
permutation = _shared.permutation
poisson = _shared.poisson
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = _shared.random
random_sample = _shared.random_sample
rayleigh = _shared.rayleigh
seed = _shared.seed
set_state = _shared.set_state
shuffle = _shared.shuffle
standard_cauchy = _shared.standard_cauchy
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
uniform = _shared.uniform
weibull = _shared.weibull

# fmt: off
__all__ = [
    "Generator", "RandomState", "SeedSequence", "beta", "binomial", "chisquare", "choice", "default_rng", "dirichlet",
    "exponential", "gamma", "geometric", "get_state", "gumbel", "laplace", "logistic", "lognormal",
    "multivariate_normal", "normal", "pareto", "permutation", "poisson", "rand", "randint", "randn", "random",
    "random_sample", "rayleigh", "seed", "set_state", "shuffle", "standard_cauchy", "standard_exponential",
    "standard_gamma", "standard_normal", "standard_t", "uniform", "weibull",
]
# fmt: on

if not _typing.TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> _typing.NoReturn:
        _dispatch.refuse_name(__name__, name)
