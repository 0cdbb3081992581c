"""Moves elements between blocks and NumPy arrays. Callers hold the engine's lock."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ..dtypes import DType
from ..layout import Layout, contiguous, span
from ..runtime import profiling
from ..runtime.arena import Slot
from ..runtime.device import Device
from ..runtime.memory import Block

_UNOBSERVED = nullcontext()


class Region(NamedTuple):
    block: Block
    dtype: DType
    layout: Layout


def observed(name: str, kind: profiling.RecordKind, device: Device, nbytes: int) -> AbstractContextManager[None]:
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


def common_memory(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, list[Layout]] | None:
    """`memory_of` for regular arrays that overlap. None unless they have one dtype, and their elements line up."""
    memories, layouts = zip(*map(memory_of, arrays), strict=True)
    if len(arrays) == 1:
        return memories[0], list(layouts)
    starts, itemsize = [byte_bounds(each)[0] for each in memories], arrays[0].itemsize
    if len({each.dtype for each in arrays}) > 1 or any((start - starts[0]) % itemsize for start in starts):
        return None
    offsets = [(start - min(starts)) // itemsize for start in starts]
    length = max(offset + each.size for offset, each in zip(offsets, memories, strict=True))
    memory = np.lib.stride_tricks.as_strided(memories[offsets.index(0)], (length,), (itemsize,))
    if not memory.flags.writeable and any(each.flags.writeable for each in arrays):
        return None
    return memory, [each._replace(offset=each.offset + offset) for each, offset in zip(layouts, offsets, strict=True)]


def download(device: Device, region: Region) -> np.ndarray:
    """A copy of the region. From a GPU it fetches the region's whole span."""
    block, dtype, layout = region
    nbytes = layout.size * dtype.itemsize
    device.tape.flush()  # which is no part of the transfer
    with observed("download", "transfer", device, nbytes):
        if block.host is not None:
            device.queue.finish()
            return device.queue.with_room(over(block.host, dtype, layout).copy, nbytes)
        first, end = span(layout)
        memory = np.empty(end - first, dtype)
        device.queue.read(block.buffer, memory, first * dtype.itemsize)
        return over(memory, dtype, layout, first)


def element(device: Device, block: Block, dtype: DType, position: int) -> Any:
    """`download` for one element, as a NumPy scalar."""
    if device.target.host_memory and not profiling.active:
        device.queue.finish()
        if type(block) is Slot:
            return block.region.arena.elements[dtype][block.region.start // dtype.itemsize + position]
        if block.host is not None:
            return np.frombuffer(block.host, dtype, 1, position * dtype.itemsize)[0]
    return download(device, Region(block, dtype, Layout((), (), position)))[()]


def upload(device: Device, block: Block, values: np.ndarray, dtype: DType) -> None:
    """Fill the block with `values` in C order."""
    device.tape.flush()
    with observed("upload", "transfer", device, values.size * dtype.itemsize):
        if block.host is not None:
            device.queue.finish()
            np.ndarray(values.shape, dtype, block.host)[...] = values
        else:
            device.queue.write(block.buffer, np.ascontiguousarray(values, dtype))


def call(device: Device, name: str, function: Callable[..., object], regions: Sequence[Region], written: int) -> None:
    """Run a NumPy function on the regions; the last `written` are whole blocks that it fills."""
    read = len(regions) - written
    if device.target.host_memory:
        device.queue.finish()
        arrays = [over(block.host, dtype, layout) for block, dtype, layout in regions if block.host is not None]
    else:
        arrays = [download(device, region) for region in regions[:read]]
        arrays += [np.empty(layout.shape, dtype) for _, dtype, layout in regions[read:]]
    nbytes = sum(array.nbytes for array in arrays)
    with observed(name, "host", device, nbytes):
        device.queue.with_room(partial(function, *arrays), nbytes)
    if not device.target.host_memory:
        for region, array in zip(regions[read:], arrays[read:], strict=True):
            upload(device, region.block, array, region.dtype)
