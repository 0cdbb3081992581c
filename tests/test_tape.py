"""Small work: what it launches, builds and downloads, and that the tape gives what fused programs do."""

import itertools
import sys
import threading
import warnings
import weakref

import numpy as np
import pytest
from conftest import reshaped_device, with_tape
from processes import python
from support import DTYPES, assert_close, assert_same, awkward, sample

import ha_ndarray as ha
from ha_ndarray.engine import plan
from ha_ndarray.engine.cells import new_cell
from ha_ndarray.engine.rehearsal import Rehearsal, in_charge
from ha_ndarray.engine.transfer import to_numpy
from ha_ndarray.lowering import nodes
from ha_ndarray.lowering.operands import read
from ha_ndarray.runtime import arena, programs, queue
from ha_ndarray.tape import instructions
from ha_ndarray.tape.instructions import Action, Part

# Each is run for several `i`. `m` and `big` are matrices, of which the second is too large for the tape.
STATEMENTS = """
v[1:-1] = 0.25 * (v[:-2] + v[2:]) + 0.5 * v[1:-1]
m[1:-1, 1:-1] += 0.1 * (m[2:, 1:-1] + m[:-2, 1:-1] + m[1:-1, 2:] + m[1:-1, :-2] - 4 * m[1:-1, 1:-1])
m[:, i] = 0.5 * m[:, i - 1] + i / 7
m[i, :i] += 2 * v[:i]
v[i] = (v[i] - m[i, :i] @ v[:i]) / 100
total += xp.tanh(m[i, i])
m[:, -1] = m[:, -2]
big[i] = big[i - 1] / 2 + big[:, i]; big[:, 0] = 0
big[i : i + 30, ::10] *= m[0, i] / 9
z = xp.where(abs(z) < 2, z * z + 0.1j, z / i)
v = xp.roll(v, i) - xp.concatenate([v[i:], v[:i]]).mean()
m = xp.outer(v, m[i]) / 50 + m.T @ m / m.max(axis=i % 2, keepdims=True) ** 2 / 99
v = v / 2 + xp.clip(m.std(0), 0, i) + v.cumsum() / 99 + xp.linalg.norm(m[:i], axis=0) / 9
k = (k * 5 + i) % 30; total += k.argmax() + (k > i).sum()
v[v > 0] = xp.log(v[v > 0]); z[v < 0] = z[v < 0] ** 2 / 99 + 1
v[order] += m[i, order] / 3 + np.arange(30)
k = xp.searchsorted(xp.sort(v), m[i]) + xp.argsort(m[i]); total += xp.median(m[:i])
"""


def run(xp, statement, steps, scope=None):
    if scope is None:
        arrays = {"v": sample(30), "m": sample((30, 30), seed=1), "big": sample((300, 300)), "z": sample(30, complex)}
        arrays |= {"k": np.arange(30), "order": np.arange(30)[::-1]}
        scope = {name: xp.asarray(values) for name, values in arrays.items()} | {"xp": xp, "np": np, "total": 0.0}
    for scope["i"] in steps:
        exec(statement, scope)
    return scope


def work_done():
    return ha.cache_info().misses, plan.plan_for.cache_info().misses


@with_tape
@pytest.mark.parametrize("statement", STATEMENTS.strip().splitlines())
def test_a_loop_is_one_launch_with_no_build_and_no_schedule(device, statement):
    scope = run(ha, statement, [1])
    ha.synchronize()
    before = work_done()
    with ha.profile() as profile:
        run(ha, statement, range(2, 14), scope)
        ha.synchronize()
    assert [kernel.name for kernel in profile.kernels] == ["ha_tape"]
    assert not [record for record in profile.launches if record.name == "download"]
    assert work_done() == before
    for name, want in run(np, statement, range(1, 14)).items():
        if name in ("v", "m", "big", "z", "k", "total"):
            assert_close(ha.asarray(scope[name]), want, 4096)


