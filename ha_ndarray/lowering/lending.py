"""NumPy's views of the arrays in a jitted call."""

import numpy as np

from .. import ops
from ..engine import host, loans
from ..engine.cells import Cell, is_scalar, window_of
from ..engine.evaluate import lock
from ..layout import Layout
from . import dispatch

_DTYPE_OF_BITS = {op: dtype for dtype, op in ops.BITS_AS.items()}


def numpy_view(memory: np.ndarray, layout: Layout, writeable: bool, part: ops.Op | None) -> np.ndarray:
    """The view that a window on an owner with these elements stands for."""
    result = host.over(memory, memory.dtype, layout) if layout.size else np.empty(layout.shape, memory.dtype)
    if part:
        result = result.view(_DTYPE_OF_BITS[part]) if part in _DTYPE_OF_BITS else getattr(result, part.name)
    if not writeable:
        result.flags.writeable = False
    return result


def shared_view(array: Cell) -> np.ndarray | None:
    """Within a jitted call, NumPy's view of the array itself. They share from now on, as either side may write."""
    if not dispatch.numpy_stands_in() or is_scalar(array):
        return None
    with lock:
        window = window_of(array)
        memory = loans.share(window.base) if window.layout.size else None
        return None if memory is None else numpy_view(memory, *window[1:])
