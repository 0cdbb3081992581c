"""Data type functions. The dtypes themselves are NumPy's."""

from typing import Any

import numpy as np

from ..engine.cells import is_scalar
from ..ndarray import Array
from .arguments import as_array


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, Array) else value


def astype(x: Any, dtype: Any, /, *, copy: Any = True, device: Any = None) -> Array:
    """`x` converted to `dtype`."""
    result = (x if isinstance(x, Array) else as_array(x, device)).astype(dtype, copy=copy)
    return result if device is None else result.to_device(device)


def result_type(*arrays_and_dtypes: Any) -> Any:
    """The dtype that NumPy's promotion gives."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, /, casting: Any = "safe") -> Any:
    """Whether the cast is allowed under `casting`."""
    return np.can_cast(_dtype_of(from_), to, casting)


def finfo(type: Any, /) -> Any:
    """The limits of a floating-point dtype, or of an array's."""
    return np.finfo(_dtype_of(type))


def iinfo(type: Any, /) -> Any:
    """The limits of an integer dtype, or of an array's."""
    return np.iinfo(_dtype_of(type))


def iscomplexobj(x: Any) -> bool:
    """Whether the dtype is complex, whatever the values."""
    return x.dtype.kind == "c" if isinstance(x, Array) else np.iscomplexobj(x)


def isrealobj(x: Any) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)


def isscalar(element: Any) -> bool:
    """Whether this is a number, or a 0-d result, which stands for a NumPy scalar."""
    return is_scalar(element) if isinstance(element, Array) else np.isscalar(element)
