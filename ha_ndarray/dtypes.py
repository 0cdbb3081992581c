"""The supported dtypes, the groups that tables are keyed by, and scalars as kernel arguments."""

import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

DType = np.dtype[Any]

BOOL: DType = np.dtype("bool")
INT32: DType = np.dtype("int32")
INT64: DType = np.dtype("int64")
UINT8: DType = np.dtype("uint8")
UINT16: DType = np.dtype("uint16")
UINT64: DType = np.dtype("uint64")
FLOAT16: DType = np.dtype("float16")
FLOAT32: DType = np.dtype("float32")
FLOAT64: DType = np.dtype("float64")
COMPLEX64: DType = np.dtype("complex64")
COMPLEX128: DType = np.dtype("complex128")

ALL: tuple[DType, ...] = (
    BOOL,
    *(np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128),
)
_BY_KIND_AND_SIZE = {(dtype.kind, dtype.itemsize): dtype for dtype in ALL}
_GROUPS_OF_KIND = {
    "b": ("real", "any"),
    "i": ("signed", "integer", "real", "any"),
    "u": ("unsigned", "integer", "real", "any"),
    "f": ("float", "real", "any"),
    "c": ("complex", "any"),
}


def normalize(dtype: Any) -> DType:
    """The supported, native-endian dtype that `dtype` names."""
    given = np.dtype(dtype)
    try:
        return _BY_KIND_AND_SIZE[given.kind, given.itemsize]
    except KeyError:
        names = ", ".join(known.name for known in ALL)
        raise TypeError(f"ha_ndarray does not support dtype {given}; it supports {names}") from None


def cast_error(source: DType, target: DType, casting: str = "safe") -> TypeError:
    return TypeError(f"Cannot cast array data from {source!r} to {target!r} according to the rule {casting!r}")


def groups(dtype: DType) -> tuple[str, ...]:
    """The names that cover `dtype` in the op table and the kernel library, most specific first."""
    return (dtype.name, *_GROUPS_OF_KIND[dtype.kind])


def real_part(dtype: DType) -> DType:
    return _BY_KIND_AND_SIZE["f", dtype.itemsize // 2] if dtype.kind == "c" else dtype


def working(dtype: DType) -> DType:
    """The dtype that a kernel holds such values in: half is for storage only."""
    return FLOAT32 if dtype == FLOAT16 else dtype


def needs_float64(dtype: DType) -> bool:
    return real_part(dtype) == FLOAT64


def position_dtype(count: int) -> DType:
    """The narrowest dtype for positions below `count`; 32-bit lanes cost half as much."""
    return INT32 if count < 2**31 else INT64


def as_element(number: Any, dtype: DType) -> np.ndarray:
    """`number` as an assignment converts it. Unlike a cast, that refuses a float that the integers cannot hold."""
    element = np.empty((), dtype)
    element[()] = number
    return element


def pack(value: Any, dtype: DType) -> bytes:
    """`value`, converted as NumPy would, as a kernel argument."""
    if type(value) in (int, float) and dtype.kind in "iuf" and dtype != FLOAT16:
        with suppress(struct.error, OverflowError):
            return struct.pack(dtype.char, value)
    if getattr(value, "dtype", None) is dtype and dtype != FLOAT16:
        return value.tobytes()
    with np.errstate(over="ignore"):
        return np.array(value, dtype).astype(working(dtype)).tobytes()


def quick_packer(dtype: DType) -> Callable[[Any], bytes]:
    """`pack` for one dtype, ten times sooner; may raise `struct.error` or `OverflowError` where it differs."""
    if dtype.kind == "c" or dtype == FLOAT16:
        return lambda value: pack(value, dtype)
    return struct.Struct(dtype.char).pack
