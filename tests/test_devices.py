"""Finding devices, choosing among them, and what the user is told when none will do."""

import importlib
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from processes import COMPUTE, on_linux, on_pocl_alone, python

import ha_ndarray as ha
from ha_ndarray.runtime import discovery, pocl
from ha_ndarray.runtime.opencl import cl

CONDA = "conda install -c conda-forge pyopencl pocl"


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
        report = python(*arguments, status=1, POCL_DEVICES="none")
        assert "pip install pocl-binary-distribution" in report
        assert CONDA in report


@pytest.mark.skipif(not pocl.is_bundled(ha.default_device().cl_device), reason="needs the bundled PoCL")
def test_the_bundled_runtime_needs_no_compiler_or_linker(tmp_path):
    python("-c", COMPUTE, PATH=str(tmp_path), HA_CACHE_DIR=str(tmp_path))


def fake_device(name, kind, unified=True, language="OpenCL C 1.2 ", units=8, float64=True, platform="the same name"):
    return SimpleNamespace(
        name=name,
        type=getattr(cl.device_type, kind),
        platform=SimpleNamespace(name=platform),
        host_unified_memory=unified,
        opencl_c_version=language,
        max_compute_units=units,
        extensions="cl_khr_icd" + " cl_khr_fp64" * float64,
        available=True,
        compiler_available=True,
    )


def test_choosing_among_other_vendors_devices():
    listed = [
        fake_device("emulator", "ACCELERATOR", units=64),
        fake_device("single precision", "GPU", unified=False, units=512, float64=False),
        fake_device("through PoCL", "GPU", unified=False, platform=pocl.PLATFORM),
        fake_device("cpu", "CPU", language="OpenCL C 3.0"),
        fake_device("integrated", "GPU", units=96),
        fake_device("old", "GPU", unified=False, language="OpenCL C 1.1 "),
        fake_device("discrete", "GPU", unified=False),
    ]
    ranked = sorted(filter(discovery._is_capable, listed), key=discovery._preference, reverse=True)
    names = ["discrete", "integrated", "cpu", "through PoCL", "single precision", "emulator"]
    assert [each.name for each in ranked] == names


def test_a_device_without_float64_names_both_ways_out(device_without_float64):
    with pytest.raises(TypeError, match=r"dtype='float32'.*HA_DEVICE=cpu"):
        ha.zeros(3)
    assert ha.zeros(3, dtype="float32").tolist() == [0, 0, 0]


def test_a_machine_with_only_such_a_gpu_is_told_what_to_install(device_without_float64, monkeypatch, capsys):
    monkeypatch.setattr(device_without_float64, "kind", "gpu")
    monkeypatch.setattr(discovery, "_devices", [device_without_float64])
    with pytest.raises(ValueError, match=CONDA):
        ha.set_default_device("cpu")
    assert importlib.import_module("ha_ndarray.__main__").main() == 0
    assert CONDA in capsys.readouterr().out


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


@pytest.mark.parametrize(
    ("name", "inline"),
    [("cpu-minimal", True), ("basic", True), ("cpu-minimal-znver3-EPYC", True), ("cpu", False), ("pthread-M1", False)],
)
def test_the_inline_device_is_known_with_or_without_the_cpus_model(name, inline):
    assert pocl.is_inline(fake_device(name, "CPU", platform=pocl.PLATFORM)) == inline


@pytest.mark.skipif(not any(pocl.is_pocl(each.cl_device) for each in ha.devices()), reason="needs PoCL")
@on_linux
def test_each_worker_has_a_core_of_its_own():
    script = """
import os
masks = [os.sched_getaffinity(int(thread)) for thread in os.listdir("/proc/self/task")]
assert os.sched_getaffinity(0) == set(CORES)
print(sorted(core for mask in masks if len(mask) == 1 for core in mask))
"""
    cores = sorted(os.sched_getaffinity(0))
    probe = f"import os; os.sched_setaffinity(0, {cores[:1]}); print(len(os.sched_getaffinity(0)))"
    if len(cores) == 1 or python("-c", probe) != "1":
        pytest.skip("needs several cores, and a kernel that heeds affinity")
    runtimes = sum(pocl.is_pocl(each.cl_device) for each in ha.devices())
    assert python("-c", f"CORES = {cores}\n" + COMPUTE + script) == str(sorted(cores * runtimes))


@on_linux
@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(("status", "words"), [(0, 3), (100, 0)])
def test_pocl_is_asked_for_each_gpu(tmp_path, status, words):
    """With a stand-in for NVIDIA's driver, which either has three GPUs or fails to start."""
    code = f"int cuInit(int flags) {{ return {status}; }} int cuDeviceGetCount(int *n) {{ *n = 3; return 0; }}"
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-o", tmp_path / "libcuda.so.1", "-"]
    subprocess.run(command, input=code, text=True, check=True)
    script = """
import os
from ha_ndarray.runtime.pocl import startup
with startup.starting():
    print(os.environ["POCL_DEVICES"])
"""
    drivers = python("-c", script, LD_LIBRARY_PATH=str(tmp_path)).split()
    assert drivers.count("cuda") == words
    assert {"pthread", "basic", "level0"} <= set(drivers)


@on_pocl_alone
def test_the_private_structures_of_an_untested_pocl_are_left_alone():
    """The program comes from the disk cache or the builder, neither of which knows that the version is untested."""
    script = """
import ctypes, ha_ndarray as ha
from ha_ndarray.runtime.pocl import internals
def refuse(*arguments):
    raise AssertionError
internals.TESTED_VERSIONS.clear()
internals._read = internals.struct = refuse
device = ha.default_device()
assert len({each.version for each in device.queue.devices}) == 1
limit = device.cl_device.max_mem_alloc_size
if limit < device.cl_device.global_mem_size:
    try:
        ha.ones(limit + 1, "uint8").eval()
    except MemoryError as error:
        assert CONDA in str(error)
    else:
        raise AssertionError
"""
    if "PoCL 3.1" in ha.default_device().identity and ha.default_device()._compiler_cpu:
        pytest.skip("this PoCL runs nothing on this CPU unless it is patched")
    python("-c", f"CONDA = {CONDA!r}" + script + COMPUTE)


@pytest.mark.skipif(ha.default_device().cl_device.driver_version != "3.0-rc2", reason="needs an old PoCL")
@pytest.mark.parametrize("renamed", [True, False])
def test_a_cpu_that_the_compiler_does_not_know(tmp_path, renamed):
    """PoCL's record of the CPU is overwritten with what LLVM reports for one newer than itself."""
    script = """
import ctypes, sys, types
sys.frozen = True  # so that it builds in this process
import ha_ndarray as ha
from ha_ndarray.runtime.pocl import internals
device, generic = ha.default_device().cl_device, ctypes.create_string_buffer(b"generic")
fields = internals._fields(device)
triple = next(at for at, field in enumerate(fields) if internals._read(field.value, 7) == b"x86_64-")
fields[triple + 1].value = ctypes.addressof(generic)
seen = types.SimpleNamespace(driver_version=device.driver_version, int_ptr=device.int_ptr)
seen.version = "HSTR: x86_64-generic"
assert not RENAMED or internals.name_the_cpu(seen)
"""
    report = python(
        "-c", f"RENAMED = {renamed}" + script + COMPUTE, status=int(not renamed), HA_CACHE_DIR=str(tmp_path)
    )
    assert renamed or CONDA in report
