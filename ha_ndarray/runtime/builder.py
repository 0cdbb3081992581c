"""Compiles PoCL's programs in another process, the builder.

PoCL leaks memory and four mappings for each program that it compiles, but not for one that it loads. Builds of it that
run the system's linker also abort if anything disturbs that: an ignored SIGCHLD, a signal to the process group, a PATH
without `ld`.
"""

import os
import pickle
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import pocl, process, work_folder
from .builder_main import READY, identity
from .opencl import BuildError, DeviceError
from .pocl import startup

PROGRAMS_PER_BUILDER = 256  # which bounds what it leaks
_ATTEMPTS = 3
_MILLISECONDS_TO_DIE = 1000

# It forks first, so that it is no child for the user's `os.wait()` to wait for.
# The package is a bare one there, as importing all of it would double the time to start.
_SCRIPT = """
import os, sys
if os.name == "posix" and os.fork():
    os._exit(0)
sys.path[:] = sys.argv[2:]
sys.modules["ha_ndarray"] = package = type(sys)("ha_ndarray")
package.__path__ = sys.argv[1:2]
from ha_ndarray.runtime.builder_main import serve
serve()
"""
# As they were on import: a program may change its search paths, or its directory, before its first build.
_COMMAND = [sys.executable, "-P", "-c", _SCRIPT, str(Path(__file__).parent.parent), *filter(os.path.isabs, sys.path)]
_PATH = os.environ.get("PATH", os.defpath)
_ONE_THREAD = dict.fromkeys(["POCL_MAX_PTHREAD_COUNT", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")


class _Builder:
    def __init__(self, parent_folder: Path) -> None:
        self.programs, self.started = 0, False
        self._folder = Path(tempfile.mkdtemp(prefix="builder-", dir=parent_folder))
        environment = {"POCL_DEVICES": startup.CPU_DRIVERS} | startup.users_environment | _ONE_THREAD
        environment |= dict.fromkeys(["POCL_CACHE_DIR", "TMPDIR"], str(self._folder))
        environment["PATH"] = os.pathsep.join([_PATH, os.environ.get("PATH", os.defpath)])
        pipe = subprocess.PIPE
        with open(self._folder / "log", "wb") as log:
            self._child: Any = subprocess.Popen(
                _COMMAND, stdin=pipe, stdout=pipe, stderr=log, env=environment, start_new_session=True
            )
        _running.add(self)
        if os.name == "posix":
            self._child.wait()

    def ask(self, *request: Any) -> bytes | Exception | None:
        """None if the builder has died, or failed for want of its folder."""
        # Python's start-up files may print. Writing to a dead builder would kill a program that has SIGPIPE on.
        self.started = self.started or any(line.endswith(READY) for line in self._child.stdout)
        self.programs += 1
        if self.started and not self._has_ended(0):
            with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError):
                pickle.dump(request, self._child.stdin)
                self._child.stdin.flush()
                reply = pickle.load(self._child.stdout)
                return reply if isinstance(reply, bytes) or (self._folder / "log").exists() else None
        return None

    def _has_ended(self, milliseconds: int) -> bool:
        if sys.platform == "win32":
            return self._child.poll() is not None
        poller = select.poll()
        poller.register(self._child.stdout, select.POLLHUP)
        return bool(poller.poll(milliseconds))

    def last_words(self) -> str:
        with suppress(FileNotFoundError):
            return (self._folder / "log").read_text(errors="replace")[-2000:]
        return ""

    def hang_up(self) -> None:
        """Past the buffers, whose locks another thread may hold."""
        self._child.stdin.raw.close()
        self._child.stdout.raw.close()

    def stop(self) -> None:
        if sys.platform == "win32":
            self._child.kill()
        elif not self._has_ended(0):  # so the group's number is still its own
            with suppress(ProcessLookupError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._has_ended(_MILLISECONDS_TO_DIE)
        self.hang_up()
        shutil.rmtree(self._folder, ignore_errors=True)


_running: set[_Builder] = set()
_idle: list[_Builder] = []  # a build in a signal handler finds none here, and starts another
_unserved: set[Any] = set()  # devices for which no builder could start


def compile_source(device: Any, source: str, options: str) -> bytes | None:
    """The binary, or None if no builder serves the device. One that dies is replaced, and Ctrl-C ends the wait.

    Other runtimes run no linker, and a GPU may allow only one process. A frozen program has no Python to start.
    """
    executable = Path(_COMMAND[0] or "")
    is_python = executable.name.lower().startswith("python") and executable.exists() and not hasattr(sys, "frozen")
    if not (pocl.is_pocl(device) and is_python) or device in _unserved:
        return None
    for _ in range(_ATTEMPTS):
        folder = work_folder.prepare()
        builder, sound = _idle.pop() if _idle else _Builder(folder), False
        try:
            reply = builder.ask(identity(device), source, options)
            # If its linker fails, PoCL 7 leaves the kernel's file out, and would link it at the launch instead.
            if isinstance(reply, bytes) and b"0-0-0" in reply:
                sound = True
                return reply
            if isinstance(reply, DeviceError | MemoryError):
                sound = isinstance(reply, BuildError)
                raise reply
            log = builder.last_words()
        finally:
            if sound and builder.programs < PROGRAMS_PER_BUILDER and not _idle:
                _idle.append(builder)
            elif builder in _running:
                _running.remove(builder)
                builder.stop()
    if builder.started and not isinstance(reply, LookupError):
        raise BuildError(f"the compiler of {device.name} failed {_ATTEMPTS} times on one kernel:\n{log}", log)
    _unserved.add(device)
    return None


def _stop_all() -> None:
    _idle.clear()
    while _running:
        _running.pop().stop()


def _disown() -> None:
    """A builder ends when its input is closed, which a forked child must not hold up."""
    for builder in _running:
        builder.hang_up()


process.last_actions.append(_stop_all)
process.after_fork(_disown)
