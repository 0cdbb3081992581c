"""Copies that move or repeat elements. Each is a broadcast or a gather, so it fuses with what reads it."""

import math
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import ops
from ..engine import cells
from ..engine.cells import Cell, Window
from ..engine.evaluate import evaluate
from ..engine.rehearsal import takes_rows
from ..engine.transfer import to_numpy
from ..graph import Node, spec_of
from ..layout import Layout, Shape, contiguous
from . import indexing, nodes, scans, searching, selection, views
from .elementwise import astype
from .joining import concatenate
from .nodes import dual_scalar
from .operands import as_node, read_window
from .ranges import integer_range, within


def remap(window: Window, sources: Mapping[int, Node]) -> Node:
    """Along each axis of `sources`, the elements at those positions, which must be in range."""
    shape, device = window.layout.shape, window.storage.device
    steps = [abs(stride) for extent, stride in zip(*window.layout[:2], strict=True) if extent > 1 and stride]
    if steps and steps[-1] > min(steps):  # a gather cannot go in tiles, as a transposing copy does
        window = cells.new_window(read_window(window))
    first, last = min(sources), max(sources)
    key = []
    for axis in range(first, last + 1):
        index = sources.get(axis) or nodes.iota((shape[axis],), device)
        key.append(within(nodes.reshape(index, (index.size, *(1,) * (last - axis))), 0, shape[axis] - 1))
    return selection.gather(window, (*(slice(None),) * first, *key))


def roll(window: Window, shift: Any, axis: Any) -> Node:
    shape, device = window.layout.shape, window.storage.device
    if axis is None:
        return nodes.reshape(roll(views.reshape(window, -1), shift, 0), shape)
    pairs = np.broadcast(np.asarray(shift), normalize_axis_tuple(axis, len(shape), allow_duplicate=True))
    if pairs.ndim > 1:
        raise ValueError("'shift' and 'axis' should be scalars or 1D sequences")
    shifts: dict[int, int] = {}
    for amount, each in pairs:
        shifts[int(each)] = shifts.get(int(each), 0) + int(amount)
    if not window.layout.size or not shifts:
        return read_window(window)
    if spec_of(shape, window.storage.dtype, device).small and takes_rows():
        return _rolled_in_two(read_window(window), shifts)
    sources = {}
    for each, amount in shifts.items():
        back = dual_scalar(ops.subtract, nodes.iota((shape[each],), device), amount % shape[each])
        sources[each] = nodes.select(dual_scalar(ops.less, back, 0), dual_scalar(ops.add, back, shape[each]), back)
    return remap(window, sources)


def _rolled_in_two(a: Node, shifts: Mapping[int, int]) -> Node:
    """Two copies for each axis are less work for the tape than a gather."""
    for axis, amount in shifts.items():
        cut = -amount % a.shape[axis]
        keys = [(*(slice(None),) * axis, part) for part in (slice(cut, None), slice(cut))]
        parts = [nodes.relaid(a, indexing.basic, key) for key in keys]  # type: ignore[arg-type]
        a = concatenate(parts, axis)
    return a


def _repeated(a: Node, counts: Shape, inner: bool) -> Node:
    """Each axis `counts` times: element by element if `inner`, else whole."""
    if min(counts, default=0) < 0:
        raise ValueError("negative dimensions are not allowed")
    axes = []
    for extent, stride, count in zip(a.shape, contiguous(a.shape).strides, counts, strict=True):
        axes += [(extent, stride), (count, 0)] if inner else [(count, 0), (extent, stride)]
    axes = [(extent, stride) for extent, stride in axes if extent != 1]
    spread = cells.view(a, Layout(tuple(extent for extent, _ in axes), tuple(stride for _, stride in axes)))
    return nodes.reshape(spread, tuple(map(operator.mul, a.shape, counts, strict=True)))


def tile(a: Node, repetitions: Any) -> Node:
    counts = views.as_shape(repetitions)
    a = nodes.reshape(a, (1,) * (len(counts) - a.ndim) + a.shape)
    return _repeated(a, (1,) * (a.ndim - len(counts)) + counts, inner=False)


def repeat(a: Node, counts: Any, axis: int | None) -> Node:
    """With an array of counts it waits for the device, to learn their sum."""
    if axis is None or not a.ndim:
        a = nodes.flattened(a)
    axis = normalize_axis_index(0 if axis is None else axis, a.ndim)
    if not isinstance(counts, Cell) and np.size(counts) == 1 and np.ndim(counts) < 2:
        counts = int(np.asarray(counts).item())
        return _repeated(a, tuple(counts if each == axis else 1 for each in range(a.ndim)), inner=True)
    counts = as_node(counts if isinstance(counts, Cell | np.ndarray) else np.asarray(counts, np.intp), a.device)
    counts = nodes.broadcast_to(astype(counts, np.intp, "safe"), (a.shape[axis],))
    if not counts.size:
        return a
    if integer_range(counts, 0, math.inf)[0] < 0:
        raise ValueError("repeats may not contain negative values.")
    ends = scans.running_total(ops.SUM, counts, 0)
    evaluate(ends)
    total = int(to_numpy(nodes.last_of(ends)))
    sources = searching.searchsorted(ends, nodes.iota((total,), a.device, ends.dtype), "right")
    return remap(cells.new_window(a), {axis: sources})
