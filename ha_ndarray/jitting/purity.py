"""Which library code is known to have no effects, and to depend on nothing but its arguments."""

import builtins
from collections.abc import Set
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"cmath", "functools", "ha_ndarray", "itertools", "math", "numpy", "operator", "collections", "typing"}
TRAPS = frozenset({"raise", "call", "log"})
_RANDOM = "it draws random numbers"
_OUTSIDE = """
    __dict__ __getattribute__ __globals__ attrgetter methodcaller format_map
    default_device dump explain from_dlpack from_pyopencl fromfile genfromtxt get_printoptions load loadtxt memmap
    profile save savetxt savez savez_compressed set_default_device set_printoptions seterr Stream to_pyopencl tofile
"""
_IMPURE_NAMES = {"random": _RANDOM} | {name: f"it uses {name}" for name in _OUTSIDE.split()}
_REVEALING = """
    asanyarray asarray ascontiguousarray asfortranarray base ctypes data flags isinstance isscalar ndarray require type
"""
_PURE_BUILTINS = """
    abs all any callable divmod format isinstance issubclass iter len max min next pow repr round sorted sum
"""


def library_of(value: Any) -> str | None:
    """The module that a module, function or class comes from, if that is one of the known libraries."""
    name: Any = None
    if isinstance(value, ModuleType):
        name = value.__name__
    elif isinstance(value, FunctionType):
        name = value.__globals__.get("__name__")  # `functools.wraps` falsifies `__module__`
    elif isinstance(value, np.ufunc):
        name = "numpy" if any("O" not in loop for loop in value.types) else None  # else it is from `frompyfunc`
    elif isinstance(value, (type, BuiltinFunctionType, type(np.sum))):
        name = getattr(value, "__module__", None)
    return name if isinstance(name, str) and name.partition(".")[0].lstrip("_") in _LIBRARIES else None


def objection_to(value: Any) -> str | None:
    """Why a known library's module, function or class cannot be replayed."""
    parts = [*(library_of(value) or "").split("."), getattr(value, "__name__", "")]
    return next(filter(None, map(objection_to_name, parts)), None)


def objection_to_name(name: str) -> str | None:
    return _IMPURE_NAMES.get(name)


def tells_numpy_apart(mentions: set[str]) -> bool:
    """Whether code with these names could tell one of our arrays from the NumPy array that it stands for."""
    return not mentions.isdisjoint(_REVEALING.split())


def traps_float_errors(mentions: Set[str] = frozenset()) -> bool:
    """Whether NumPy is told, now or by code with these names, to act on what kernels cannot report."""
    return not TRAPS.isdisjoint(np.geterr().values()) or ("errstate" in mentions and not TRAPS.isdisjoint(mentions))


def is_pure_builtin(value: Any) -> bool:
    name = getattr(value, "__name__", "")
    return getattr(builtins, name, None) is value and (isinstance(value, type) or name in _PURE_BUILTINS.split())
