"""The folder in which PoCL compiles, and from which it loads kernels. NVIDIA's compiler may use it too.

PoCL's own cache has no size cap, and damaged files or a full disk abort the process. So it gets a folder that
lasts for this process only, wherever there is room. The process holds a lock on it, so that others can tell, and
remove, the folders of those that were killed or ended without their exit handlers.
"""

import os
import platform
import shutil
import sys
import tempfile
import time
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from . import disk_cache, process
from .opencl import DeviceError

if sys.platform != "win32":
    import fcntl

NO_ROOM = "OpenCL has no folder in which it can write and run kernels. Free some space, or set TMPDIR to such a folder"
BUILD_BYTES = 1 << 20  # for the files of one build

_ANY_PREFIX = "ha_ndarray-pocl-"
# Machines that share a disk do not see each other's locks on folders, so theirs are judged by age.
_PREFIX = f"{_ANY_PREFIX}{zlib.crc32(platform.node().encode()):08x}-"
_ABANDONED_SECONDS = 7 * 24 * 3600

_folders: list[Path] = []  # PoCL knows the first; each is a link to the next
_locked: set[tuple[int, int]] = set()  # their disks and inodes


class _Tenancy:
    """A part of the folder is removed when the last reference to this goes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder


_tenancies: weakref.WeakValueDictionary[str, _Tenancy] = weakref.WeakValueDictionary()


def create() -> str:
    """With no room anywhere, it is a name under which PoCL cannot start; other runtimes still do."""
    with suppress(DeviceError):
        _folders.append(_new_folder())
    return str(_folders[0]) if _folders else os.devnull


def tenancy(name: str) -> object:
    """An object whose holders keep the part of the folder with this name from being removed."""
    if not (held := _tenancies.get(name)):
        held = _tenancies[name] = _Tenancy(_folders[0] / name)
        weakref.finalize(held, _vacate, name).atexit = False
    return held


def _vacate(name: str) -> None:
    if not process.forked:  # the folder is the parent's
        _remove(_folders[0] / name)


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
    _lock(folder)
    if not _is_usable(folder, nbytes):
        _folders.append(_new_folder())
        shutil.copytree(folder, _folders[-1], dirs_exist_ok=True)
        shutil.rmtree(folder)
        folder.symlink_to(_folders[-1])
    return _folders[-1]


def _places(cache: Callable[[str], Path]) -> Iterator[Path]:
    """The cache is not the first, as it may be deleted in the middle of a build."""
    with suppress(OSError):
        yield Path(tempfile.gettempdir())
    with suppress(OSError):
        yield cache("pocl")
    yield Path("/dev/shm")


def _new_folder() -> Path:
    _remove_abandoned()
    for place in _places(disk_cache.private_folder):
        while _is_usable(place, BUILD_BYTES):
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=place))
            _lock(folder)
            if folder.exists():  # or another process took it for abandoned just before the lock
                return folder
    raise DeviceError(NO_ROOM)


def _lock(folder: Path) -> None:
    """Until the process ends. Where there are no locks, no folder counts as abandoned."""
    with suppress(OSError):
        status = folder.stat()
        if sys.platform != "win32" and (status.st_dev, status.st_ino) not in _locked:
            handle = os.open(folder, os.O_RDONLY)
            _locked.add((status.st_dev, status.st_ino))
            fcntl.flock(handle, fcntl.LOCK_SH)


def _is_usable(folder: Path, nbytes: int) -> bool:
    """Only a write shows quotas and limits on file sizes."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(nbytes))
        return not (sys.platform == "linux" and os.statvfs(folder).f_flag & os.ST_NOEXEC)
    except OSError:
        return False


def _remove_abandoned() -> None:
    for place in _places(disk_cache.root_folder().joinpath):
        with suppress(OSError):
            for folder in place.glob(f"{_ANY_PREFIX}*"):
                with suppress(OSError):
                    _remove_if_abandoned(folder)


def _remove_if_abandoned(folder: Path) -> None:
    if not folder.exists():  # a link to one that is gone
        folder.unlink()
    elif not disk_cache.is_ours(folder):
        return
    elif sys.platform == "win32" or not folder.name.startswith(_PREFIX):
        if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
            _remove(folder)
    else:
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove(folder)
        finally:
            os.close(handle)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.unlink()


def _remove_all() -> None:
    """Ours, and those that our workers left, as they do when a pool terminates them."""
    for folder in _folders:
        _remove(folder)
    _remove_abandoned()


process.last_actions.append(_remove_all)
