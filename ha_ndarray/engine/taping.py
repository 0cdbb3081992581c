"""Turns small pending nodes into buffers by recording their rows. Callers hold the engine's lock."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from .. import dtypes, ops
from ..dtypes import BOOL, FLOAT16, INT64, DType
from ..graph import BUFFER, SHARED_WEIGHT, VIEW, Form, Kind, Node, Spec, view_layout
from ..layout import Layout, Shape, broadcast, collapsed, composed, contiguous, is_contiguous, new_tuple, permuted
from ..runtime.memory import Block
from ..tape import instructions, rows
from ..tape.instructions import MOVES, Action, Instruction
from ..wiring import reference_count
from .rehearsal import recorder_for

_ELEMENTWISE = frozenset({Kind.CAST, Kind.UNARY, Kind.DUAL, Kind.DUAL_SCALAR})
_CONSTANTS = frozenset({Kind.SCALAR, Kind.IOTA})
_INDEX_LIMIT = 2**31
_REINTERPRETING = frozenset(ops.BITS_AS.values())
_geometry = lru_cache(16384)(rows.geometry)


class Place(NamedTuple):
    """Elements that a row can name."""

    dtype: DType
    layout: Layout
    memory: Block | bytes  # or the one value of them all

    def with_layout(self, layout: Layout) -> Place:
        return new_tuple(Place, (self.dtype, layout, self.memory))


def is_reachable(node: Node) -> bool:
    """Whether rows can name any element of the node, once it is stored."""
    return node.spec.size < _INDEX_LIMIT and node.weight < SHARED_WEIGHT and node.spec.dtype != FLOAT16


@lru_cache(16384)
def _instruction(form: Form, *inputs: Spec) -> Instruction | Action | None:
    """What a row of an elementwise node or a reduction does; None if the tape cannot compute the node."""
    if not all(spec.small for spec in (form.spec, *inputs)):
        return None
    operands = [spec.dtype for spec in inputs]
    if form.kind is Kind.DUAL_SCALAR:
        operands.insert(0 if form.detail[1] else 1, form.detail[0])
    if form.kind is Kind.REDUCE:
        return instructions.find(Action.REDUCE, _EXTREMES.get(form.op, form.op), operands[0])
    if form.kind is Kind.CAST:
        return instructions.find(Action.CAST, form.spec.dtype, operands[0])
    if form.op is ops.positive or (form.op in _REINTERPRETING and BOOL not in (form.spec.dtype, *operands)):
        return Action.COPY
    found = instructions.find(Action.MAP, form.op, operands[0])
    return found if found and found.operands == tuple(operands) and found.result == form.spec.dtype else None


_EXTREMES = {ops.ARGMAX: ops.MAX, ops.ARGMIN: ops.MIN}


def computes(node: Node) -> bool:
    """Whether the tape can compute a pending node, once what it reads is stored."""
    kind, inputs = node.form.kind, node.inputs
    if kind in _ELEMENTWISE or kind is Kind.REDUCE:
        return inputs[0].spec.small and _instruction(node.form, *[each.spec for each in inputs]) is not None
    if kind is Kind.CALL or not node.spec.small:
        return False
    if kind in _CONSTANTS:
        return True
    source = inputs[0]
    if kind is VIEW:  # of a large pending source, a fused program computes only the part
        return is_reachable(source) and (not source.inputs or source.spec.small)
    return is_reachable(source) and (source.form.kind is not Kind.IOTA or source.spec.small)


def survey(root: Node) -> tuple[list[Node], int]:
    """The pending nodes that the tape cannot compute, nearest `root`, and how many it would record above them."""
    obstacles, nodes, seen, count = [], [root], set(), 0
    for node in nodes:
        if not computes(node):
            obstacles.append(node)
            continue
        count += node.form.kind is not VIEW
        for child in node.inputs:
            if child.inputs and child not in seen:
                seen.add(child)
                nodes.append(child)
    return obstacles, count


def record(root: Node) -> None:
    """Make a buffer of a node that has no obstacles."""
    record_beneath(root)
    if root.form.kind is not BUFFER:
        _store(root)


def record_beneath(root: Node) -> None:
    """Record what it takes for `place_of` to find the node. That leaves a view or a constant as it is."""
    stack = [root]
    while stack:
        node = stack[-1]
        for child in node.inputs:
            while child.form.kind is VIEW:
                child = child.inputs[0]
            if child.inputs:
                stack.append(child)
                break
        else:
            if stack.pop().inputs and node.form.kind is not VIEW:
                _store(node)


def place_of(node: Node) -> Place:
    kind, spec = node.form.kind, node.spec
    if kind is Kind.SCALAR:
        return constant(spec.dtype, spec.shape, node.data)
    if kind is VIEW and node.inputs[0].form.kind is not Kind.IOTA:
        source, layout = place_of(node.inputs[0]), view_layout(node)
        if type(source.memory) is bytes:
            return constant(spec.dtype, spec.shape, source.memory)
        if node.inputs[0].form.kind is VIEW and not (layout := composed(source.layout, layout)):  # type: ignore[assignment]
            _store(node.inputs[0])
            return place_of(node)
        return source.with_layout(layout)
    if kind is not BUFFER:
        _store(node)
    return new_tuple(Place, (spec.dtype, spec.layout, node.data))


def constant(dtype: DType, shape: Shape, packed: bytes) -> Place:
    return new_tuple(Place, (dtype, new_tuple(Layout, (shape, (0,) * len(shape), 0)), packed))


def new_place(device: Any, dtype: DType, shape: Shape) -> Place:
    block = recorder_for(device.tape).allocate(math.prod(shape) * dtype.itemsize)
    return new_tuple(Place, (dtype, contiguous(shape), block))


def as_buffer(spec: Spec, place: Place) -> Node:
    """The node of what was recorded into a `new_place`."""
    return Node(spec.stored, (), place.memory, 1)


def _store(node: Node) -> None:
    """Record a node whose inputs have places, and make it a buffer."""
    form, spec = node.form, node.spec
    kind, device = form.kind, spec.device
    if kind is VIEW and _takes_over(node):
        block = node.inputs[0].data
    else:
        result = new_place(device, spec.dtype, spec.shape)
        block = result.memory
        if kind is Kind.IOTA or (kind is VIEW and node.inputs[0].form.kind is Kind.IOTA):
            layout = view_layout(node) if kind is VIEW else spec.layout
            _record_positions(device, result, layout)
        elif kind is VIEW or kind is Kind.SCALAR:
            record_copy(device, result, place_of(node))
        elif kind is Kind.GATHER:
            source, positions = (flat(device, place_of(each)) for each in node.inputs)
            record_row(device, Action.GATHER, flat(device, result), source, positions)
        else:
            instruction = _instruction(form, *[each.spec for each in node.inputs])
            inputs = list(map(place_of, node.inputs))
            if kind is Kind.DUAL_SCALAR:
                inputs.insert(0 if form.detail[1] else 1, constant(form.detail[0], (), node.data))
            if kind is not Kind.REDUCE:
                record_map(device, instruction, result, *inputs)
            elif form.op.beats:
                _record_position_of_extreme(device, form.op, form.detail, result, *inputs)
            else:
                _record_reduction(device, form.op, form.detail, result, inputs[0])
    node.form, node.inputs, node.data, node.weight = spec.stored, (), block, 1


def _takes_over(view: Node) -> bool:
    """Whether it only reshapes a buffer that nothing else reads."""
    if view.inputs[0].form.kind is not BUFFER or view.inputs[0].spec.size != view.spec.size:
        return False
    return is_contiguous(view_layout(view)) and reference_count([view.inputs[0]]) == 1


def operand(recorder: Any, place: Place) -> tuple[bytes, bytes]:
    """Its two pieces of a row."""
    dtype, (shape, strides, offset), memory = place
    if type(memory) is bytes:
        return _geometry(dtype.itemsize, shape, strides, True), memory.ljust(rows.IMMEDIATE_BYTES, b"\0")
    return rows.place(_geometry(dtype.itemsize, shape, strides), offset), recorder.address_of(memory)


def record_row(device: Any, what: Any, *operands: Place) -> None:
    """`what` is an instruction or an action. The operands have no more axes than a row."""
    recorder = recorder_for(device.tape)
    recorder.make_room()
    pieces = [rows.heading(MOVES[what], len(operands)) if type(what) is Action else recorder.heading(what)]
    for place in operands:
        pieces += operand(recorder, place)
    recorder.pieces += pieces + [b""] * (-len(pieces) % rows.PIECES)


def record_copy(device: Any, result: Place, source: Place) -> None:
    record_map(device, Action.COPY, result, source)


def record_map(device: Any, what: Instruction | Action | None, result: Place, *inputs: Place) -> None:
    """The inputs broadcast, and overlap the result only element for element."""
    if len(result.layout.shape) <= rows.RANK:
        record_row(device, what, result, *inputs)
        return
    operands = [result, *[each.with_layout(broadcast(each.layout, result.layout.shape)) for each in inputs]]
    layouts = _joined([each.layout for each in operands])
    shape = layouts[0].shape
    if len(shape) <= rows.RANK:
        record_row(device, what, *map(Place.with_layout, operands, layouts, strict=True))
        return
    axis = shape.index(min(shape))
    others = [permuted(layout, [each for each in range(len(shape)) if each != axis]) for layout in layouts]
    for index in range(shape[axis]):
        parts = [
            rest._replace(offset=rest.offset + index * whole.strides[axis])
            for rest, whole in zip(others, layouts, strict=True)
        ]
        record_map(device, what, *map(Place.with_layout, operands, parts, strict=True))


def _joined(layouts: Sequence[Layout]) -> list[Layout]:
    """Layouts of one shape, on the fewest axes that suit them all."""
    shape: list[int] = []
    columns: list[tuple[int, ...]] = []
    for extent, *strides in zip(layouts[0].shape, *[layout.strides for layout in layouts], strict=True):
        if extent > 1:
            if shape and columns[-1] == tuple([stride * extent for stride in strides]):
                extent *= shape.pop()
                columns.pop()
            shape.append(extent)
            columns.append(tuple(strides))
    return [
        Layout(tuple(shape), tuple([each[at] for each in columns]), layout.offset) for at, layout in enumerate(layouts)
    ]


def packed(device: Any, place: Place) -> Place:
    """A contiguous copy."""
    copy = new_place(device, place.dtype, place.layout.shape)
    record_copy(device, copy, place)
    return copy


def flat(device: Any, place: Place) -> Place:
    """The elements along one axis, or none."""
    if len(place.layout.shape) < 2:
        return place
    layout = collapsed(place.layout)
    return place.with_layout(layout) if len(layout.shape) < 2 else flat(device, packed(device, place))


def _record_positions(device: Any, result: Place, layout: Layout) -> None:
    """The result gets the positions that `layout` selects."""
    shape, strides, offset = collapsed(layout)
    if len(shape) <= rows.RANK:
        record_row(
            device, Action.IOTA, flat(device, result), Place(INT64, Layout(shape, strides), dtypes.pack(offset, INT64))
        )
        return
    rest = math.prod(shape[1:])
    for index in range(shape[0]):
        part = result.with_layout(Layout((rest,), (1,), result.layout.offset + index * rest))
        _record_positions(device, part, Layout(shape[1:], strides[1:], offset + index * strides[0]))


@lru_cache(4096)
def _in_lines(shape: Shape, strides: Shape, axes: tuple[int, ...]) -> tuple[tuple[int, ...], Layout | None]:
    """The order that puts `axes` last, and the layout that makes them one axis, if a row can have that."""
    kept = tuple([axis for axis in range(len(shape)) if axis not in axes])
    lines, line = (collapsed(permuted(Layout(shape, strides), each)) for each in (kept, axes))
    if len(line.shape) > 1 or len(lines.shape) >= rows.RANK:
        return kept + axes, None
    return kept + axes, Layout(lines.shape + (line.shape or (1,)), lines.strides + (line.strides or (0,)))


def _record_reduction(
    device: Any, reduction: ops.Reduction, axes: tuple[int, ...], result: Place, source: Place
) -> None:
    shape, strides, offset = source.layout
    order, layout = _in_lines(shape, strides, axes)
    if layout is None:
        source = packed(device, source.with_layout(permuted(source.layout, order)))
        layout, offset = contiguous((result.layout.size, source.layout.size // result.layout.size)), 0
    instruction = instructions.find(Action.REDUCE, reduction, source.dtype)
    record_row(device, instruction, flat(device, result), source.with_layout(Layout(*layout[:2], offset)))


def _record_position_of_extreme(
    device: Any, reduction: ops.Reduction, axes: tuple[int, ...], result: Place, values: Place, positions: Place
) -> None:
    """The least of the positions whose value the extreme does not beat."""
    shape, dtype = values.layout.shape, positions.dtype
    extremes = new_place(device, values.dtype, tuple([1 if axis in axes else n for axis, n in enumerate(shape)]))
    beaten, candidates = new_place(device, BOOL, shape), new_place(device, dtype, shape)
    beyond = constant(dtype, (), dtypes.pack(_INDEX_LIMIT - 1, dtype))
    _record_reduction(device, _EXTREMES[reduction], axes, extremes, values)
    record_map(device, instructions.find(Action.MAP, reduction.beats, values.dtype), beaten, extremes, values)
    record_map(device, instructions.find(Action.MAP, ops.where, dtype), candidates, beyond, positions, beaten)
    _record_reduction(device, ops.MIN, axes, result, candidates)
