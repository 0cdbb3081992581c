"""Reads whatever a user may pass as an array."""

from typing import Any

import numpy as np

from .. import dtypes
from ..engine import cells, transfer
from ..engine.cells import Cell, Window
from ..graph import Node
from ..runtime import discovery
from . import nodes


def read(cell: Cell) -> Node:
    """The array's value as of now."""
    node = cell._node or cells.read_stored(cell)
    return nodes.unary(part, node) if (part := cell._frame.part) else node


def read_window(window: Window) -> Node:
    node = cells.view(window.storage, window.layout)
    return nodes.unary(window.part, node) if window.part else node


def gather_operands(*values: Any, device: Any = None) -> list[Any]:
    """Each value as a node or a scalar. Host arrays go to the device of the first of our arrays."""
    operands = []
    for value in values:
        if isinstance(value, Cell):
            value = read(value)
        if type(value) is Node:
            device = device or value.spec.device
        elif not nodes.is_number(value):
            value = plain_array(value)
            value = value if value.ndim else value.astype(dtypes.normalize(value.dtype))[()]
        operands.append(value)
    return [upload(value, device) if type(value) is np.ndarray else value for value in operands]


def plain_array(data: Any, dtype: dtypes.DType | None = None) -> np.ndarray:
    if isinstance(data, np.ndarray) and hasattr(data, "mask"):
        raise TypeError("masked arrays are not supported; pass data.filled(value)")
    return np.asarray(data, dtype)


def upload(values: np.ndarray, device: Any, dtype: dtypes.DType | None = None) -> Node:
    dtype, device = dtypes.normalize(values.dtype) if dtype is None else dtype, discovery.find(device)
    if values.ndim:
        return transfer.from_numpy(values, dtype, device)
    return nodes.full((), values.astype(dtype), dtype, device)


def device_among(operands: Any) -> Any:
    """The device of the first node or array, or else None."""
    for operand in operands:
        if isinstance(operand, Cell):
            return operand._frame.device
        if type(operand) is Node:
            return operand.device
    return None


def as_node(value: Any, device: Any = None) -> Node:
    """`value` as an array; `device` is for host values only."""
    if isinstance(value, Cell):
        return read(value)
    return value if type(value) is Node else upload(plain_array(value), device)


def as_nodes(*values: Any) -> list[Node]:
    device = device_among(values)
    result = [as_node(value, device) for value in values]
    nodes.require_device(result[0].device, *[node.spec for node in result])
    return result


def comparable(value: Any, other: Any, upwards: bool) -> Any:
    """Host numbers, rounded one way to float32 if they are to be compared with floats on a device without float64."""
    other = read(other) if isinstance(other, Cell) else other
    if isinstance(value, Cell | Node) or type(other) is not Node or other.device.target.has_float64:
        return value
    exact = plain_array(value)
    if other.dtype.kind != "f" or exact.dtype.kind not in "iuf":
        return value
    with np.errstate(over="ignore"):
        nearest = exact.astype(np.float32)
    passed = nearest < exact if upwards else nearest > exact
    return np.where(passed, np.nextafter(nearest, np.float32(np.inf if upwards else -np.inf)), nearest)


def as_window(value: Any, device: Any = None) -> Window:
    return cells.viewable(value) if isinstance(value, Cell) else cells.new_window(as_node(value, device))


def as_windows(*values: Any) -> list[Window]:
    device = device_among(values)
    return [as_window(value, device) for value in values]


def result_dtype(*operands: Any) -> dtypes.DType:
    """NumPy's promotion of nodes and scalars."""
    return dtypes.normalize(np.result_type(*[x.dtype if type(x) is Node else x for x in operands]))


def dtype_of(window: Window) -> Any:
    dtype = window.base._frame.dtype
    return window.part.rule(dtype)[-1] if window.part else dtype


def as_mask(where: Any, device: Any) -> Node:
    mask = as_node(np.asarray(where, bool) if isinstance(where, list | tuple) else where, device)
    if mask.dtype.kind != "b" and mask.ndim:
        raise dtypes.cast_error(mask.dtype, dtypes.BOOL)
    return mask


def on_host(value: Any) -> Any:
    """NumPy's copy of one of our arrays; anything else as it is."""
    return transfer.to_numpy(read(value)) if isinstance(value, Cell) else value
