"""The life of the hosting process: its threads, its forks and its end."""

import atexit
import ctypes
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

# Kernels, pools and nodes are shared between threads. It is re-entrant because writes evaluate.
lock = threading.RLock()
forked = False

_SECONDS_FOR_DAEMONS = 1


def keep_forever(thing: object) -> None:
    """Spare `thing` even from the interpreter's last sweep."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))


def after_fork(action: Callable[[], None]) -> None:
    if os.name == "posix":
        os.register_at_fork(after_in_child=action)


def mark_forked() -> None:
    global forked
    forked = True
    lock._at_fork_reinit()  # type: ignore[attr-defined]  # its holder may be a thread that the child lacks


def is_worker() -> bool:
    """Whether `multiprocessing` started this process."""
    return "multiprocessing" in sys.modules and sys.modules["multiprocessing"].parent_process() is not None


def was_interrupted() -> bool:
    """Whether the program is ending because of Ctrl-C."""
    return isinstance(getattr(sys, "last_exc", None), KeyboardInterrupt)


class _End:
    """Python drops the arguments of its exit handlers once all have run, and those may still use arrays."""

    def __init__(self) -> None:
        self._pid = os.getpid()

    def __del__(self) -> None:
        # A forked worker of `multiprocessing` drops its parent's handlers as it starts.
        if self._pid == os.getpid():
            with suppress(KeyboardInterrupt):
                # Never released: a daemon thread that is inside pyopencl when Python ends aborts the process.
                lock.acquire(timeout=_SECONDS_FOR_DAEMONS)
            for action in reversed(last_actions):
                with suppress(KeyboardInterrupt):
                    action()


@cache
def arrange_end(pid: int) -> None:
    """Have this process run `last_actions`. One that was forked after the import has to ask again."""
    atexit.register(id, _End())


last_actions: list[Callable[[], None]] = []  # run from the last to the first
arrange_end(os.getpid())
