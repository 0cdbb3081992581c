"""Starting up, the disk cache and faults of the whole process, each in a process of its own."""

import os
import subprocess
import sys

import pytest

import ha_ndarray as ha
from ha_ndarray.runtime import disk_cache, pocl

COMPUTE = "import ha_ndarray as ha; assert (ha.arange(5) * 3).tolist() == [0, 3, 6, 9, 12]\n"
REPORT = COMPUTE + "print(ha.cache_info().misses, ha.cache_info().disk_hits)"


@pytest.fixture
def python(tmp_path):
    def run(*arguments, succeeds=True, **variables):
        environment = os.environ | {"HA_CACHE_DIR": str(tmp_path / "cache")} | variables
        result = subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=200
        )
        assert result.returncode == (0 if succeeds else 1), result.stderr
        return (result.stdout + result.stderr).strip()

    return run


def test_the_disk_cache_serves_later_processes_and_heals(python, tmp_path):
    assert python("-c", REPORT) == "1 0"
    assert python("-c", REPORT) == "1 1"
    (binary,) = (tmp_path / "cache/programs").iterdir()
    binary.write_bytes(binary.read_bytes()[:-100])
    assert python("-c", REPORT) == "1 0"
    assert python("-c", REPORT) == "1 1"
    assert not list((tmp_path / "cache/pocl").iterdir())


def test_an_unusable_cache_folder_is_harmless(python, tmp_path):
    (tmp_path / "file").touch()
    assert python("-c", REPORT, HA_CACHE_DIR=str(tmp_path / "file/cache")) == "1 0"


def test_the_disk_cache_is_capped_and_private(tmp_path, monkeypatch):
    monkeypatch.setenv("HA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 10_000)
    for number in range(200):
        disk_cache.store(str(number), bytes(1000))
    assert len(list((tmp_path / "programs").iterdir())) < 50
    assert disk_cache.load("199") == bytes(1000)
    (tmp_path / "programs").chmod(0o777)
    assert disk_cache.load("199") is None


def test_the_self_test(python):
    report = python("-m", "ha_ndarray")
    assert "(default)" in report
    assert report.count("self-test passed") == len(ha.devices())
    assert "HA_DEVICE=nonsense is wrong" in python("-m", "ha_ndarray", succeeds=False, HA_DEVICE="nonsense")


def test_device_choice(python):
    script = "import ha_ndarray as ha; print(ha.zeros(1).device.name)"
    last = ha.devices()[-1]
    assert python("-c", script, HA_DEVICE=last.name[2:].upper()) == last.name


@pytest.mark.skipif(not all(pocl.is_pocl(device.cl_device) for device in ha.devices()), reason="needs PoCL alone")
def test_no_runtime_names_the_command_that_installs_one(python):
    for arguments in (["-c", COMPUTE], ["-m", "ha_ndarray"]):
        assert "pip install pocl-binary-distribution" in python(*arguments, succeeds=False, POCL_DEVICES="none")


@pytest.mark.skipif(not pocl.is_bundled(ha.default_device().cl_device), reason="needs the bundled PoCL")
def test_no_linker_names_the_command_that_installs_one(python, tmp_path):
    assert "apt install gcc" in python("-c", COMPUTE, succeeds=False, PATH=str(tmp_path))


def test_importing_starts_nothing_and_starting_keeps_signals_and_environment(python):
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


def test_use_after_fork_raises_and_names_spawn(python):
    script = """
import os
if os.fork():
    os.wait()
else:
    try:
        (ha.arange(5) * 3).tolist()
    except ha.DeviceError as error:
        print(error, flush=True)
    os._exit(0)
"""
    assert "'spawn'" in python("-W", "ignore", "-c", COMPUTE + script)


def test_an_interrupt_never_applies_an_update_twice(python):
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


def test_exit_with_work_in_flight(python):
    assert not python("-c", "import ha_ndarray as ha\nfor n in range(20): ha.sin(ha.arange(3e6) + n).eval()")
