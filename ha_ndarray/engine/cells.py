"""Storage cells: where immutable nodes meet NumPy's mutable arrays and views."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import ops
from ..graph import BUFFER, VIEW, Kind, Node, Spec, form_of, spec_of, view_layout
from ..layout import Layout, contiguous, is_contiguous, may_overlap
from ..schedule import tuning
from ..schedule.partition import Destination
from ..schedule.steps import DESTINATION
from ..tape import reference_count
from .bounds import WeakNodes, shrinking
from .evaluate import evaluate, execute, find_plan, lock


class Cell:
    """Holds the current value of an array in `_node`; for a view that is None, and `_window` is set."""

    __slots__ = ("_node", "_window")

    _node: Node | None
    _window: "Window"


class Window(NamedTuple):
    base: Cell
    layout: Layout
    writeable: bool = True
    shared: bool = False  # the base's memory is the user's, who may change or look at it at any time
    part: ops.Op | None = None  # `ops.real` or `ops.imag`, for a view of one part of complex numbers

    @property
    def storage(self) -> Node:
        assert self.base._node
        return self.base._node

    def with_layout(self, layout: Layout, writeable: bool = True) -> "Window":
        return Window(self.base, layout, self.writeable and writeable, self.shared, self.part)


def window_of(cell: Cell) -> Window:
    node = cell._node
    return Window(cell, contiguous(node.spec.shape)) if node else cell._window


def new_window(node: Node) -> Window:
    """A window on the whole of a new cell."""
    base = Cell()
    base._node = node
    return window_of(base)


def constant(spec: Spec, packed: bytes) -> Node:
    return Node(form_of(Kind.SCALAR, spec, None, None), (), packed, 1)


def view(node: Node, layout: Layout) -> Node:
    source = node.spec
    shape, strides, offset = layout
    if shape == source.shape and not offset and strides == contiguous(shape).strides:
        return node
    spec = spec_of(shape, source.dtype, source.device)
    if not spec.size:
        return constant(spec, b"")
    return _reader(Node(form_of(VIEW, spec, None, strides), (node,), offset, node.weight + 1))


def gather(source: Node, positions: Node) -> Node:
    """The elements of `source` at these C-order positions, which the caller has checked."""
    spec = spec_of(positions.shape, source.dtype, source.device)
    if not spec.size:
        return constant(spec, b"")
    weight = source.weight + positions.weight + 1
    return _reader(Node(form_of(Kind.GATHER, spec, None, None), (source, positions), None, weight))


def _reader(node: Node) -> Node:
    """Note a node that reads part of its first input, so that a write to that can find it."""
    with lock:
        if node.inputs[0].form.kind is BUFFER:
            _register(node)
    return shrinking(node, node.inputs[0].spec.nbytes)


def _part_read(reader: Node) -> Layout:
    return view_layout(reader) if reader.form.kind is VIEW else Layout((reader.inputs[0].size,), (1,))


def _register(reader: Node) -> None:
    block = reader.inputs[0].data
    if block.readers is None:
        block.readers = WeakNodes()
    block.readers.add(reader)


def _copy_of(node: Node) -> Node:
    return Node(form_of(Kind.UNARY, node.spec, ops.positive, None), (node,), None, node.weight + 1)


def load(window: Window) -> Node:
    """The value that the window's elements have now."""
    node = view(window.storage, window.layout)
    if window.shared:
        with lock:
            node = _copy_of(node)
            evaluate(node)
            node.device.queue.wait()
    return node


def store(window: Window, value: Node) -> None:
    """Assign `value`, which has the window's shape and dtype."""
    base, layout = window.base, window.layout
    if not value.spec.size:
        return
    with lock:
        shape = window.storage.spec.shape
        if value.spec.size == window.storage.spec.size and not window.shared and is_contiguous(layout):
            base._node = view(value, contiguous(shape))
            return
        evaluate(window.storage)
        if not _store_in_step(window, value):
            evaluate(value)
            _release_readers(base, layout)
            _run_into(window, value)
        if window.shared:
            value.device.queue.wait()


def _readers(base: Cell) -> tuple[list[Node], bool]:
    """The pending views and gathers of the cell's buffer, and whether anything else refers to the buffer too."""
    assert base._node
    block = base._node.data
    readers = block.readers.pending() if block.readers else []
    views = list({each: None for each in readers if each.inputs[0] is base._node})
    return views, reference_count([base._node]) > 1 + len(views)


def _store_in_step(window: Window, value: Node) -> bool:
    """Write with no temporary, if the only elements still to be read are read just as they are overwritten."""
    layout = window.layout
    views, read_whole = _readers(window.base)
    if read_whole or len(views) > tuning.PENDING_READERS:
        return False
    overlapping = {id(each): _part_read(each) for each in views if may_overlap(_part_read(each), layout)}
    del views  # or they would count as held
    return all(each == layout for each in overlapping.values()) and _run_into(window, value, set(overlapping))


def _run_into(window: Window, value: Node, aliases: set[int] | None = None) -> bool:
    """Compute `value` straight into the window, unless one of the views with ids `aliases` would be harmed."""
    storage, layout = window.storage, window.layout
    if window.shared or value.form.kind in (BUFFER, VIEW, Kind.SCALAR, Kind.CALL):
        value = _copy_of(value)
    plan, nodes = find_plan([value], Destination(Layout(*layout[:2]), storage.spec.size))
    if aliases:
        reads, still_read = plan.schedule.last_reads, plan.schedule.still_read - set(plan.schedule.results)
        inside = [at for at, node in enumerate(nodes) if id(node) in aliases]
        if len(inside) < len(aliases) or any(
            at in still_read or DESTINATION not in reads.get(at, {DESTINATION}) for at in inside
        ):
            return False
    execute(plan, nodes, storage.data, layout.offset)
    # What `value` was computed from may be gone; from now on it reads what was written.
    value.form, value.inputs, value.data = form_of(VIEW, value.spec, None, layout.strides), (storage,), layout.offset
    value.weight = storage.weight + 1
    _register(value)
    return True


def update(base: Cell, routine: Any, inputs: Sequence[Node]) -> None:
    """Run a routine whose output is the cell's own buffer, which it changes in place."""
    assert base._node
    with lock:
        evaluate(base._node)
        for node in inputs:
            # A view needs no copy of its own, unless `_release_readers` finds that it does.
            evaluate(node.inputs[0] if node.form.kind is VIEW else node)
        _release_readers(base, contiguous(base._node.shape))
        storage = base._node
        call = Node(form_of(Kind.CALL, storage.spec, routine, None), tuple(inputs), None, 1)
        execute(*find_plan([call], Destination(contiguous(storage.shape), storage.size)), storage.data)
        if storage.data.pool is None:
            storage.device.queue.wait()


def _release_readers(base: Cell, layout: Layout) -> None:
    """Make the cell's buffer safe to overwrite within `layout`.

    Pending views of that part are copied out. If that is no less than the whole, the cell moves to a copy
    and leaves the buffer to them. Either way a reader costs at most one copy of what it reads.
    """
    assert base._node
    views, read_whole = _readers(base)
    if len(views) <= tuning.PENDING_READERS:
        views = [each for each in views if may_overlap(_part_read(each), layout)]
    if read_whole or sum(each.spec.size for each in views) > base._node.spec.size:
        if base._node.data.pool is None:
            raise RuntimeError("an array that shares NumPy's memory was written while another thread read it")
        moved = _copy_of(base._node)
        evaluate(moved)
        base._node = moved
    else:
        for each in views:
            evaluate(each)
