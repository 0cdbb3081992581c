"""Cells: where immutable nodes meet NumPy's mutable arrays and views.

A cell that owns its elements is in one of two states. Either it has a node, which expressions may share and which
rows may only read. Or it has just a block, which nothing else knows of and which rows may write. `node_of` leads to
the first state, and `statements` to the second.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .. import ops
from ..graph import BUFFER, SHARED_WEIGHT, VIEW, Form, Kind, Node, Spec, form_of, spec_of, view_layout
from ..layout import Layout, Shape, new_tuple
from ..runtime.arena import Slot
from ..runtime.memory import Block
from ..runtime.tape import Tape
from ..schedule.tuning import GRAPH_WEIGHT
from ..tape import rows
from .bounds import bounded, register, shrinking
from .evaluate import evaluate, evaluate_together, lock, record_if_ready
from .frames import Frame, frame_of, frame_of_spec
from .plan import buffer_weight
from .rehearsal import refuse_if_rehearsing

_new = object.__new__
NO_KEY = object()


class Binding:
    """Where rows find the elements of an owner and its views. An address is None while rows may not use it so."""

    __slots__ = ("address", "block", "mirror", "ring", "write_address")

    def __init__(self, block: Block | None) -> None:
        self.block: Any = block
        self.address: bytes | None = None
        self.write_address: bytes | None = None
        self.mirror: np.ndarray | None = None  # the elements on the host, flat, until they are next written
        self.ring: Any = None  # that recycles the owner

    def locate(self, tape: Tape, writing: bool) -> None:
        """The caller holds the lock."""
        if self.address is None:
            tape.make_room(1)
            if type(self.block) is not Slot and self.block.host is None:
                tape.expiring.append(self)
            self.address = tape.address_of(self.block)
        if writing:
            self.mirror = None
            self.write_address = self.address

    def expire(self) -> None:
        self.address = self.write_address = None


UNBOUND = Binding(None)


class Cell:
    """An array: a frame at an offset in the elements of its owner."""

    __slots__ = ("_binding", "_frame", "_key", "_known", "_node", "_offset", "_owner", "_place")

    _array_type: ClassVar[type[Any]]  # the subclass that users get

    _node: Node | None  # only ever an owner's
    _owner: Any  # None if it is one itself
    _frame: Frame
    _offset: int
    _place: bytes  # the frame and the offset, as a row has them
    _binding: Binding  # the owner's, or one that has expired
    _key: Any  # of a view: what selected it from its owner
    _known: Any  # of an owner: its one value, if it is a scalar whose value the host has


class Window(NamedTuple):
    base: Cell  # an owner
    layout: Layout
    writeable: bool = True
    part: ops.Op | None = None  # `ops.real`, `ops.imag` or one of `ops.BITS_AS`, for a view in another dtype

    @property
    def storage(self) -> Node:
        return self.base._node or node_of(self.base)

    @property
    def shared(self) -> bool:
        return self.storage.weight >= SHARED_WEIGHT

    def with_layout(self, layout: Layout, writeable: bool = True) -> Window:
        return new_tuple(Window, (self.base, layout, self.writeable and writeable, self.part))


def node_of(owner: Cell) -> Node:
    """The value of an owner's elements."""
    with lock:
        if owner._node is None:
            binding, spec = owner._binding, owner._frame.spec
            binding.write_address = None
            if binding.ring:
                binding.ring.with_nodes[id(owner)] = owner
            owner._node = Node(spec.stored, (), binding.block, buffer_weight(spec.nbytes))
        return owner._node


def rebind(owner: Cell, node: Node) -> None:
    """Give an owner that has a node another of the same spec. The caller holds the lock."""
    unbind(owner)
    owner._node, owner._known = node, None


def unbind(owner: Cell) -> None:
    """For an owner that has a node, whose elements move."""
    if (binding := owner._binding) is not UNBOUND:
        binding.address = binding.block = binding.mirror = None
        owner._binding = UNBOUND


def settle(cell: Cell) -> None:
    """Make a stand-in the owner or the view that it stands for."""
    with lock:
        if isinstance(cell._frame, StandIn):
            real = cell._frame.value()
            for name in ("_owner", "_offset", "_place", "_node", "_key", "_frame"):  # the frame last, for other threads
                setattr(cell, name, getattr(real, name, NO_KEY))


class StandIn:
    """Takes the place of a frame that is not known yet. No statement goes straight to the tape with it."""

    cursor = element = result = part = stored = None
    geometry = b""

    def value(self) -> Cell:
        raise NotImplementedError


def new_cell(node: Node, kind: type[Cell] = Cell) -> Any:
    """An owner. A small result goes on the tape now, if it can."""
    cell = _new(kind)
    cell._node = node
    cell._frame = frame = node.spec.frame or frame_of_spec(node.spec)
    cell._place = frame.origin
    cell._binding = UNBOUND
    cell._owner = cell._known = None
    cell._offset = 0
    if frame.element:
        if node.inputs:
            record_if_ready(node)
        if type(block := node.data) is Slot:
            cell._binding = Binding(block)
            cell._binding.address = block.region.address
    return cell


def stand_in_cell(frame: Any) -> Any:
    cell = _new(Cell._array_type)
    cell._frame, cell._binding, cell._offset = frame, UNBOUND, 0
    cell._node = cell._owner = cell._known = None
    return cell


def new_view(window: Window) -> Any:
    owner, (shape, strides, offset), writeable, part = window
    return view_in_frame(owner, frame_of(owner._frame.stored, shape, strides, writeable, part), offset)


