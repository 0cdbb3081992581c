"""Compiled binaries on disk. The cache is disposable: whatever goes wrong with it costs only a rebuild."""

import hashlib
import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

MAX_BYTES = 512 << 20
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_WRITES_PER_TRIM = 32

_writes = 0


def is_ours(folder: Path) -> bool:
    """Whether it exists, and no other user can write to it."""
    try:
        status = folder.stat()
    except OSError:
        return False
    return os.name != "posix" or (status.st_uid in (os.getuid(), 0) and not status.st_mode & 0o022)


def root_folder() -> Path:
    return Path(os.environ.get("HA_CACHE_DIR") or platformdirs.user_cache_dir("ha_ndarray", appauthor=False))


def private_folder(name: str) -> Path:
    """A folder of the cache. Raises OSError if others can write to it, as its files are run as code."""
    root = root_folder()
    folder = root / name
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    # Whoever can write to the root can swap the folder, unless it is sticky, as /tmp is.
    if not (is_ours(folder) and (is_ours(root) or root.stat().st_mode & stat.S_ISVTX)):
        raise PermissionError(f"other users can write to {folder}")
    return folder


def _path(key: str) -> Path:
    return private_folder("programs") / hashlib.sha256(key.encode()).hexdigest()


def _checksum(key: str, binary: bytes) -> bytes:
    return hashlib.sha256(key.encode() + binary).digest()


def load(key: str) -> bytes | None:
    """The checksum matters: runtimes crash on a damaged binary."""
    with suppress(OSError):
        path = _path(key)
        content = path.read_bytes()
        checksum, binary = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if _checksum(key, binary) == checksum:
            with suppress(OSError):
                path.touch()
            return binary
    return None


def store(key: str, binary: bytes) -> None:
    global _writes
    with suppress(OSError):
        path = _path(key)
        handle, partial = tempfile.mkstemp(dir=path.parent)
        try:
            with open(handle, "wb") as file:
                file.write(_checksum(key, binary) + binary)
            os.replace(partial, path)
        finally:
            Path(partial).unlink(missing_ok=True)
        if _writes % _WRITES_PER_TRIM == 0:
            _trim(path.parent)
        _writes += 1


def _trim(folder: Path) -> None:
    """Remove the least recently used files beyond the size cap."""
    files = sorted(((path.stat(), path) for path in folder.iterdir()), key=lambda file: -file[0].st_mtime)
    total = 0
    for status, path in files:
        total += status.st_size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
