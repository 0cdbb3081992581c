"""Ten times the steps take at most ten times the launches, and hardly any more programs or memory."""

import tracemalloc

import numpy as np
import pytest
from support import assert_same

import ha_ndarray as ha
from benchmarks import limits
from ha_ndarray.engine import plan
from ha_ndarray.schedule.partition import schedule


def measure(program, steps):
    before, pool = ha.cache_info(), ha.default_device().pool
    fresh = pool.fresh_bytes
    np.testing.assert_allclose(program(ha, steps).numpy(), program(np, steps))
    after = ha.cache_info()
    programs = after.misses - before.misses
    return after.hits - before.hits + programs, programs, pool.fresh_bytes - fresh


@pytest.mark.parametrize("program", limits.COUNTS)
@pytest.mark.exhaustive
def test_work_grows_in_proportion(program):
    steps = limits.COUNTS[program]
    few_launches, first_programs, _ = measure(program, steps // 10)
    launches, further_programs, fresh_bytes = measure(program, steps)
    assert launches <= 12 * few_launches
    assert first_programs + further_programs <= 12
    assert fresh_bytes <= 8 << 20


@pytest.mark.exhaustive
def test_a_long_loop_keeps_a_bounded_graph():
    measure(limits.long_loop, 1000)
    plans = plan.plan_for.cache_info().misses
    tracemalloc.start()
    try:
        result = limits.long_loop(ha, 10_000)
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 2 << 20
    assert plan.plan_for.cache_info().misses - plans <= 4
    np.testing.assert_allclose(result.numpy(), limits.long_loop(np, 10_000))


def test_sums_of_many_lengths_share_few_programs():
    before, total = ha.cache_info().misses, 0
    lengths = np.random.default_rng(0).integers(20, 70, 400)
    for length in lengths:
        total += ha.asarray(np.ones((9, length)))[4].sum()
    assert total == lengths.sum()
    assert ha.cache_info().misses - before <= 14


@pytest.mark.parametrize("size", [300, 200_000])
def test_vectors_of_changing_length_share_schedules(device, size, monkeypatch):
    def step(xp, x, limit):
        kept = x[x < limit]
        return xp.sqrt(kept * x[3] + x[: 2 * len(kept) : 2] + xp.arange(len(kept))), kept > 2

    scheduled = []
    monkeypatch.setattr(plan, "schedule", lambda graph, *rest: scheduled.append(graph) or schedule(graph, *rest))
    values = np.random.default_rng(0).permutation(2 * size).astype(float)
    x = ha.asarray(values)
    for limit in range(size - 60, size):
        for got, want in zip(ha.eval(*step(ha, x, limit)), step(np, values, limit), strict=True):
            assert_same(got, want)
    assert sum(graph.spec(0).dtype == float for graph in scheduled) <= 6
