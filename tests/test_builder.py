"""Nothing that happens to a build, or around it, harms the process that asked for it."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from processes import COMPUTE, on_linux, on_pocl, python
from support import quick_first

pytestmark = on_linux

PREAMBLE = """
import os, signal, subprocess, sys, threading, time, ha_ndarray as ha
from ha_ndarray.runtime import builder
def build(number):
    x = ha.arange(50_000)  # too many for the tape, which would need no other program
    for _ in range(number):
        x = -x
    assert x.tolist()[:3] == [0, (-1) ** number, 2 * (-1) ** number]
def builders():
    # their process groups
    return [each._child.pid for each in builder._running]
"""


@pytest.fixture
def run(tmp_path):
    """Runs a script with an empty cache."""
    return lambda script, **options: python("-c", PREAMBLE + script, HA_CACHE_DIR=str(tmp_path / "cache"), **options)


@pytest.mark.parametrize("before", quick_first(["", "ha.devices()", "build(1)"]))
@pytest.mark.parametrize(
    "change",
    [
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
        "os.environ['PATH'] = '/nowhere'",
        "import tempfile; os.chdir(tempfile.mkdtemp()); os.rmdir(os.getcwd())",
    ],
    ids=["SIGCHLD is ignored", "PATH loses the linker", "the directory is gone"],
)
def test_builds_after_a_change_to_the_process(run, before, change):
    assert not run(f"{before}\n{change}\nbuild(2)")


@pytest.mark.parametrize("name", quick_first(["USR1", "INT", "TERM"]))
def test_handled_signals_reach_the_process_group_during_builds(run, name):
    script = """
os.setsid()
received = []
signal.signal(getattr(signal, "SIG" + NAME), lambda *_: received.append(True))
loop = f'trap "" {NAME}; exec > /dev/null 2>&1; while kill -0 $PPID && kill -{NAME} 0; do sleep 0.003; done'
storm = subprocess.Popen(["sh", "-c", loop])
try:
    for number in range(4):
        build(number)
finally:
    storm.kill()
    storm.wait()
assert received
"""
    run(f"NAME = {name!r}" + script)


@on_pocl
def test_a_builder_that_is_killed_is_replaced(run):
    script = """
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
build(1)
(first,) = builders()
os.killpg(first, signal.SIGKILL)
assert builder._idle[0]._has_ended(30_000)
build(2)
(second,) = builders()
os.killpg(second, signal.SIGSTOP)
threading.Timer(0.2, os.killpg, (second, signal.SIGKILL)).start()
build(3)
assert builders()[0] not in (first, second)
"""
    run(script)


@on_pocl
@pytest.mark.parametrize("error", ["KeyboardInterrupt", "TimeoutError"])
@pytest.mark.exhaustive
def test_a_signal_handler_may_end_the_wait_for_a_build_and_may_build(run, error):
    script = f"""
def handler(*_):
    build(4)
    raise {error}
signal.signal(signal.SIGALRM, handler)
build(1)
os.killpg(builders()[0], signal.SIGSTOP)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    build(2)
except {error}:
    build(3)
    build(2)
    print(len(builders()))
"""
    assert run(script) == "1"


def test_the_builder_is_no_child_to_wait_for(run):
    assert "ChildProcessError" in run("build(1); os.wait()", status=1)


@on_pocl
@pytest.mark.parametrize("change", ["PYTHONHOME='/nowhere'", "POCL_DEVICES='none'"])
@pytest.mark.exhaustive
def test_the_process_compiles_for_itself_if_no_builder_can(run, change):
    assert run(f"ha.devices(); builder.startup.users_environment.update({change}); build(1); print(builders())") == "[]"


@on_pocl
def test_code_that_crashes_the_compiler_is_an_error(run):
    script = """
try:
    ha.custom_op("a", "\\n#pragma clang __debug crash\\nreturn a;")(ha.ones(3))
except ValueError as error:
    print(error)
build(1)
"""
    assert "does not compile" in run(script)


@on_pocl
@pytest.mark.parametrize(("end", "status"), [("", 0), ("os.kill(os.getpid(), 9)", -9)])
def test_the_builder_ends_with_its_process(run, end, status):
    group = run(f"build(1); print(builders()[0], flush=True); {end}", status=status)
    deadline = time.monotonic() + 30

    def is_running():
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, its_group, *_ = path.read_text().rpartition(")")[2].split()
                if its_group == group and state != "Z":
                    return True
        return False

    while is_running():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@on_pocl
def test_start_up_files_that_print_do_no_harm(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('welcome', end='', flush=True)")
    path = ":".join([str(tmp_path), *sys.path])
    assert python("-c", COMPUTE, HA_CACHE_DIR=str(tmp_path / "cache"), PYTHONPATH=path) == "welcome"


@on_pocl
def test_a_program_from_the_disk_cache_needs_no_builder(run):
    assert [run("build(1); print(len(builders()))") for _ in range(2)] == ["1", "0"]


@on_pocl
@pytest.mark.exhaustive
def test_programs_that_are_dropped_leave_no_mappings_or_files(run, tmp_path):
    """PoCL itself keeps the last 128 kernels that ran mapped."""
    script = """
import gc, pathlib
from ha_ndarray.engine import plan
from ha_ndarray.runtime import programs, work_folder
builder.PROGRAMS_PER_BUILDER = 100
x, used = ha.arange(50_000).eval(), set()
for number in range(75):
    assert ha.custom_op("a", f"a + {number}")(x).tolist()[0] == number
    assert ha.custom_op("a", f"a + {number}")(x[::-1]).tolist()[-1] == number
    used.update(builders())
plan.plan_for.cache_clear()
programs._programs.clear()
gc.collect()
assert len(used) > 1
assert len({line.split()[5] for line in open("/proc/self/maps") if "/ha_custom" in line}) <= 128
assert not [path for path in work_folder.prepare().rglob("*.so") if "builder-" not in str(path)]
"""
    run(script)
