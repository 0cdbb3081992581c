"""Running out of memory is an error like any other, and long runs do not grow."""

import gc
import itertools
import os
import weakref

import numpy as np
import pytest
from conftest import reshaped_device, without_tape
from processes import on_linux, on_pocl, python
from support import assert_close, assert_same, sample

import ha_ndarray as ha
from ha_ndarray.runtime import memory
from ha_ndarray.runtime.opencl import cl

# With `CHUNK` elements to an array, fills the device, and checks what works before and after.
FILL = """
def fill(count):
    arrays = []
    try:
        while True:
            arrays.append(ha.full(count, float(len(arrays))).eval())
    except MemoryError as error:
        assert f"{8 * count:,} bytes" in str(error), error
    return arrays
def extremes(array):
    return float(array.min()), float(array.max())
x, y = ha.full(CHUNK, 1.0).eval(), ha.full(CHUNK, 2.0).eval()
extremes((x + y).eval())  # a build takes memory too, so these come first
del x, y
fill(CHUNK // 2)  # these are left in the pool
arrays = fill(CHUNK)
assert len(arrays) >= LEAST, len(arrays)
total = arrays[1] + arrays[2]
for attempt in (total.eval, lambda: arrays[2].__setitem__(slice(1, None), 7), lambda: ha.sort(arrays[1]).eval()):
    try:
        attempt()
    except MemoryError:
        continue
    raise AssertionError(attempt)
arrays.pop()
assert extremes(total.eval()) == (3, 3)
del total
arrays.pop()
for number, array in enumerate(arrays):
    assert extremes(array) == (number, number)
"""
LIMIT = """
import resource, numpy as np, ha_ndarray as ha
ha.ones(1 << 20).sum().numpy()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (600 << 20),) * 2)
"""


@on_pocl
@on_linux
def test_running_out_of_host_memory():
    python("-c", LIMIT + "CHUNK, LEAST = 1 << 23, 6" + FILL)


@pytest.mark.skipif(not ha.default_device().target.nvidia, reason="needs a GPU that does not swap to the host")
@pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="would starve the other workers")
def test_filling_a_gpu():
    capacity = ha.default_device().cl_device.global_mem_size
    chunk = 1 << capacity.bit_length() - 9
    python("-c", f"import ha_ndarray as ha; CHUNK, LEAST = {chunk}, {capacity // (16 * chunk)}" + FILL)


@on_pocl
@on_linux
@pytest.mark.exhaustive
def test_the_pool_yields_to_numpy_and_to_the_compiler(tmp_path):
    script = """
x = ha.arange(1 << 23).eval()
def leave_all_in_the_pool():
    arrays = []
    for count in (1 << 23, 1 << 17):
        try:
            while True:
                arrays.append(ha.arange(count).eval())
        except MemoryError:
            pass
    try:
        ha.cosh(x[:2]).eval()
    except MemoryError:
        return
    raise AssertionError("it was built in no memory")
leave_all_in_the_pool()
assert x.numpy()[-1] == x.size - 1
leave_all_in_the_pool()
assert ha.cosh(x[:2]).tolist()[0] == 1
"""
    python("-c", LIMIT + script, HA_CACHE_DIR=str(tmp_path))


def test_an_array_beyond_the_limit_is_refused_before_any_attempt(device):
    kept = ha.arange(9).eval()
    (kept + 1).eval()
    idle = device.pool.idle_bytes
    with pytest.raises(MemoryError, match=r"1,125,899,906,842,624 bytes.* at most"):
        ha.ones(1 << 47).eval()
    assert device.pool.idle_bytes == idle
    assert_same(kept, np.arange(9))


@on_pocl
def test_sharing_an_array_beyond_the_limit():
    count = ha.default_device().cl_device.max_mem_alloc_size + 1
    with pytest.raises(MemoryError, match="at most"):
        ha.asarray(np.lib.stride_tricks.as_strided(np.zeros(1, np.uint8), (count,), (1,)), copy=False)


@on_pocl
def test_an_array_may_take_all_the_devices_memory():
    """Pages that are never written take no memory, so this costs none."""
    count = ha.default_device().cl_device.global_mem_size * 3 // 4
    values = np.zeros(count, np.uint8)
    x = ha.asarray(values, copy=False)
    x[-5:] = ha.arange(5, dtype="uint8")
    assert int(x[:: count - 1].sum()) == values[-1] == 4


def shift(a, b):
    a[1:] = a[:-1] + b[1:]


def write_under_a_reader(a, b):
    before = a * 2
    a[::2] = b[1::2]
    return before


def write_through_indices(a, b):
    a[np.arange(0, 40, 3)] = b[:14]


def update_from_reductions(a, b):
    a -= (a - a.mean(axis=0)).cumsum(axis=1) * b.max()


@pytest.mark.parametrize("change", [shift, write_under_a_reader, write_through_indices, update_from_reductions])
@without_tape
def test_a_failure_at_any_allocation_changes_nothing(device, change, monkeypatch):
    allocate, start, other = memory.Pool.allocate, sample((40, 30)), sample((40, 30), seed=1)
    want = start.copy()
    change(want, other)
    for failing in itertools.count():
        a, b, calls = ha.asarray(start), ha.asarray(other), itertools.count()
        row, pending = a[3], a[5] + b[5]

        def fail_once(pool, size, calls=calls, failing=failing):
            if next(calls) == failing:
                raise MemoryError
            return allocate(pool, size)

        with monkeypatch.context() as patch:
            patch.setattr(memory.Pool, "allocate", fail_once)
            try:
                change(a, b)
            except MemoryError:
                assert_same(a, start)
                change(a, b)
            try:
                a.eval()
            except MemoryError:
                a.eval()
        assert_close(a, want)
        assert_close(row, want[3])
        assert_same(b, other)
        assert_same(pending, start[5] + other[5])
        if next(calls) <= failing:
            break
    assert failing


