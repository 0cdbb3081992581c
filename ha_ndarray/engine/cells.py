"""Storage cells: where immutable nodes meet NumPy's mutable arrays and views."""

from copy import copy
from functools import lru_cache
from typing import NamedTuple, NoReturn

from .. import ops
from ..graph import BUFFER, SHARED_WEIGHT, VIEW, Form, Kind, Node, Spec, form_of, spec_of, view_layout
from ..layout import Layout, Shape, new_tuple
from ..schedule.tuning import GRAPH_WEIGHT
from .bounds import bounded, register, shrinking


class Cell:
    """Holds the current value of an array in `_node`; for a view that is None, and `_window` is set."""

    __slots__ = ("_node", "_window")

    _node: Node | None
    _window: "Window"


class Window(NamedTuple):
    base: Cell
    layout: Layout
    writeable: bool = True
    part: ops.Op | None = None  # `ops.real`, `ops.imag` or one of `ops.BITS_AS`, for a view in another dtype

    @property
    def storage(self) -> Node:
        assert self.base._node
        return self.base._node

    @property
    def shared(self) -> bool:
        return self.base._node.weight >= SHARED_WEIGHT  # type: ignore[union-attr]

    def with_layout(self, layout: Layout, writeable: bool = True) -> "Window":
        return new_tuple(Window, (self.base, layout, self.writeable and writeable, self.part))


class Unplaced:
    """Stands in for the window of an array that reached no device. All but its layout raises why."""

    def __init__(self, layout: Layout, reason: Exception) -> None:
        self.layout = layout
        self._reason = reason.with_traceback(None)

    def __getattr__(self, name: str) -> NoReturn:
        raise copy(self._reason)

    def __iter__(self) -> NoReturn:
        raise copy(self._reason)


def window_of(cell: Cell) -> Window:
    node = cell._node
    return new_tuple(Window, (cell, node.spec.layout, True, None)) if node else cell._window


def is_scalar(cell: Cell) -> bool:
    """Whether it is a 0-d result, which stands for one of NumPy's immutable scalars."""
    return bool(cell._node) and not cell._node.spec.shape  # type: ignore[union-attr]


def viewable(cell: Cell) -> Window:
    """The window that views are taken of. For a scalar that is on a copy, as in NumPy."""
    node = cell._node
    if node is None:
        return cell._window
    return new_tuple(Window, (cell, node.spec.layout, True, None)) if node.spec.shape else new_window(node)


def new_window(node: Node) -> Window:
    """A window on the whole of a new cell."""
    base = Cell()
    base._node = private(node)
    return window_of(base)


def constant(spec: Spec, packed: bytes) -> Node:
    return Node(form_of(Kind.SCALAR, spec, None, None), (), packed, 1)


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


def gather(source: Node, positions: Node, masking: object = None) -> Node:
    """The elements of `source` at these C-order positions, which the caller has checked."""
    spec = spec_of(positions.shape, source.dtype, source.device)
    if not spec.size:
        return empty(spec)
    weight = source.weight + positions.weight + 1
    return _reader(Node(form_of(Kind.GATHER, spec, None, None), (source, positions), masking, weight))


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
