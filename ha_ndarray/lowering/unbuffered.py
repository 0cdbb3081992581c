"""`ufunc.at`: an op applied in place, once for each time that an index occurs."""

from typing import Any

import numpy as np

from .. import dtypes, ops
from ..dtypes import INT32, INT64, DType
from ..engine import cells, storing
from ..engine.cells import Window
from ..engine.evaluate import lock
from ..graph import Node
from ..layout import contiguous
from ..numpy_changes import UFUNC_METHODS_ADAPT_NUMBERS
from ..ops import Op, Reduction
from ..routines import tally as tallies
from ..routines.apply_at import ApplyAt
from . import indexing, nodes, positions, sorting, writes
from .counting import tally
from .elementwise import apply, astype
from .nodes import cast, dual, dual_scalar
from .operands import as_node, dtype_of, read_window
from .positions import Selection
from .reductions import reduction_of

_GPU_ELEMENTS_PER_POSITION = 8  # a sparser update is sorted, rather than tallied into a table as large as the array


def apply_at(op: Op, window: Window, key: Any, *operands: Any) -> None:
    """A binary op has one further operand. An index out of range raises before anything is written."""
    writes.require_writeable(window)
    key, device, dtype = key if type(key) is tuple else (key,), window.storage.device, dtype_of(window)
    values = [_operand(op, each, dtype, device) for each in operands]
    nodes.require_device(device, *[each.spec for each in values])
    if (layout := indexing.basic(window.layout, key)) is not None:
        part = window.with_layout(layout)
        result = apply(op, read_window(part), *[nodes.broadcast_to(each, layout.shape) for each in values])
        writes.write(part, astype(result, dtype))
    elif window.part:
        key = tuple(positions.parse(key, device))
        with lock:  # every element is written back
            copy = cells.new_window(read_window(window))
            apply_at(op, copy, key, *values)
            writes.write(window, read_window(copy))
    else:
        selection = _select(window, positions.parse(key, device))
        loop = op.rule(dtype, *[each.dtype for each in values])
        if op is ops.power and loop[1].kind == "i" and selection.positions.size:
            nodes.refuse_negative_exponent(values[0])
        spread = [nodes.broadcast_to(each, selection.positions.shape) for each in values]
        if selection.positions.size and not _apply_tallied(op, loop, window, selection.positions, values):
            _apply_in_turn(op, loop, window, selection, values if all(v.size == 1 for v in values) else spread)


def _operand(op: Op, value: Any, dtype: DType, device: Any) -> Node:
    """Python's numbers adapt to the array where NumPy's do, or where the device has no 64-bit float."""
    if UFUNC_METHODS_ADAPT_NUMBERS and type(value) in nodes.WEAK_SCALARS:
        _, adapted, result = op.rule(dtype, type(value))
        if not (result == dtypes.BOOL and adapted.kind in "iub"):  # integers of any size can be compared
            value = np.array(value, adapted)
    if type(value) in (float, complex) or (type(value) is int and dtype.kind in "fc"):
        value = value if device.target.has_float64 else np.array(value, np.result_type(dtype, value))
    return as_node(value, device)


def _select(window: Window, items: list[Any]) -> Selection:
    storage, index = window.storage, items[0]
    plain = len(items) == 1 and isinstance(index, Node) and index.dtype in (INT32, INT64)
    if plain and window.layout == contiguous((storage.size,)) and storage.size < 2 ** (8 * index.dtype.itemsize - 1):
        # The indices are the positions, which spares a pass to store those.
        return Selection(positions.bounds_checked(index, 0, storage.size, index.dtype, storage.device), False)
    return positions.select(window, items)


def _regroups(op: Op, loop: tuple[DType, ...], dtype: DType) -> bool:
    """Whether values may be combined before they meet an element of `dtype`, with at most another rounding."""
    if reduction_of(op, loop[-1]) is None or (loop[-1] == dtypes.FLOAT16 and op in (ops.add, ops.multiply)):
        return False
    kinds = {dtype.kind, loop[-1].kind}
    wraps = kinds <= set("iu") and op not in (ops.maximum, ops.minimum, ops.fmax, ops.fmin)
    return dtype == loop[-1] or wraps or kinds in ({"f"}, {"c"})


def _tallied_reduction(op: Op, loop: tuple[DType, ...], dtype: DType) -> Reduction | None:
    op = ops.add if op is ops.subtract else op
    reduction = reduction_of(op, dtype)
    fits = reduction in tallies.REDUCTIONS and (dtype.kind in "iuf" or (dtype.kind == "c" and op is ops.add))
    return reduction if fits and (_regroups(op, loop, dtype) or dtype == loop[-1]) else None


def _apply_tallied(op: Op, loop: tuple[DType, ...], window: Window, places: Node, values: list[Node]) -> bool:
    """Reduce the values by position and then update the whole storage, if that is quicker."""
    dtype, shape, size = window.storage.dtype, window.storage.shape, window.storage.size
    target, reduction = places.device.target, _tallied_reduction(op, loop, dtype)
    if target.gpu_shape:
        quicker = size <= _GPU_ELEMENTS_PER_POSITION * places.size
    else:
        quicker = tallies.tables_shape(places.size, size, target)[0] > 1
    if reduction is None or not quicker:
        return False
    (value,), working = values, dtypes.working(loop[-1])
    if reduction is ops.SUM and value.size == 1 and working.kind != "c":
        counts = cast(tally(places, size, None, INT64), working)
        value = cast(nodes.reshape(value, ()), working)
        totals = nodes.select(counts, dual(ops.multiply, counts, value), counts)
    else:
        weights = nodes.broadcast_to(cast(value, working) if working.kind == "c" else value, places.shape)
        totals = tally(places, size, weights, working, reduction)
    if op is ops.add and working.kind in "fc":
        # Where nothing was added, subtracting zero keeps a -0.0 that adding it would lose.
        op, totals = ops.subtract, dual_scalar(ops.subtract, totals, 0, scalar_first=True)
    whole = window.with_layout(contiguous(shape))
    with lock:  # every element is written back
        writes.write(whole, cast(dual(op, cast(read_window(whole), working), nodes.reshape(totals, shape)), dtype))
    return True


def _apply_in_turn(op: Op, loop: tuple[DType, ...], window: Window, selection: Selection, values: list[Node]) -> None:
    """Each of `values` has the shape of the selection, or one element."""
    places = nodes.flattened(selection.positions)
    inputs = [places, *[nodes.flattened(cast(each, loop[1])) for each in values]]
    sorts = places.device.target.gpu_shape and not selection.distinct
    if sorts:
        order = sorting.order_of(cast(places, dtypes.position_dtype(window.storage.size)))
        inputs = [cells.gather(each, order) if each.size > 1 else each for each in inputs]
    routine = ApplyAt(op, loop, sorts and _regroups(op, loop, window.storage.dtype))
    storing.update(window.base, routine, [nodes.broadcast_to(each, places.shape) for each in inputs])
