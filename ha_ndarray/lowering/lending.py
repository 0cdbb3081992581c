"""NumPy's views of the memory that it has lent to a jitted call."""

import numpy as np

from .. import ops
from ..engine import host, loans
from ..engine.cells import Cell, window_of
from ..engine.evaluate import lock
from ..layout import Layout

_DTYPE_OF_BITS = {op: dtype for dtype, op in ops.BITS_AS.items()}


def numpy_view(memory: np.ndarray, layout: Layout, writeable: bool, part: ops.Op | None) -> np.ndarray:
    """The view that a window on an owner with these elements stands for."""
    result = host.over(memory, memory.dtype, layout) if layout.size else np.empty(layout.shape, memory.dtype)
    if part:
        result = result.view(_DTYPE_OF_BITS[part]) if part in _DTYPE_OF_BITS else getattr(result, part.name)
    if not writeable:
        result.flags.writeable = False
    return result


def argument_under(array: Cell) -> np.ndarray | None:
    """NumPy's own memory, if the array is on some that was lent. It is shared from now on, as either side may write."""
    if not loans.by_owner:
        return None
    with lock:
        owner, *window = window_of(array)
        if not (loan := loans.by_owner.get(id(owner))):
            return None
        loan.share()
        return numpy_view(loan.memory, *window)  # type: ignore[arg-type]
