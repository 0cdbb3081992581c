"""Between nodes and NumPy arrays."""

import numpy as np

from ..dtypes import DType
from ..graph import BUFFER, SHARED_WEIGHT, VIEW, Node, Spec, spec_of, view_layout
from ..layout import Layout, contiguous, is_contiguous
from ..runtime.device import Device
from ..runtime.memory import Block, size_class
from . import host
from .cells import empty
from .evaluate import evaluate, lock
from .plan import buffer_weight
from .recording import NEEDS_VALUES, Recorder

_LEASED_BYTES = 1 << 14  # less is sooner copied


def from_numpy(values: np.ndarray, dtype: DType, device: Device) -> Node:
    spec = spec_of(values.shape, dtype, device)
    if not spec.size:
        return empty(spec)
    with lock:
        node = Node(spec.stored, (), device.pool.allocate(size_class(spec.nbytes)), buffer_weight(spec.nbytes))
        host.upload(device, node.data, values, dtype)
        if Recorder.current:
            Recorder.current.slot_of(node)
    return node


def to_numpy(node: Node) -> np.ndarray:
    spec = node.spec
    if not spec.size:
        return np.empty(spec.shape, spec.dtype)
    with lock:
        if Recorder.current:
            raise Recorder.current.refuse(NEEDS_VALUES)
        if node.weight >= SHARED_WEIGHT:
            spec.device.queue.wait_for_others()
        if node.form.kind is VIEW and node.inputs[0].form.kind is BUFFER and is_contiguous(view_layout(node)):
            block, offset = node.inputs[0].data, node.data
        else:
            evaluate(node)
            block, offset = node.data, 0
        return host.download(spec.device, host.Region(block, spec.dtype, Layout(*contiguous(spec.shape)[:2], offset)))


class _Lease:
    """Keeps a block out of the pool for as long as NumPy arrays use its memory."""

    def __init__(self, block: Block) -> None:
        assert block.host is not None
        self.block = block
        self.__array_interface__ = block.host.__array_interface__


def hand_over(block: Block, spec: Spec) -> np.ndarray:
    """A block that nothing else uses, as a NumPy array. Where the device has host memory, that takes no copy."""
    if block.host is None or spec.nbytes < _LEASED_BYTES:
        return host.download(spec.device, host.Region(block, spec.dtype, contiguous(spec.shape)))
    spec.device.queue.wait()
    return np.ndarray(spec.shape, spec.dtype, np.asarray(_Lease(block)))
