"""The rows that a function records, kept so that they can be recorded again for other arrays in the same frames."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..graph import Kind, Node, spec_of
from ..layout import Layout, span
from ..runtime import discovery
from ..schedule.tuning import TAPE_PIECES
from ..tape import rows
from . import facts
from .binding import bind, owner_of
from .cells import Cell, new_cell, node_of, view_in_frame
from .evaluate import evaluate, lock
from .frames import Frame
from .rehearsal import Hole, Refused, Rehearsal, Template, in_charge, stand_in_block
from .rings import fresh

_MOST_PIECES = 128 * rows.PIECES


class _Result(NamedTuple):
    """A returned array: a source itself, or with a frame a view of it. Sources are the arguments, then new arrays."""

    source: int
    frame: Frame | None
    offset: int  # from that of the source


class Script:
    """A call makes the new arrays, and fills the template with the addresses of the sources."""

    def __init__(self, template: Template | None, tape: Any) -> None:
        self.frames: list[Frame] = []  # of the new arrays
        self.ranges: list[tuple[int, tuple[int, int]]] = []  # that some of those are known to lie in
        self.hidden: list[int] = []  # those of them that only views are of
        self.container: Any = None
        self.results: list[_Result] = []
        self.is_simple = False  # whether it only returns its last new array
        self._template = template
        self._tape = tape

    def run(self, arrays: list[Any]) -> Any:
        """None if an argument is not to be had on the tape."""
        sources = arrays
        if template := self._template:
            sources = arrays + [fresh(frame) for frame in self.frames]
            with lock:
                values = [each._binding.address for each in sources]
                if None in values or len(self._tape.pieces) > TAPE_PIECES:
                    if not bind(*sources):
                        return None
                    values = [each._binding.address for each in sources]
                template.record(values, [each._offset for each in arrays] if template.places else ())
            if self.is_simple:
                return sources[-1]
            for at, known_range in self.ranges:
                facts.ranges[node_of(sources[at])] = known_range
            for at in self.hidden:
                sources[at] = new_cell(node_of(sources[at]))
        results = []
        for source, view_frame, offset in self.results:
            array = sources[source]
            if view_frame:
                array = view_in_frame(
                    array if array._owner is None else array._owner, view_frame, array._offset + offset
                )
            results.append(array)
        return self.container(results) if self.container else results[0]


def _stand_in(array: Cell) -> tuple[Cell, int | None]:
    """And its offset, if it is a view. That is then of an owner that it does not fill."""
    frame = array._frame
    if array._owner is None:
        return new_cell(Node(frame.spec.stored, (), stand_in_block(), 1), Cell._array_type), None
    low, high = span(Layout(frame.shape, frame.strides))
    spec = spec_of((high - low + 1,), frame.stored.dtype, frame.device)
    return view_in_frame(new_cell(Node(spec.stored, (), stand_in_block(), 1)), frame, -low), -low


def script_of(function: Callable[[list[Cell]], Any], arrays: list[Cell]) -> Script | None:
    """None unless the function only records rows, and returns new arrays and views."""
    device = arrays[0]._frame.device if arrays else discovery.chosen()
    if device is None or len(arrays) > rows.BOUND_BUFFERS // 2 or not all(array._frame.size for array in arrays):
        return None
    tape = device.tape
    pairs = list(map(_stand_in, arrays))
    stand_ins, shifts = [stand_in for stand_in, _ in pairs], [shift for _, shift in pairs]
    owners = list(map(owner_of, stand_ins))
    given = list(map(node_of, owners))
    rehearsal = Rehearsal(tape)
    try:
        with in_charge(rehearsal):
            returned = function(list(stand_ins))
            container = type(returned) if type(returned) in (tuple, list) else None
            results = [_result(each, stand_ins, owners, given) for each in (returned if container else [returned])]
    except Refused:
        return None
    new = owners[len(arrays) :]
    if [owner._node for owner in owners[: len(arrays)]] != given or len(rehearsal.pieces) > _MOST_PIECES:
        return None
    if len(owners) >= rows.BOUND_BUFFERS or len({node_of(owner).data for owner in owners}) < len(owners):
        return None
    holes = [node_of(owner).data.buffer for owner in owners]
    script = Script(Template(rehearsal, holes, shifts) if rehearsal.pieces else None, tape)
    script.frames, script.container, script.results = [owner._frame for owner in new], container, results
    script.hidden = [at for at, owner in enumerate(new, len(arrays)) if type(owner) is Cell]
    script.ranges = [
        (at, known) for at, owner in enumerate(new, len(arrays)) if (known := facts.ranges.get(node_of(owner)))
    ]
    script.is_simple = results == [(len(owners) - 1, None, 0)] and not (container or script.ranges or script.hidden)
    return script


def _result(array: Any, stand_ins: list[Cell], owners: list[Cell], given: list[Node]) -> _Result:
    """Adds the array's owner to `owners`, if it is a new one."""
    if type(array) is not Cell._array_type or type(array._frame) is not Frame:
        raise Refused
    owner = owner_of(array)
    source = next((at for at, each in enumerate(owners) if each is owner), len(owners))
    if source < len(given):
        stand_in = stand_ins[source]
        return _Result(source, None if array is stand_in else array._frame, array._offset - stand_in._offset)
    if source == len(owners):
        node = node_of(owner)
        if not owner._frame.element or (node.form.kind is Kind.SCALAR and not node.ndim):
            raise Refused  # the host is to keep a number that it knows
        evaluate(node)
        if type(node.data.buffer) is not Hole:
            raise Refused
        owners.append(owner)
    return _Result(source, None if array is owner else array._frame, array._offset)
