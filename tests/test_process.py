"""Starting, forking, interrupting and ending a process, each in one of its own."""

import importlib.util
from types import SimpleNamespace

import pytest
from processes import COMPUTE, on_pocl_alone, python

import ha_ndarray as ha
from ha_ndarray.runtime import discovery, pocl
from ha_ndarray.runtime.opencl import cl

INTERRUPTED = """
import os, signal, threading, time, numpy as np, ha_ndarray as ha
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


def test_the_self_test():
    report = python("-m", "ha_ndarray")
    assert "(default)" in report
    assert report.count("self-test passed") == len(ha.devices())
    assert "HA_DEVICE=nonsense is wrong" in python("-m", "ha_ndarray", status=1, HA_DEVICE="nonsense")


def test_device_choice():
    script = "import ha_ndarray as ha; print(ha.zeros(1).device.name)"
    last = ha.devices()[-1]
    assert python("-c", script, HA_DEVICE=last.name[2:].upper()) == last.name


@on_pocl_alone
def test_no_runtime_names_the_command_that_installs_one():
    for arguments in (["-c", COMPUTE], ["-m", "ha_ndarray"]):
        assert "pip install pocl-binary-distribution" in python(*arguments, status=1, POCL_DEVICES="none")


@pytest.mark.skipif(not pocl.is_bundled(ha.default_device().cl_device), reason="needs the bundled PoCL")
def test_no_linker_names_the_command_that_installs_one(tmp_path):
    assert "apt install gcc" in python("-c", COMPUTE, status=1, PATH=str(tmp_path), HA_CACHE_DIR=str(tmp_path))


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


def test_compiling_leaves_every_signal_handler_as_it_was(tmp_path):
    script = """
import ctypes, faulthandler, ha_ndarray as ha
faulthandler.enable()
def handlers():
    actions = [ctypes.create_string_buffer(256) for _ in range(31)]
    return [ctypes.CDLL(None).sigaction(n, None, action) or action.raw[:8] for n, action in enumerate(actions, 1)]
before = handlers()
assert int((ha.arange(1_000_000) // 0).sum()) == 0
assert handlers() == before
"""
    python("-c", script, HA_CACHE_DIR=str(tmp_path))


def test_use_after_fork_raises_and_names_spawn():
    script = """
import os, signal, sys, numpy as np, ha_ndarray as ha
x, double = ha.asarray(np.arange(3e6)), ha.jit(lambda a: a * 2)
uses = [lambda: (x * 3).eval(), lambda: double(x), lambda: ha.asarray(np.arange(3e6)), x.numpy, ha.synchronize]
for use in uses * 2:
    use()
busy = ha.sin(x).eval()
if os.fork():
    assert os.wait()[1] == 0
    assert float(double(x)[-1]) == 6e6 - 2
else:
    signal.alarm(20)
    for use in uses:
        try:
            use()
        except ha.DeviceError as error:
            print(error)
"""
    assert python("-W", "ignore", "-c", script).count("'spawn' start method") == 5


def test_spawned_processes_take_and_return_arrays():
    script = """
import multiprocessing, ha_ndarray as ha
with multiprocessing.get_context("spawn").Pool(1) as pool:
    print(pool.apply(ha.flip, [ha.arange(3).eval()]).tolist())
"""
    assert python("-c", script) == "[2, 1, 0]"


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
    assert queue.ordering or queue.latest_launch[0].command_queue != queue.main


def test_ctrl_c_from_a_terminal_during_builds(tmp_path):
    script = """
import os, signal, subprocess
os.setsid()
received = []
signal.signal(signal.SIGINT, lambda *_: received.append(True))
loop = 'trap "" INT; exec > /dev/null 2>&1; while kill -0 $PPID && kill -INT 0; do sleep 0.003; done'
storm = subprocess.Popen(["sh", "-c", loop])
try:
    assert (ha.arange(3) - 1).tolist() == [-1, 0, 1]
    assert (ha.arange(3) // 2).tolist() == [0, 0, 1]
finally:
    storm.kill()
    storm.wait()
assert received
"""
    python("-c", COMPUTE + script, HA_CACHE_DIR=str(tmp_path))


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


def test_choosing_among_other_vendors_devices():
    def device(name, kind, unified=True, language="OpenCL C 1.2 ", units=8):
        return SimpleNamespace(
            name=name,
            type=getattr(cl.device_type, kind),
            platform=SimpleNamespace(name="the same name"),
            host_unified_memory=unified,
            opencl_c_version=language,
            max_compute_units=units,
            available=True,
            compiler_available=True,
        )

    listed = [
        device("emulator", "ACCELERATOR", units=64),
        device("cpu", "CPU", language="OpenCL C 3.0"),
        device("integrated", "GPU", units=96),
        device("old", "GPU", unified=False, language="OpenCL C 1.1 "),
        device("discrete", "GPU", unified=False),
    ]
    ranked = sorted(filter(discovery._is_capable, listed), key=discovery._preference, reverse=True)
    assert [each.name for each in ranked] == ["discrete", "integrated", "cpu", "emulator"]


def test_platforms_that_are_empty_broken_or_listed_twice():
    script = """
import pyopencl as cl, ha_ndarray as ha
class Empty:
    def get_devices(self):
        return []
class Broken:
    def get_devices(self):
        raise cl.LogicError(cl._cl._ErrorRecord("clGetDeviceIDs", cl.status_code.INVALID_PLATFORM, ""))
real = cl.get_platforms
cl.get_platforms = lambda: [Empty(), Broken(), *real(), *real()]
print(len(ha.devices()))
"""
    assert python("-c", script + COMPUTE) == str(len(ha.devices()))


@pytest.mark.skipif(not pocl.is_bundled(ha.default_device().cl_device), reason="needs the bundled PoCL")
def test_a_cpu_that_the_compiler_does_not_know(tmp_path):
    """PoCL's record of the CPU is overwritten with what LLVM reports for one newer than itself."""
    script = """
import ctypes, os, types
from ha_ndarray.runtime import pocl
rename, generic = pocl.name_the_cpu, ctypes.create_string_buffer(b"generic")
def on_a_new_cpu(device):
    memory, words = os.open("/proc/self/mem", os.O_RDONLY), (ctypes.c_uint64 * 160).from_address(device.int_ptr)
    for at, word in enumerate(words):
        try:
            if os.pread(memory, 7, word) == b"x86_64-":
                words[at + 1] = ctypes.addressof(generic)
                break
        except (OSError, OverflowError):
            pass
    name = rename(types.SimpleNamespace(version="HSTR: x86_64-generic", int_ptr=device.int_ptr))
    assert name
    return name
pocl.name_the_cpu = on_a_new_cpu
"""
    python("-c", script + COMPUTE, HA_CACHE_DIR=str(tmp_path))