@with_tape
def test_a_convergence_test_is_a_launch_for_each_step(device):
    u, steps = ha.asarray(sample(50)), 0
    with ha.profile() as profile:
        while abs((new := u / 2) - u).max() > 1e-3:
            u, steps = new, steps + 1
    assert len(profile.kernels) == steps + 1 > 10


@with_tape
def test_boundary_rows_ride_along(device):
    def step(u):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
        u[0], u[-1] = u[1], 0
        u[:, 0] = 2 * u[:, 1] - u[:, 2]
        u[:, -1] = u[:, -2]

    a = sample((300, 300))
    x = ha.asarray(a)
    with ha.profile() as profile:
        for _ in range(5):
            step(x), step(a)
        x.eval()
    assert len(profile.kernels) == 5 * 3  # the stencil takes two
    assert_same(x, a)


@with_tape
@pytest.mark.parametrize(
    "read_all",
    [
        lambda x: [int(each) for each in x],
        lambda x: [int(x[i]) for i in range(len(x))],
        lambda x: [range(99)[i] for i in x],
    ],
)
def test_reading_every_element_downloads_once(device, read_all):
    x = (ha.arange(40) * 2).eval()
    with ha.profile() as profile:
        assert read_all(x) == list(range(0, 80, 2))
    assert [record.name for record in profile.launches if record.kind == "transfer"] == ["download"]
    x[1::2] = 1
    assert read_all(x) == [1 if i % 2 else 2 * i for i in range(40)]


def test_a_loop_over_elements_sees_its_own_writes(device):
    x = ha.zeros(6, int)
    for at, each in enumerate(x[:-1]):
        x[at + 1] = int(each) + 2
    assert x.tolist() == [0, 2, 4, 6, 8, 10]


def test_functions_of_scalars_are_numpys_and_touch_no_device():
    script = """
import numpy as np, ha_ndarray as ha
from ha_ndarray.runtime import discovery
calls = "sqrt(2.0) hypot(3,np.float32(4)) divmod(7,2) add(1,2,dtype='f') clip(5,0,1) round(2.55,1) isclose(1,1) max(3)"
for call in calls.split():
    got, want = eval(f"ha.{call}"), eval(f"np.{call}")
    assert (type(got), got) == (type(want), want), call
assert (type(ha.erf(np.float32(1))), ha.erf(0.5)) == (np.float32, 0.5204998778130465)
print(discovery._devices)
"""
    assert python("-c", script) == "None"


@pytest.mark.parametrize("dtype", [name for name in DTYPES if name != "float16"])
def test_both_tiers_give_the_same_bits(dtype):
    every = instructions.within(Part.COMPLEX | Part.NARROW_INTEGERS, has_float64=True)
    maps = [each for each in every if each.action in (Action.MAP, Action.CAST) and each.operands[0] == dtype]
    outcomes = []
    for device in (ha.default_device(), reshaped_device(tape_elements=0)):
        results, inputs = [], {}
        for action, op, operands, result, _ in maps:
            for at, each in enumerate(operands):
                values = np.concatenate([awkward((150,), each, at), sample(151, each, at)])
                inputs.setdefault((at, each), ha.asarray(values, device=device))
            given = [read(inputs[key]) for key in enumerate(operands)]
            node = nodes.cast(*given, result) if action is Action.CAST else nodes.combine(op, result, *given)
            results.append(new_cell(node, ha.Array))
        with ha.profile() as profile:
            ha.eval(*results)
        assert ({kernel.name for kernel in profile.kernels} == {"ha_tape"}) == bool(device.target.tape_elements)
        outcomes.append(results)
    for instruction, taped, fused in zip(maps, *outcomes, strict=True):
        try:
            assert_same(taped, to_numpy(read(fused)))
        except AssertionError as error:
            error.add_note(str(instruction))
            raise


