"""Moves elements between blocks and NumPy arrays. Callers hold the engine's lock."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np

from ..dtypes import DType
from ..layout import Layout, contiguous, span
from ..runtime import profiling
from ..runtime.device import Device
from ..runtime.memory import Block

_UNOBSERVED = nullcontext()


class Region(NamedTuple):
    block: Block
    dtype: DType
    layout: Layout


def _observed(name: str, kind: profiling.RecordKind, device: Device, nbytes: int) -> AbstractContextManager[None]:
    return profiling.timed(name, kind, device, nbytes) if profiling.active else _UNOBSERVED


def over(memory: np.ndarray, dtype: DType, layout: Layout, first: int = 0) -> np.ndarray:
    strides = [stride * dtype.itemsize for stride in layout.strides]
    return np.ndarray(layout.shape, dtype, memory, (layout.offset - first) * dtype.itemsize, strides)


def is_regular(values: np.ndarray) -> bool:
    """Whether its elements lie a whole number of elements apart."""
    return values.flags.aligned and not any(stride % values.itemsize for stride in values.strides)


def memory_of(values: np.ndarray) -> tuple[np.ndarray, Layout]:
    """A C-ordered array of all the memory that a regular array spans, and the array's layout in it."""
    if values.flags.c_contiguous:
        return values, contiguous(values.shape)
    layout = Layout(values.shape, tuple(stride // values.itemsize for stride in values.strides))
    first, end = span(layout)
    ascending = np.flip(values, tuple(axis for axis, stride in enumerate(values.strides) if stride < 0))
    return np.lib.stride_tricks.as_strided(ascending, (end - first,), (values.itemsize,)), layout._replace(
        offset=-first
    )


def download(device: Device, region: Region) -> np.ndarray:
    """A copy of the region. From a GPU it fetches the region's whole span."""
    block, dtype, layout = region
    nbytes = layout.size * dtype.itemsize
    with _observed("download", "transfer", device, nbytes):
        if block.host is not None:
            device.queue.wait()
            return device.queue.with_room(over(block.host, dtype, layout).copy, nbytes)
        first, end = span(layout)
        memory = np.empty(end - first, dtype)
        device.queue.read(block.buffer, memory, first * dtype.itemsize)
        return over(memory, dtype, layout, first)


def upload(device: Device, block: Block, values: np.ndarray, dtype: DType) -> None:
    """Fill the block with `values` in C order."""
    with _observed("upload", "transfer", device, values.size * dtype.itemsize):
        if block.host is not None:
            device.queue.wait()
            np.ndarray(values.shape, dtype, block.host)[...] = values
        else:
            device.queue.write(block.buffer, np.ascontiguousarray(values, dtype))


def call(device: Device, name: str, function: Callable[..., object], regions: Sequence[Region], written: int) -> None:
    """Run a NumPy function on the regions; the last `written` are whole blocks that it fills."""
    read = len(regions) - written
    if device.target.host_memory:
        device.queue.wait()
        arrays = [over(block.host, dtype, layout) for block, dtype, layout in regions if block.host is not None]
    else:
        arrays = [download(device, region) for region in regions[:read]]
        arrays += [np.empty(layout.shape, dtype) for _, dtype, layout in regions[read:]]
    nbytes = sum(array.nbytes for array in arrays)
    with _observed(name, "host", device, nbytes):
        device.queue.with_room(partial(function, *arrays), nbytes)
    if not device.target.host_memory:
        for region, array in zip(regions[read:], arrays[read:], strict=True):
            upload(device, region.block, array, region.dtype)
