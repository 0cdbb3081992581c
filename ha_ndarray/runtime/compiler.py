"""Has a device's runtime compile source, or load a binary, in this process."""

import mmap
import warnings
from contextlib import suppress
from typing import Any

from . import opencl, pocl
from .opencl import BuildError, DeviceError, cl
from .pocl import header, internals

COMPILING_BYTES = 384 << 20  # of address space; PoCL reserves 256 MB to read a file


def require_address_space(nbytes: int) -> None:
    """A runtime that runs out of memory crashes, or hands out a binary with no code in it."""
    # NumPy would ask for huge pages here, and PoCL's next allocations would take 3 MB a program.
    try:
        mmap.mmap(-1, nbytes, access=mmap.ACCESS_COPY).close()
    except OSError as error:
        raise MemoryError from error


def compile_source(context: Any, device: Any, source: str, options: str) -> tuple[Any, bytes]:
    """The program and its binary."""
    require_address_space(COMPILING_BYTES)
    program = None
    if pocl.is_bundled(device):
        with suppress(BuildError):
            program = _from_source(context, device, header.with_declarations(source), options + header.SKIP_HEADER)
    program = program or _from_source(context, device, source, options)
    return program, max(program.get_info(cl.program_info.BINARIES), key=len)


def load(context: Any, devices: list[Any], binary: bytes, options: str) -> Any:
    """The first device's binary, as a program for it and for its inline twin, if that follows."""
    binaries = [binary, *(internals.binary_for(twin, devices[0], binary) for twin in devices[1:])]
    program = _Program(context, devices, binaries)
    _build(program, options, devices)
    return program


def _from_source(context: Any, device: Any, source: str, options: str) -> Any:
    program = _Program(context, source)
    try:
        _build(program, options, [device])
    except cl.Error as error:
        if opencl.is_out_of_memory(error):
            raise MemoryError from error
        log = program.get_build_info(device, cl.program_build_info.LOG)
        if "unknown target CPU" in log:
            raise DeviceError(
                f"PoCL {device.driver_version} does not know this CPU. Install a newer one with {pocl.INSTALL_NEWEST}"
            ) from error
        raise BuildError(f"{device.name.strip()} could not build a kernel:\n{log}", log) from error
    return program


# pyopencl's public wrapper adds options from the environment, such as fast math, and warns of any line in the log.
_UNWRAPPED: Any = getattr(getattr(cl, "_cl", None), "_Program", None)
_Program = _UNWRAPPED if hasattr(_UNWRAPPED, "_build") else cl.Program


def _build(program: Any, options: str, devices: list[Any]) -> None:
    if _Program is _UNWRAPPED:
        program._build(options.encode(), devices)
    else:
        with opencl.environment(PYOPENCL_BUILD_OPTIONS=""), warnings.catch_warnings(action="ignore"):
            program.build(options, devices)
