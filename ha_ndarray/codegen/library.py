"""Instantiates the functions of `kernels/library` for the dtypes and lane count of one program.

A line `//: name for groups` starts a function; the most specific dtype group wins, after any with the
prefix `nvidia_` or `gpu_` that suits the device. In its text, and in
op bodies, these stand for something of the current dtype:

    $T  vector type      $S  scalar type      $M  type in memory      $L  union of $T and its lanes
    $I  signed and $U unsigned integer vectors of the same width      $N  number of lanes
    $BITS  width of $S   $K(0.1)  a literal   $name  a library function

A suffix such as `<int8>` picks another dtype, as do `<real>`, `<signed>` and `<unsigned>`.
"""

import re
from functools import cache

import numpy as np

from .. import dtypes
from ..dtypes import BOOL, FLOAT16, FLOAT64, DType
from . import templates

_HEADER = re.compile(r"^//: (\w+) for (.+)\n", re.MULTILINE)
_LITERAL = re.compile(r"\$K\(([^()]+)\)")
_PLACEHOLDER = re.compile(r"\$(\w+)(?:<(\w+)>)?")
_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}


@cache
def _functions() -> dict[tuple[str, str], str]:
    functions = {}
    for path in sorted((templates.FOLDER / "library").glob("*.cl")):
        _, *parts = _HEADER.split(path.read_text(encoding="utf-8"))
        for name, groups, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            for group in groups.split():
                assert (name, group) not in functions, f"{name} for {group} is defined twice"
                functions[name, group] = text.strip()
    return functions


def _width(dtype: DType) -> int:
    return dtypes.working(dtypes.real_part(dtype)).itemsize


def _related(dtype: DType, suffix: str | None) -> DType:
    if suffix in ("signed", "unsigned"):
        return np.dtype(f"{'i' if suffix == 'signed' else 'u'}{_width(dtype)}")
    return dtypes.real_part(dtype) if suffix == "real" else np.dtype(suffix) if suffix else dtype


class Library:
    """Collects the definitions that one program needs, each after those that it uses."""

    def __init__(self, lanes: int, gpu_shape: bool, nvidia: bool) -> None:
        self.prefixes = ["nvidia_"] * nvidia + ["gpu_"] * gpu_shape + [""]
        self.lanes = lanes
        self.uses_float64 = False
        self._definitions: dict[str, str] = {}
        self._started: set[str] = set()

    def source(self) -> str:
        return "\n\n".join(self._definitions.values())

    def define(self, name: str, text: str, dtype: DType) -> str:
        """Add the definition of `name`, unless it is there, and return the name."""
        if name not in self._started:
            self._started.add(name)
            self._definitions[name] = self.expand(text, dtype).strip()
        return name

    def function(self, name: str, dtype: DType) -> str:
        functions = _functions()
        if all((name, prefix + dtype.name) not in functions for prefix in self.prefixes):
            dtype = dtypes.working(dtype)
        for group in [prefix + group for prefix in self.prefixes for group in dtypes.groups(dtype)]:
            if (name, group) in functions:
                return self.define(f"lib_{name}_{dtype.name}", functions[name, group], dtype)
        raise NotImplementedError(f"the kernel library has no function {name} for {dtype}")

    def scalar(self, dtype: DType) -> str:
        if dtype.kind == "c":
            return self.function("scalar", dtype)
        if dtype.kind == "f":
            self.uses_float64 |= dtype == FLOAT64
            return "double" if dtype == FLOAT64 else "float"
        return "u" * (dtype.kind == "u") + _INTEGERS[dtype.itemsize]

    def vector(self, dtype: DType) -> str:
        return self.function("vector", dtype) if dtype.kind == "c" else f"{self.scalar(dtype)}{self.lanes}"

    def memory(self, dtype: DType) -> str:
        return self.scalar(stored_as(dtype))

    def expand(self, text: str, dtype: DType) -> str:
        suffix = "" if dtypes.needs_float64(dtype) else "f"
        text = _LITERAL.sub(lambda match: match[1] + suffix, text)
        return _PLACEHOLDER.sub(lambda match: self._resolve(match[1], _related(dtype, match[2])), text)

    def _resolve(self, name: str, dtype: DType) -> str:
        match name:
            case "T":
                return self.vector(dtype)
            case "S":
                return self.scalar(dtype)
            case "M":
                return self.memory(dtype)
            case "L":
                return self.function("lanes", dtype)
            case "I" | "U":
                return self.vector(_related(dtype, "signed" if name == "I" else "unsigned"))
            case "N":
                return str(self.lanes)
            case "BITS":
                return str(8 * _width(dtype))
        return self.function(name, dtype)


def stored_as(dtype: DType) -> DType:
    """The dtype whose loads and stores move `dtype`; `$decode` and `$encode` convert between the two."""
    return np.dtype("int8") if dtype == BOOL else np.dtype("uint16") if dtype == FLOAT16 else dtype
