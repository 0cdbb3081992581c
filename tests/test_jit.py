import collections
import dataclasses
import enum
import functools
import itertools
import math
import threading
import time
import types

import numpy as np
import pytest
from fuzzing.writes import check_jitted
from ha_ndarray.jitting.function import MAX_RECORDINGS
from support import assert_close, assert_same, sample

import ha_ndarray as ha

SCALE = 2.0
CALLS = 0
SETTINGS = types.SimpleNamespace(shift=1.0)


def replayed(function, times):
    assert function.why_not_replayed is None
    assert function.replays == times


def test_a_replay_builds_no_graph_and_gives_the_same(device, monkeypatch):
    @ha.jit
    def normalise(x, scale):
        return scale * (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)

    inputs = [sample((20, 30), seed=seed) for seed in range(3)]
    normalise(ha.asarray(inputs[0]), 0.5)
    misses = ha.cache_info().misses
    with monkeypatch.context() as patch:
        patch.setattr(ha.engine.evaluate, "walk", None)
        results = [normalise(ha.asarray(a), float(k)) for k, a in enumerate(inputs)]
    replayed(normalise, 3)
    for k, (result, a) in enumerate(zip(results, inputs, strict=True)):
        assert_close(result, normalise.__wrapped__(a, k), 32)
    assert_close(normalise(ha.asarray(inputs[0][:9, :29]), 3.0), normalise.__wrapped__(inputs[0][:9, :29], 3), 32)
    assert (normalise.recordings, ha.cache_info().misses) == (2, misses)


def test_in_place_writes_and_fixed_loops(device):
    def diffuse(u, rate, steps):
        for _ in range(steps):
            u[1:-1] += rate / 2 * (u[2:] + u[:-2] - 2 * u[1:-1])
        u *= 1 - rate / 100

    jitted, a = ha.jit(diffuse), sample((40, 9))
    x, kept = ha.asarray(a), []
    for rate in (0.5, 0.25, -0.0):
        kept.append((x + 0, x[3].copy(), a.copy()))
        assert jitted(x, rate, steps=20) is None
        diffuse(a, rate, steps=20)
        assert_same(x, a)
    replayed(jitted, 2)
    for whole, row, then in kept:
        assert_same(whole, then)
        assert_same(row, then[3])


def test_nested_arguments_and_results():
    Pair = collections.namedtuple("Pair", "low high")

    @ha.jit
    def step(state, bounds, *, gain=1.0):
        total = state["x"] + state["rest"][0] * gain
        return {"clipped": Pair(total.clip(*bounds), [gain * 2, "text"]), "views": (total[1:], total, state["x"].T)}

    x = ha.zeros(4)
    for gain in (1.0, 3.0):
        result = step({"x": x, "rest": [ha.arange(4.0)]}, Pair(0.5, gain + 1), gain=gain)
        assert_same(result["clipped"].low, (np.arange(4.0) * gain).clip(0.5, gain + 1))
        assert result["clipped"].high == [gain * 2, "text"]
    replayed(step, 1)
    tail, total, transposed = result["views"]
    tail[0], transposed[0] = -1, -2
    assert (float(total[1]), float(x[0])) == (-1, -2)


def test_results_of_separate_calls_are_separate():
    @ha.jit
    def make(x):
        table = ha.asarray([1.0, 2.0])
        return x, x.copy(), table, table.copy(), ha.zeros((2, 0))

    x = ha.asarray([5.0, 6.0])
    for _ in range(3):
        same, copy, table, twin, empty = make(x)
        assert same is x
        assert empty.shape == (2, 0)
        assert_same(table, [1.0, 2.0])
        copy[0] = table[0] = -1
        assert_same(twin, [1.0, 2.0])
    assert_same(x, [5.0, 6.0])
    replayed(make, 2)


def test_arguments_that_alias():
    def mix(a, b):
        a[1:] += b[:-1]
        return a + b

    jitted = ha.jit(mix)
    for pick in [lambda x, y: (x, y), lambda x, y: (x, x), lambda x, y: (x, x[::-1]), lambda x, y: (x, x.copy())] * 2:
        ours, theirs = ((xp.arange(6) + 1, xp.arange(6) * 10) for xp in (ha, np))
        assert_same(jitted(*pick(*ours)), mix(*pick(*theirs)))
        assert_same(ours[0], theirs[0])
    assert jitted.recordings == 3


def scaled(x):
    return x * SCALE


