"""Rehearsals. While one lasts, a function runs on stand-in arrays and nothing reaches a device.

Its thread holds the engine's lock throughout, so `Rehearsal.current` concerns whoever else can see it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any, ClassVar

from ..runtime.arena import SCRATCH_BYTES, slot_size
from ..runtime.memory import Block
from ..runtime.process import lock
from ..runtime.tape import Tape
from ..tape import rows
from ..tape.instructions import Instruction


class Refused(BaseException):
    """The function needs a device. Not an `Exception`, so that its own handlers let this pass."""


class Hole(bytes):
    """Stands in for the address of a block, and for the block's buffer. Each is equal to itself alone."""

    __eq__, __hash__ = object.__eq__, object.__hash__
    scratch_offset = 0


def stand_in_block() -> Block:
    return Block(None, 0, Hole(), None)


class Rehearsal:
    """If it has a tape, it takes that tape's place and keeps the rows. If not, small work stays pending too."""

    current: ClassVar[Rehearsal | None] = None

    def __init__(self, tape: Tape | None) -> None:
        self.tape = tape
        self.pieces: list[bytes] = []
        self._scratch_used = 0

    def allocate(self, nbytes: int) -> Block:
        block = stand_in_block()
        block.buffer.scratch_offset = self._scratch_used
        self._scratch_used += slot_size(nbytes)
        if self._scratch_used > SCRATCH_BYTES:
            raise Refused
        return block

    def heading(self, instruction: Instruction) -> bytes:
        assert self.tape
        return self.tape.heading(instruction)

    def make_room(self) -> None:
        """Nothing is launched."""

    def address_of(self, block: Block) -> bytes:
        if type(block) is not Block or type(block.buffer) is not Hole:
            raise Refused
        return block.buffer


class Template:
    """The rows of a rehearsal, to be recorded with other addresses and scalars in place of some pieces."""

    def __init__(self, rehearsal: Rehearsal, open_pieces: Sequence[bytes], shifts: Sequence[int | None]) -> None:
        """The first open pieces are the holes of arrays. If one is a view, its shift is the offset that it had."""
        assert rehearsal.tape
        self._pieces, pieces = rehearsal.tape.pieces, rehearsal.pieces
        self.places: list[tuple[int, bytes, int]] = []  # a view's number, a geometry and an offset from the view's
        self._fixed: list[bytes] = []
        numbers = {piece: number for number, piece in enumerate(open_pieces)}
        picks: list[tuple[int, int]] = []  # which list a piece is from, and where in that
        for piece, following in zip(pieces, [*pieces[1:], b""], strict=False):
            number = numbers.get(following, len(shifts))
            if piece in numbers:
                picks.append((0, numbers[piece]))
            elif number < len(shifts) and (shift := shifts[number]) is not None:
                picks.append((1, len(self.places)))
                self.places.append((number, rows.geometry_of(piece), rows.offset_of(piece) - shift))
            else:
                picks.append((2, len(self._fixed)))
                if type(piece) is Hole:
                    piece = rows.address(rehearsal.tape.arena.scratch + piece.scratch_offset)
                self._fixed.append(piece)
        starts = 0, len(open_pieces), len(open_pieces) + len(self.places)
        self._pick = itemgetter(*[starts[kind] + at for kind, at in picks])

    def record(self, values: list[Any], offsets: Sequence[int]) -> None:
        """`values` has those of the open pieces, and is used up. The caller holds the lock."""
        for number, geometry, offset in self.places:
            values.append(rows.place(geometry, offsets[number] + offset))
        values += self._fixed
        self._pieces += self._pick(values)


@contextmanager
def in_charge(rehearsal: Rehearsal | None) -> Iterator[None]:
    with lock:
        before = Rehearsal.current
        try:
            Rehearsal.current = rehearsal
            yield
        finally:
            Rehearsal.current = before


def refuse_if_rehearsing() -> None:
    if Rehearsal.current:
        with lock:  # which another thread's rehearsal holds until it is over
            if Rehearsal.current:
                raise Refused


def takes_rows() -> bool:
    return not Rehearsal.current or Rehearsal.current.tape is not None


def recorder_for(tape: Tape) -> Tape | Rehearsal:
    """What takes the rows that are meant for the tape."""
    rehearsal = Rehearsal.current
    if rehearsal and rehearsal.tape is not tape:
        raise Refused
    return rehearsal or tape
