"""Turns `a[mask] = f(b[mask], ...)` into `where(mask, f(b, ...), a)`.

That fuses with what comes before and after it, and its plan does not depend on the mask's count.
"""

import math
import weakref
from typing import NamedTuple

from ..engine import cells
from ..engine.bounds import bounded
from ..graph import VIEW, Form, Kind, Node, form_of, spec_of, view_layout
from ..layout import Layout, Shape, contiguous, span
from ..schedule import tuning

_ELEMENTWISE = frozenset({Kind.CAST, Kind.UNARY, Kind.DUAL, Kind.DUAL_SCALAR})
_DEEPEST = 64  # for Python's stack

# By node and true positions, so that statements which share a value still share it.
_unmasked: "weakref.WeakValueDictionary[tuple[weakref.ref[Node], weakref.ref[Node]], Node]"
_unmasked = weakref.WeakValueDictionary()


class Masking(NamedTuple):
    """A selection by one mask, which covers the first axes of `layout`. It is the data of its gather."""

    true_positions: Node  # one node for as long as the mask is unchanged
    layout: Layout


class _NotFromMask(Exception):
    """A node has no values for the elements that the mask leaves out."""


def unmasked(value: Node, true_positions: Node, mask_shape: Shape) -> Node | None:
    """`value`, whose first axis runs over the true positions, computed for the mask's other elements too.

    None if that is impossible, or would waste more than it saves. The caller holds the engine's lock.
    """
    whole_size = value.size // true_positions.size * math.prod(mask_shape)
    if whole_size > max(tuning.UNMASKED_ELEMENTS, tuning.UNMASKED_GROWTH * value.size):
        return None
    try:
        return _unmask(value, true_positions, mask_shape, 0)
    except _NotFromMask:
        return None


def _unmask(node: Node, true_positions: Node, mask_shape: Shape, depth: int) -> Node:
    form, inputs, data = node.form, node.inputs, node.data  # building a node may evaluate this one
    count, rank = form.spec.shape[0], len(form.spec.shape)
    if form.kind is Kind.GATHER and data and data.true_positions is true_positions:
        return cells.view(inputs[0], data.layout)
    if form.kind is Kind.SCALAR:
        return cells.constant(_whole_form(form, mask_shape).spec, data)
    if depth == _DEEPEST:
        raise _NotFromMask
    if form.kind is VIEW and (not form.detail[0] or _stays_in_rows(node)):
        row, *within_row = form.detail
        strides = *[row * stride for stride in contiguous(mask_shape).strides], *within_row
        source = _unmask(inputs[0], true_positions, mask_shape, depth + 1) if row else inputs[0]
        return cells.view(source, Layout(mask_shape + form.spec.shape[1:], strides, data))
    # A custom op may trap or loop on the elements that the mask keeps from it.
    if form.kind not in _ELEMENTWISE or (form.op and form.op.source):
        raise _NotFromMask
    key = weakref.ref(node), weakref.ref(true_positions)
    if not (whole := _unmasked.get(key)):
        operands, weight = [], 1
        for each in inputs:
            if len(each.spec.shape) == rank and each.spec.shape[0] == count:  # or it is broadcast over the mask
                each = _unmask(each, true_positions, mask_shape, depth + 1)
            operands.append(each)
            weight += each.weight
        whole = _unmasked[key] = bounded(Node(_whole_form(form, mask_shape), tuple(operands), data, weight))
    return whole


def _whole_form(form: Form, mask_shape: Shape) -> Form:
    spec = form.spec
    return form_of(form.kind, spec_of(mask_shape + spec.shape[1:], spec.dtype, spec.device), form.op, form.detail)


def _stays_in_rows(view: Node) -> bool:
    """Whether each row of the view is taken from the same row of its source."""
    (shape, strides, offset), source = view_layout(view), view.inputs[0].spec.layout
    low, high = span(Layout(shape[1:], strides[1:], offset))
    return (shape[:1], strides[:1]) == (source.shape[:1], source.strides[:1]) and 0 <= low < high <= strides[0]