@pytest.mark.parametrize("call", ["enqueue_fill_buffer", "enqueue_nd_range_kernel"])
def test_a_driver_that_runs_out_only_at_first_use(call, monkeypatch):
    device = reshaped_device(host_memory=False, tape_elements=0)
    x, real, refusals = ha.asarray(np.arange(100.0), device=device), getattr(cl, call), []

    def refusing(*arguments):
        if refusals:
            raise cl.MemoryError(cl._cl._ErrorRecord(call, refusals.pop(), ""))
        return real(*arguments)

    monkeypatch.setattr(cl, call, refusing)
    doubled = x * 2
    device.pool.trim()
    refusals += [cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE, cl.status_code.OUT_OF_RESOURCES]
    with pytest.raises(MemoryError, match="cannot allocate"):
        doubled.eval()
    device.pool.trim()
    ha.asarray(np.ones(5000), device=device)
    refusals.append(cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE)
    assert_same(doubled, np.arange(100.0) * 2)
    assert not refusals
    assert device.pool.idle_bytes == 0


@on_pocl
def test_the_pool_fits_a_container(tmp_path, monkeypatch):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "small").write_text("80000\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / name for name in ("none", "missing", "small")])
    device = ha.default_device()
    assert device.with_target(device.target).pool.limit == 10_000


def test_queued_work_holds_bounded_memory(device, monkeypatch):
    device.pool.trim()
    ha.synchronize()
    monkeypatch.setattr(device.pool, "limit", 1 << 20)
    for count in range(100_000, 400_000, 10_000):
        ha.sqrt(ha.arange(float(count))).eval()
        assert len(device.queue.retired) <= 2
        assert device.pool.idle_bytes <= device.pool.limit
    ha.synchronize()
    assert not device.queue.retired


@on_pocl
@pytest.mark.parametrize("offset", [0, 1, 3])
def test_shared_memory_needs_no_alignment_and_lives_as_long_as_its_array(offset):
    values = np.arange(3e6, dtype=np.float32)
    owner, x = weakref.ref(values), ha.asarray(values[offset:], copy=False)
    del values
    x *= 2
    assert_same(x, np.arange(offset, 3e6, dtype=np.float32) * 2)
    del x
    gc.collect()
    assert owner() is None


@pytest.mark.parametrize("array", ["ha.ones(10_000_000)", "ha.asarray(np.ones(10_000_000), copy=False)"])
def test_memory_outlives_the_kernels_of_pyopencl(array):
    if "copy" in array and not ha.default_device().target.host_memory:
        pytest.skip("needs a device that shares NumPy's memory")
    script = f"""
import numpy as np, ha_ndarray as ha
for _ in range(4):
    theirs = ha.to_pyopencl({array})
    theirs += 1
    del theirs
print(int(ha.ones(10_000_000).eval().sum()))
"""
    assert python("-W", "ignore", "-c", script) == "10000000"


def test_uploads_of_no_bytes_and_in_other_orders(device):
    values = sample((6, 5))
    for each in (values[:0], np.asfortranarray(values), values[::-1, ::2], values.astype(">f8")):
        assert_same(ha.asarray(each) + 1, each + 1)


MIXED = """
import gc, random, resource, sys, numpy as np, ha_ndarray as ha
rng, draws = random.Random(0), ha.random.default_rng(0)
step = ha.jit(lambda a, rate: a * rate + a.sum())
def refused(call, *arguments):
    try:
        call(*arguments)
    except (ValueError, IndexError, MemoryError):
        return
    raise AssertionError(call)
def twenty_operations(total):
    rows, columns = (20 + each for each in divmod(rng.randrange(SHAPES), 50))
    a = ha.asarray(np.ones((rows, columns)))
    b = draws.random((rows, columns))
    a[rng.randrange(rows)] = b[0] * rng.random()
    a[1:] += a[:-1]
    total += float((a.T * b.T).max()) + float(a[rows // 2, :9].sum())
    step(ha.asarray(np.ones(7)), rng.random()).numpy()
    refused(ha.add, a, b[1:])
    refused(a.__getitem__, rows)
    refused(ha.ones(1 << 47).eval)
def resident():
    gc.collect()
    return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
total = ha.zeros(1)
for _ in range(3):
    for _ in range(OPERATIONS // 60):
        twenty_operations(total)
    print(resident(), len(gc.get_objects()))
assert float(total[0]) > 0
"""


@on_linux
@pytest.mark.exhaustive
def test_memory_stays_flat():
    """`HA_TEST_OPERATIONS=1000000` makes it a soak test, with more shapes than any cache holds."""
    operations = int(os.environ.get("HA_TEST_OPERATIONS", 18_000))
    shapes = f"SHAPES = {10_000 if operations >= 1_000_000 else 10}"
    report = python("-c", f"OPERATIONS = {operations}; {shapes}" + MIXED, timeout=120 + operations / 500)
    print(report)
    _, (resident, objects), (final_resident, final_objects) = [map(int, line.split()) for line in report.splitlines()]
    assert final_resident < resident + 8e6
    assert final_objects < objects * 1.02
