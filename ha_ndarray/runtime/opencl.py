"""pyopencl, and the guards that keep an OpenCL runtime from harming the process that hosts it."""

import ctypes
import os
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from . import process


class DeviceError(RuntimeError):
    """No OpenCL device can do what was asked. The message says how to mend that."""


class BuildError(DeviceError):
    """The compiler refused a kernel."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


@contextmanager
def environment(**values: str) -> Iterator[None]:
    """Set variables without leaving them to child processes."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def default_environment(**values: str) -> AbstractContextManager[None]:
    """Set the variables that the user has not."""
    return environment(**{name: value for name, value in values.items() if name not in os.environ})


# Its sqlite cache raises when corrupt or unwritable, and ours does the same job.
with environment(PYOPENCL_NO_CACHE="1"):
    import pyopencl

cl: Any = pyopencl
cl._PYOPENCL_NO_CACHE = True  # also if the user imported it first


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or (isinstance(error, cl.Error) and error.code in _OUT_OF_MEMORY)


_OUT_OF_MEMORY = {
    cl.status_code.MEM_OBJECT_ALLOCATION_FAILURE,
    cl.status_code.OUT_OF_RESOURCES,
    cl.status_code.OUT_OF_HOST_MEMORY,
    cl.status_code.INVALID_BUFFER_SIZE,
}


@contextmanager
def signal_handlers_kept() -> Iterator[None]:
    """LLVM-based runtimes replace the handlers of the process, Ctrl-C's among them, when they start.

    Theirs for SIGFPE stays: without it, a kernel of the user's own that divides by zero would end the process.
    """
    if os.name != "posix":
        yield
        return
    sigaction = ctypes.CDLL(None).sigaction
    saved = {number: ctypes.create_string_buffer(256) for number in range(1, 32) if number != signal.SIGFPE}
    saved = {number: action for number, action in saved.items() if sigaction(number, None, action) == 0}
    try:
        yield
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)


@contextmanager
def children_spared_from_ctrl_c() -> Iterator[None]:
    """A terminal sends it to PoCL's linker too, whose death aborts the process. Children inherit the mask."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def check_process() -> None:
    """The runtime's threads do not survive a fork, so a child that used it would hang."""
    if process.forked:
        raise DeviceError(
            "OpenCL cannot be used in a process forked after it started. Use the 'spawn' start method: "
            "multiprocessing.get_context('spawn')"
        )
