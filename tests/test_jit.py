"""A jitted function gives what the plain one does, and NumPy's arrays for NumPy's."""

import collections
import copy
import gc
import pickle
import threading
import typing
import weakref

import numpy as np
import pytest
import scipy.special
from conftest import with_tape
from fuzzing.writes import check_jitted
from support import assert_same, quick_first, sample

import ha_ndarray as ha

SIZES = pytest.mark.parametrize("size", [6, 100_000])


@SIZES
def test_numpy_in_numpy_out(device, size):
    def update(a, b, t):
        before = a.copy()
        a[1:] = np.where(b[1:] > t, np.sqrt(np.abs(a[:-1])), t)
        return before, a, a[::2], a * b, (a > 0).sum()

    jitted, kept = ha.jit(update), []
    for seed in range(3):
        a, b = sample(size, seed=seed), sample(2 * size, seed=9)[:: 2 if seed else 1][:size]
        mine = a.copy()
        with ha.profile() as profile:
            got, want = jitted(mine, b, seed / 2), update(a, b, seed / 2)
        assert profile.kernels
        assert got[1] is mine
        assert np.shares_memory(got[2], mine)
        kept.append((got, want))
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


def test_with_our_arrays_it_is_the_plain_function():
    x, state = ha.arange(3.0), {"steps": 0}

    @ha.jit
    def advance(given, weights, state):
        state["steps"] += 1
        given += weights
        return given, type(weights)

    for _ in range(2):
        assert advance(x, np.ones(3), state) == (x, np.ndarray)
    assert_same(x, [2.0, 3.0, 4.0])
    assert state == {"steps": 2}


def test_every_call_runs_the_python_once():
    class State(typing.NamedTuple):
        x: object

        def step(self):
            calls.append(None)
            return self.x + np.random.default_rng().normal(size=2)

    step, calls = ha.jit(lambda state: state.step()), []
    assert len({float(step(State(xp.zeros(2)))[0]) for xp in (ha, np) * 3}) == len(calls) == 6


def test_nested_arguments_and_results():
    Pair = collections.namedtuple("Pair", "low high")

    @ha.jit
    def step(state, bounds, log, *, gain):
        total = state["x"] + state["rest"][0] * gain
        state["x"], state["new"] = total, [total.sum()]
        log.append(total.max())
        return {"clipped": Pair(total.clip(*bounds), "text"), "views": (total[1:], total), "state": state}

    rest, log = [np.arange(4.0)], []
    state = {"x": np.zeros(4), "rest": rest}
    result = step(state, Pair(0.5, 4), log, gain=np.full(4, 3.0))
    np.testing.assert_array_equal(result["clipped"].low, [0.5, 3, 4, 4], strict=True)
    tail, total = result["views"]
    assert np.shares_memory(tail, total)
    assert result["state"] is state
    assert state["x"] is total
    assert state["rest"] is rest
    assert (state["new"], log) == ([18], [9])
    assert type(state["new"][0]) is type(log[0]) is np.float64


@SIZES
def test_results_are_separate_arrays(size):
    table, a = ha.arange(float(size)).eval(), sample(size)
    results = ha.jit(lambda x: (x.copy(), (y := x * 2), y.copy(), table, x[:0] + 1))(a)
    for each in results:
        each[...] = -1
        assert all((other != -1).all() for other in (a, table.numpy(), *results) if other is not each)
        each[...] = 0


@SIZES
def test_arguments_that_overlap(device, size):
    def mix(a, b):
        a[1:] += b[:-1]
        return a + b + (a is b)

    for pick in [
        lambda x: (x, x),
        lambda x: (x, x[::-1]),
        lambda x: (x[2:], x[:-2]),
        lambda x: (x, x.view(np.uint64).view(int)),
    ]:
        ours, theirs = np.arange(size), np.arange(size)
        np.testing.assert_array_equal(ha.jit(mix)(*pick(ours)), mix(*pick(theirs)), strict=True)
        np.testing.assert_array_equal(ours, theirs)


def through_reshapes(x):
    x.reshape(-1)[0] = 99
    x.T.reshape(-1)[1] = 77
    return x.ravel("K") + 0, x[1:], (x * 2).view(np.int64)


def by_way_of_asarray(x):
    before = x * 2
    x[1] += 5
    theirs = np.asarray(x)
    theirs[0] += theirs[1]
    x[0] *= 3
    return before, x + 1, theirs * 2


def by_way_of_strides(x):
    np.lib.stride_tricks.as_strided(x, (2,), x.strides[:1])[...] = -1
    return (x * 2,)


def by_way_of_nditer(x):
    with np.nditer(np.asarray(x[:, :3]), op_flags=["readwrite"]) as elements:
        for element in elements:
            element[...] *= 2
    return (x.sum(0),)


def through_numpy_to_a_result(x):
    y, copied = x * 2, x.copy()
    first = copied[0, 0]
    np.asarray(y)[0] = np.asarray(x)[0] = 9
    scipy.special.expit(x[0] * 0, out=y[1, ::-1])
    y += 1
    return y, copied[0] + first


def with_a_mask_that_changes(x):
    mask = x[:, :3] > 1
    np.asarray(mask)
    selected = x[:, :3][mask]
    mask[:] = False
    return (selected,)


