"""Starting, interrupting and ending a process, each in one of its own."""

import importlib.util

import pytest
from processes import COMPUTE, on_x86_pocl, python

import ha_ndarray as ha

INTERRUPTED = """
import os, signal, threading, time, numpy as np, ha_ndarray as ha
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits that it is ignored
def interrupted(wait):
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.perf_counter()
    try:
        wait()
    except KeyboardInterrupt:
        return time.perf_counter() - start < 1
"""
# Defines `slow()`, a sum whose one kernel takes about `SECONDS` on any device.
SLOW = f"""{INTERRUPTED}
def ones(count):
    return (ha.sin(ha.arange(count)[:, None] * 1e-9 + ha.arange(1 << 16) * 1e-9) < 2).sum()
def time_of(count):
    start = time.perf_counter()
    assert int(ones(count)) == count << 16
    return time.perf_counter() - start
count = 256
while time_of(count) < 0.1 or (seconds := time_of(count)) < 0.1:
    count *= 2
count = int(count * SECONDS / seconds)
slow = lambda: ones(count)
"""


def test_importing_starts_nothing_and_starting_keeps_signals_and_environment():
    python(
        "-c",
        """
import os, signal, time
caught = []
signal.signal(signal.SIGTERM, lambda *_: caught.append(True))
before = dict(os.environ)
import ha_ndarray
if os.fork():
    assert os.wait()[1] == 0
else:
    os._exit(int(ha_ndarray.arange(3).sum() != 3))
"""
        + COMPUTE
        + """
os.kill(os.getpid(), signal.SIGTERM)
time.sleep(0.01)
assert caught
assert os.environ.keys() - before.keys() <= {"POCL_WORK_GROUP_SPECIALIZATION"}
""",
    )


def test_importing_in_a_directory_that_is_gone(tmp_path):
    python("-c", f"import os; os.chdir({str(tmp_path)!r}); os.rmdir(os.getcwd())\n" + COMPUTE)


def test_compiling_leaves_every_signal_handler_but_sigfpes_as_it_was(tmp_path):
    script = """
import ctypes, faulthandler, signal, ha_ndarray as ha
faulthandler.enable()
def handlers():
    actions = {n: ctypes.create_string_buffer(256) for n in range(1, 32) if n != signal.SIGFPE}
    return [ctypes.CDLL(None).sigaction(n, None, action) or action.raw[:8] for n, action in actions.items()]
before = handlers()
assert int((ha.arange(1_000_000) // 0).sum()) == 0
assert handlers() == before
"""
    python("-c", script, HA_CACHE_DIR=str(tmp_path))


@pytest.mark.exhaustive
def test_ctrl_c_ends_every_kind_of_wait():
    script = """
small, pool = ha.asarray(np.arange(3.0)), ha.default_device().pool
def queue_more():
    for _ in range(1000):
        (small + 1).eval()
queue_more()
total = slow().eval()
def drop_and_allocate():
    pool.limit = 0
    pool.allocate(1 << 20)
    pool.allocate(1 << 21)
waits = [ha.synchronize, total.numpy, lambda: float(total), queue_more, lambda: ha.asarray(np.ones(1 << 20))]
for wait in [*waits, drop_and_allocate]:
    assert interrupted(wait), wait
assert int(total) == count << 16
assert (small + 1).tolist() == [1, 2, 3]
"""
    python("-c", "SECONDS = 4" + SLOW + script)


@pytest.mark.parametrize(
    "wait",
    [
        "with ha.profile(): total.eval()",
        "with ha.Stream() as stream: total.eval(), stream.synchronize()",
        "total.eval(), shared.numpy()",
    ],
)
@pytest.mark.exhaustive
def test_ctrl_c_ends_the_waits_of_experts(wait):
    script = f"""
shared, total = ha.ones(3), slow()
ha.to_pyopencl(shared)
def wait():
    {wait}
assert interrupted(wait)
assert int(total) == count << 16
"""
    python("-c", "SECONDS = 2" + SLOW + script)


@pytest.mark.exhaustive
def test_ctrl_c_ends_the_wait_for_a_tiny_array_with_a_long_loop():
    script = """
spin = ha.custom_op("a", "T b = 0; for (T i = 0; i < a; i++) b = b * 0.5 + 1; return b;")
def seconds_for(trips):
    start = time.perf_counter()
    assert float(spin(ha.asarray(trips))) == 2
    return time.perf_counter() - start
total = spin(ha.asarray(2e7 / min(seconds_for(1e7) for _ in range(3))))
assert interrupted(total.numpy)
assert float(total) == 2
"""
    python("-c", INTERRUPTED + script)


def test_short_kernels_return_to_the_calling_thread_after_long_work():
    queue, small = ha.default_device().queue, ha.ones(3).eval()
    if len(queue.devices) == 1:
        pytest.skip("needs PoCL's single-threaded device")
    ha.custom_op("a", "while (a < 5) a += 1; return a;")(small).eval()
    for _ in range(200):
        (small + 1).eval()
    assert queue.latest_launch[0].command_queue != queue.main


@pytest.mark.exhaustive
def test_a_program_that_ctrl_c_ends_does_not_wait_for_its_kernels(tmp_path):
    script = f"""
unclosed = open({str(tmp_path / "log")!r}, "w")
unclosed.write("kept")
slow().eval()
raise KeyboardInterrupt
"""
    assert python("-c", "SECONDS = 60" + SLOW + script, status=-2, timeout=30).endswith("KeyboardInterrupt")
    assert (tmp_path / "log").read_text() == "kept"


