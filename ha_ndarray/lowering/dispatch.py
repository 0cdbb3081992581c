"""Finds our function for one of NumPy's, and the namespace that the Array API standard asks for."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from ..engine import host
from ..engine.cells import Cell
from ..nesting import map_leaves

_OURS = (Cell, np.ndarray)
API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def namespace(api_version: str | None = None) -> ModuleType:
    """The package itself. It imports every layer, so it can be looked up here but not imported."""
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"Array API version {api_version!r} is not supported; choose from {', '.join(API_VERSIONS)}")
    return sys.modules[__name__.partition(".")[0]]


@cache
def counterpart(function: Callable[..., Any]) -> Callable[..., Any] | None:
    """Our function with the name, and in the submodule, of NumPy's."""
    library, *path = function.__module__.split(".")
    found: Any = namespace() if library == "numpy" else None
    for name in (*path, function.__name__):
        found = getattr(found, name, None)
    return found


@lru_cache(256)
def understands(*types: type) -> bool:
    """False if an argument is another library's array, or carries more than values, as a masked array does."""
    return all(issubclass(kind, Cell) or kind in (np.ndarray, np.memmap) for kind in types)


def has_own_ufuncs(operands: tuple[Any, ...]) -> bool:
    """Whether one is another library's array. Dask's or xarray's would be computed or lose its labels here."""
    return _has_own_ufuncs(*map(type, operands))


@lru_cache(256)
def _has_own_ufuncs(*types: type) -> bool:
    return any(not issubclass(kind, _OURS) and hasattr(kind, "__array_ufunc__") for kind in types)


class _Standing(threading.local):
    calls = 0


_standing = _Standing()


@contextmanager
def numpy_standing_in() -> Iterator[None]:
    """For a jitted function, which was written for NumPy: what we lack, NumPy does meanwhile."""
    _standing.calls += 1
    try:
        yield
    finally:
        _standing.calls -= 1


def numpy_stands_in() -> bool:
    return _standing.calls > 0


def lacking(function: Callable[..., Any], array: Cell, arguments: Any, options: dict[str, Any]) -> Any:
    """What NumPy's dispatch gets for a function that we do not have."""
    if not _standing.calls:
        return NotImplemented
    arguments, options = map_leaves(
        (arguments, options), lambda leaf: np.asarray(leaf) if isinstance(leaf, Cell) else leaf
    )
    with host.observed(function.__name__, "host", array._frame.device, array._frame.size * array._frame.dtype.itemsize):
        return function(*arguments, **options)


def refuse_name(module: str, name: str) -> NoReturn:
    """The `__getattr__` of one of our modules."""
    theirs = ".".join(["numpy", *module.split(".")[1:]])
    if name.startswith("_") or name not in dir(import_module(theirs)):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    raise AttributeError(f"{module} does not implement {theirs}.{name}; use NumPy's own, on a copy from x.numpy()")
