"""The bytes of a row, as `kernels/tape/rows.cl` reads them.

A row is a heading, the result and up to three inputs. An operand is a *place*, which is its geometry and its offset,
and the *address* of its buffer. An immediate operand has its values where the offset and the address would be.

The tape is a flat list of such pieces, `PIECES` to a row, which is quicker to extend than any structure:
the heading, and a place and an address for the result and for two inputs. A third input takes as many again.
"""

import math
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..layout import Shape
from .instructions import MOVES, Action

RANK = 4
PIECES = 7
MOST_OPERANDS = 4
NO_OPERAND = b"", b""
BOUND_BUFFERS = 15  # besides the arena, that one launch can reach where addresses are not the host's
BUFFER_SHIFT = 48  # of such a buffer's number in an address
STAGED_ELEMENTS = 512  # of each strided operand, that a CPU copies at a time
STAGING_BYTES = MOST_OPERANDS * STAGED_ELEMENTS * 16  # at the start of the arena
IMMEDIATE_BYTES = 16

_SAMPLED_ROWS = 37  # a prime, so as not to fall in step with a loop
_HEADING = struct.Struct("=hhi")  # the code, the number of operands and the row's bytes
_GEOMETRY = struct.Struct(f"={RANK}i{RANK}iiih??4x")  # extents, strides, size, step, itemsize, if flat, if immediate
_OPERAND_BYTES = _GEOMETRY.size + IMMEDIATE_BYTES
_PLACE = struct.Struct(f"={_GEOMETRY.size}sq")
_ADDRESS = struct.Struct("=Q")

place = _PLACE.pack  # of a geometry and an offset in elements
address = _ADDRESS.pack


def heading(code: int, operands: int, extra_bytes: int = 0) -> bytes:
    return _HEADING.pack(code, operands, _HEADING.size + operands * _OPERAND_BYTES + extra_bytes)


# As long as any row, which is what a GPU fetches ahead.
END = heading(MOVES[Action.END], MOST_OPERANDS) + bytes(MOST_OPERANDS * _OPERAND_BYTES)


def geometry(itemsize: int, shape: Shape, strides: Shape, immediate: bool = False) -> bytes:
    """Axes of one element get no stride, so that they broadcast. It is flat if one stride, the step, visits all."""
    extents, kept = [1] * RANK, [0] * RANK
    size, step, flat = 1, 0, True
    for axis in range(-1, -len(shape) - 1, -1):
        if (extent := shape[axis]) > 1:
            extents[axis] = extent
            kept[axis] = stride = strides[axis]
            if size == 1:
                step = stride
            elif stride != step * size:
                flat = False
            size *= extent
    return _GEOMETRY.pack(*extents, *kept, size, step, itemsize, flat, immediate)


def upload(destination: bytes, values: bytes, itemsize: int) -> tuple[bytes, ...]:
    """A copy of an immediate operand that runs on past the end of its row."""
    first, to, source, padding = _upload_pieces(len(values), itemsize)
    return first, to, destination, source, values + padding, b"", b""


@lru_cache(1024)
def _upload_pieces(nbytes: int, itemsize: int) -> tuple[bytes, ...]:
    layout = itemsize, (nbytes // itemsize,), (1,)
    padded = max(IMMEDIATE_BYTES, nbytes + -nbytes % 8)
    first = heading(MOVES[Action.COPY], 2, padded - IMMEDIATE_BYTES)
    return first, place(geometry(*layout), 0), geometry(*layout, immediate=True), bytes(padded - nbytes)


def is_plain(packed_heading: bytes) -> bool:
    """Whether the row has one or two inputs, from which alone it fills its result."""
    code, operands, _ = _HEADING.unpack(packed_heading)
    return operands < MOST_OPERANDS and code >= len(MOVES)


def is_address(piece: bytes) -> bool:
    """For the piece after a place, which may also be an immediate value or nothing."""
    return len(piece) == _ADDRESS.size


def typical_size(pieces: list[bytes]) -> float:
    """The mean number of elements in the rows' first inputs, from a sample."""
    places = [each for each in pieces[3 :: _SAMPLED_ROWS * PIECES] if each]
    return sum([_GEOMETRY.unpack_from(each)[2 * RANK] for each in places]) / max(1, len(places))


def number_of(packed_address: bytes) -> int:
    return _ADDRESS.unpack(packed_address)[0]


def geometry_of(packed_place: bytes) -> bytes:
    return _PLACE.unpack(packed_place)[0]


def offset_of(packed_place: bytes) -> int:
    return _PLACE.unpack(packed_place)[1]


class Operand(NamedTuple):
    shape: Shape
    strides: Shape
    itemsize: int
    offset: int
    address: int
    value: bytes | None  # of an immediate operand

    @property
    def nbytes(self) -> int:
        """Those of the device's memory that it stands for."""
        extents = [extent for extent, stride in zip(self.shape, self.strides, strict=True) if stride]
        return 0 if self.value else math.prod(extents) * self.itemsize


def decode(pieces: list[bytes]) -> Iterator[tuple[int, list[Operand]]]:
    """The code and the operands of each row, with no leading axes of one element."""
    data, start = b"".join(pieces), 0
    while start < len(data):
        code, count, length = _HEADING.unpack_from(data, start)
        yield code, [_decode_operand(data, start + _HEADING.size + number * _OPERAND_BYTES) for number in range(count)]
        start += length


def _decode_operand(row: bytes, start: int) -> Operand:
    *numbers, _, _, itemsize, _, immediate = _GEOMETRY.unpack_from(row, start)
    skipped = next((axis for axis in range(RANK) if numbers[axis] > 1), RANK)
    shape, strides = tuple(numbers[skipped:RANK]), tuple(numbers[RANK + skipped :])
    rest = row[start + _GEOMETRY.size : start + _OPERAND_BYTES]
    offset, where = struct.unpack("=qQ", rest)
    return Operand(shape, strides, itemsize, offset, where, rest if immediate else None)