@with_tape
@pytest.mark.parametrize("dtype", ["int8", "uint16", "complex128"])
def test_elements_move_before_the_kernel_has_their_arithmetic(own_device, dtype):
    values = sample((5, 7), dtype)
    x, order = ha.asarray(values), np.array([3, 0, 4])
    x[1] = x[2, ::-1]
    values[1] = values[2, ::-1]
    assert_same(x.T.copy(), values.T)
    assert_same(x[:, 1][ha.asarray(order)], values[order, 1])
    assert own_device.tape.signature.parts is Part.COMMON


@with_tape
def test_a_result_has_the_same_bits_at_every_call(device):
    """The first call builds a graph, and later ones follow a script."""
    m, v = ha.asarray(sample((70, 90), "float32")), ha.asarray(sample(90, "float32"))
    for call in (m.sum, v.sum, m.T.var, lambda: m @ v, lambda: m[:, 3] @ m, lambda: m[::2].sum(0), v.cumsum):
        assert len({call().tobytes() for _ in range(4)}) == 1


def test_explain_lists_the_rows_that_an_array_waits_for():
    x = ha.asarray(sample(50)).eval()
    unrelated, y = ha.cos(x), ha.exp(-x * x) / 2
    with ha.profile() as profile:
        explanation = ha.explain(y)
    assert not profile.launches
    assert [line.partition("= ")[2] for line in explanation.graph] == [
        "buffer",
        "unary negative(%0)",
        "dual multiply(%1, %0)",
        "unary exp(%2)",
        "dual_scalar divide(%3, 2.0)",
    ]
    assert explanation.steps == ["ha_tape: 4 rows"]
    assert "exp_float64(" in explanation.kernels[0]
    y.eval()
    assert not ha.explain(y, unrelated).steps


@pytest.mark.parametrize(
    "statement",
    ["x = x + 1", "x += 1", "x[0] = x[1]", "x[1:] = 3", "x = ha.roll(x, 1)", "x[mask] = 0.0", "x[order] = y"],
)
def test_an_unread_loop_keeps_the_tape_short(statement):
    scope = {"x": ha.zeros(5), "y": ha.ones(5), "mask": ha.arange(5) > 2, "order": ha.arange(5)[::-1], "ha": ha}
    exec(f"for _ in range(3000): {statement}", scope)
    assert len(ha.default_device().tape.pieces) < 5000


def test_a_repeated_statement_is_as_its_first_run():
    large = np.int64(2**60 + 2**36 + 1)
    for _ in range(3):
        x, total = ha.zeros(3, "float32"), ha.arange(4.0).sum()
        x[1] = large
        assert float(x[1]) == np.float32(large)
        view = total.view()
        view += 1
        assert (float(total), float(total + 0), hash((total * 1j).imag)) == (6, 6, 6)
        assert ha.ones((2, 3)).astype("float32", order="F").base is None


def test_a_rehearsal_does_not_stop_other_threads():
    z, failures = ha.ones(3, complex), []

    def cast():
        try:
            with warnings.catch_warnings(action="ignore"):
                z.astype(float, order=np.str_("K"))
        except BaseException as error:
            failures.append(error)

    with in_charge(Rehearsal(None)):
        (thread := threading.Thread(target=cast)).start()
        thread.join(0.05)
    thread.join()
    assert not failures


@with_tape
def test_arrays_in_use_are_never_recycled(device):
    x, kept = ha.asarray(np.arange(8.0)), []
    for step in range(400):
        value = x + step
        kept.append([value, value[2:], ha.broadcast_to(value, (5000, 8)) + 0, weakref.ref(value), value.flat][step % 5])
    for step, each in enumerate(kept):
        each = each() if step % 5 == 3 else each
        assert each is None or np.asarray(each).flat[-1] == step + 7