@dataclasses.dataclass
class Model:
    weights: ha.Array
    bias: float = 0.0

    def shift(self):
        return self.bias

    @ha.jit
    def predict(self, x):
        return x * self.weights + self.shift()


def test_whatever_it_reads_may_change(monkeypatch):
    offset, options, table, captured = 1.0, {"power": [2]}, np.ones(3), ha.ones(3)

    def plain(x, times=1):
        return scaled(x) ** options["power"][0] * times + offset + table + captured + SETTINGS.shift

    jitted, x = ha.jit(plain), ha.arange(3.0)

    def check():
        for _ in range(2):
            assert_same(jitted(x), plain(x).numpy())
        assert jitted.why_not_replayed is None

    check()
    monkeypatch.setitem(globals(), "SCALE", 3.0)
    check()
    offset = -4.0
    check()
    options["power"][0] = 3
    check()
    table[1] = 7
    check()
    monkeypatch.setattr(SETTINGS, "shift", 9.0)
    check()
    monkeypatch.setitem(globals(), "scaled", lambda x: -x)
    check()
    plain.__defaults__ = (5,)
    check()
    recordings = jitted.recordings
    captured[2] = 100
    check()
    assert jitted.recordings == recordings
    captured = ha.zeros(1)
    check()


def test_methods_see_their_object(monkeypatch):
    x, models = ha.arange(3.0), [Model(ha.ones(3)), Model(ha.full(3, 2.0))]
    for change in [None, None, ("bias", 4.0), ("weights", ha.zeros(3)), None]:
        if change:
            setattr(models[0], *change)
        for model in models:
            assert_same(model.predict(x), (x * model.weights + model.bias).numpy())
    assert Model.predict.why_not_replayed is None
    monkeypatch.setattr(Model, "shift", lambda self: -1.0)
    assert_same(models[1].predict(x), [-1.0, 1, 3])


def test_a_captured_array_may_be_written_or_passed():
    total = ha.zeros(3)

    @ha.jit
    def accumulate(x):
        total[1:] += x[:2]
        return total * x

    for _ in range(3):
        result = accumulate(ha.ones(3))
    assert_same(result, [0.0, 3, 3])
    replayed(accumulate, 2)
    assert_same(accumulate(total), [0.0, 9, 36])


@pytest.mark.parametrize(
    ("function", "traced"),
    [
        (lambda x, t: x * (2 / t - t**2) + np.exp(-t), True),
        (lambda x, t: ha.where(x > t, t, x) * ha.sin(t) if isinstance(t, float) else None, True),
        (lambda x, t: np.float32(2) * t * x, True),
        (lambda x, t: x + t if t > 1 else x - t, False),
        (lambda x, t: x**t, False),
        (lambda x, t: x * math.sqrt(t), False),
        (lambda x, t: x[: int(t)] + ha.full(1, t) + len(f"{t}"), False),
        (lambda x, t: x * (type(t) is float), False),
    ],
)
def test_float_arguments(function, traced):
    jitted, x = ha.jit(function), ha.asarray(np.float32([0.5, 1.5, 2.5]))
    for t in (0.25, 2.0, 2.0, 1.5, 0.5):
        assert_same(jitted(x, t), function(x, t).numpy())
    assert jitted.why_not_replayed is None
    assert (jitted.recordings == 1) == traced


def test_errors_are_the_functions_own():
    @ha.jit
    def divide(x, t):
        x += 1
        return x * (1 / t)

    x = ha.zeros(2)
    divide(x, 1.0)
    with pytest.raises(ZeroDivisionError):
        divide(x, 0.0)
    assert_same(x, [2.0, 2.0])


def test_indices_are_checked_at_every_call():
    lookup, x = ha.jit(lambda x, index: x[index] * 2), ha.arange(5)
    for index in ([0, 1], [4, 2], [-1, 3], [2, -5]):
        assert_same(lookup(x, ha.asarray(index)), np.arange(5)[index] * 2)
    replayed(lookup, 2)
    with pytest.raises(IndexError):
        lookup(x, ha.asarray([0, 5]))


def counting(x):
    global CALLS
    CALLS += 1
    return x + CALLS


def halving(x):
    while x.max() > 1:
        x = x / 2
    return x


def swallowing(x):
    try:
        return x + float(x[0])
    except:  # noqa: E722
        return x


