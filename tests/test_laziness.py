"""What runs, what compiles, and what bounds pending work."""

import threading

import numpy as np
import pytest
from conftest import gpu_shaped_device, without_tape
from support import assert_close, assert_same, launches, sample

import ha_ndarray as ha


def new_programs(action):
    before = ha.cache_info().misses
    action()
    return ha.cache_info().misses - before


def test_nothing_runs_until_it_is_asked_for(fused):
    x = ha.asarray(sample(50))
    with ha.profile() as profile:
        y = ha.exp(-x * x) / 2
        explanation = ha.explain(y)
    assert not profile.launches
    assert len(explanation.kernels) == 1
    for text in ("unary exp", "dual multiply", "dual_scalar divide", "divide_scalar_float64(", "1 step:"):
        assert text in explanation
    assert y.eval() is y
    assert launches(y) == 0
    assert not ha.explain(y).kernels


@without_tape
def test_profile_reports_kernels_and_transfers(device):
    with ha.profile() as profile:
        (ha.asarray(np.ones(1000, "float32")) * 2).numpy()
    assert [(r.kind, r.bytes, r.device) for r in profile.launches] == [
        ("transfer", 4000, device),
        ("kernel", 8000, device),
        ("transfer", 4000, device),
    ]
    assert profile.kernels[0].seconds > 0
    assert "ha_multiply" in str(profile)


@without_tape
def test_shapes_offsets_and_scalars_never_recompile(device):
    a = sample(300_000, "float32")
    x = ha.asarray(a)
    (x * 1.5 - x).eval()
    hits = ha.cache_info().hits

    def others():
        for start, stop, scalar in [(0, 1, 0.0), (3, 20, -0.0), (7, 100_001, 1), (1, 299_999, np.float32(3))]:
            assert_same(x[start:stop] * scalar - x[start:stop].copy(), a[start:stop] * scalar - a[start:stop])

    assert new_programs(others) <= 1  # two loads now, where there was one
    assert new_programs(lambda: (x.reshape(3, 10, -1) * 2.5 - x.reshape(3, 10, -1)).eval()) == 0
    assert ha.cache_info().hits >= hits + 4


def test_several_results_share_a_kernel(fused):
    a = sample(100)
    x = ha.asarray(a)
    shared = x * x
    first, second = shared + 1, shared - 1
    assert launches(first, second, shared) == 1
    assert_same(second, a * a - 1)


def test_held_values_are_stored_on_the_way(fused):
    x = ha.asarray(sample(100))
    held = ha.exp(x)
    assert launches(held + 1) == 1
    assert launches(held) == 0


def test_an_array_that_a_loop_reads_in_parts_is_computed_once(fused):
    weights, x = ha.sin(ha.arange(1000.0)), ha.ones(1000).eval()
    for _ in range(3):
        x[1:] *= weights[1:]
    with ha.profile() as profile:
        x[1:] *= weights[1:]
    assert [kernel.name for kernel in profile.kernels] == ["ha_multiply"]
    np.testing.assert_allclose(x[1:].numpy(), np.sin(np.arange(1.0, 1000)) ** 4)


def test_a_large_draw_that_is_used_twice_is_stored():
    x = ha.random.default_rng(0).normal(size=200_000)
    mean, greatest = float(x.mean()), float(x.max())
    assert not ha.explain(x).steps
    assert (mean, greatest) == (pytest.approx(x.numpy().mean()), x.numpy().max())


def test_updating_part_of_a_pending_array_takes_no_temporary(fused):
    x = ha.arange(1000.0).eval()
    y = 2 * x
    with ha.profile() as profile:
        y[1:-1] += x[2:] * x[:-2]
    assert len(profile.kernels) == 2
    assert y[:3].tolist() == [0, 2, 7]


def test_a_fused_chain_allocates_only_its_result():
    x = ha.asarray(sample(1 << 16))
    x.device.pool.trim()
    before = x.device.pool.fresh_bytes
    (ha.sin(x) * ha.cos(x[::-1]) + ha.sqrt(abs(x)) / 3).eval()
    assert x.device.pool.fresh_bytes - before == x.nbytes


def test_costly_broadcast_operands_are_computed_once():
    a = sample(400)
    x = ha.asarray(a)
    result = ha.exp(x)[:, None] * ha.exp(-x)
    assert launches(result) <= 3
    assert "exp" not in ha.explain(ha.exp(x)[:, None] * ha.exp(-x)).kernels[-1]
    assert_close(result, np.exp(a)[:, None] * np.exp(-a))


def test_a_long_loop_is_cut_into_few_programs(fused):
    def iterate(a):
        for _ in range(5000):
            a = (a * 5 + 3) & 1023
        return a

    a = np.arange(4)
    assert new_programs(lambda: assert_same(iterate(ha.asarray(a)), iterate(a))) <= 4


def test_coupled_loops_with_shared_values(fused):
    def iterate(x, v):
        for _ in range(600):
            v = v - 0.01 * x * x * x
            x = x + 0.01 * v
        return x

    a = sample(10)
    assert new_programs(lambda: assert_same(iterate(ha.asarray(a), ha.zeros(10)), iterate(a, np.zeros(10)))) <= 8


