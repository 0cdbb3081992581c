import pickle

import numpy as np
import pytest
from conftest import gpu_shaped_device
from scipy import special, stats
from support import assert_close, assert_same, launches

import ha_ndarray as ha
from ha_ndarray import ops
from ha_ndarray.api.ufunc import Ufunc
from ha_ndarray.lowering import nodes
from ha_ndarray.lowering.operands import as_node
from ha_ndarray.ndarray import wrap

COUNT = 400_000
UNLIKELY = 1e-4


@pytest.mark.parametrize(
    ("counter", "key", "expected"),
    [  # The known answers for philox2x32-10 that Random123 publishes, with the first word in the low half.
        (0, 0, 0x6CD10DF2_FF1DAE59),
        (0xFFFFFFFF_FFFFFFFF, 0xFFFFFFFF, 0xAB4FD7AD_2C3F628B),
        (0x85A308D3_243F6A88, 0x13198A2E, 0xF62A4C12_DD7CE038),
    ],
)
def test_philox_known_answers(device, counter, key, expected):
    assert int(Ufunc(ops.philox)(ha.asarray(counter, "uint64"), np.uint64(key))) == expected


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_normal_deviates_invert_the_distribution(device, dtype):
    chance = np.concatenate([2.0 ** -np.linspace(0.1, 63, 2000), np.linspace(0.001, 0.95, 2000)])
    bits = (-chance * 2.0**63).astype("int64") | 1
    chance = (-bits).astype(dtype) * 2.0**-63
    got = wrap(nodes.unary(ops.NORMAL[np.dtype(dtype)], as_node(bits.view("uint64")))).numpy()
    np.testing.assert_allclose(got, special.ndtri(chance.astype(float) / 2), rtol=16 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("method", "options", "distribution"),
    [
        ("random", {}, stats.uniform()),
        ("random", {"dtype": "float32"}, stats.uniform()),
        ("uniform", {"low": -2, "high": 5}, stats.uniform(-2, 7)),
        ("standard_normal", {"dtype": "float32"}, stats.norm()),
        ("normal", {"loc": 3, "scale": 0.5}, stats.norm(3, 0.5)),
        ("exponential", {"scale": 4}, stats.expon(0, 4)),
        ("integers", {"low": -(2**62), "high": 2**63 - 1}, stats.uniform(-(2.0**62), 1.5 * 2**63)),
        ("integers", {"low": 0, "high": 2**64, "dtype": "uint64"}, stats.uniform(0, 2.0**64)),
    ],
)
def test_distributions(method, options, distribution):
    draws = getattr(ha.random.default_rng(1), method)(size=COUNT, **options).numpy()
    assert draws.dtype == getattr(np.random.default_rng(), method)(size=1, **options).dtype
    draws = draws.astype(float)
    assert stats.kstest(draws, distribution.cdf).pvalue > UNLIKELY
    assert stats.pearsonr(draws[1:], draws[:-1]).pvalue > UNLIKELY


def assert_frequencies(draws, chances):
    counts = np.bincount(np.asarray(draws).ravel(), minlength=len(chances))
    assert stats.chisquare(counts, np.asarray(chances) * counts.sum()).pvalue > UNLIKELY


def test_small_integers():
    rng = ha.random.default_rng(2)
    assert_frequencies(rng.integers(-3, 3, COUNT, "int8", endpoint=True) + 3, [1 / 7] * 7)
    assert_frequencies(rng.integers(2, size=COUNT, dtype=bool), [0.5] * 2)
    bounded = rng.integers([0, 10], [[2, 13], [20, 31]], (1000, 2, 2)).numpy()
    assert bounded.min(0).tolist() == [[0, 10], [0, 10]]
    assert bounded.max(0).tolist() == [[1, 12], [19, 30]]


@pytest.mark.exhaustive
def test_permutation_and_choice(device):
    rng = ha.random.default_rng(3)
    order = rng.permutation(5001).numpy()
    assert sorted(order) == list(range(5001))
    assert stats.spearmanr(order, np.arange(5001)).pvalue > UNLIKELY
    rows = np.arange(12).reshape(3, 4)
    assert sorted(rng.permutation(rows, axis=1).T.tolist()) == rows.T.tolist()
    assert_frequencies(rng.choice(4, (100, 300), p=[0.1, 0.2, 0.3, 0.4]), [0.1, 0.2, 0.3, 0.4])
    assert set(rng.choice([5, 7, 9], 200, p=[0.5, 0, 0.5]).tolist()) == {5, 9}
    for population in (600, 10**15):
        assert len(set(rng.choice(population, 500, replace=False).tolist())) == 500
    firsts = [int(rng.choice(3, 2, replace=False, p=[0.7, 0.2, 0.1])[0]) for _ in range(300)]
    assert_frequencies(firsts, [0.7, 0.2, 0.1])


