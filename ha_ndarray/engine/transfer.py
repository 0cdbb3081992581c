"""Between nodes and NumPy arrays."""

import numpy as np

from ..dtypes import DType
from ..graph import BUFFER, VIEW, Node, spec_of, view_layout
from ..layout import Layout, contiguous, is_contiguous, span
from ..runtime.device import Device
from . import host
from .cells import Window, constant, new_window
from .evaluate import evaluate, lock, new_buffer


def from_numpy(values: np.ndarray, dtype: DType, device: Device) -> Node:
    spec = spec_of(values.shape, dtype, device)
    if not spec.size:
        return constant(spec, b"")
    with lock:
        node = new_buffer(spec)
        host.upload(device, node.data, values, dtype)
    return node


def to_numpy(node: Node) -> np.ndarray:
    spec = node.spec
    if not spec.size:
        return np.empty(spec.shape, spec.dtype)
    with lock:
        if node.form.kind is VIEW and node.inputs[0].form.kind is BUFFER and is_contiguous(view_layout(node)):
            block, offset = node.inputs[0].data, node.data
        else:
            evaluate(node)
            block, offset = node.data, 0
        return host.download(spec.device, host.Region(block, spec.dtype, Layout(*contiguous(spec.shape)[:2], offset)))


def share_numpy(values: np.ndarray, device: Device) -> Window:
    """A window on the memory of `values`, whose dtype is a supported one."""
    if not device.target.host_memory:
        raise ValueError(f"cannot share NumPy's memory with {device.name}, so copy=False is impossible")
    if not values.flags.aligned or any(stride % values.itemsize for stride in values.strides):
        raise ValueError("cannot share memory that is not aligned to its dtype, so copy=False is impossible")
    if not values.size:
        return new_window(from_numpy(values, values.dtype, device))
    layout = Layout(values.shape, tuple(stride // values.itemsize for stride in values.strides))
    first, end = span(layout)
    ascending = np.flip(values[None], tuple(1 + axis for axis, stride in enumerate(values.strides) if stride < 0))
    memory = np.lib.stride_tricks.as_strided(ascending, (end - first,), (values.itemsize,))
    with lock:
        node = Node(spec_of(memory.shape, values.dtype, device).stored, (), device.pool.share(memory.view(np.uint8)), 1)
    return Window(new_window(node).base, layout._replace(offset=-first), values.flags.writeable, shared=True)
