"""What the tape does in place of a routine, where the arrays are small. Each returns None if they are not."""

import math
from collections.abc import Sequence
from typing import Any

from .. import ops
from ..dtypes import INT32, INT64, UINT8, UINT16
from ..graph import VIEW, Node, Spec, spec_of
from ..layout import Layout, Shape, broadcast, contiguous, permuted
from ..schedule import tuning
from ..tape import instructions, rows
from ..tape.instructions import Action
from . import taping
from .evaluate import lock, stored_place
from .rehearsal import takes_rows


def _suits(result: Spec, *inputs: Node) -> bool:
    return result.small and takes_rows() and all(map(taping.is_reachable, inputs))


def joined(parts: Sequence[Node], axis: int, spec: Spec) -> Node | None:
    """A concatenation."""
    with lock:
        if not _suits(spec, *parts):
            return None
        whole = taping.new_place(spec.device, spec.dtype, spec.shape)
        strides, start = spec.layout.strides, 0
        for part in parts:
            if part.spec.size:
                section = whole.with_layout(Layout(part.spec.shape, strides, start * strides[axis]))
                taping.record_copy(spec.device, section, stored_place(part))
                start += part.spec.shape[axis]
        return taping.as_buffer(spec, whole)


def has_few_terms(terms: int, device: Any) -> bool:
    """For a product."""
    return 0 < terms <= tuning.TAPE_PRODUCT * device.target.tape_elements


def product(a: Node, b: Node, batch: Shape, shape: Shape) -> Node | None:
    """`a @ b` for stacks of matrices of one dtype, in the `shape` given."""
    spec = spec_of(shape, a.dtype, a.device)
    instruction = instructions.find(Action.PRODUCT, ops.SUM, a.dtype)
    stacked = [axis for axis, extent in enumerate(batch) if extent > 1]
    limit = spec.device.target.tape_elements
    if not instruction or len(stacked) > rows.RANK - 2 or not has_few_terms(spec.size * a.shape[-1], spec.device):
        return None
    with lock:
        # The work that makes a large operand is better fused into the product.
        sources = [each.inputs[0] if each.form.kind is VIEW else each for each in (a, b)]
        if not _suits(spec, *sources) or any(each.inputs and each.size > limit for each in sources):
            return None
        del sources
        factors, last = [], len(batch)
        for factor, axes in ((a, (last, last + 1)), (b, (last + 1, last))):
            place = stored_place(factor)
            layout = broadcast(Layout(*place.layout[:2]), (*batch, *factor.shape[-2:]))
            factors.append(place.with_layout(permuted(layout, (*stacked, *axes))._replace(offset=place.layout.offset)))
        if b.shape[-1] == 1:  # one row of results has the same order as one column, and suits the lanes better
            factors.reverse()
        result = taping.new_place(spec.device, a.dtype, (*factors[0].layout.shape[:-1], factors[1].layout.shape[-2]))
        taping.record_row(spec.device, instruction, result, *factors)
        return taping.as_buffer(spec, result)


def scan(reduction: ops.Reduction, a: Node, axis: int, shape: Shape) -> Node | None:
    """Running totals along an axis of `a`, taken in this shape."""
    spec, device = spec_of(shape, a.dtype, a.device), a.device
    instruction = instructions.find(Action.SCAN, reduction, a.dtype)
    with lock:
        if not instruction or not _is_short(spec.size, device) or not _suits(spec, a):
            return None
        source = stored_place(a)
        if len(shape) > rows.RANK or shape != a.shape:
            shape, axis = (math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])), 1
            source = taping.packed(device, source).with_layout(contiguous(shape))
        result, order = taping.new_place(device, a.dtype, shape), [*range(axis), *range(axis + 1, len(shape)), axis]
        taping.record_row(
            device, instruction, *[each.with_layout(permuted(each.layout, order)) for each in (result, source)]
        )
        return taping.as_buffer(spec, result)


def sorts(a: Node) -> bool:
    """Whether `order` takes the lines of the last axis. It compares every pair in each."""
    return _is_short(a.size, a.device) and has_few_terms(a.size * a.shape[-1], a.device) and _suits(a.spec, a)


def order(a: Node) -> Node | None:
    """The stable order of a real array along its last axis, which has several elements."""
    device, length = a.device, a.shape[-1]
    with lock:
        if not sorts(a):
            return None
        source, kind = taping.flat(device, stored_place(a)), taping.constant(UINT8, (), a.dtype.kind.encode())
        keys, result = (taping.new_place(device, dtype, (a.size // length, length)) for dtype in (INT64, INT32))
        taping.record_row(device, Action.KEYS, keys, source, kind)
        taping.record_row(device, Action.ORDER, result, keys)
        return taping.as_buffer(spec_of(a.shape, INT32, device), result)


def search(ordered: Node, values: Node, right: bool) -> Node | None:
    """Where the values belong in a sorted vector of their dtype."""
    spec, device = spec_of(values.shape, INT64, values.device), values.device
    with lock:
        if values.dtype.kind == "c" or not _is_short(4 * values.size, device) or not _suits(spec, ordered, values):
            return None
        inputs = stored_place(ordered), taping.flat(device, stored_place(values))
        how = taping.constant(UINT16, (), values.dtype.kind.encode() + bytes([right]))
        result = taping.new_place(device, INT64, (values.size,))
        taping.record_row(device, Action.SEARCH, result, *inputs, how)
        return taping.as_buffer(spec, result)


def _is_short(count: int, device: Any) -> bool:
    """For work that is not spread over lanes."""
    return count * tuning.TAPE_SERIAL_SHARE <= 2 * device.target.tape_elements


def scatters_in_order(count: int, device: Any) -> bool:
    """One thread of a GPU writes all the positions that may repeat."""
    return not device.target.gpu_shape or _is_short(4 * count, device)


def scatters(target: Node, positions: Node, distinct: bool) -> bool:
    """Whether `scatter` takes these."""
    return _suits(positions.spec, target) and (distinct or scatters_in_order(positions.size, target.device))


def scatter(target: Node, positions: Node, values: Node, distinct: bool) -> None:
    """Into a buffer that nothing else reads. The caller holds the lock."""
    device, action = target.device, Action.SCATTER if distinct else Action.SCATTER_IN_ORDER
    taping.record_row(
        device, action, *[taping.flat(device, stored_place(each)) for each in (target, values, positions)]
    )