def test_a_draw_has_one_value_wherever_it_is_read():
    draw = ha.random.default_rng(4).standard_normal((30, 40))
    corner, transposed = draw[-1, -3:].numpy(), draw.T.numpy()
    assert_same(draw - draw, np.zeros((30, 40)))
    assert_same(draw, transposed.T)
    assert_same(draw[-1, -3:], corner)


def test_streams_depend_on_the_seed_and_not_on_the_device():
    def draws(seed, device=None):
        rng = ha.random.default_rng(seed, device=device)
        return rng.random(999), rng.random(999, "float32"), rng.integers(10**12, size=999), rng.normal(size=999)

    others = [device for device in ha.devices() if device is not ha.default_device()]
    for device in [gpu_shaped_device(), *others]:
        *exact, normal = zip(draws(5), draws(5, device), strict=True)
        for here, there in exact:
            assert_same(there, here.numpy())
        assert_close(normal[1], normal[0].numpy())
    assert not np.intersect1d(draws(5)[0].numpy(), draws(6)[0].numpy()).size


def test_generators_continue_spawn_and_pickle():
    rng = ha.random.default_rng(7)
    first = rng.random(5).numpy()
    twin = pickle.loads(pickle.dumps(rng))
    assert_same(twin.random(5), rng.random(5).numpy())
    assert_same(ha.random.default_rng(7).random(10)[:5], first)
    assert len({float(each.random()) for each in [rng, *rng.spawn(3)]}) == 4


def test_a_numpy_bit_generator_seeds_a_new_stream_each_time():
    bits = np.random.PCG64(3)
    first, second, again = (ha.random.default_rng(each).random(4).tolist() for each in (bits, bits, np.random.PCG64(3)))
    assert first == again != second
    assert ha.random.default_rng(np.random.default_rng(3)).random(4).tolist() == first


@pytest.mark.parametrize("method", ["random", "standard_normal", "standard_exponential", "standard_gamma"])
def test_draws_into_out(method):
    def draw(**options):
        return getattr(ha.random.default_rng(1), method)(*[2] * (method == "standard_gamma"), **options)

    out = ha.zeros((2, 3), "float32")
    assert draw(dtype="float32", out=out) is out
    assert_same(out, draw(size=(2, 3), dtype="float32").numpy())
    with pytest.raises(TypeError, match="float64"):
        draw(out=out)
    with pytest.raises(ValueError, match="size must match"):
        draw(size=3, dtype="float32", out=out)


def test_a_monte_carlo_mean_stores_no_draws():
    rng = ha.random.default_rng(8)
    x, y = rng.random(4_000_000), rng.random(4_000_000)
    estimate = 4 * (x * x + y * y < 1).mean()
    with ha.profile() as profile:
        assert abs(float(estimate) - np.pi) < 0.004
    assert sum(record.bytes for record in profile.launches) < 100_000
    assert launches(ha.arange(9.0)[rng.integers(9, size=50)] * 2) <= 2


def test_draws_without_float64(device_without_float64):
    rng = ha.random.default_rng(9)
    assert abs(float((rng.standard_normal(10_000, "float32") * rng.random(10_000, "float32")).mean())) < 0.03
    for shape in (0.4, 3, ha.asarray([7], "float32")):
        draws = rng.standard_gamma(shape, 10_000, "float32").numpy()
        assert stats.kstest(draws, stats.gamma(np.asarray(shape)).cdf).pvalue > UNLIKELY


@pytest.mark.parametrize(
    "call",
    [
        "normal(0, -1)",
        "normal([0, 1], 1, 3)",
        "exponential(-1)",
        "uniform(0, float('inf'))",
        "uniform(5, 1)",
        "random(3, 'int32')",
        "random(-1)",
        "integers(5, 5)",
        "integers(300, dtype='uint8')",
        "integers(3, dtype=float)",
        "choice(0)",
        "choice(3, 4, replace=False)",
        "choice(2, p=[0.5, 0.6])",
        "choice(2, p=[1.5, -0.5])",
        "choice(2, p=[1])",
        "choice(3, 3, replace=False, p=[0.5, 0.5, 0])",
    ],
)
def test_errors_are_numpys(call):
    with pytest.raises((ValueError, TypeError, OverflowError)) as expected:
        eval(f"np.random.default_rng().{call}")
    with pytest.raises(expected.type):
        eval(f"ha.random.default_rng().{call}")
