"""What it takes to make PoCL, the default CPU runtime, start anywhere and run fast."""

import ctypes
import os
import re
import shutil
import struct
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from . import opencl, work_folder

_DEVICE_STRUCT_WORDS = 160
_AVX512 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
# LLVM's names for the CPUs that PoCL's builtin libraries were compiled for, and the flags that each needs.
_KNOWN_CPUS = ((b"skylake-avx512", _AVX512), (b"haswell", {"avx2", "fma", "bmi2", "f16c"}), (b"x86-64", {"sse2"}))


def is_pocl(device: Any) -> bool:
    return device.platform.name == "Portable Computing Language" and bool(device.type & opencl.cl.device_type.CPU)


def is_bundled(device: Any) -> bool:
    """Whether the device is from the `pocl-binary-distribution` wheel."""
    return is_pocl(device) and "PoCL 3.0-rc2" in device.platform.version and "RELOC" in device.platform.version


def is_inline(device: Any) -> bool:
    """Whether this is the device that runs kernels on the calling thread, 30 times sooner than its twin."""
    return is_pocl(device) and device.name.startswith(("basic-", "cpu-minimal-"))


@contextmanager
def starting() -> Iterator[None]:
    """Configure PoCL for the first call that lists devices."""
    # Read at each launch. Otherwise every new grid size is a hidden compile.
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
    # Its SIGFPE handler stays on: that makes LLVM set its own handlers now, where they are undone, not in a build.
    with (
        opencl.environment(POCL_CACHE_DIR=work_folder.create()),
        opencl.default_environment(POCL_DEVICES="pthread basic"),
        threads_limited_to(sys.maxsize),
    ):
        yield


def threads_limited_to(count: int) -> AbstractContextManager[None]:
    """If PoCL starts within this, it takes at most `count` of the cores that the process may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return opencl.default_environment(POCL_MAX_PTHREAD_COUNT=str(min(count, cores)))


def thread_ids() -> set[int]:
    return {int(task.name) for task in Path("/proc/self/task").glob("*")}


def pin_workers(workers: set[int]) -> None:
    """Give each worker one of our cores; unpinned, short kernels often run on a single core."""
    if sys.platform == "linux" and len(workers) == len(cores := sorted(os.sched_getaffinity(0))):
        for worker, core in zip(sorted(workers), cores, strict=True):
            with suppress(OSError):
                os.sched_setaffinity(worker, {core})


def name_the_cpu(device: Any) -> str:
    """Tell PoCL's compiler of a CPU that is newer than it. Returns the name given, if one was needed.

    LLVM 14 and 15 call such a CPU "generic" and then refuse to build for that, or take a Zen 4 for a Zen 3
    without AVX-512. PoCL has no setting for the name. Its device struct holds a pointer to it right after
    one to the target triple; the search reads through /proc, where a bad address is an error, not a crash.
    """
    reported = re.search(r"HSTR: .*x86_64.*-(generic|znver3)$", device.version)
    if not reported or sys.platform != "linux":
        return ""
    with suppress(OSError), open("/proc/self/mem", "rb", buffering=0) as memory:
        with open("/proc/cpuinfo") as info:
            flags = set(next(line for line in info if line.startswith("flags")).split())
        name = next(name for name, needed in _KNOWN_CPUS if needed <= flags)
        if reported[1] != "generic" and not flags >= _AVX512:
            return ""

        def text_at(address: int) -> bytes:
            try:
                return os.pread(memory.fileno(), 16, address).partition(b"\0")[0]
            except (OSError, OverflowError):
                return b""

        raw = os.pread(memory.fileno(), 8 * _DEVICE_STRUCT_WORDS, device.int_ptr)
        words = [word for (word,) in struct.iter_unpack("P", raw)]
        for at in range(1, len(words)):
            if text_at(words[at]) == reported[1].encode() and text_at(words[at - 1]).startswith(b"x86_64-"):
                strdup = ctypes.CDLL(None).strdup
                strdup.restype = ctypes.c_void_p
                ctypes.c_void_p.from_address(device.int_ptr + 8 * at).value = strdup(name)
                return name.decode()
    return ""


@cache
def check_linker() -> None:
    """The bundled PoCL links each kernel with the system's tools, and aborts the process if it cannot."""
    folder = work_folder.prepare()
    command = ["cc", "-shared", "-nostartfiles", "-o", f"{folder}/probe.so", "-lm"]
    environment = os.environ | {"TMPDIR": str(folder)}
    found = shutil.which("cc") and shutil.which("ld")
    if not found or subprocess.run(command, env=environment, capture_output=True).returncode:
        raise opencl.DeviceError(
            "PoCL needs the system linker and C library files to build kernels. Install them with "
            "`sudo apt install gcc libc6-dev` (Fedora: `sudo dnf install gcc`)"
        )


def binary_for(device: Any, binary: bytes) -> bytes:
    """A binary of one PoCL CPU device, labelled for the other: they differ only in this FNV hash of a name."""
    label = 0xCBF29CE484222325
    for byte in device.version.partition("HSTR: ")[2].encode():
        label = (label * 0x100000001B3) % 2**64 ^ byte
    return binary[:8] + struct.pack("Q", label) + binary[16:]


# Parsing the header of builtins is three quarters of a build, so we declare the few that a source uses.
SKIP_HEADER = " -D_OPENCL_H_ -D_CLANG_OPENCL_H"
_FLOAT_BUILTINS = {"fabs": 1, "sqrt": 1, "floor": 1, "ceil": 1, "trunc": 1, "rint": 1, "fma": 3}
_OTHER_BUILTINS = """
size_t get_global_id(uint) {0}; size_t get_local_id(uint) {0}; size_t get_group_id(uint) {0};
void barrier(cl_mem_fence_flags) {0} __attribute__((convergent));
uint atomic_inc(volatile __local uint *) {0}; uint atomic_or(volatile __local uint *, uint) {0};
uint atomic_add(volatile __local uint *, uint) {0}; uint atomic_add(volatile __global uint *, uint) {0};
uint atomic_max(volatile __local uint *, uint) {0}; uint atomic_max(volatile __global uint *, uint) {0};
int atomic_max(volatile __global int *, int) {0}; uint popcount(uint) {0};
ulong4 upsample(uint4, uint4) {0}; ulong8 upsample(uint8, uint8) {0};
"""


def with_declarations(source: str) -> str:
    """`source`, made to build under `SKIP_HEADER` if it needs no other builtins than these."""
    overloadable = "__attribute__((overloadable))"
    lines = [_OTHER_BUILTINS.format(overloadable)]
    types = sorted({"float", *re.findall(r"\b(?:float|double)\d*\b", source)})
    for name, arity in _FLOAT_BUILTINS.items():
        if f"{name}(" in source:
            lines += [f"{type_} {name}({', '.join([type_] * arity)}) {overloadable};" for type_ in types]
    for type_ in sorted(set(re.findall(r"\bconvert_([a-z]+\d+)\(", source))):
        lines.append(f"#undef convert_{type_}\n#define convert_{type_}(x) __builtin_convertvector(x, {type_})")
    return "\n".join([*lines, "#line 1", source])
