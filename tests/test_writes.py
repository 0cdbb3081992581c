import operator

import numpy as np
import pytest
from fuzzing.writes import STRESS, Program
from support import assert_same, launches, quick_first, sample

import ha_ndarray as ha
from ha_ndarray.engine.plan import plan_for
from ha_ndarray.schedule import tuning


def both(program, *inputs):
    got, want = (program(*[xp.array(each) for each in inputs]) for xp in (ha, np))
    for each, expected in zip(got, want, strict=True):
        assert_same(each, expected)


def test_an_expression_keeps_the_values_of_its_line(device):
    def program(a):
        whole, part, apart, column = a * 2, a[1:3] - 1, a[3] + 0, a.sum(axis=0)
        a[1:3] = -7
        between = a[::-1].copy()
        a *= 3
        return a, whole, part, apart, column, between

    both(program, sample((4, 5), "int64"))


@pytest.mark.parametrize("size", [3, 200_000])
def test_an_expression_keeps_the_values_of_a_numpy_operand(device, size):
    host, x, results = np.zeros(size), ha.ones(size), []
    for step in range(3):
        host[:] = step
        results += [x + host, ha.asarray(host) + 1, ha.where(x > 0, host[::-1], x) + 1]
    host[:] = np.nan
    for at, result in enumerate(results):
        assert_same(result, np.full(size, at // 3 + 1.0))


def test_a_write_through_a_view_of_a_pending_array_reaches_every_view(device):
    def program(a):
        pending = a - 3
        mirror, line = pending[::-1].T, pending.ravel()
        pending[1:, ::2] *= 5
        line[1::7] = 0
        return pending, mirror, line

    both(program, sample((4, 5), "int16"))


def test_a_pending_mask_outlives_a_write_to_its_source():
    def program(a):
        negative = a < 0
        a[negative] = -a[negative]
        a[np.int8(1) :, np.uint64(0)] += 1
        return a, negative, a[negative]

    both(program, sample((4, 5), "int64"))


@pytest.mark.parametrize("update", [operator.iadd, operator.imul, operator.ipow, operator.ifloordiv])
@pytest.mark.parametrize(("dtype", "other"), [("bool", 2), ("uint8", np.int8(1)), ("int64", 0.5), ("float32", 1j)])
def test_an_update_never_changes_kind(update, dtype, other):
    x = ha.ones(3, dtype)
    with pytest.raises(TypeError):
        update(x, other)
    assert_same(x, np.ones(3, dtype))


def test_equal_expressions_stay_distinct():
    def program(a):
        results = a + 1, a + 1, a * 1, +a, a.copy(), a.astype(a.dtype), a.flatten()
        for at, result in enumerate(results):
            result[at] = -1
        return a, *results

    both(program, sample(8))


def test_elements_are_values():
    def program(a):
        a[0], a[4] = a[4], a[0]
        total = first = a[1]
        total += 0.5
        zero_d = a[2, ...]
        zero_d += 100
        return a, total, first

    both(program, sample(5, "int64"))
    counter = alias = ha.zeros(())
    counter += 1
    assert float(alias) == 1


@pytest.mark.parametrize(
    "statement",
    [
        "a[1:-1] = a[:-2] + a[2:]",
        "a[1:] += a[:-1]",
        "a[:] = a[::-1]",
        "a[3:] = a[:-3]",
        "a -= 2 * a.T",
        "a[1:, 1:] -= a[1:, 1:].T",
        "a[1:] -= a[1]",
        "a[:, 1:] //= a[:, 1:].max(axis=1, keepdims=True)",
        "a[::2] = a[1::2] + a[::2]",
        "t = a[1:] * 2; a[1:] = t + 1; a[0] = t[0]",
        "t = a[1:] * 2; u = t[::2] + 5; a[1:] = t; del t; a[1:] += 1; a[:1] = u[:1]",
        "xp.multiply(a[1:], a[:-1], out=a[:0:-1])",
        "xp.add(a, 1, out=a, where=a > 0)",
    ],
)
def test_overlapping_operands_behave_as_if_copied(device, statement):
    a = sample((258, 258), "int64")
    x = ha.asarray(a)
    exec(statement, {"a": x, "xp": ha})
    exec(statement, {"a": a, "xp": np})
    assert_same(x, a)


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and_", "or_", "xor", "lshift", "rshift"]
)
def test_operators_in_every_form(name):
    forward, in_place = getattr(operator, name), getattr(operator, "i" + name.rstrip("_"))
    a, b = sample(20, "uint8") % 5 + 1, sample(20, "uint8", seed=1) % 4
    x, y = ha.asarray(a), ha.asarray(b)
    pairs = [
        ((y, x), (b, a)),
        ((x, 2), (a, 2)),
        ((3, x), (3, a)),
        ((b, x), (b, a)),
        ((np.int64(3), x), (np.int64(3), a)),
    ]
    results = ha.eval(*[forward(*ours) for ours, _ in pairs])
    for result, (_, theirs) in zip(results, pairs, strict=True):
        assert_same(result, forward(*theirs))
    if name != "truediv":
        view = y[::2]
        assert in_place(view, x[1::2]) is view
        in_place(b[::2], a[1::2])
        assert_same(y, b)


def test_ufunc_keywords_and_numpys_dispatch():
    a = sample((3, 4), "int16")
    x, host = ha.asarray(a), np.ones((3, 4))
    assert_same(ha.add(x, 1, dtype="float32"), np.add(a, 1, dtype="float32"))
    assert_same(np.maximum(x, 0), np.maximum(a, 0))
    quotient, remainder = ha.divmod(x, 7, out=(None, ha.zeros((3, 4))))
    assert_same(quotient * 7 + remainder, a.astype(float))
    assert_same(ha.divide(x, 4, ha.zeros((2, 3, 4), "int8"), casting="unsafe"), np.stack([a / 4] * 2).astype("int8"))
    host += x
    np.testing.assert_array_equal(host, a + 1.0, strict=True)


def test_assignment_converts_as_numpy_does():
    def program(a):
        a[0] = 2.9
        a[1] = np.array([[[1.5, 2.5, 3.5]]])
        a[5] = [1.5, 2, 3]
        a[2] = a[3] / 3
        a[3, :2] = np.float32(-1.5)
        a[4] = True
        return (a,)

    both(program, sample((6, 3), "int32"))


def moved_bytes(action):
    with ha.profile() as profile:
        action()
    return sum(record.bytes for record in profile.launches)


def test_a_row_loop_moves_only_rows(fused):
    x, kept = ha.asarray(np.ones((300, 300))), []

    def sweep():
        for row in range(1, 300):
            new = x[row - 1] * 0.5 + x[row]
            kept.append(x[row, 0] + 0)
            x[row] = new

    assert moved_bytes(sweep) < 4 * x.nbytes
    assert float(x[-1, 0]) == 2
    assert [float(value) for value in kept] == [1] * 299


def test_updates_are_one_kernel_and_take_no_memory():
    x, y = ha.asarray(sample(100_000)), ha.asarray(sample(100_000, seed=1))
    pool = x.device.pool
    pool.trim()
    before = pool.fresh_bytes
    x += y
    x *= 2
    assert launches(x) == 1
    with ha.profile() as profile:
        x[1:] += y[1:] * 3
        x[::2] = x[::2] - x[1::2]
    assert len(profile.kernels) == 2
    assert pool.fresh_bytes == before


@pytest.mark.parametrize("seed", quick_first(range(8), 2))
def test_random_programs(seed):
    Program(seed, analysis=seed % 2).run()


@pytest.mark.parametrize("seed", range(100, 103))
@pytest.mark.exhaustive
def test_random_programs_on_the_paths_of_large_arrays(device, seed, monkeypatch):
    for name, value in STRESS.items():
        monkeypatch.setattr(tuning, name, value)
    try:
        Program(seed).run()
    finally:
        plan_for.cache_clear()


def test_a_computed_integer_selects_a_view():
    def program(m):
        row = m[:, 0].argmax()
        m[row][1] = 5
        chosen = m[row, 1:]
        chosen += 1
        return m, m[row, row]

    both(program, sample((3, 3)))


def test_scalars_do_not_change_through_aliases():
    def program(a):
        converted = kept = a.sum().astype(float)
        converted += 1
        total = a.max()
        total.reshape(1)[0] = total[None][0] = 0
        return kept, converted, total

    both(program, sample(4, "int64"))


@pytest.mark.parametrize(
    "call",
    [
        "where(z > 0, z, 1)",
        "select([z > 0], [z])",
        "asarray(z + 1)",
        "tensordot(z[None], z[None], 1)",
        "roll(z, 1)",
        "tile(z, ())",
        "resize(z, ())",
        "pad(z, 1)",
        "sinc(z)",
        "interp(z, [0, 1], [0, 1])",
        "kron(z, z)",
        "flip(z)",
    ],
)
def test_a_0_d_result_can_be_changed_where_numpys_can(call):
    def change(xp):
        result = kept = eval(f"xp.{call}", {"xp": xp, "z": xp.array(0.0)})
        result[None][...] += 1
        result += 2
        return float(kept), float(result)

    assert change(ha) == change(np)


def test_a_long_reduction_may_stay_pending_or_be_assigned(device):
    def program(x, out):
        mean, kept = x.sum() // 7, x.sum(keepdims=True)
        out[0] = mean * 2
        out[1:] = x.max()
        doubled = kept * 2
        x += 1
        return out, doubled, x, mean, kept

    both(program, sample(2_000_000, "int64"), np.zeros(3, int))
