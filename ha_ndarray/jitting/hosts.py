"""NumPy arguments. Each stands on the whole stretch of memory that it spans, so that its views and order are kept."""

from typing import Any

import numpy as np

from .. import dtypes, ops
from ..engine import host
from ..layout import Layout

_DTYPE_OF_BITS = {op: dtype for dtype, op in ops.BITS_AS.items()}


def is_host_array(value: Any) -> bool:
    return (
        type(value) is np.ndarray and value.dtype in dtypes.ALL and (value.flags.c_contiguous or host.is_regular(value))
    )


def overlap(written: list[int], hosts: list[np.ndarray], captured: list[np.ndarray]) -> bool:
    """Whether a write to one of the arguments could show in another array."""
    return any(
        np.may_share_memory(hosts[at], other) for at in written for other in hosts[:at] + hosts[at + 1 :] + captured
    )


def write_back(argument: np.ndarray, final: np.ndarray) -> None:
    """`final` is the new content of the argument's memory, which between its elements is not ours to write."""
    argument[...] = host.over(final, final.dtype, host.memory_of(argument)[1])


def view(memory: np.ndarray, layout: Layout, writeable: bool, part: ops.Op | None) -> np.ndarray:
    result = host.over(memory, memory.dtype, layout) if layout.size else np.empty(layout.shape, memory.dtype)
    if part:
        result = result.view(_DTYPE_OF_BITS[part]) if part in _DTYPE_OF_BITS else getattr(result, part.name)
    if not writeable:
        result.flags.writeable = False
    return result
