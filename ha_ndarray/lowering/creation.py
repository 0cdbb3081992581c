"""New arrays. Constants and ranges are expressions, which take no memory until they are stored."""

import math
import operator
from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import DType
from ..engine import cells, sharing, transfer
from ..engine.cells import Cell, Window, window_of
from ..graph import Node
from ..runtime import discovery
from . import elementwise, nodes, views
from .elementwise import apply
from .operands import dtype_of, on_host, plain_array, read, upload
from .ranges import within
from .views import as_shape


def dtype_or(dtype: Any, default: Any) -> DType:
    return dtypes.normalize(default if dtype is None else dtype)


def convert(data: Any, dtype: Any, device: Any, copy: bool | None) -> Node | Window | None:
    """`asarray`; None where `data` is an array that will do as it is."""
    dtype = None if dtype is None else dtypes.normalize(dtype)
    if isinstance(data, Cell):
        window = window_of(data)
        device = window.storage.device if device is None else discovery.find(device)
        unchanged = device is window.storage.device and (dtype is None or dtype == dtype_of(window))
        if unchanged and not copy:
            return None
        if copy is False:
            raise ValueError("Unable to avoid a copy while changing an array's dtype or device")
        node = read(data)
        return to_device(node if dtype is None else elementwise.astype(node, dtype), device)
    if copy is False:
        return sharing.share_numpy(np.asarray(data, dtype, copy=False), discovery.find(device))
    return upload(
        data if type(data) is np.ndarray and data.dtype.kind in "biuf" else plain_array(data, dtype), device, dtype
    )


def in_memory_order(node: Node, order: Any) -> Node | Window:
    """`node`, as a transposed view of its transpose if `order` is 'F'."""
    if views.check_order(order) != "F" or node.ndim < 2:
        return node
    window = cells.new_window(nodes.relaid(node, views.transpose))
    return window.with_layout(views.transpose(window.layout))


def to_device(node: Node, device: Any) -> Node:
    return node if device is node.device else transfer.from_numpy(transfer.to_numpy(node), node.dtype, device)


def full(shape: Any, value: Any, dtype: Any, device: Any) -> Node:
    if isinstance(value, Cell):
        node = read(value)
        node = to_device(node, node.device if device is None else discovery.find(device))
        return nodes.broadcast_to(elementwise.astype(node, dtype_or(dtype, node.dtype)), as_shape(shape))
    values = np.full(np.shape(value), value, dtype)
    if values.ndim:
        return nodes.broadcast_to(upload(values, device), as_shape(shape))
    return nodes.full(as_shape(shape), values, dtypes.normalize(values.dtype), discovery.find(device))


def arange(start: Any, stop: Any, step: Any, dtype: Any, device: Any) -> Node:
    start, stop = (0, start) if stop is None else (start, stop)
    bounds = [np.asarray(on_host(value)) for value in (start, stop, 1 if step is None else step)]
    dtype = dtype_or(dtype, None if dtype is not None else np.result_type(np.int64, *bounds))
    start, stop, step = (bound.item() for bound in bounds)
    steps = (stop - start) / step
    counts = [steps.real, steps.imag] if isinstance(steps, complex) else [steps]
    if not all(map(math.isfinite, counts)):
        raise ValueError(f"arange cannot compute a length from {start}, {stop} and {step}")
    count = max(0, min(map(math.ceil, counts)))
    if steps == 0 and stop != start:
        count = int(math.copysign(1, steps.real) > 0)
    device = discovery.find(device)
    if count <= 2 or dtype.kind == "b":
        return upload(np.arange(start, stop, step, dtype=dtype), device)
    # As NumPy does: the first two elements are converted, and the rest continue from those.
    first, second = np.array([start, start + step], dtype).astype(dtypes.working(dtype))
    positions = nodes.iota((count,), device)
    with np.errstate(all="ignore"):
        values = apply(ops.add, apply(ops.multiply, nodes.cast(positions, first.dtype), second - first), first)
        if first + (second - first) != second:
            values = elementwise.where(apply(ops.equal, positions, 1), second, values)
    last = int(first) + (count - 1) * (int(second) - int(first)) if dtype.kind in "iu" else None
    if last is not None and np.iinfo(dtype).min <= last <= np.iinfo(dtype).max:
        return within(values, min(int(first), last), max(int(first), last))
    return nodes.cast(values, dtype)


def linspace(start: Any, stop: Any, count: int, endpoint: bool, dtype: Any, device: Any) -> tuple[Node, Any]:
    """The samples, along a new first axis, and their spacing."""
    count, device = operator.index(count), discovery.find(device)
    if count < 0:
        raise ValueError(f"Number of samples, {count}, must be non-negative.")
    ends = [end if type(end) in nodes.WEAK_SCALARS else np.asarray(on_host(end)) for end in (start, stop)]
    working = np.result_type(*ends, 1.0)
    dtype = dtype_or(dtype, working)
    if not device.target.has_float64 and dtypes.needs_float64(working):
        working = dtypes.COMPLEX64 if working.kind == "c" else dtypes.FLOAT32
    start, stop = (np.asarray(end, working) for end in ends)
    span, intervals = stop - start, count - bool(endpoint)
    positions = nodes.iota((count, *(1,) * span.ndim), device)
    values = nodes.cast(positions, working)
    step = span / intervals if intervals > 0 else math.nan
    if intervals > 0 and np.all(step != 0):
        values = apply(ops.multiply, values, step)
    else:
        values = apply(ops.multiply, apply(ops.divide, values, max(intervals, 1)), span)
    values = apply(ops.add, values, start)
    if endpoint and count > 1:
        values = elementwise.where(apply(ops.equal, positions, count - 1), stop, values)
    return elementwise.astype(nodes.unary(ops.floor, values) if dtype.kind in "iu" else values, dtype), step


def diagonal_distance(rows: int, columns: int, device: Any) -> Node:
    """How far above the main diagonal each element of a matrix is."""
    return apply(
        ops.subtract, nodes.iota((operator.index(columns),), device), nodes.iota((operator.index(rows), 1), device)
    )
