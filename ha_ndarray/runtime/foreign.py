"""Buffers, contexts and queues that are shared with the user's own pyopencl code."""

import ctypes
import weakref
from importlib import import_module
from typing import Any

import numpy as np

from ..dtypes import DType
from ..layout import Layout
from . import discovery, pocl
from .device import Device, describe, opened
from .memory import Block
from .opencl import cl
from .queue import Queue


def require_in_order(queue: Any) -> None:
    if not isinstance(queue, cl.CommandQueue):
        raise TypeError(f"expected a pyopencl.CommandQueue, not {type(queue).__name__}")
    if queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
        raise ValueError("the queue must run its commands in order")


def device_from_queue(queue: Any) -> Device:
    """The device whose arrays live in the context of a `pyopencl.CommandQueue`.

    The first queue that is given for a context is the one that the device's work goes to.
    """
    require_in_order(queue)
    for device in opened:
        if device.queue.context == queue.context and queue.device in device.queue.devices:
            return device
    twin = next((device for device in discovery.devices() if device.cl_device == queue.device), None)
    adopted = twin.with_target(twin.target) if twin else Device(queue.device, -1, describe(queue.device))
    adopted.open(queue)
    return adopted


def borrow(array: Any) -> tuple[Device, Block | None, Layout]:
    """The device, the memory and the layout of a `pyopencl.array.Array`. An empty one has no memory."""
    if not isinstance(array, import_module("pyopencl.array").Array) or array.queue is None:
        raise TypeError("expected a pyopencl.array.Array that has a queue")
    device, buffer, itemsize = device_from_queue(array.queue), array.base_data, array.dtype.itemsize
    if any(count % itemsize for count in (array.offset, *array.strides)):
        raise ValueError("cannot share memory that is not aligned to its dtype")
    layout = Layout(array.shape, tuple(stride // itemsize for stride in array.strides), array.offset // itemsize)
    if not array.size:
        return device, None, layout
    if not isinstance(buffer, cl.MemoryObjectHolder):
        raise TypeError(f"cannot share a {type(buffer).__name__}; allocate the array in a pyopencl.Buffer")
    array.finish()
    device.queue.others.add(array.queue)
    size = buffer.get_info(cl.mem_info.SIZE)
    host = _memory_of(buffer, size, array.queue) if pocl.is_pocl(device.cl_device) else None
    return device, Block(None, size, buffer, host), layout


def _memory_of(buffer: Any, size: int, queue: Any) -> np.ndarray:
    """PoCL maps a buffer at the address where it stays for life."""
    mapped, _ = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.READ, 0, (size,), np.uint8)
    address = mapped.ctypes.data
    mapped.base.release(queue).wait()
    return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(address))


def lend(device: Device, block: Block | None, dtype: DType, layout: Layout) -> Any:
    """A `pyopencl.array.Array` on the block's memory, with the device's own queue."""
    device.queue.others.add(device.queue.main)
    if block and isinstance(memory := getattr(block.buffer, "hostbuf", None), np.ndarray):
        _keep_for_others(memory, device.queue)
    placement = {
        "strides": tuple(stride * dtype.itemsize for stride in layout.strides),
        "offset": layout.offset * dtype.itemsize,
    }
    options = {"data": block.buffer, **placement} if block else {}
    return import_module("pyopencl.array").Array(device.queue.main, layout.shape, dtype, **options)


def _keep_for_others(memory: np.ndarray, queue: Queue) -> None:
    """pyopencl drops this view with its buffer, although the new owner's kernels may still be running."""
    if not weakref.getweakrefcount(memory):
        # The finalizer holds the base: NumPy lets go of it before it clears weak references.
        weakref.finalize(memory, lambda base: queue.outlast_others(), memory.base).atexit = False
