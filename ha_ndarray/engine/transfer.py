"""Between nodes and NumPy arrays."""

import numpy as np

from ..dtypes import DType, working
from ..graph import BUFFER, SHARED_WEIGHT, VIEW, Kind, Node, spec_of, view_layout
from ..layout import Layout, is_contiguous
from ..runtime.device import Device
from ..runtime.memory import Block
from ..tape import rows
from ..wiring import reference_count
from . import host
from .cells import empty
from .evaluate import evaluate, lock, new_buffer
from .rehearsal import refuse_if_rehearsing

_LEASED_BYTES = 1 << 14  # less is sooner copied
_RECORDED_BYTES = 1 << 13


def from_numpy(values: np.ndarray, dtype: DType, device: Device) -> Node:
    spec = spec_of(values.shape, dtype, device)
    if not spec.size:
        return empty(spec)
    with lock:
        refuse_if_rehearsing()
        small = spec.small
        node = Node(spec.stored, (), device.tape.allocate(spec.nbytes), 1) if small else new_buffer(spec)
        if small and device.tape.pieces and spec.nbytes <= _RECORDED_BYTES:
            _upload_by_tape(node, values)
        else:
            host.upload(device, node.data, values, dtype)
    return node


def _upload_by_tape(node: Node, values: np.ndarray) -> None:
    """The values travel in a row, so the rows before them need not be launched yet."""
    spec, tape = node.spec, node.spec.device.tape
    with host.observed("upload", "transfer", spec.device, spec.nbytes):
        elements = values.astype(spec.dtype, copy=False)
        tape.make_room()
        tape.pieces += rows.upload(tape.address_of(node.data), elements.tobytes(), spec.dtype.itemsize)


def to_numpy(node: Node) -> np.ndarray:
    spec = node.spec
    if not spec.size:
        return np.empty(spec.shape, spec.dtype)
    with lock:
        refuse_if_rehearsing()
        if node.form.kind is Kind.SCALAR and not spec.shape:
            return np.frombuffer(node.data, working(spec.dtype)).astype(spec.dtype).reshape(())
        if node.weight >= SHARED_WEIGHT:
            spec.device.queue.wait_for_others()
        if node.form.kind is VIEW and node.inputs[0].form.kind is BUFFER:
            region = host.Region(node.inputs[0].data, spec.dtype, view_layout(node))
            if is_contiguous(region.layout):
                return host.download(spec.device, region._replace(layout=Layout(*spec.layout[:2], node.data)))
            if spec.small and region.block.host is not None:  # NumPy packs it sooner than a kernel could be launched
                return host.download(spec.device, region)
        evaluate(node)
        return host.download(spec.device, host.Region(node.data, spec.dtype, spec.layout))


class _Lease:
    """Keeps a block out of the pool for as long as NumPy arrays use its memory."""

    def __init__(self, block: Block) -> None:
        assert block.host is not None
        self.block = block
        self.__array_interface__ = block.host.__array_interface__


def hand_over(node_in_list: list[Node]) -> np.ndarray:
    """The values of an evaluated node. If only the list holds it, and it is in host memory, that takes no copy."""
    spec, block = node_in_list[0].spec, node_in_list[0].data
    if spec.nbytes < _LEASED_BYTES or type(block) is not Block or block.pool is not spec.device.pool:
        return to_numpy(node_in_list[0])
    if block.host is None or reference_count(node_in_list):
        return to_numpy(node_in_list[0])
    spec.device.queue.finish()
    return np.ndarray(spec.shape, spec.dtype, np.asarray(_Lease(block)))
