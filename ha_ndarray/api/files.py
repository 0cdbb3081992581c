"""Reading and writing NumPy's file formats. NumPy does the work, on a host copy."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np

from ..lowering.operands import on_host
from ..ndarray import Array
from .creation import asarray


def save(file: Any, arr: Any, allow_pickle: bool = True) -> None:
    """Write an array to a `.npy` file."""
    np.save(file, on_host(arr), allow_pickle)


def savez(file: Any, *args: Any, **kwds: Any) -> None:
    """Write arrays to a `.npz` file, under their keywords or else as `arr_0`, `arr_1`, ..."""
    np.savez(file, *map(on_host, args), **{name: on_host(value) for name, value in kwds.items()})


def savez_compressed(file: Any, *args: Any, **kwds: Any) -> None:
    """`savez`, compressed."""
    np.savez_compressed(file, *map(on_host, args), **{name: on_host(value) for name, value in kwds.items()})


def savetxt(fname: Any, X: Any, *args: Any, **options: Any) -> None:
    """Write a vector or a matrix as text, with the options of `numpy.savetxt`."""
    np.savetxt(fname, on_host(X), *args, **options)


class Archive(Mapping[str, Array]):
    """The arrays of an open `.npz` file. Each is read when it is asked for."""

    def __init__(self, archive: Any, device: Any) -> None:
        self._archive, self._device = archive, device
        self.files: list[str] = archive.files

    def __getitem__(self, name: str) -> Array:
        return asarray(self._archive[name], device=self._device)

    def __contains__(self, name: object) -> bool:
        return name in self._archive

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def close(self) -> None:
        self._archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def load(file: Any, mmap_mode: Any = None, allow_pickle: bool = False, *, device: Any = None) -> Any:
    """The array of a `.npy` file, or the `Archive` of a `.npz` file."""
    if mmap_mode not in (None, "r", "c"):
        raise ValueError(f"mmap_mode={mmap_mode!r} is not supported: the array is a copy, so writes miss the file")
    loaded = np.load(file, mmap_mode, allow_pickle)
    return Archive(loaded, device) if isinstance(loaded, np.lib.npyio.NpzFile) else asarray(loaded, device=device)


def loadtxt(fname: Any, *args: Any, device: Any = None, **options: Any) -> Array:
    """The numbers of a text file, with the options of `numpy.loadtxt`."""
    return asarray(np.loadtxt(fname, *args, **options), device=device)


def genfromtxt(fname: Any, *args: Any, device: Any = None, **options: Any) -> Array:
    """The numbers of a text file that may have gaps, with the options of `numpy.genfromtxt`."""
    return asarray(np.genfromtxt(fname, *args, **options), device=device)


def fromfile(
    file: Any, dtype: Any = float, count: int = -1, sep: str = "", offset: int = 0, *, device: Any = None
) -> Array:
    """The numbers of a raw binary file, or of a text file if there is a `sep`."""
    return asarray(np.fromfile(file, dtype, count, sep, offset), device=device)
