"""Writes. A whole array is rebound, lazily; a part is overwritten at once, after its pending readers are safe."""

import math
import weakref
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

from ..graph import BUFFER, VIEW, Kind, Node, form_of
from ..layout import Layout, Shape, is_contiguous, may_overlap
from ..routines.scatter import Scatter
from ..schedule import tuning
from ..schedule.partition import Destination
from ..schedule.steps import DESTINATION
from ..wiring import reference_count, walk
from . import facts, taped_routines, taping
from .bounds import register
from .cells import Cell, Window, copy_of, part_read, private, rebind, view, window_of
from .evaluate import (
    evaluate,
    evaluate_beneath_view,
    execute,
    find_plan,
    in_turn_with_others,
    lock,
    plan_of_walk,
    record_if_ready,
    store_if_met_before,
    stored_place,
)
from .plan import Plan
from .rehearsal import takes_rows

# A held operand of a write is most often the statement's own temporary, as in `a[1:] += 2 * b`, and is not
# worth storing. One that turns up in a second write is not, and a loop would recompute ever more of them.
_passed_over: deque[weakref.ref[Node]] = deque(maxlen=16)
_NOT_COMPUTED_IN_PLACE = frozenset({BUFFER, VIEW, Kind.SCALAR, Kind.CALL})


def rebinds(window: Window) -> bool:
    """Whether a write to the window replaces the cell's whole value, and so can be lazy."""
    layout = window.layout
    return math.prod(layout.shape) == window.storage.spec.size and is_contiguous(layout) and not window.shared


def store(window: Window, value: Node) -> None:
    """Assign `value`, which has the window's shape and dtype."""
    base, layout = window.base, window.layout
    if not value.spec.size:
        return
    with lock:
        _before_writing(base)
        value, whole = private(value), window.storage.spec
        if window.shared:
            with in_turn_with_others(value.device):
                _run_into(window, value)
        elif rebinds(window):
            rebind(base, view(value, whole.layout))
            if whole.small:
                record_if_ready(window.storage)
        else:
            if window.storage.form is not whole.stored:
                evaluate(window.storage)
                _register_readers(window.storage, value)
            if value.spec.small and taping.is_reachable(window.storage) and takes_rows():
                _record_into(window, value)
            elif not (_store_in_step(window, value) or (_store_held_operands(value) and _store_in_step(window, value))):
                evaluate(value)
                _release_readers(base, layout)
                _run_into(window, value)


def _before_writing(base: Cell) -> None:
    if facts.borrowed and (loan := facts.borrowed.get(id(base._node))):
        loan.stop_borrowing()


def _record_into(window: Window, value: Node) -> None:
    stored_place(value)  # which leaves only a view among the readers
    _release_readers(window.base, window.layout)
    _forget_values(window.base)
    destination = taping.place_of(window.storage).with_layout(window.layout)
    taping.record_copy(value.device, destination, taping.place_of(value))


def _forget_values(base: Cell) -> None:
    """For a buffer that is about to be overwritten in place."""
    assert base._node
    facts.forget(base._node)
    base._binding.mirror = base._known = None


def _register_readers(storage: Node, value: Node) -> None:
    """Views that were taken of `storage` while it was pending are not yet known as its readers."""
    for node in walk([value])[0]:
        if node.form.kind in (VIEW, Kind.GATHER) and node.inputs[0] is storage:
            register(node)


def _store_held_operands(value: Node) -> bool:
    """Operands that must be stored anyway may serve as the temporary."""
    held = [at for at in range(len(value.inputs)) if reference_count([value.inputs[at]]) > 1]
    operands = [value.inputs[at] for at in held if value.inputs[at].inputs and value.inputs[at].size <= value.size]
    for operand in operands:
        evaluate(operand)
    return bool(operands)


def _readers(base: Cell) -> tuple[list[Node], bool]:
    """The pending views and gathers of the cell's buffer, and whether anything else refers to the buffer too."""
    assert base._node
    block = base._node.data
    readers = block.readers.pending() if block.readers else []
    if readers:
        readers = [each for each in dict.fromkeys(readers) if each.inputs[0] is base._node]
    return readers, reference_count([base._node]) > 1 + len(readers)


def has_large_readers(base: Cell) -> bool:
    """Whether `own` would copy more than the tape takes."""
    readers, read_whole = _readers(base)
    return (read_whole and not base._frame.element) or not all(each.spec.small for each in readers)


