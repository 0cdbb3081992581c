"""The folder in which PoCL compiles, and from which it loads kernels. NVIDIA's compiler may use it too.

PoCL's own cache has no size cap, and damaged files or a full disk abort the process. So it gets a folder that
lasts for this process only, wherever there is room.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from . import disk_cache, process
from .opencl import DeviceError

NO_ROOM = "OpenCL has no folder in which it can write and run kernels. Free some space, or set TMPDIR to such a folder"
BUILD_BYTES = 1 << 20  # for the files of one build

_PREFIX = "ha_ndarray-pocl-"
_ABANDONED_SECONDS = 7 * 24 * 3600

_folders: list[Path] = []  # PoCL knows the first; each is a link to the next


def create() -> str:
    """With no room anywhere, it is a name under which PoCL cannot start; other runtimes still do."""
    process.last_actions.append(_remove)
    with suppress(DeviceError):
        _folders.append(_new_folder())
    return str(_folders[0]) if _folders else os.devnull


def exists() -> bool:
    return bool(_folders)


def prepare(nbytes: int = BUILD_BYTES) -> Path:
    """The folder, ready for a build: made again if it was deleted, and moved if its disk has filled."""
    if not _folders:
        _folders.append(_new_folder())
    folder = _folders[-1]
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not disk_cache.is_ours(folder):
        raise DeviceError(f"{folder}, where kernels are built, is gone or belongs to another user")
    if not _is_usable(folder, nbytes):
        _folders.append(_new_folder())
        shutil.copytree(folder, _folders[-1], dirs_exist_ok=True)
        shutil.rmtree(folder)
        folder.symlink_to(_folders[-1])
    return _folders[-1]


def _places() -> Iterator[Path]:
    """The cache is not the first, as it may be deleted in the middle of a build."""
    with suppress(OSError):
        yield Path(tempfile.gettempdir())
    with suppress(OSError):
        yield disk_cache.private_folder("pocl")
    yield Path("/dev/shm")


def _new_folder() -> Path:
    for place in _places():
        _remove_abandoned(place)
        if _is_usable(place, BUILD_BYTES):
            return Path(tempfile.mkdtemp(prefix=_PREFIX, dir=place))
    raise DeviceError(NO_ROOM)


def _is_usable(folder: Path, nbytes: int) -> bool:
    """Only a write shows quotas and limits on file sizes."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(nbytes))
        return not (sys.platform == "linux" and os.statvfs(folder).f_flag & os.ST_NOEXEC)
    except OSError:
        return False


def _remove_abandoned(place: Path) -> None:
    """Those of processes that were killed."""
    with suppress(OSError):
        for folder in place.glob(f"{_PREFIX}*"):
            if disk_cache.is_ours(folder) and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _remove() -> None:
    for folder in _folders:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            folder.unlink()
