"""Operations that treat an array as the C-order list of its elements."""

import math
from typing import Any

import numpy as np

from .. import ops
from ..engine import cells
from ..engine.cells import Window
from ..graph import Node
from ..layout import Shape, reshaped
from . import nodes, rearranging, selection, writes
from .compaction import coordinates_of
from .operands import read_window


def cycled(a: Node, shape: Shape) -> Node:
    """The elements of `a`, cut short or repeated to fill `shape`; zeros if there are none."""
    size = math.prod(shape)
    if not a.size or not size:
        return nodes.full(shape, 0, a.dtype, a.device)
    if a.size == 1:
        return nodes.broadcast_to(nodes.reshape(a, ()), shape)
    if size > a.size:
        sources = nodes.dual_scalar(ops.remainder, nodes.iota((size,), a.device), a.size)
        a = rearranging.remap(cells.new_window(nodes.flattened(a)), {0: sources})
    return nodes.reshape(a, shape)


def put(window: Window, key: Any, values: Any) -> None:
    """`a.flat[key] = values`, which repeats the values as often as it takes."""
    writes.require_writeable(window)
    source = writes.assigned_value(values, window, np.shape(values))
    if source.size:
        window, key = unflattened(window, key)
        selection.put(window, key, cycled(source, _selected_shape(window, key)))


def _selected_shape(window: Window, key: Any) -> Shape:
    selected = selection.get(window, key)
    return selected.shape if isinstance(selected, Node) else selected.layout.shape


def unflattened(window: Window, key: Any) -> tuple[Window, Any]:
    """The window and the key that write to `window.flat[key]`: coordinates, where flattening would take a copy."""
    size = (window.layout.size,)
    if layout := reshaped(window.layout, size):
        return window.with_layout(layout), key
    chosen = selection.get(cells.new_window(nodes.iota(size, window.storage.device)), key)
    return window, tuple(
        coordinates_of(chosen if isinstance(chosen, Node) else read_window(chosen), window.layout.shape)
    )
