"""Memory that the user can change or look at behind our back: NumPy's, or pyopencl's.

Laziness would show with it, so whatever reads it is evaluated at once. Its node carries an overwhelming weight,
which tells `bounds.bounded` so at no cost to other arrays.
"""

from typing import Any

import numpy as np

from .. import dtypes
from ..graph import SHARED_WEIGHT, Node, spec_of
from ..layout import Layout
from ..runtime import foreign
from ..runtime.arena import Slot
from ..runtime.device import Device
from ..runtime.memory import Block
from . import host, storing, taping
from .cells import Window, empty, new_cell, new_window, rebind
from .evaluate import lock, new_buffer
from .rehearsal import refuse_if_rehearsing


def _window_on(block: Block, dtype: dtypes.DType, device: Device, layout: Layout, writeable: bool = True) -> Window:
    refuse_if_rehearsing()
    base = new_cell(Node(spec_of((block.size // dtype.itemsize,), dtype, device).shared, (), block, SHARED_WEIGHT))
    return Window(base, layout, writeable)


def _require_native(dtype: Any) -> None:
    if dtypes.normalize(dtype) != dtype:
        raise ValueError(f"cannot share an array of {dtype} without a copy")


def share_numpy(values: np.ndarray, device: Device) -> Window:
    _require_native(values.dtype)
    if not device.target.host_memory:
        raise ValueError(f"cannot share NumPy's memory with {device.name}, so copy=False is impossible")
    if not host.is_regular(values):
        raise ValueError("cannot share memory that is not aligned to its dtype, so copy=False is impossible")
    if not values.size:
        return new_window(empty(spec_of(values.shape, values.dtype, device)))
    memory, layout = host.memory_of(values)
    with lock:
        return _window_on(device.pool.share(memory), values.dtype, device, layout, values.flags.writeable)


def from_pyopencl(array: Any) -> Window:
    with lock:
        device, block, layout = foreign.borrow(array)
        _require_native(array.dtype)
        if block is None:
            return new_window(empty(spec_of(layout.shape, array.dtype, device)))
        return _window_on(block, array.dtype, device, layout)


def _outside_arena(node: Node) -> Node:
    copy = new_buffer(node.spec)
    taping.record_copy(node.device, taping.place_of(copy), taping.place_of(node))
    return copy


def _shared_block(window: Window) -> Block | None:
    """From now on the window's storage is shared, through all its views. None if the window is empty."""
    if window.part or not window.writeable:
        raise ValueError("cannot share a read-only view, or one in another dtype, such as the real part; share a copy")
    refuse_if_rehearsing()
    spec, block = window.storage.spec, None
    if window.layout.size:
        if not window.shared:
            storing.own(window.base)
            if type(window.storage.data) is Slot:  # its buffer is the arena's
                rebind(window.base, _outside_arena(window.storage))
            block = window.storage.data
            block.leave_pool()
            rebind(window.base, Node(spec.shared, (), block, SHARED_WEIGHT))
        block = window.storage.data
    spec.device.queue.finish()
    return block


def to_pyopencl(window: Window) -> Any:
    with lock:
        return foreign.lend(window.storage.device, _shared_block(window), window.storage.dtype, window.layout)


def lend_to_numpy(window: Window) -> np.ndarray:
    """A NumPy array on the window's own memory."""
    device, dtype = window.storage.device, window.storage.dtype
    if not device.target.host_memory:
        raise ValueError(f"cannot share the memory of {device.name} with the host")
    with lock:
        block = _shared_block(window)
    if block is None or block.host is None:
        if window.layout.size:
            raise ValueError("cannot share pyopencl's memory with the host")
        return np.empty(window.layout.shape, dtype)
    return host.over(block.host, dtype, window.layout)
