"""Worker processes, forked and spawned."""

import os

import pytest
from processes import COMPUTE, on_pocl_alone, python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork")


def test_use_after_fork_raises_and_names_spawn():
    script = """
import os, signal, sys, numpy as np, ha_ndarray as ha
x, double = ha.asarray(np.arange(3e6)), ha.jit(lambda a: a * 2)
uses = [lambda: (x * 3).eval(), lambda: double(np.ones(3)), lambda: ha.asarray(np.arange(3e6)), x.numpy, ha.synchronize]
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


def test_forked_workers_take_arrays_and_the_caller_learns_what_they_cannot_do():
    script = """
import multiprocessing, ha_ndarray as ha
from concurrent.futures import ProcessPoolExecutor
arrays, fork = [ha.ones(3), ha.ones(4)], multiprocessing.get_context("fork")
with fork.Pool(2) as pool, ProcessPoolExecutor(2, fork) as executor:
    for run in (pool.map, executor.map):
        assert list(run(len, arrays)) == [3, 4]
        for function in (ha.sum, ha.Array.tolist, ha.flip):
            try:
                list(run(function, arrays))
            except Exception as error:
                assert "'spawn' start method" in str(error), error
            else:
                raise AssertionError(function)
"""
    python("-W", "ignore", "-c", script, timeout=60)


@pytest.mark.parametrize(
    ("setting", "error"),
    [
        ("HA_DEVICE='nonsense'", "no device matches"),
        pytest.param("POCL_DEVICES='none'", "no OpenCL device", marks=on_pocl_alone),
    ],
)
def test_the_caller_learns_that_a_spawned_worker_has_no_device(setting, error):
    script = f"""
import multiprocessing, operator, os, ha_ndarray as ha
x = ha.ones((2, 3))
os.environ.update({setting})
with multiprocessing.get_context("spawn").Pool(1) as pool:
    assert pool.apply(len, [x]) == 2
    for function in (ha.sum, ha.sort, ha.to_pyopencl, ha.asarray, str, operator.neg, operator.itemgetter(0)):
        try:
            pool.apply(function, [x])
        except Exception as error:
            print(error)
"""
    assert [error in line for line in python("-c", script, timeout=60).splitlines()] == [True] * 7


# The library starts in the workers only.
WORK = """
import multiprocessing, os, threading, ha_ndarray as ha
def work(count):
    results = []
    thread = threading.Thread(target=lambda: results.append(int(ha.arange(count).sum())))
    thread.start()
    thread.join()
    return results[0]
pool = multiprocessing.get_context("fork").Pool(2)
assert pool.map(work, [3, 4, 5]) == [3, 6, 10]
"""


@pytest.mark.parametrize(
    "end",
    [
        "pool.close(); pool.join(); assert not os.listdir(os.environ['TMPDIR'])",
        "pool.terminate()",
        "",
        "if not os.fork(): work(3), os._exit(0)\nos.wait()",
    ],
    ids=["joined", "terminated", "left running", "a bare fork"],
)
def test_workers_leave_no_folders(end, tmp_path):
    python("-W", "ignore", "-c", WORK + end, TMPDIR=str(tmp_path), timeout=60)
    assert not list(tmp_path.iterdir())


def test_the_folder_of_a_killed_process_goes_and_that_of_a_living_one_stays(tmp_path):
    script = f"""
import os, subprocess, sys
ours = os.listdir(os.environ["TMPDIR"])
subprocess.run([sys.executable, "-c", {COMPUTE + "import os; os.kill(os.getpid(), 9)"!r}])
assert len(os.listdir(os.environ["TMPDIR"])) == 2
subprocess.run([sys.executable, "-c", {COMPUTE!r}], check=True)
assert os.listdir(os.environ["TMPDIR"]) == ours
"""
    python("-c", COMPUTE + script, TMPDIR=str(tmp_path))
