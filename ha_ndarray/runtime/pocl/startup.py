"""Starts PoCL with the devices and the threads that we need."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import cycle
from pathlib import Path

from .. import opencl, work_folder

CPU_DRIVERS = "pthread basic"
_MOST_LEVEL_ZERO_DEVICES = 16

users_environment: dict[str, str] = {}  # as it was when PoCL started


@contextmanager
def starting() -> Iterator[None]:
    """Configure PoCL for the first call that lists devices."""
    # Read at each launch. Otherwise every new grid size is a hidden compile.
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
    users_environment.update(os.environ)
    # Its SIGFPE handler stays on, which also makes LLVM set its own handlers now, where they are undone.
    with (
        opencl.environment(POCL_CACHE_DIR=work_folder.create()),
        opencl.default_environment(POCL_DEVICES=_drivers()),
        threads_limited_to(sys.maxsize),
    ):
        yield


def _drivers() -> str:
    """To get the inline device we must name every device that we want, GPUs too, with a word for each.

    PoCL ignores the words for drivers that it lacks. It aborts if given too many for CUDA, but not for Level Zero.
    """
    return CPU_DRIVERS + " cuda" * _cuda_devices() + " level0" * _MOST_LEVEL_ZERO_DEVICES


def _cuda_devices() -> int:
    count = ctypes.c_int()
    with suppress(OSError):
        cuda = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
        if cuda.cuInit(0) == 0:
            cuda.cuDeviceGetCount(ctypes.byref(count))
    return count.value


def threads_limited_to(count: int) -> AbstractContextManager[None]:
    """If PoCL starts within this, it takes at most `count` of the cores that the process may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return opencl.default_environment(POCL_MAX_PTHREAD_COUNT=str(min(count, cores)))


def thread_ids() -> set[int]:
    return {int(task.name) for task in Path("/proc/self/task").glob("*")}


def pin_workers(started: set[int], count: int) -> None:
    """Give each of `count` workers one of our cores; unpinned, short kernels often run on a single core.

    Each PoCL's workers are consecutive among the threads that were `started`. Version 7 starts another before them.
    """
    if sys.platform != "linux" or count != len(cores := sorted(os.sched_getaffinity(0))):
        return
    with suppress(OSError):
        # A thread has the name of the one that started it, unless it chose another, as those of GPU drivers do.
        others = started - {thread.native_id for thread in threading.enumerate()}
        our_name = _name_of(threading.get_native_id())
        unnamed = [each for each in sorted(others) if _name_of(each) == our_name]
        for worker, core in zip(unnamed[len(unnamed) % count :], cycle(cores)):
            os.sched_setaffinity(worker, {core})
            # Or the worker that shares the caller's core would stop it, to take work that an idle core could do.
            os.sched_setscheduler(worker, os.SCHED_BATCH, os.sched_param(0))


def _name_of(thread: int) -> bytes:
    return Path(f"/proc/self/task/{thread}/comm").read_bytes()
