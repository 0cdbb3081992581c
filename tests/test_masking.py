"""Assignments through a mask, whose values come through the same mask."""

import numpy as np
import pytest
from conftest import without_tape
from support import assert_close, assert_same, sample

import ha_ndarray as ha
from ha_ndarray.engine import plan
from ha_ndarray.schedule import tuning

# `m` and `other` are masks of one count. They have the shape of `a` and `b`, and of the first axes of `p` and `q`.
WITHOUT_SCATTER = """
a[m] += 0.5 * b[m]
a[m] = b[m]
a[m] = xp.where(a[m] > 0, b[m] ** 2, a.max())
t = a[m] / 3; a[m] -= t; b[m] *= t + a[m]
t = b[m] * 2; b[...] = 0; a[m] = t
m[m] = a[m] > 0
k[m] = a[m] // (k[m] * m[m])
a[m] = b.T.copy().T[m] + b[::-1][m]
a.ravel()[m.ravel()] += b.ravel()[m.ravel()]
p[m] += q[m] * xp.asarray([1.0, 2, 3])
p[m] = a[m][:, None]
p[m] = q[m][:, ::-1] * a[m, None]
a[m] = q[m][:, 1] - q[m][:, 2]
p[m] = [1, 2, 3]
a[1:][m[1:]] += b[1:][m[1:]]
a[b > 0] = xp.sqrt(b[b > 0])
a[(b > 0) & (k < 9)] += b[(b > 0) & (k < 9)] * k[(b > 0) & (k < 9)]
z[abs(z) < 4] = z[abs(z) < 4] ** 2 + 1j
p[m[:, 0]] -= q[m[:, 0]] * b[0, :, None]
z.imag[m] = z.real[m] + z.imag[m]
"""
WITH_SCATTER = """
a[m] = b[other]
t = b[m] * 2; b[1] = 0; a[m] = t; b[m] = t
t = b[m] * 2; a[m] = t; b[other] = t
t = b[m] * 2; m[...] = other; a[m] = t
t = b[m] * 2; m[0, :2] = m[0, 1::-1]; a[m] = t
a[m] = b[m][::-1]
a[m] = b[m] + xp.arange(int(m.sum()))
a[m] = k[m].cumsum()
a[m] = xp.roll(b[m], 1)
p[m] = q[m].reshape(3, -1).T
p[:, m[0]] += q[:, m[0]]
a[m] = xp.full(int(m.sum()), 2.0)
p[m] = q[m] + b[m][:3]
three = xp.eye(7, 9, 6, bool); p[three] = q[three] + a[three]
p[np.asarray(m)] = [1, 2, 3]
t = b[b > 0] * 2; b[...] = b[::-1].copy(); a[b > 0] = t
t = b[m]; view = t[:, None]; view[0] = 7; a[m] = t
t = b[m]; view = t[:, None]; t += 1; p[m] = view
"""


def run(xp, statement):
    m = sample((7, 9), bool)
    m[0, :2] = True, False
    arrays = {"m": m, "other": m[::-1].copy(), "k": sample((7, 9), "int32") | 1, "z": sample((7, 9), complex)}
    arrays |= {name: sample((7, 9, 3)[: 2 + (name in "pq")], seed=seed) for seed, name in enumerate("abpq")}
    scope = {name: xp.asarray(values) for name, values in arrays.items()} | {"xp": xp, "np": np}
    exec(statement, scope)
    return [scope[name] for name in (*arrays, "t") if name in scope]


def scatters(profile):
    return any("scatter" in kernel.name for kernel in profile.kernels)


@pytest.mark.parametrize("statement", (WITHOUT_SCATTER.strip() + WITH_SCATTER).splitlines())
def test_masked_assignments(statement, device):
    with ha.profile() as profile:
        arrays = run(ha, statement)
    for got, want in zip(arrays, run(np, statement), strict=True):
        assert_same(got, want)
    if statement in WITHOUT_SCATTER.splitlines():
        assert not scatters(profile)
        assert not [record for record in profile.launches if record.name == "download"]


@pytest.mark.parametrize(("step", "costly"), [(2, True), (10, True), (10, False)])
def test_costly_work_on_few_of_many_elements_is_done_on_those_alone(step, costly):
    values = sample(2 * tuning.UNMASKED_ELEMENTS)
    chosen = np.arange(values.size) % step == 0
    x, mask = ha.asarray(values), ha.asarray(chosen)
    with ha.profile() as profile:
        for array, where in ((x, mask), (values, chosen)):
            array[where] = np.sin(np.sin(np.sin(array[where]))) if costly else array[where] * 3
    assert_close(x, values)
    assert scatters(profile) == (costly and step > 2)
    assert bool(profile.launches) == costly


def test_selections_that_are_kept_do_not_pin_their_arrays():
    pool, kept = ha.default_device().pool, []
    before = pool.used_bytes
    for step in range(80):
        frame = ha.asarray(np.arange(1e6))
        kept.append(frame[frame < step])
    assert pool.used_bytes - before < 300e6
    assert [each.tolist() for each in kept] == [list(range(step)) for step in range(80)]


def test_a_custom_op_sees_only_the_selected_elements(fused):
    quotient = ha.custom_op("a, b", "a / b", name="quotient")
    x, divisors = ha.asarray([6, 7, 8]), ha.asarray([2, 0, 4])
    mask = divisors != 0
    with ha.profile() as profile:
        x[mask] = quotient(x[mask], divisors[mask])
    assert x.tolist() == [3, 7, 2]
    assert scatters(profile)


def test_a_deep_expression():
    def deep(xp):
        x = xp.asarray(np.arange(6.0))
        mask = x > 1
        value = x[mask]
        for _ in range(90):
            value = value + 1
        x[mask] = value
        return x

    assert_same(deep(ha), deep(np))


@without_tape
def test_a_shrinking_mask_needs_no_new_plans(device):
    def countdown(xp, steps):
        x, total = xp.asarray(np.arange(1000.0)), xp.asarray(np.zeros(1000))
        for _ in range(steps):
            active = x > 0
            x[active] -= 1
            total[active] += x[active]
        return total

    countdown(ha, 5).eval()
    before = plan.plan_for.cache_info().misses
    assert_same(countdown(ha, 100), countdown(np, 100))
    assert plan.plan_for.cache_info().misses - before <= 2


def test_a_mask_that_is_tested_is_computed_once():
    x = ha.asarray(sample(1_000_000))
    mask = ha.sin(x) > 0.5
    assert mask.any()
    assert not ha.explain(mask).kernels
