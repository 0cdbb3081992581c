"""Finds that two nodes were computed in the same way from the same values, without asking the device."""

from ..graph import BUFFER, Node
from ..runtime.arena import Slot
from ..tape import rows
from .evaluate import lock
from .frames import frame_of_spec

_MOST_COMPARED = 32  # nodes or rows


def are_equal(first: Node, second: Node) -> bool:
    """False does not mean that they differ."""
    if first is second:
        return True
    with lock:
        pairs = [(first, second)]
        for a, b in pairs:
            if a is b:
                continue
            if a.form is not b.form or len(pairs) > _MOST_COMPARED:
                return False
            if not (_were_recorded_alike(a, b) if a.form.kind is BUFFER else a.data == b.data):
                return False
            pairs += zip(a.inputs, b.inputs, strict=True)
        return True


def _were_recorded_alike(first: Node, second: Node) -> bool:
    """For buffers that recent rows wrote."""
    if type(first.data) is not Slot or type(second.data) is not Slot:
        return False
    pieces = first.device.tape.recent_pieces()
    results, count = pieces[2 :: rows.PIECES][::-1], len(pieces) // rows.PIECES

    def last_writer(address: bytes, before: int) -> int | None:
        try:
            return count - 1 - results.index(address, count - before)
        except ValueError:
            return None

    pairs = [(frame_of_spec(first.spec).origin, first.data.region.address, count, second.data.region.address, count)]
    for place, a, before_a, b, before_b in pairs:
        i, j = last_writer(a, before_a), last_writer(b, before_b)
        if a == b and i == j:
            continue
        if i is None or j is None or len(pairs) > _MOST_COMPARED:
            return False
        row, other = (pieces[at * rows.PIECES : (at + 1) * rows.PIECES] for at in (i, j))
        if row[0] != other[0] or row[1::2] != other[1::2] or row[1] != place or not rows.is_plain(row[0]):
            return False
        for at in (3, 5):
            if rows.is_address(row[at + 1]):
                pairs.append((row[at], row[at + 1], i, other[at + 1], j))
            elif row[at + 1] != other[at + 1]:
                return False
    return True