def impure_functions():
    log, host_counter, rng, numpy_rng = [], np.zeros(1), ha.random.default_rng(0), np.random.default_rng(0)
    numbers = iter(range(100))
    return [
        (counting, "changes a global"),
        (lambda x: (log.append(x), x * len(log))[1], "changes a global"),
        (lambda x: x + np.add(host_counter, 1, out=host_counter), "changes a global"),
        (lambda x: x + rng.normal(size=2), "random"),
        (lambda x: x + numpy_rng.normal(size=2), "random"),
        (lambda x: x + next(numbers), "unknown"),
        (lambda x: x + time.time() * 0, "unknown"),
        (lambda x: x + functools.cache(math.sqrt)(4.0) + len(vars(SETTINGS)), "unknown"),
        (lambda x, count=np.vectorize(counting, [float]): x + count(1.0), "unknown"),  # noqa: B008
        (functools.wraps(np.sin)(lambda x: counting(x)), "changes a global"),
        (halving, "values of an array"),
        (swallowing, "values of an array"),
        (lambda x: x[x > 3], "values of an array"),
    ]


@pytest.mark.parametrize("number", range(len(impure_functions())))
def test_what_cannot_be_replayed_runs_plainly(number, monkeypatch):
    results = []
    for wrap in (lambda function: function, ha.jit):
        monkeypatch.setitem(globals(), "CALLS", 0)
        function, reason = impure_functions()[number]
        function = wrap(function)
        results.append([function(ha.asarray([k, 4.0])).tolist() for k in (1, 9, 30)])
    assert results[0] == results[1]
    assert reason in function.why_not_replayed


def test_a_changed_argument_container_is_changed_once():
    @ha.jit
    def advance(state):
        state["x"] = state["x"] + 1

    state = {"x": ha.zeros(2)}
    advance(state)
    advance(state)
    assert_same(state["x"], [2.0, 2.0])
    assert "list or a dict" in advance.why_not_replayed


def test_jitted_functions_nest_and_take_routines(device):
    inner = ha.jit(lambda x: ha.sort(x).cumsum())
    outer = ha.jit(lambda x: ha.concatenate([inner(x), inner(-x)[::2]]))
    for seed in range(3):
        a = sample(50, "int32", seed)
        assert_same(outer(ha.asarray(a)), np.concatenate([np.sort(a).cumsum(), np.sort(-a).cumsum()[::2]]))
    replayed(outer, 2)


def test_the_cache_is_bounded():
    shifted, x = ha.jit(lambda x, n: x + n), ha.arange(2)
    for n in range(3 * MAX_RECORDINGS):
        assert [shifted(x, n).tolist() for _ in range(2)] == [[n, n + 1]] * 2
    assert len(shifted._known) == MAX_RECORDINGS
    recordings = shifted.recordings
    for n in range(-300, 0):
        assert_same(shifted(x, n), [n, n + 1])
    assert shifted.recordings - recordings < 60


@pytest.mark.parametrize("size", [5, 50_000])
def test_numpy_in_numpy_out(device, size):
    def update(a, b, t):
        before = a.copy()
        a[1:] = np.where(b[1:] > t, np.sqrt(np.abs(a[:-1])), t)
        return before, a, a[::2], a * b, (a > 0).sum()

    jitted, kept = ha.jit(update), []
    for seed in range(3):
        a, b = sample(size, seed=seed), sample(2 * size, seed=9)[:: 2 if seed else 1][:size]
        mine = a.copy()
        got, want = jitted(mine, b, seed / 2), update(a, b, seed / 2)
        assert got[1] is mine
        assert np.shares_memory(got[2], mine)
        kept.append((got, want))
    replayed(jitted, 1)  # the first `b` has other strides
    for got, want in kept:
        assert [type(each) for each in got] == [type(each) for each in want]
        for each, expected in zip(got, want, strict=True):
            np.testing.assert_array_equal(each, expected, strict=True)


def test_numpy_arguments_are_borrowed_on_a_cpu():
    jitted, a = ha.jit(lambda a: a * a + 1), sample(100_000)
    a.flags.writeable = False
    with ha.profile() as profile:
        result = jitted(a)
    np.testing.assert_array_equal(result, a * a + 1)
    assert result.flags.writeable
    if ha.default_device().target.host_memory:
        assert [record.kind for record in profile.launches] == ["kernel"]


def test_numpy_arguments_that_overlap_or_decide():
    def add_into(a, b):
        a += b
        return b * 1

    a, mine = np.arange(6.0), np.arange(6.0)
    jitted = ha.jit(add_into)
    jitted(np.zeros(5), np.zeros(5))
    np.testing.assert_array_equal(jitted(mine[1:], mine[:-1]), add_into(a[1:], a[:-1]))
    np.testing.assert_array_equal(mine, a)
    for values in (np.arange(9.0), np.arange(100_000.0)):
        np.testing.assert_array_equal(ha.jit(halving)(values), halving(values), strict=True)


