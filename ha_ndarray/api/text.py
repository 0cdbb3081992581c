"""Arrays as text. NumPy's print options apply."""

from typing import Any

import numpy as np

from ..lowering.operands import on_host
from .creation import asarray


def array2string(a: Any, *args: Any, **options: Any) -> str:
    """The text of a host copy, with the options of `numpy.array2string`."""
    return np.array2string(on_host(a), *args, **options)


def array_str(a: Any, max_line_width: Any = None, precision: Any = None, suppress_small: Any = None) -> str:
    """`str` of an array, under these print options."""
    with np.printoptions(linewidth=max_line_width, precision=precision, suppress=suppress_small):
        return str(asarray(a))


def array_repr(arr: Any, max_line_width: Any = None, precision: Any = None, suppress_small: Any = None) -> str:
    """`repr` of an array, under these print options."""
    with np.printoptions(linewidth=max_line_width, precision=precision, suppress=suppress_small):
        return repr(asarray(arr))
