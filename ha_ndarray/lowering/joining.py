"""Concatenation. Each part is computed straight into its place, at the call."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes
from ..engine import cells, storing, taped_routines
from ..engine.cells import Cell
from ..engine.evaluate import lock, new_buffer
from ..graph import MAX_RANK, Node, spec_of
from ..layout import Layout
from . import nodes
from .elementwise import astype
from .operands import as_node, device_among

_ITEMS_SEARCHED = 256  # searching all of a long list of numbers would take as long as converting it


def concatenate(parts: Sequence[Node], axis: int | None = 0, dtype: Any = None, casting: str = "same_kind") -> Node:
    if not parts:
        raise ValueError("need at least one array to concatenate")
    if axis is None:
        parts, axis = [nodes.flattened(part) for part in parts], 0
    first = parts[0]
    if not first.ndim:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = normalize_axis_index(axis, first.ndim)
    before, after = first.shape[:axis], first.shape[axis + 1 :]
    for part in parts:
        if part.ndim != first.ndim or (part.shape[:axis], part.shape[axis + 1 :]) != (before, after):
            raise ValueError(f"cannot concatenate shapes {first.shape} and {part.shape} along axis {axis}")
    nodes.require_device(first.device, *[part.spec for part in parts])
    dtype = dtypes.normalize(np.result_type(*{part.dtype for part in parts}) if dtype is None else dtype)
    parts = [part if part.dtype == dtype else astype(part, dtype, casting) for part in parts]
    spec = spec_of((*before, sum([part.shape[axis] for part in parts]), *after), dtype, first.device)
    if not spec.size:
        return cells.empty(spec)
    if joined := taped_routines.joined(parts, axis, spec):
        return joined
    with lock:
        whole = cells.new_window(new_buffer(spec))
    strides, start = whole.layout.strides, 0
    for part in parts:
        storing.store(whole.with_layout(Layout(part.shape, strides, start * strides[axis])), part)
        start += part.shape[axis]
    return whole.storage


def first_array(items: Sequence[Any]) -> Cell | None:
    """The first of our arrays near the start of nested lists and tuples. NumPy can convert those that it misses."""
    level = items[:_ITEMS_SEARCHED]
    for _ in range(MAX_RANK):  # a list may hold itself
        kinds = set(map(type, level))
        if any(issubclass(kind, Cell) for kind in kinds):
            return next(item for item in level if isinstance(item, Cell))
        if not kinds & {list, tuple}:
            break
        level = list(islice((each for item in level if type(item) in (list, tuple) for each in item), _ITEMS_SEARCHED))
    return None


def stack_nested(item: Any, dtype: Any, beside: Cell) -> Node:
    """Nested lists that hold our arrays as one array, without a trip through the host."""
    if type(item) not in (list, tuple) or not item:
        return as_node(item if isinstance(item, Cell) else np.asarray(item, dtype), device_among((beside,)))
    parts = [stack_nested(each, dtype, beside) for each in item]
    if len(shapes := {part.shape for part in parts}) > 1:
        raise ValueError(f"cannot make an array from a sequence with the inhomogeneous shapes {sorted(shapes)}")
    return concatenate([nodes.reshape(part, (1, *part.shape)) for part in parts], 0, dtype, "unsafe")
