"""The builder process: answers each request on its standard input with a binary or an error. See `builder.py`."""

import os
import pickle
import signal
import sys
from contextlib import suppress
from functools import cache
from typing import Any

from . import compiler
from .opencl import DeviceError, cl
from .pocl import PLATFORM, internals

READY = b"the builder is ready\n"


def identity(device: Any) -> tuple[str, ...]:
    """What names a device in another process."""
    return device.platform.version, device.name


def serve() -> None:
    if os.name == "posix":
        # Both are inherited. PoCL aborts if it cannot wait for its linker.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
    replies = open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)  # for whatever the compiler prints
    with suppress(EOFError, BrokenPipeError):
        replies.write(READY)
        while True:
            replies.flush()
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), replies)
    os._exit(0)


def _answer(wanted: tuple[str, ...], source: str, options: str) -> bytes | Exception:
    if not (context := _context(wanted)):
        return LookupError(wanted)
    try:
        return compiler.compile_source(context, context.devices[0], source, options)[1]
    except (DeviceError, MemoryError) as error:
        return error


@cache
def _context(wanted: tuple[str, ...]) -> Any:
    with suppress(cl.Error):
        for platform in cl.get_platforms():
            for device in platform.get_devices() if (platform.name, platform.version) == (PLATFORM, wanted[0]) else ():
                if identity(device) == wanted:
                    internals.name_the_cpu(device)
                    return cl.Context([device])
    return None