def view_in_frame(owner: Cell, frame: Frame, offset: int) -> Any:
    cell = _new(Cell._array_type)
    cell._owner, cell._binding = owner, owner._binding
    cell._frame, cell._offset, cell._place = frame, offset, rows.place(frame.geometry, offset)
    cell._node, cell._key = None, NO_KEY
    return cell


def window_of(cell: Cell) -> Window:
    if type(cell._frame) is not Frame:
        settle(cell)
    return window_at(cell, cell._frame, cell._offset)


def window_at(cell: Cell, frame: Frame, offset: int) -> Window:
    """On the cell's owner."""
    layout = new_tuple(Layout, (frame.shape, frame.strides, offset))
    return new_tuple(Window, (cell if cell._owner is None else cell._owner, layout, frame.writeable, frame.part))


def is_scalar(cell: Cell) -> bool:
    """Whether it is a 0-d result, which stands for one of NumPy's immutable scalars."""
    return cell._owner is None and not cell._frame.ndim


def viewable(cell: Cell) -> Window:
    """The window that views are taken of. For a scalar that is on a copy, as in NumPy."""
    return new_window(cell._node or node_of(cell)) if is_scalar(cell) else window_of(cell)


def new_window(node: Node) -> Window:
    """A window on the whole of a new cell."""
    return new_tuple(Window, (new_cell(private(node)), node.spec.layout, True, None))


def read_stored(cell: Cell) -> Node:
    """The cell's elements as of now, in the dtype of its owner."""
    if type(cell._frame) is not Frame:
        settle(cell)
    if (owner := cell._owner) is None:
        return cell._node or node_of(cell)
    frame = cell._frame
    if not frame.size:
        return empty(frame.spec)
    node, form = owner._node or node_of(owner), frame.view_form
    if form is None:
        form = frame.view_form = form_of(VIEW, frame.spec, None, frame.strides)
    if frame.size == node.spec.size and frame.shape == node.spec.shape:
        return view(node, new_tuple(Layout, (frame.shape, frame.strides, cell._offset)))
    return _reader(Node(form, (node,), cell._offset, node.weight + 1))


def launch(arrays: Sequence[Cell]) -> None:
    """Enqueue all that the arrays wait for."""
    with lock:
        refuse_if_rehearsing()
        # One that is bound is stored, or on the tape.
        if len(arrays) > 1:
            evaluate_together([window_of(array).storage for array in arrays if not array._binding.address])
        for array in arrays:
            if not array._binding.address:
                evaluate(array._node or window_of(array).storage)
            array._frame.device.tape.flush()


def constant(spec: Spec, packed: bytes) -> Node:
    return Node(form_of(Kind.SCALAR, spec, None, None), (), packed, 1)


@lru_cache(256)
def empty(spec: Spec) -> Node:
    """An array with no elements."""
    return constant(spec, b"")


def view(node: Node, layout: Layout) -> Node:
    shape, strides, offset = layout
    form = _view_form(node.spec, shape, strides)
    if form is None:
        return node
    if not form.spec.size:
        return empty(form.spec)
    return _reader(Node(form, (node,), offset, node.weight + 1))


@lru_cache(16384)
def _view_form(source: Spec, shape: Shape, strides: Shape) -> Form | None:
    """None for the layout of the source itself."""
    if shape == source.shape and strides == source.layout.strides:
        return None
    return form_of(VIEW, spec_of(shape, source.dtype, source.device), None, strides)


def gather(source: Node, positions: Node) -> Node:
    """The elements of `source` at these C-order positions, which the caller has checked."""
    spec = spec_of(positions.shape, source.dtype, source.device)
    if not spec.size:
        return empty(spec)
    weight = source.weight + positions.weight + 1
    return _reader(Node(form_of(Kind.GATHER, spec, None, None), (source, positions), None, weight))


def reduce_node(reduction: ops.Reduction, axes: tuple[int, ...], *inputs: Node) -> Node:
    """Over ascending `axes` of non-empty inputs. The result has the dtype of the last input."""
    first, last = inputs[0], inputs[-1]
    weight = 1 + first.weight + (last is not first) * last.weight
    return shrinking(Node(_reduce_form(reduction, axes, last.spec), inputs, None, weight), first.spec.nbytes)


@lru_cache(4096)
def _reduce_form(reduction: ops.Reduction, axes: tuple[int, ...], source: Spec) -> Form:
    shape = tuple([extent for axis, extent in enumerate(source.shape) if axis not in axes])
    return form_of(Kind.REDUCE, spec_of(shape, source.dtype, source.device), reduction, axes)


def _reader(node: Node) -> Node:
    """Note a node that reads part of its first input, so that a write to that can find it."""
    source = node.inputs[0]
    if source.form.kind is not BUFFER:
        return shrinking(node, source.spec.nbytes)
    register(node)
    return node if node.weight <= GRAPH_WEIGHT else bounded(node)


def part_read(reader: Node) -> Layout:
    return view_layout(reader) if reader.form.kind is VIEW else Layout((reader.inputs[0].size,), (1,))


def copy_of(node: Node) -> Node:
    return Node(form_of(Kind.UNARY, node.spec, ops.positive, None), (node,), None, node.weight + 1)


def private(node: Node) -> Node:
    """`node`, or a copy if it is, or is a view of, shared memory."""
    return bounded(copy_of(node)) if node.weight >= SHARED_WEIGHT else node
