"""Compiles PoCL's programs in a child process, the builder.

PoCL aborts its process if anything disturbs its linker: an ignored SIGCHLD, a signal to the process group, a PATH
without `ld`. It also leaks memory and four mappings for each program that it compiles, but not for one that it loads.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import pocl, process, work_folder
from .builder_main import READY, identity
from .opencl import BuildError
from .pocl import startup

PROGRAMS_PER_BUILDER = 256  # which bounds what it leaks
_ATTEMPTS = 3

# The package is a bare one there, as importing all of it would double the time to start.
_SCRIPT = """
import sys
sys.path[:] = sys.argv[2:]
sys.modules["ha_ndarray"] = package = type(sys)("ha_ndarray")
package.__path__ = sys.argv[1:2]
from ha_ndarray.runtime.builder_main import serve
serve()
"""
_PACKAGE = str(Path(__file__).parent.parent)
# As they were on import: a program may change its directory or its search paths before its first build.
_COMMAND = [sys.executable, "-P", "-c", _SCRIPT, *map(os.path.abspath, [_PACKAGE, *sys.path])]
_PATH = os.environ.get("PATH", os.defpath)
_ONE_THREAD = dict.fromkeys(["POCL_MAX_PTHREAD_COUNT", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")


class _Builder:
    def __init__(self) -> None:
        self.programs = 0
        self._folder = Path(tempfile.mkdtemp(prefix="builder-", dir=work_folder.prepare()))
        environment = {"POCL_DEVICES": startup.CPU_DRIVERS} | startup.users_environment | _ONE_THREAD
        environment |= dict.fromkeys(["POCL_CACHE_DIR", "TMPDIR"], str(self._folder))
        environment["PATH"] = os.pathsep.join([_PATH, os.environ.get("PATH", os.defpath)])
        pipe = subprocess.PIPE
        with open(self._folder / "log", "wb") as log:
            self._child: Any = subprocess.Popen(
                _COMMAND, stdin=pipe, stdout=pipe, stderr=log, env=environment, start_new_session=True
            )

    def ask(self, *request: Any) -> bytes | Exception | None:
        """None if the builder has died, or failed for want of its folder."""
        # Python's start-up files may print. Writing to a dead child would kill a program that has SIGPIPE on.
        ready = self.programs or any(line.endswith(READY) for line in self._child.stdout)
        self.programs += 1
        if ready and self._child.poll() is None:
            with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
                pickle.dump(request, self._child.stdin)
                self._child.stdin.flush()
                reply = pickle.load(self._child.stdout)
                return reply if isinstance(reply, bytes) or (self._folder / "log").exists() else None
        return None

    def last_words(self) -> str:
        with suppress(OSError):
            return (self._folder / "log").read_text(errors="replace")[-2000:]
        return ""

    def hang_up(self) -> None:
        """Past the buffers, whose locks another thread may hold."""
        self._child.stdin.raw.close()
        self._child.stdout.raw.close()

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()
        self.hang_up()
        shutil.rmtree(self._folder, ignore_errors=True)


_lock = threading.Lock()
_running: list[_Builder] = []  # at most one


def serves(device: Any) -> bool:
    """Other runtimes run no linker, and a GPU may allow only one process. A frozen program has no Python to start."""
    is_python = Path(_COMMAND[0] or "").name.lower().startswith("python") and not hasattr(sys, "frozen")
    return pocl.is_pocl(device) and is_python


def compile_source(device: Any, source: str, options: str) -> bytes:
    """The binary. A builder that dies is replaced, and Ctrl-C ends the wait."""
    with _lock:
        for _ in range(_ATTEMPTS):
            work_folder.prepare()
            if not _running:
                _running.append(_Builder())
            builder, sound = _running[0], False
            try:
                reply = builder.ask(identity(device), source, options)
                # If its linker fails, PoCL 7 leaves the kernel's file out, and would link it at the launch instead.
                if isinstance(reply, bytes) and b"0-0-0" in reply:
                    sound = True
                    return reply
                if isinstance(reply, Exception):
                    sound = isinstance(reply, BuildError)
                    raise reply
                log = builder.last_words()
            finally:
                if not sound or builder.programs >= PROGRAMS_PER_BUILDER:
                    _stop()
    raise BuildError(f"the compiler of {device.name} failed {_ATTEMPTS} times on one kernel:\n{log}", log)


def _stop() -> None:
    while _running:
        _running.pop().stop()


def _disown() -> None:
    """A builder ends when its input is closed, which a forked child must not hold up."""
    for builder in _running:
        builder.hang_up()
        process.keep_forever(builder)


process.last_actions.append(_stop)
process.after_fork(_disown)
