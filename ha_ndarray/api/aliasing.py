"""Whether arrays share elements."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import ops
from ..engine.cells import window_of
from ..ndarray import Array

_UNMAPPED = 1 << 60  # beyond any real address, and any array's size


def shares_memory(a: Any, b: Any, /, max_work: Any = -1) -> bool:
    """Whether two arrays have an element in common. A lazy copy has none with its source."""
    return np.shares_memory(*_addresses(a, b), max_work)


def may_share_memory(a: Any, b: Any, /, max_work: Any = 0) -> bool:
    """`shares_memory`, by default judged by the bounds alone."""
    return np.may_share_memory(*_addresses(a, b), max_work)


def _addresses(a: Any, b: Any) -> tuple[Any, Any]:
    """NumPy arrays that overlap as these do. They are never read."""
    origins: dict[int, int] = {}

    def addresses(array: Any) -> Any:
        if not isinstance(array, Array):
            return array
        window = window_of(array)
        storage, itemsize = window.storage, window.storage.dtype.itemsize
        if window.shared and storage.data.host is not None:
            origin = storage.data.host.ctypes.data
        else:
            origin = _UNMAPPED * origins.setdefault(id(window.base), len(origins) + 1)
        start = window.layout.offset * itemsize + (array.itemsize if window.part is ops.imag else 0)
        interface = {"shape": array.shape, "typestr": array.dtype.str, "strides": array.strides, "version": 3}
        return np.asarray(SimpleNamespace(__array_interface__={**interface, "data": (origin + start, True)}))

    return addresses(a), addresses(b)
