"""Compiles each signature once, and keeps its program in memory and its binary on disk."""

import mmap
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import cachetools

from ..schedule.ir import Kernel, Template
from . import disk_cache, opencl, pocl, process, work_folder
from .device import Device
from .memory import Block
from .opencl import BuildError, DeviceError, cl

MAX_PROGRAMS = 1024
_LOADING_BYTES, _COMPILING_BYTES = 8 << 20, 384 << 20  # of address space; PoCL reserves 256 MB to read a file


class CacheInfo(NamedTuple):
    hits: int  # launches of a program that was in memory
    misses: int  # programs that were not; each was loaded from disk or compiled
    disk_hits: int  # misses that were loaded from disk
    currsize: int
    maxsize: int


class Counts:
    launches = 0
    misses = 0
    disk_hits = 0


_programs: cachetools.LRUCache[Any, Any] = cachetools.LRUCache(MAX_PROGRAMS)
process.keep_forever(_programs)  # to release one at exit, NVIDIA's driver waits for its kernels


def cache_info() -> CacheInfo:
    """Statistics of the program cache. `misses - disk_hits` programs were compiled."""
    hits = max(0, Counts.launches - Counts.misses)
    return CacheInfo(hits, Counts.misses, Counts.disk_hits, len(_programs), MAX_PROGRAMS)


@cachetools.cached(_programs, key=lambda device, signature, *_: (device, signature), condition=threading.Condition())
def kernel_for(device: Device, signature: Kernel | Template, render: Callable[[], str]) -> Any:
    opencl.check_process()
    source, options = render(), _options(device)
    key = "\n".join([device.identity, options, source])
    program = None
    if binary := disk_cache.load(key):
        _make_room(device, _LOADING_BYTES, 2 * len(binary))
        with suppress(cl.Error):
            program = _load(device, binary, options)
            Counts.disk_hits += 1
    if program is None:
        _make_room(device, _COMPILING_BYTES, work_folder.BUILD_BYTES)
        with opencl.children_spared_from_ctrl_c(), _temporary_files_placed(device):
            program = _compile(device, source, options)
            binary = max(program.get_info(cl.program_info.BINARIES), key=len)
        disk_cache.store(key, binary)
        if len(device.queue.devices) > 1:
            program = _load(device, binary, options)
    Counts.misses += 1
    kernel = cl.Kernel(program, signature.name)
    # NVIDIA reports 256 for kernels that run with more.
    most = kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, device.cl_device)
    if most < signature.group_size and not device.target.nvidia:
        raise DeviceError(f"{signature.name} needs groups of {signature.group_size}; {device.name} allows it {most}")
    return kernel


def _make_room(device: Device, nbytes: int, file_bytes: int) -> None:
    """A compiler that runs out of memory or disk crashes, or hands out a binary with no code in it."""

    def reserve() -> None:
        # NumPy would ask for huge pages here, and PoCL's next allocations would take 3 MB a program.
        try:
            mmap.mmap(-1, nbytes, access=mmap.ACCESS_COPY).close()
        except OSError as error:
            raise MemoryError from error

    device.queue.with_room(reserve, nbytes)
    if pocl.is_pocl(device.cl_device):
        work_folder.prepare(file_bytes)


def _temporary_files_placed(device: Device) -> AbstractContextManager[None]:
    """NVIDIA's compiler crashes if the temporary folder is full."""
    if device.target.nvidia and (folder := work_folder.prepare()).parent != Path(os.environ.get("TMPDIR", "/tmp")):
        return opencl.environment(TMPDIR=str(folder))
    return nullcontext()


def _options(device: Device) -> str:
    exact = device.cl_device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
    return "-cl-std=CL1.2 -w" + " -cl-fp32-correctly-rounded-divide-sqrt" * bool(exact)


def _load(device: Device, binary: bytes, options: str) -> Any:
    devices = device.queue.devices
    binaries = [binary, *(pocl.binary_for(twin, binary) for twin in devices[1:])]
    return _build(cl._cl._Program(device.queue.context, devices, binaries), options, devices)


def _compile(device: Device, source: str, options: str) -> Any:
    context, main = device.queue.context, device.cl_device
    if pocl.is_bundled(main):
        pocl.check_linker()
        with suppress(cl.Error):
            return _build(cl._cl._Program(context, pocl.with_declarations(source)), options + pocl.SKIP_HEADER, [main])
    program = cl._cl._Program(context, source)
    try:
        return _build(program, options, [main])
    except cl.Error as error:
        log = program.get_build_info(main, cl.program_build_info.LOG)
        if "unknown target CPU" in log:
            raise DeviceError(
                f"{device.runtime} does not know this CPU. Install a newer one with `conda install -c conda-forge pocl`"
            ) from error
        refusal = BuildError(f"{device.name} could not build a kernel:\n{log}")
        refusal.log = log
        raise refusal from error


def _build(program: Any, options: str, devices: list[Any]) -> Any:
    """Below pyopencl's wrapper, which adds a cache of its own and warns of any line in the build log."""
    program._build(options.encode(), devices)
    return program


def set_arguments(kernel: Any, blocks: Sequence[Block], slots: Sequence[int], parameters: bytes) -> None:
    for at, slot in enumerate(slots):
        kernel.set_arg(at, blocks[slot].buffer)
    # `set_arg` takes a hundred times longer to find out that these are bytes.
    kernel._set_arg_buf(len(slots), parameters)