def test_chained_stencils_do_not_grow_exponentially(fused):
    def smooth(a):
        for _ in range(150):
            a = a[:-2] + a[1:-1] * 2 + a[2:]
        return a

    a = sample(400, "int64")
    assert new_programs(lambda: assert_same(smooth(ha.asarray(a)), smooth(a))) <= 8


def test_wide_expressions_respect_the_argument_limit():
    device = gpu_shaped_device(argument_bytes=256, tape_elements=0)
    level = [ha.asarray(np.arange(6) * k, device=device)[::-1] for k in range(256)]
    while len(level) > 1:
        level = [left + right for left, right in zip(level[::2], level[1::2], strict=True)]
    assert_same(level[0], np.arange(6)[::-1] * sum(range(256)))


@pytest.mark.parametrize(
    ("keep", "want"),
    [
        (lambda total, x: [total[0] + x], [[sum(range(150))] * 4]),
        (lambda total, x: [*total, x[::250_000] * 2], [[0], *([2 * step] * 4 for step in range(150))]),
    ],
    ids=["a running total", "samples"],
)
def test_unread_results_do_not_pin_their_inputs(keep, want):
    pool = ha.default_device().pool
    pool.trim()
    before, results = pool.fresh_bytes, [ha.zeros(1)]
    for step in range(150):
        results = keep(results, ha.asarray(np.full(1_000_000, float(step))))
    assert pool.fresh_bytes - before < 400e6
    assert [each[-4:].tolist() for each in results] == want


def test_assigned_values_do_not_pin_their_destinations():
    pool, x, rows = ha.default_device().pool, ha.asarray(np.ones(3)), []
    before = pool.used_bytes
    for step in range(40):
        rows.append(x * step)
        ha.zeros(2_000_000)[:3] = rows[-1]
    assert pool.used_bytes - before < 300e6
    assert [float(row[0]) for row in rows] == list(range(40))


def test_freeing_pinned_memory_does_not_put_off_a_read_of_shared_memory():
    if not ha.default_device().target.host_memory:
        pytest.skip("only a CPU shares NumPy's memory")
    shared, pinning = ha.asarray(np.zeros(100_000), copy=False), []
    for _ in range(12):
        large = ha.zeros(1 << 22).eval()
        assert not ha.explain(shared[:1000] + large[:1000]).kernels
        pinning.append(large[:1000] * 2)


def test_a_deep_chain_of_views():
    x = ha.arange(20_000_000, dtype="int32")
    for _ in range(601):
        x = x[::-1].copy()
    assert int(x[0]) == 19_999_999


def test_the_pool_is_capped(monkeypatch):
    pool = ha.default_device().pool
    monkeypatch.setattr(pool, "limit", 10_000_000)
    for size in range(100_000, 1_000_000, 50_000):
        assert float((ha.arange(size) * 1.0).eval()[-1]) == size - 1
        assert pool.idle_bytes <= pool.limit


def test_threads_build_a_program_once_and_get_their_own_answers(fused):
    a = np.arange(500, dtype=np.uint16)
    shared, barrier, results = ha.asarray(a) * 2, threading.Barrier(8), {}

    def work(number):
        barrier.wait()
        results[number] = [((shared ^ number) + step).numpy() for step in range(50)]

    def run_all():
        threads = [threading.Thread(target=work, args=(number,)) for number in range(8)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    assert new_programs(run_all) <= 2  # before and after `shared` is stored
    for number in range(8):
        np.testing.assert_array_equal(results[number], [((a * 2) ^ number) + step for step in range(50)])


def test_an_impossible_array_fails_cleanly():
    x = ha.asarray([1.0, 2.0])
    huge = ha.broadcast_to(x, (10**13, 2)) + 1
    with pytest.raises(MemoryError, match="bytes"):
        huge.eval()
    assert_same(huge[-1], [2.0, 3.0])


@pytest.mark.exhaustive
def test_a_buffer_of_more_than_2_to_the_31_elements():
    count = 2**31 + 5
    x = ha.arange(count).astype("uint8").eval()
    x[-3:] += 1
    assert_same(x[2**31 - 1 :], np.uint8([255, 0, 1, 3, 4, 5]))
    assert_same(x[[-1, 3]], np.uint8([5, 3]))


def test_devices_do_not_mix_unasked():
    other = gpu_shaped_device()
    x, y = ha.arange(3), ha.arange(3, device=other)
    with pytest.raises(ValueError, match="to_device"):
        x + y
    with pytest.raises(ValueError, match="to_device"):
        x[:] = y
    assert x.to_device(x.device) is x
    total = x.to_device(other) + y + np.arange(3)
    assert total.device is other
    assert_same(total, [0, 3, 6])


def test_a_device_without_float64_refuses_it(device_without_float64):
    x = ha.linspace(0, 1, 5, dtype="float32")
    assert "double" not in ha.explain((ha.tile(x, 10_000) * 0.1).mean()).kernels[-1]
    for needs_double in (lambda: ha.zeros(3), lambda: x * np.float64(2), lambda: ha.arange(3) / 2):
        with pytest.raises(TypeError, match="no float64"):
            needs_double()
