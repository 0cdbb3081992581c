"""Compiles each signature once, and keeps its program in memory and its binary on disk."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import cachetools

from ..schedule.ir import Kernel, TapeKernel, Template
from . import builder, compiler, disk_cache, opencl, pocl, process, work_folder
from .memory import Block
from .opencl import DeviceError, cl
from .pocl import internals

MAX_PROGRAMS = 1024
_LOADING_BYTES = 8 << 20  # of address space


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
def kernel_for(
    device: Any,
    signature: Kernel | Template | TapeKernel,
    render: Callable[[], str],
    fingerprint: Callable[[], str] | None = None,
) -> Any:
    """A `fingerprint` of the code that renders a long source spares rendering it to find its binary."""
    opencl.check_process()
    source, options = cache(render), _options(device)
    key = "\n".join([device.identity, options, f"{signature} {fingerprint()}" if fingerprint else source()])
    kernel = None
    if binary := disk_cache.load(key):
        with suppress(cl.Error):
            kernel = _load(device, binary, options, signature.name)
            Counts.disk_hits += 1
    if kernel is None:
        compile_it = partial(_compile, device, source(), options)
        program, binary = device.queue.with_room(compile_it, compiler.COMPILING_BYTES)
        if isinstance(signature, TapeKernel):
            binary = internals.without_bitcode(device.cl_device, binary)
        disk_cache.store(key, binary)
        kernel = cl.Kernel(program, signature.name) if program else _load(device, binary, options, signature.name)
    Counts.misses += 1
    # NVIDIA reports 256 for kernels that run with more.
    most = kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, device.cl_device)
    if most < signature.group_size and not device.target.nvidia:
        raise DeviceError(f"{signature.name} needs groups of {signature.group_size}; {device.name} allows it {most}")
    return kernel


def tape_kernel(device: Any, signature: TapeKernel, *sources: Callable[[], str]) -> Any:
    """`kernel_for`. It is loaded again if PoCL's file of it was deleted, as PoCL cannot remake one without bitcode."""
    kernel = kernel_for(device, signature, *sources)
    if (files := getattr(kernel, "unpacked", None)) and not any(files.folder.rglob("*.so")):
        del _programs[device, signature]
        return kernel_for(device, signature, *sources)
    return kernel


def _compile(device: Any, source: str, options: str) -> tuple[Any, bytes]:
    """The program, unless it has to be loaded from its binary, and that binary."""
    if binary := builder.compile_source(device.cl_device, source, options):
        return None, binary
    if is_pocl := pocl.is_pocl(device.cl_device):
        work_folder.prepare()
    with opencl.children_spared_from_ctrl_c(), _temporary_files_placed(device):
        program, binary = compiler.compile_source(device.queue.context, device.cl_device, source, options)
    return None if is_pocl else program, binary


def _load(device: Any, binary: bytes, options: str, name: str) -> Any:
    queue, unpacked = device.queue, None
    queue.with_room(partial(compiler.require_address_space, _LOADING_BYTES), _LOADING_BYTES)
    if pocl.is_pocl(device.cl_device):
        work_folder.prepare(2 * len(binary))
        if folder := internals.unpacked_folder(device.cl_device, binary):
            unpacked = work_folder.tenancy(folder)
    kernel = cl.Kernel(compiler.load(queue.context, queue.devices, binary, options), name)
    kernel.unpacked = unpacked  # so that its files go when it does
    return kernel


def _temporary_files_placed(device: Any) -> AbstractContextManager[None]:
    """NVIDIA's compiler crashes if the temporary folder is full."""
    if device.target.nvidia and (folder := work_folder.prepare()).parent != Path(os.environ.get("TMPDIR", "/tmp")):
        return opencl.environment(TMPDIR=str(folder))
    return nullcontext()


def _options(device: Any) -> str:
    exact = device.cl_device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
    return "-cl-std=CL1.2 -w" + " -cl-fp32-correctly-rounded-divide-sqrt" * bool(exact)


# `set_arg` takes a hundred times longer to find out that it is given bytes.
_set_bytes = getattr(cl.Kernel, "_set_arg_buf", cl.Kernel.set_arg)


def set_arguments(kernel: Any, blocks: Sequence[Block], slots: Sequence[int], parameters: bytes) -> None:
    for at, slot in enumerate(slots):
        kernel.set_arg(at, blocks[slot].buffer)
    _set_bytes(kernel, len(slots), parameters)
