"""Whether arrays share elements."""

from typing import Any

import numpy as np

from .. import ops
from ..engine.cells import window_of
from ..ndarray import Array


def shares_memory(a: Any, b: Any, /, max_work: Any = -1) -> bool:
    """Whether two arrays have an element in common. A lazy copy has none with its source."""
    return np.shares_memory(*_addresses(a, b), max_work)


def may_share_memory(a: Any, b: Any, /, max_work: Any = 0) -> bool:
    """`shares_memory`, by default judged by the bounds alone."""
    return np.may_share_memory(*_addresses(a, b), max_work)


def _addresses(a: Any, b: Any) -> tuple[Any, Any]:
    """NumPy arrays that overlap as these do. They are never read."""
    anchors: dict[int, np.ndarray] = {}

    def addresses(array: Any) -> Any:
        if not isinstance(array, Array):
            return array
        window = window_of(array)
        storage, itemsize = window.storage, window.storage.dtype.itemsize
        if window.shared and storage.data.host is not None:
            memory = storage.data.host
        else:  # untouched pages cost nothing
            memory = anchors.setdefault(id(window.base), np.empty(storage.spec.nbytes, np.uint8))
        start = window.layout.offset * itemsize + (array.itemsize if window.part is ops.imag else 0)
        return np.ndarray(array.shape, array.dtype, memory, start, array.strides) if array.size else np.empty(0)

    return addresses(a), addresses(b)
