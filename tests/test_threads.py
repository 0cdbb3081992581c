"""Any thread may use any array."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from processes import python
from support import assert_same, sample

import ha_ndarray as ha
from ha_ndarray.runtime.process import lock

THREADS = 8


@pytest.fixture
def together():
    """Calls a function with each thread's number, switching between them as often as Python can."""

    def run(function):
        barrier = threading.Barrier(THREADS)

        def work(number):
            barrier.wait()
            return function(number)

        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(work, range(THREADS)))

    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield run
    sys.setswitchinterval(before)


@pytest.mark.parametrize("size", [100, 400_000])
def test_separate_arrays_share_kernels(together, device, size):
    def work(number):
        for step in range(10):
            values = np.full(size, number * 100 + step)
            assert_same(ha.asarray(values) * number + step, values * number + step)

    together(work)


MASKED_WRITES = [
    "x[mine] = step",
    "x[mine] += 1",
    "ha.add(x, 1, out=x, where=mine)",
    "ha.copyto(x, step, where=mine)",
    "ha.add.at(x, mine, 1)",
    "x.reshape(5, -1).T.flat[5 * number : 5 * number + 5] = step",
    "ha.put_along_axis(x.reshape(5, -1).T, 5 * number + ha.arange(5), step, None)",
]


@pytest.mark.parametrize("statement", [*MASKED_WRITES, "z.real[:] = step", "ha.add.at(z.real, [0, 1], 1)"])
def test_another_thread_may_write_at_any_call_of_a_write(device, statement):
    """Wherever the engine's lock allows, the other thread counts up in an element that the statement leaves alone."""
    x, z, counts = ha.zeros(5 * THREADS), ha.zeros(3, complex), []
    names = {"ha": ha, "x": x, "z": z, "mine": ha.arange(5 * THREADS) % THREADS == 0, "number": 0, "step": 1}
    other = z.imag[:1] if "z" in statement else x[1:2]

    def count_up():
        if lock.acquire(blocking=False):
            try:
                counts.append(int(other[0]))
                other[0] = len(counts)
            finally:
                lock.release()

    with ThreadPoolExecutor(1) as thread:
        sys.setprofile(lambda frame, event, _: event == "call" and thread.submit(count_up).result())
        try:
            exec(statement, names)
        finally:
            sys.setprofile(None)
    assert [*counts, int(other[0])] == list(range(len(counts) + 1))
    assert len(counts) > 3
    assert float(z.real[0] if "z" in statement else x[0]) == 1


@pytest.mark.exhaustive
@pytest.mark.parametrize("statement", MASKED_WRITES)
def test_writes_to_separate_elements_are_all_kept(together, device, statement):
    x, owners = ha.zeros(5 * THREADS), ha.arange(5 * THREADS) % THREADS

    def work(number):
        mine = owners == number
        for step in range(1, 11):
            exec(statement, {"ha": ha, "x": x, "mine": mine, "number": number, "step": step})
            assert x[number::THREADS].tolist() == [step] * 5

    together(work)


def test_writes_to_the_two_parts_of_complex_numbers_are_both_kept(together):
    z = ha.zeros((THREADS // 2, 3), complex)

    def work(number):
        part = (z.real, z.imag)[number % 2][number // 2]
        for step in range(60):
            part[:] = step
            assert part.tolist() == [step] * 3

    together(work)


@pytest.mark.parametrize(
    "write",
    [
        lambda x, values: ha.add.at(x, [0, 1, 2, 3], values),
        lambda x, values: ha.put_along_axis(x.reshape(2, 2).T, ha.asarray([0, 2, 1, 3]), values, None),
        lambda x, values: x.__setitem__(x == 0, values),
    ],
)
def test_an_operand_may_need_another_thread_to_convert(write):
    class ComputedElsewhere:
        def __array__(self, dtype=None, copy=None):
            return pool.submit(lambda: ha.arange(4.0).numpy()).result(timeout=30)

    x = ha.zeros(4)
    with ThreadPoolExecutor(1) as pool:
        write(x, ComputedElsewhere())
    assert x.tolist() == [0, 1, 2, 3]


def test_a_program_is_built_once(together):
    before = ha.cache_info().misses
    together(lambda number: assert_same(~ha.arange(9, dtype="uint16") ^ number, ~np.arange(9, dtype="uint16") ^ number))
    assert ha.cache_info().misses - before <= 1


def test_reading_shared_pending_arrays(together, device):
    values = sample((THREADS, 50), "int64")
    doubled = [ha.asarray(values) * 2 + step for step in range(30)]
    flipped = [each[::-1] + 1 for each in doubled]

    def work(number):
        for step in range(30):
            assert_same(flipped[step][number], (values * 2 + step)[::-1][number] + 1)
            assert int(doubled[step].sum()) == (values * 2 + step).sum()
            assert_same(doubled[step], values * 2 + step)

    together(work)


def test_writing_disjoint_parts(together, device):
    shared, sums = ha.zeros((THREADS, 60), "int64"), ha.zeros(THREADS, "int64")

    def work(number):
        row, want = shared[number], np.zeros(60, np.int64)
        for step in range(25):
            before, was = row + 0, want.copy()
            for each in (row, want):
                each += number
                each[1:] += each[:-1] % 3
                each[[step, 59]] = step
                each[each > 50] = 1
            sums[number] += row.sum() - int(want.sum()) + 1
            assert_same(before, was)
        return want

    rows = together(work)
    assert_same(shared, np.array(rows))
    assert_same(sums, np.full(THREADS, 25))


def test_sharing_a_jitted_function(together, device):
    weights = ha.asarray(np.arange(20.0))

    @ha.jit
    def advance(state, rate):
        state += weights * rate
        return state.sum()

    def work(number):
        state = ha.zeros(20)
        for step in range(1, 30):
            assert float(advance(state, float(number))) == 190 * number * step
            assert_same(state + 1, np.arange(20.0) * number * step + 1)

    together(work)


def test_sharing_a_generator(together):
    shared, alone = ha.random.default_rng(1), ha.random.default_rng(1)
    drawn = together(lambda _: [shared.random(10).numpy() for _ in range(20)])
    np.testing.assert_array_equal(np.sort(drawn, None), np.sort([alone.random(10).numpy() for _ in range(160)], None))


def test_threads_start_the_library_at_once():
    script = """
import ha_ndarray as ha
from concurrent.futures import ThreadPoolExecutor
print(sum(ThreadPoolExecutor(8).map(lambda number: int((ha.arange(3) + number).sum()), range(8))))
"""
    assert python("-c", script) == "108"


BUSY_DAEMON = """
import os, signal, threading, time, ha_ndarray as ha
def work():
    return float(ha.sin(ha.arange(3e6)).sum())
def keep_working():
    while True:
        work()
work()
threading.Thread(target=keep_working, daemon=True).start()
time.sleep(0.1)
"""


def test_exit_while_a_daemon_thread_computes():
    assert not python("-c", BUSY_DAEMON)


def test_fork_while_another_thread_computes():
    script = """
if os.fork():
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 1
else:
    signal.alarm(20)
    work()
"""
    assert "'spawn'" in python("-W", "ignore", "-c", BUSY_DAEMON + script)


def test_a_thread_that_outlives_the_main_one_can_sort():
    code = """
import threading, ha_ndarray as ha
def late():
    threading.main_thread().join()
    print(ha.sort(ha.arange(600_000)[::-1])[:3].tolist())
threading.Thread(target=late).start()
"""
    assert python("-c", code) == "[0, 1, 2]"
