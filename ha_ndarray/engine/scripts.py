"""The rows that a function records, kept so that they can be recorded again for other arrays in the same frames."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from ..graph import Kind, Node, spec_of
from ..layout import Layout, span
from ..runtime import discovery
from ..schedule import tuning
from ..tape import rows
from . import facts
from .binding import bind, owner_of
from .cells import Cell, new_cell, node_of, view_in_frame
from .evaluate import evaluate, lock
from .frames import Frame
from .rehearsal import Hole, Refused, Rehearsal, in_charge, stand_in_block
from .rings import fresh

_MOST_PIECES = 128 * rows.PIECES


class _Result(NamedTuple):
    """A returned array: a source itself, or with a frame a view of it. Sources are the arguments, then new arrays."""

    source: int
    frame: Frame | None
    offset: int  # from that of the source


class Script:
    """A call fills the holes in the rows: with the addresses of the sources, and the places of views' elements."""

    def __init__(self, pieces: list[bytes], holes: list[Hole], shifts: list[int | None], tape: Any) -> None:
        """`shifts` has the offset that each argument's stand-in had, if it is a view."""
        self.frames: list[Frame] = []  # of the new arrays
        self.ranges: list[tuple[int, tuple[int, int]]] = []  # that some of those are known to lie in
        self.hidden: list[int] = []  # those of them that only views are of
        self.container: Any = None
        self.results: list[_Result] = []
        self._tape = tape
        self._places: list[tuple[int, bytes, int]] = []  # an argument, a geometry and an offset from the argument's
        self._fixed: list[bytes] = []
        sources = {hole: number for number, hole in enumerate(holes)}
        picks: list[tuple[int, int]] = []  # which list a piece is from, and where in that
        for piece, following in zip(pieces, [*pieces[1:], b""], strict=False):
            source = sources.get(following) if type(following) is Hole else None
            if type(piece) is Hole and piece in sources:
                picks.append((0, sources[piece]))
            elif source is not None and source < len(shifts) and (shift := shifts[source]) is not None:
                picks.append((1, len(self._places)))
                self._places.append((source, rows.geometry_of(piece), rows.offset_of(piece) - shift))
            else:
                picks.append((2, len(self._fixed)))
                self._fixed.append(
                    rows.address(tape.arena.scratch + piece.scratch_offset) if type(piece) is Hole else piece
                )
        starts = 0, len(holes), len(holes) + len(self._places)
        self._pick = itemgetter(*[starts[kind] + at for kind, at in picks]) if picks else None

    def run(self, arrays: list[Any]) -> Any:
        """None if an argument is not to be had on the tape."""
        sources = arrays + [fresh(frame) for frame in self.frames] if self.frames else arrays
        if self._pick:
            with lock:
                values = [each._binding.address for each in sources]
                if None in values:
                    if not bind(*sources):
                        return None
                    values = [each._binding.address for each in sources]
                for at, geometry, offset in self._places:
                    values.append(rows.place(geometry, arrays[at]._offset + offset))
                self._tape.pieces += self._pick(values + self._fixed)
                if len(self._tape.pieces) > tuning.TAPE_PIECES:
                    self._tape.make_room()
            for at, known_range in self.ranges:
                facts.ranges[node_of(sources[at])] = known_range
            for at in self.hidden:
                sources[at] = new_cell(node_of(sources[at]))
        results = []
        for source, frame, offset in self.results:
            array = sources[source]
            results.append(view_in_frame(owner_of(array), frame, array._offset + offset) if frame else array)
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
    script = Script(rehearsal.pieces, [node_of(owner).data.buffer for owner in owners], shifts, tape)
    script.frames, script.container, script.results = [owner._frame for owner in new], container, results
    script.hidden = [at for at, owner in enumerate(new, len(arrays)) if type(owner) is Cell]
    script.ranges = [
        (at, known) for at, owner in enumerate(new, len(arrays)) if (known := facts.ranges.get(node_of(owner)))
    ]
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