@pytest.mark.parametrize("seed", range(200, 204))
@pytest.mark.exhaustive
def test_random_programs(seed):
    check_jitted(seed)


class Base:
    factor = 1.0

    @classmethod
    def offset(cls):
        return 0.0


class Derived(Base):
    pass


def test_shadowing_class_methods_enums_and_its_own_attributes(monkeypatch):
    gain = 1.0

    class Mode(enum.Enum):
        FAST = 2

        def weight(self):
            return self.value * gain

    @ha.jit
    def function(x):
        return x * Derived.factor * Mode.FAST.weight() * function.scale + Derived.offset()

    function.scale, x = 1.0, ha.arange(3.0)
    changes = [(Base, "factor", 1.0), (Derived, "factor", 3.0), (Base, "offset", classmethod(lambda _: 5.0))]
    for change in [*changes, (function, "scale", 7.0), None]:
        monkeypatch.setattr(*change, raising=False) if change else (gain := 9.0)
        assert_same(function(x), function.__wrapped__(x).numpy())
        assert function.why_not_replayed is None


def test_a_new_attribute_gets_the_real_array():
    holder = type("Holder", (), {})

    @ha.jit
    def keep(x):
        holder.last = x * 2

    keep(ha.ones(2))
    assert_same(holder.last, [2.0, 2.0])


def test_recording_leaves_other_threads_changes_alone():
    model, stop = Model(ha.ones(3)), threading.Event()
    model.log, appended = [], itertools.count()

    def append():
        while not stop.is_set():
            model.log.append(next(appended))

    thread = threading.Thread(target=append)
    thread.start()
    for size in range(1, 10):
        model.predict(ha.ones((size, 3)))
    stop.set()
    thread.join()
    assert len(model.log) == next(appended)


GLOBAL_ARRAY = np.arange(6.0).reshape(2, 3)


def through_reshapes(x):
    x.reshape(-1)[0] = 99
    x.T.reshape(-1)[1] = 77
    return x.ravel("K") + 0, x[1:], (x * 2).view(np.int64)


def with_a_global(x):
    x += 1
    return (x + GLOBAL_ARRAY,)


def by_way_of_asarray(x):
    np.asarray(x)[0] += 1
    return (x * 2 if isinstance(x, np.ndarray) else x,)


@pytest.mark.parametrize("function", [through_reshapes, with_a_global, by_way_of_asarray])
@pytest.mark.parametrize("view", [lambda a: a, lambda a: a[::-1], np.asfortranarray, lambda a: np.tile(a, 2)[:, ::2]])
def test_numpy_arguments_keep_their_order_views_and_aliases(function, view, monkeypatch):
    outcomes = []
    for each in (function, ha.jit(function)):
        monkeypatch.setitem(globals(), "GLOBAL_ARRAY", np.arange(6.0).reshape(2, 3))
        x = view(GLOBAL_ARRAY)
        results = each(x)
        outcomes.append([(result.tolist(), np.shares_memory(result, x)) for result in (*results, x, GLOBAL_ARRAY)])
    assert outcomes[0] == outcomes[1]


def test_identities_survive():
    state, a = {"x": ha.ones(2)}, np.ones(2)
    assert ha.jit(lambda given: given)(state) is state
    same = ha.jit(lambda a, b: a + (a is b))
    assert [same(a, b)[0] for b in (a, a.copy(), a)] == [2, 1, 2]


def test_numpy_still_raises_the_floating_point_errors_that_it_is_told_to():
    def strictly(x):
        with np.errstate(divide="raise"):
            return 1 / x

    plainly, zeros = ha.jit(lambda x: 1 / x), np.zeros(3)
    assert np.isinf(plainly(zeros)).all()
    with pytest.raises(FloatingPointError), np.errstate(divide="raise"):
        plainly(zeros)
    with pytest.raises(FloatingPointError):
        ha.jit(strictly)(zeros)


def test_a_traced_float_meets_a_sequence_that_has_eval():
    class Terms(tuple):
        def eval(self):
            return sum(self)

    scaled = ha.jit(lambda x, factor: x * np.multiply(factor, Terms([1, 2])))
    for factor in (2.0, 3.0):
        assert scaled(ha.ones(2), factor).tolist() == [factor, 2 * factor]
