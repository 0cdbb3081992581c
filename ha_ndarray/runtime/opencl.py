"""pyopencl, and the guards that keep an OpenCL runtime from harming the process that hosts it."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class DeviceError(RuntimeError):
    """No OpenCL device can do what was asked. The message says how to mend that."""


@contextmanager
def default_environment(**values: str) -> Iterator[None]:
    """Set the variables that the user has not, without leaving them to child processes."""
    added = values.keys() - os.environ.keys()
    os.environ.update({name: values[name] for name in added})
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


# Its sqlite cache raises when corrupt or unwritable, and ours does the same job.
with default_environment(PYOPENCL_NO_CACHE="1"):
    import pyopencl
    import pyopencl.invoker  # it would be loaded with the first kernel, and under the user's settings

cl: Any = pyopencl


@contextmanager
def signal_handlers_kept() -> Iterator[None]:
    """LLVM-based runtimes replace the handlers of the process, Ctrl-C's among them, when they start."""
    if os.name != "posix":
        yield
        return
    sigaction = ctypes.CDLL(None).sigaction
    saved = {number: ctypes.create_string_buffer(256) for number in range(1, 32)}
    saved = {number: action for number, action in saved.items() if sigaction(number, None, action) == 0}
    try:
        yield
    finally:
        for number, action in saved.items():
            sigaction(number, action, None)


forked = False


def refuse_after_fork() -> None:
    """The runtime's threads do not survive a fork, so a child that used it would hang."""

    def mark() -> None:
        global forked
        forked = True

    if os.name == "posix":
        os.register_at_fork(after_in_child=mark)


def check_process() -> None:
    if forked:
        raise DeviceError(
            "OpenCL cannot be used in a process forked after it started. Use the 'spawn' start method: "
            "multiprocessing.get_context('spawn')"
        )
