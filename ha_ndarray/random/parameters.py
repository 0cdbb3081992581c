"""Checks the arguments of a draw.

A parameter is a Python float, a NumPy array or one of our arrays. Each is checked where it is, so only ours wait.
"""

import math
from typing import Any

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, DType
from ..layout import Shape
from ..lowering.views import as_shape


def require(holds: Any, message: str, error: type[Exception] = ValueError) -> None:
    if not (holds if type(holds) is bool else holds.all()):
        raise error(message)


def refuse(holds: Any, message: str) -> None:
    """Unlike `require` of the opposite, this lets NaN pass."""
    if holds if type(holds) is bool else holds.any():
        raise ValueError(message)


def is_negative(value: Any) -> Any:
    """As NumPy has it for a scale or a shape: -0.0 is, and no NaN."""
    if type(value) is float:
        return value <= 0 and math.copysign(1, value) < 0
    return (value <= 0) & np.signbit(value)


def draw_shape(size: Any, *parameters: Any) -> Shape:
    shapes = [each.shape for each in parameters if type(each) not in (float, int)]
    common = np.broadcast_shapes(*shapes) if shapes else ()
    if size is None:
        return common
    shape = (size,) if type(size) is int else as_shape(size)
    if common and np.broadcast_shapes(shape, common) != shape:
        raise ValueError(f"size {shape} is not compatible with parameters of shape {common}")
    return shape


def float_dtype(dtype: Any) -> DType:
    dtype = np.dtype(dtype)
    if dtype not in (FLOAT64, FLOAT32):
        raise TypeError(f"Unsupported dtype {dtype!r}: random floats are float32 or float64")
    return dtype


def size_of_out(size: Any, dtype: DType, out: Any) -> Any:
    """The size of a draw that goes to `out`, if that is given."""
    if out is None:
        return size
    if getattr(out, "dtype", object) != dtype:
        raise TypeError(f"out must be an array of {dtype}, not {getattr(out, 'dtype', type(out).__name__)}")
    if size is not None and as_shape(size) != out.shape:
        raise ValueError("size must match out.shape when used together")
    return out.shape
