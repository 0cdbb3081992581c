import threading
from dataclasses import replace

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
from processes import on_pocl
from support import assert_same, sample

import ha_ndarray as ha
from ha_ndarray.runtime import staging


@pytest.mark.parametrize("count", [staging.LEAST_BYTES // 8, 3 * staging.CHUNK_BYTES // 8 + 5])
def test_large_transfers(device, count):
    a = np.arange(count)
    x = ha.asarray(a)
    assert_same(x, a)
    assert_same((x + 1).eval()[3:], a[3:] + 1)
    assert_same(ha.asarray(a[::-1], "float32"), a[::-1].astype("float32"))


def test_sharing_with_pyopencl(own_device):
    a = sample((300, 400), "float32")
    x = ha.asarray(a) * 2
    row, before = x[1], x + 1
    with ha.profile() as profile:
        theirs = ha.to_pyopencl(x)
    assert all(record.kind == "kernel" for record in profile.launches)
    theirs += 5
    doubled, copy = row * 2, x.copy()
    theirs.fill(0)
    x[2] += 3
    assert_same(before, a * 2 + 1)
    assert_same(doubled, (a[1] * 2 + 5) * 2)
    assert_same(copy, a * 2 + 5)
    assert theirs.get().sum() == 1200
    assert ha.to_pyopencl(row).offset == 1600
    assert ha.from_pyopencl(theirs).device is own_device


def test_the_users_own_context_and_queues():
    context = cl.Context([ha.default_device().cl_device])
    first, second = cl.CommandQueue(context), cl.CommandQueue(context)
    device = ha.device_from_queue(first)
    assert ha.device_from_queue(second) is device
    a = np.arange(2_000_000, dtype="int32")
    theirs = pyopencl.array.to_device(second, a)
    x = ha.from_pyopencl(theirs[5::2])
    for _ in range(5):
        theirs += 1
    assert_same(ha.sort(x)[:3] + ha.ones(3, "int32", device=device), np.int32([11, 13, 15]))
    x[...] = -1
    assert theirs[4:8].get().tolist() == [9, -1, 11, -1]
    with pytest.raises(ValueError, match="to_device"):
        x + ha.ones(1)
    with pytest.raises(TypeError, match="pyopencl"):
        ha.from_pyopencl(a)


@on_pocl
def test_a_context_that_names_no_device():
    platform = ha.default_device().cl_device.platform
    queue = cl.CommandQueue(cl.Context(properties=[(cl.context_properties.PLATFORM, platform)]))
    x = ha.from_pyopencl(pyopencl.array.to_device(queue, np.arange(5)))
    assert (x.device.kind, x.device.target) == ("cpu", replace(ha.default_device().target, compute_units=1))
    assert_same(x * 3, np.arange(5) * 3)


def test_arrays_cross_streams_safely(own_device):
    streams = [ha.Stream(own_device) for _ in range(3)]
    a = np.arange(500_000)
    x, kept = ha.asarray(a, device=own_device), []
    for step in range(30):
        with streams[step % 3]:
            kept.append(((x[::-1] * 3).sum().eval(), (a * 3).sum()))
        with streams[step * step % 2]:
            x[1:] += x[:-1] % 7
        a[1:] += a[:-1] % 7
    assert_same(x, a)
    for got, want in kept:
        assert_same(got, want)


def test_events_and_threads(own_device):
    x, results = ha.arange(1_000_000, device=own_device).eval(), {}
    first, second = (
        ha.Stream(own_device),
        ha.Stream(queue=cl.CommandQueue(own_device.queue.context, own_device.cl_device)),
    )

    def work(stream, factor):
        with stream:
            results[factor] = (x * factor).sum().eval(), stream.record()

    threads = [threading.Thread(target=work, args=pair) for pair in ((first, 2), (second, 3))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    first.wait(results[3][1])
    first.synchronize()
    assert all(event.done for _, event in results.values())
    assert_same(results[2][0] + results[3][0], 5 * np.arange(1_000_000).sum())