def _store_in_step(window: Window, value: Node) -> bool:
    """Write with no temporary, if the only elements still to be read are read just as they are overwritten."""
    readers, read_whole = _readers(window.base)
    if read_whole or len(readers) > tuning.PENDING_READERS:
        return False
    if not readers:
        return _run_into(window, value)
    aliases = _overlapping(readers, window.layout, value.spec.size // 4)
    del readers  # or they would count as held
    return set(aliases.values()) <= {window.layout} and _run_into(window, value, aliases)


def _overlapping(readers: list[Node], layout: Layout, small: int) -> dict[int, Layout]:
    """What each reader of `layout` reads, by its id. The `small` ones are copied out instead."""
    overlapping = {}
    for reader in readers:
        if reader.inputs and may_overlap(part := part_read(reader), layout):
            if reader.spec.size <= small:
                evaluate(reader)
            else:
                overlapping[id(reader)] = part
    return overlapping


def _run_into(window: Window, value: Node, aliases: Collection[int] = ()) -> bool:
    """Compute `value` straight into the window, unless one of the views with ids `aliases` would be harmed."""
    storage, (shape, strides, offset) = window.storage, window.layout
    if value.form.kind in _NOT_COMPUTED_IN_PLACE or window.shared:
        value = copy_of(value)
    nodes, wiring = walk([value])
    for keep in (True,) if _passed_over and _met_again(nodes) else (False, True):
        plan = plan_of_walk(nodes, wiring, 1, _destination(shape, strides, storage.spec.size, keep))
        if not aliases or _spares(plan, nodes, aliases):
            break
    else:
        return False
    _forget_values(window.base)
    execute(plan, nodes, storage, offset)
    for at in plan.schedule.passed_over:
        _passed_over.append(weakref.ref(nodes[at]))
    if plan.recomputed:
        store_if_met_before(plan, nodes)
    register(value)
    return True


@lru_cache(4096)
def _destination(shape: Shape, strides: Shape, buffer_size: int, keep: bool) -> Destination:
    return Destination(Layout(shape, strides), buffer_size, keep)


def _met_again(nodes: list[Node]) -> bool:
    pending = [node for reference in _passed_over if (node := reference()) and node.inputs]
    if not pending:
        _passed_over.clear()
        return False
    return not set(pending).isdisjoint(nodes)


def _spares(plan: Plan, nodes: list[Node], aliases: Collection[int]) -> bool:
    """Whether the plan reads each alias in step with the write, and leaves nothing that would read it later."""
    schedule = plan.schedule
    inside = [at for at, node in enumerate(nodes) if id(node) in aliases]
    return len(inside) == len(aliases) and all(
        (at not in schedule.still_read or at in schedule.results)
        and DESTINATION in schedule.last_reads.get(at, {DESTINATION})
        for at in inside
    )


def update(base: Cell, routine: Any, inputs: Sequence[Node]) -> None:
    """Run a routine whose output is the cell's own buffer, which it changes in place."""
    with lock:
        inputs, shared = tuple(map(private, inputs)), window_of(base).shared
        for node in inputs:
            evaluate_beneath_view(node)  # `own` copies out a view that needs it
        if not shared:
            own(base)
        storage = window_of(base).storage
        call = Node(form_of(Kind.CALL, storage.spec, routine, None), inputs, None, 1)
        with in_turn_with_others(storage.device) if shared else nullcontext():
            execute(*find_plan([call], Destination(storage.spec.layout, storage.size)), storage)


def scatter(base: Cell, positions: Node, values: Node, distinct: bool) -> None:
    """Write flat values at C-order positions. If they are not `distinct`, the last value for each stays."""
    with lock:
        if not taped_routines.scatters(window_of(base).storage, positions, distinct):
            update(base, Scatter(distinct), [positions, values])
            return
        positions, values = private(positions), private(values)
        stored_place(positions)
        stored_place(values)
        own(base)
        taped_routines.scatter(window_of(base).storage, positions, values, distinct)


def own(base: Cell) -> None:
    """Give the cell a buffer that nothing else reads."""
    _before_writing(base)
    evaluate(window_of(base).storage)
    _release_readers(base, window_of(base).layout)
    _forget_values(base)


def _release_readers(base: Cell, layout: Layout) -> None:
    """Make the cell's buffer safe to overwrite within `layout`.

    Pending readers of that part are copied out. If that is no less than the whole, the cell moves to a copy
    and leaves the buffer to them. Either way a reader costs at most one copy of what it reads.
    """
    assert base._node
    readers, read_whole = _readers(base)
    if len(readers) <= tuning.PENDING_READERS:
        readers = [each for each in readers if may_overlap(part_read(each), layout)]
    if read_whole or sum(each.spec.size for each in readers) > base._node.spec.size:
        moved = copy_of(base._node)
        evaluate(moved)
        rebind(base, moved)
    else:
        for each in readers:
            evaluate(each)