def test_an_interrupt_frees_no_memory_under_a_kernel():
    script = """
import random, signal, sys, time, numpy as np, ha_ndarray as ha
signal.signal(signal.SIGALRM, signal.default_int_handler)
sys.unraisablehook = lambda _: None
values = np.ones(5_000_000)
x = ha.asarray(values)
source = lambda: ha.asarray(values.copy(), copy=False) if x.device.target.host_memory else x
(source() + 1).eval(), (x + 1).eval()
for trial in range(60):
    try:
        operand = source() if trial % 2 else x
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 3e-4))
        for _ in range(4):
            (operand + 1).eval()
        time.sleep(0.01)
        signal.alarm(0)
    except KeyboardInterrupt:
        pass
    operand = None
    assert float(x[-1]) == 1
assert float((x + 1).sum()) == 1e7
"""
    python("-c", script)


@pytest.mark.exhaustive
def test_an_interrupt_never_applies_an_update_twice():
    python(
        "-c",
        """
import random, signal, ha_ndarray as ha
signal.signal(signal.SIGALRM, signal.default_int_handler)
for trial in range(300):
    x, done = ha.zeros(random.choice([50_000, 2_000_000]), "int32").eval(), 0
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-4, 1e-3) if trial else 2)
        while trial or done < 3:
            x += 1
            x.eval()
            done += 1
        signal.alarm(0)
    except KeyboardInterrupt:
        pass
    values = x.numpy()
    assert done <= values.min() == values.max() <= done + 1
""",
    )


def test_exit_with_work_in_flight():
    assert not python("-c", "import ha_ndarray as ha\nfor n in range(20): ha.sin(ha.arange(3e6) + n).eval()")


def test_exit_handlers_may_use_arrays():
    script = """
import atexit, dataclasses, numpy as np
@atexit.register
def save():
    print(x.numpy().sum())
    ha.sin(ha.arange(3e6)).eval()
import ha_ndarray as ha
real = ha.default_device()
x = ha.asarray(np.ones(3_000_000), device=real.with_target(dataclasses.replace(real.target, host_memory=False)))
"""
    assert python("-c", script) == "3000000.0"


PEERS = {
    "numba": "import numba; assert numba.njit(parallel=True)(lambda a: (a * 2).sum())(np.ones(5)) == 10",
    "jax": "import jax; assert jax.jit(lambda a: (a * 2).sum())(np.ones(5)) == 10",
    "torch": "import torch; assert (torch.ones(99, 99) @ torch.ones(99, 99)).max() == 99",
}


@pytest.mark.parametrize("peer_first", [True, False])
@pytest.mark.parametrize("peer", PEERS)
def test_beside_other_compilers(peer, peer_first, tmp_path):
    if not importlib.util.find_spec(peer):
        pytest.skip(f"needs {peer}")
    steps = [
        "import numpy as np",
        PEERS[peer] * peer_first,
        COMPUTE,
        PEERS[peer],
        "assert ha.arange(1e6).max() == 999_999",
    ]
    python("-c", "\n".join(steps), HA_CACHE_DIR=str(tmp_path), JAX_PLATFORMS="cpu")


@on_x86_pocl
def test_the_users_own_kernel_may_divide_by_zero():
    script = """
import faulthandler, numpy as np, pyopencl as cl, pyopencl.array, ha_ndarray as ha
from concurrent.futures import ThreadPoolExecutor
faulthandler.enable()
source = "kernel void divide(global int *x) { x[get_global_id(0)] = 12 / x[get_global_id(0)]; }"
def divide(context):
    queue = cl.CommandQueue(context)
    x = cl.array.to_device(queue, np.array([0, 3], np.int32))
    cl.Program(context, source).build().divide(queue, (2,), (1,), x.data)
    assert x.get()[1] == 4
ours = ha.default_device().cl_device
assert ours.platform.get_devices(cl.device_type.CPU) == [ours]
ThreadPoolExecutor().submit(divide, cl.Context([ours])).result()
divide(cl.Context(properties=[(cl.context_properties.PLATFORM, ours.platform)]))
"""
    python("-c", script)


@pytest.mark.parametrize(
    "removal",
    [
        "import numpy.fft; del numpy.fft._pocketfft_umath; sys.modules['numpy.fft._pocketfft_umath'] = None",
        "import pyopencl; del pyopencl._cl._Program._build, pyopencl.Kernel._set_arg_buf",
        "del os.sched_yield",
    ],
)
def test_names_that_are_private_or_not_everywhere_may_be_missing(removal):
    script = """
import numpy as np, ha_ndarray as ha
values = np.arange(12.0).reshape(3, 4)
for name in ("fft", "ifft", "rfft", "irfft"):
    for norm in (None, "ortho"):
        np.testing.assert_allclose(*(getattr(xp.fft, name)(values, 5, 0, norm) for xp in (ha, np)), atol=1e-14)
for _ in range(20):
    assert int(ha.arange(500_000).eval().sum()) == 124_999_750_000
"""
    if "pyopencl" in removal:  # its public wrapper needs the method under some name
        removal += "; pyopencl._cl._Program.build = lambda self, *arguments: build(self, *arguments)"
        removal = "import pyopencl; build = pyopencl._cl._Program._build; " + removal
    python("-c", f"import os, sys; {removal}" + script)