def with_what_we_lack(x):
    scipy.special.gammaln(x + 1, out=x)
    return np.packbits(x > 2), np.add.reduceat(x, [0]), x + 0


@with_tape
@pytest.mark.parametrize(
    "function",
    [
        through_reshapes,
        by_way_of_asarray,
        by_way_of_strides,
        by_way_of_nditer,
        through_numpy_to_a_result,
        with_a_mask_that_changes,
        with_what_we_lack,
    ],
)
@pytest.mark.parametrize("view", [lambda a: a, lambda a: a[::-1], np.asfortranarray, lambda a: np.tile(a, 2)[:, ::2]])
@pytest.mark.parametrize("columns", [3, 40_000])
def test_arguments_keep_their_order_views_and_aliases(device, function, view, columns):
    outcomes = []
    for each in (function, ha.jit(function)):
        x = view(np.arange(2.0 * columns).reshape(2, -1))
        outcomes.append([(result.tolist(), np.shares_memory(result, x)) for result in (*each(x), x)])
    assert outcomes[0] == outcomes[1]


@SIZES
@pytest.mark.parametrize("write", ["a[row] += 1", "a[row, a[row] >= 0] += 1", "a[np.arange(4) == row] += 1"])
def test_threads_keep_each_others_writes(size, write):
    shared, barrier = np.zeros((4, size)), threading.Barrier(4)

    @ha.jit
    def fill(a, row):
        barrier.wait(60)
        exec(write)
        barrier.wait(60)

    threads = [threading.Thread(target=lambda row=row: [fill(shared, row) for _ in range(3)]) for row in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (shared == 3).all()


@SIZES
def test_what_the_function_keeps_is_as_numpy_would_have_it(device, size):
    kept, a = type("Holder", (), {}), np.ones(size)

    @ha.jit
    def keep(x):
        kept.doubled, kept.view, kept.copy = x * 2, x[1:], x.copy()
        return kept.copy[0] + 1

    keep(a)
    a[:] = 7
    kept.view[0] = 9
    assert_same(kept.doubled, np.full(size, 2.0))
    assert float(kept.copy[0]) == 1
    assert a[:3].tolist() == [7, 9, 7]
    assert kept.view[:2].tolist() == [9, 7]


@SIZES
def test_writes_before_an_error_stay(size):
    @ha.jit
    def divide(x, t):
        x += 1
        return x * (1 / t)

    a = np.zeros(size)
    with pytest.raises(ZeroDivisionError):
        divide(a, 0.0)
    assert (a == 1).all()
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        divide(a, 1.0)


def test_numpy_still_raises_the_floating_point_errors_that_it_is_told_to():
    invert, zeros = ha.jit(lambda x: 1 / x), np.zeros(3)
    assert np.isinf(invert(zeros)).all()
    with pytest.raises(FloatingPointError), np.errstate(divide="raise"):
        invert(zeros)


def test_arrays_of_other_kinds_stay_numpys():
    words, masked = np.array(["a", "b"]), np.ma.masked_equal([1, 2], 2)
    got = ha.jit(lambda w, m, x: (np.char.upper(w), m.sum(), x + 1))(words, masked, np.ones(2))
    assert [np.asarray(each).tolist() for each in got] == [["A", "B"], 1, [2, 2]]
    assert type(got[2]) is np.ndarray


def test_an_argument_stays_numpys_if_it_overlaps_one_that_must():
    def update(records, field):
        field += 1
        records["b"] = records["a"]
        records["a"] *= 10

    records = np.zeros(3, [("a", float), ("b", float)])
    ha.jit(update)(records, records["a"])
    assert records.tolist() == [(10, 1)] * 3


def test_a_captured_table_is_not_kept():
    table, pool = np.arange(4_000_000.0), ha.default_device().pool
    look, before = ha.jit(lambda v: v + table[: len(v)]), pool.used_bytes
    assert [look(np.ones(n))[-1] for n in range(1, 13)] == list(range(1, 13))
    assert pool.used_bytes - before < table.nbytes


class Model:
    def __init__(self):
        self.weights = np.ones(3)
        self.bound = ha.jit(self.plain)

    def plain(self, x):
        return x * self.weights

    @ha.jit
    def decorated(self, x):
        return x * self.weights


@ha.jit
def doubled(x):
    """Twice as much."""
    return x * 2


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_it_copies_and_pickles_like_its_function(clone):
    assert clone(doubled) is copy.copy(doubled) is doubled
    assert (doubled.__name__, doubled.__doc__) == ("doubled", "Twice as much.")
    assert clone(ha.jit(through_reshapes)).__wrapped__ is through_reshapes
    model = Model()
    model.bound(np.ones(3)), model.decorated(np.ones(3))
    twin = clone(model)
    twin.weights *= 5
    assert [each(np.ones(3))[0] for each in (twin.bound, twin.decorated, model.bound)] == [5, 5, 1]


def test_it_keeps_nothing_alive():
    model, a = Model(), np.ones((50_000, 3))
    model.decorated(a)
    references = weakref.ref(model), weakref.ref(a)
    del model, a
    gc.collect()
    assert [each() for each in references] == [None, None]


@pytest.mark.parametrize("first", quick_first(range(0, 200, 50)))
def test_random_programs(first):
    for seed in range(first, first + 50):
        check_jitted(seed)
