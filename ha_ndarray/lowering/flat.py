"""Operations that treat an array as the C-order list of its elements."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .. import ops
from ..engine import cells
from ..engine.cells import Window
from ..engine.evaluate import lock
from ..graph import Node
from ..layout import Shape
from . import nodes, rearranging, selection, views, writes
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
        with flattened_for_writing(window) as elements:
            selection.put(elements, key, cycled(source, _selected_shape(elements, key)))


def _selected_shape(window: Window, key: Any) -> Shape:
    selected = selection.get(window, key)
    return selected.shape if isinstance(selected, Node) else selected.layout.shape


@contextmanager
def flattened_for_writing(window: Window) -> Iterator[Window]:
    """If flattening takes a copy, that is written back, with no other thread's write in between."""
    with lock:
        elements = views.reshape(window, -1)
        yield elements
        if elements.base is not window.base:
            writes.assign(window, nodes.reshape(read_window(elements), window.layout.shape))