@with_tape
def test_more_arrays_than_the_arena_holds(own_device):
    x, count = ha.arange(30_000.0), arena.ARENA_BYTES // 240_000 + 40
    kept = [x + step for step in range(count)]
    for each in kept[-40:]:
        each[:5] -= kept[-1][5:10] - kept[-2][:5] * 0
    assert_same(ha.concatenate([each[-1:] for each in kept]), np.arange(count) + 29_999.0)
    assert float(kept[-40][0]) == -44


@with_tape
def test_rows_of_more_large_arrays_than_a_kernel_takes(device):
    arrays = [ha.full((200, 200), float(number)).eval() for number in range(40)]
    for _ in range(2):
        for previous, current in itertools.pairwise(arrays):
            current[3] = previous[3] + current[4]
    assert float(arrays[-1][3, 0]) == sum(range(40))


@with_tape
@pytest.mark.parametrize("launched", [False, True])
@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_an_interrupted_launch_runs_each_row_once(device, monkeypatch, launched, error):
    x, enqueue = ha.zeros(4).eval(), queue.Queue._enqueue

    def failing(self, *arguments):
        if launched:
            enqueue(self, *arguments)
        raise error

    x += 1
    with monkeypatch.context() as patch:
        patch.setattr(queue.Queue, "_enqueue", failing)
        with pytest.raises(error):
            x.eval()
    x *= 3
    assert x.tolist() == [3] * 4


def test_a_failed_build_loses_nothing(own_device, monkeypatch):
    def failing(*arguments):
        raise MemoryError

    x = ha.asarray([1.0, 2.0]) * 2
    with monkeypatch.context() as patch:
        patch.setattr(programs, "kernel_for", failing)
        with pytest.raises(MemoryError):
            x.eval()
    assert x.tolist() == [2, 4]


@with_tape
def test_threads_record_at_once(device):
    shared, results = ha.zeros((4, 40_000)).eval(), {}

    def work(number):
        x = ha.zeros(9)
        for step in range(600):
            x = x * 1 + 1
            shared[number, :9] += x - step
            if step % 97 == 0:
                assert float(x[0] + ha.ones(50_000).sum()) == 50_001 + step
        results[number] = x.tolist()

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    sys.setswitchinterval(interval)
    assert results == {number: [600] * 9 for number in range(4)}
    assert_same(shared[:, 7:11], np.tile([600.0, 600, 0, 0], (4, 1)))


@with_tape
def test_small_arrays_cross_streams(own_device):
    streams, x, large = [ha.Stream(), ha.Stream()], ha.zeros(5), ha.ones(500_000).eval()
    for step in range(20):
        with streams[step % 2]:
            large = (large * 1 + x[0]).eval()
        with streams[step // 2 % 2]:
            x = (large[-5:] * 0 + 1).eval()
    assert (float(large[7]), x.tolist()) == (20, [1] * 5)


@with_tape
def test_a_repeated_graph_follows_its_offsets_and_scalars(device):
    """From its third time, a graph's rows come from a template."""
    a, order = sample((9, 12), "float64"), np.array([[3, 0], [11, 4]])
    x, indices = ha.asarray(a), ha.asarray(order)
    for row in range(9):
        assert_same(x[row, ::-1].take(indices + row, mode="wrap"), a[row, ::-1].take(order + row, mode="wrap"))
        assert_same(ha.clip(x[row], row / 9, 0.9, where=x[0] < 9), np.clip(a[row], row / 9, 0.9))
        assert_same(x[row:, [1, 5]], a[row:, [1, 5]])


@with_tape
def test_a_key_on_the_host_may_change_between_uses(device):
    a, key = sample((6, 7), "float64"), np.array([0, 5])
    x = ha.asarray(a)
    for step in range(8):
        key[0] = step % 3
        x[key, 1:3] += 1
        a[key, 1:3] += 1
        assert_same(x[key, [2, 1]], a[key, [2, 1]])
    assert_same(ha.zeros((0, 0)).take([0], axis=0, mode="clip"), np.zeros((1, 0)))
