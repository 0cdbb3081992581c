"""Where a small mask is true, and what it selects, with one launch for both the count and the positions."""

from typing import Any

from ..dtypes import INT32
from ..graph import Node
from ..tape import instructions, rows
from ..tape.instructions import Action
from . import host, taping
from .binding import bind
from .evaluate import lock, stored_place
from .frames import element_of, whole_frame
from .rehearsal import refuse_if_rehearsing
from .rings import fresh

_LISTING = rows.heading(instructions.MOVES[Action.LIST_TRUE], 2)
_GATHERING = rows.heading(instructions.MOVES[Action.GATHER], 3)


class _Latest:
    """One is enough, as code tends to use a mask several times in a row. No write changes a node that is held."""

    listed: tuple[Any, Any, int] = None, None, 0


def takes(mask: Node) -> bool:
    return mask.spec.small and taping.is_reachable(mask) and mask.spec.size < mask.spec.device.target.tape_elements


def true_positions(mask: Node) -> tuple[Any, int]:
    """An array that starts with them, as int32, and their count. This waits for the device."""
    with lock:
        refuse_if_rehearsing()
        if _Latest.listed[0] is not mask:
            device, size = mask.spec.device, mask.spec.size
            source = taping.flat(device, stored_place(mask))
            positions = fresh(whole_frame(element_of(INT32, device), (size + 1,)))  # the last element is the count
            device.tape.make_room()
            bind(positions)
            device.tape.pieces += (
                _LISTING,
                positions._place,
                positions._binding.address,
                *taping.operand(device.tape, source),
                *rows.NO_OPERAND,
            )
            _Latest.listed = mask, positions, int(host.element(device, positions._binding.block, INT32, size))
        return _Latest.listed[1:]


def selected(whole: Any, mask: Node) -> Any:
    """The elements of a small array, which has the mask's shape and owns them. None if it is not to be had so."""
    with lock:
        positions, count = true_positions(mask)
        if not count:
            return None
        frame = whole_frame(whole._frame.stored, (count,))
        result, listed = fresh(frame), whole_frame(positions._frame.stored, (count,)).origin
        if not bind(whole, positions, result):
            return None
        addresses = result._binding.address, whole._binding.address, positions._binding.address
        frame.device.tape.pieces += (
            _GATHERING,
            frame.origin,
            addresses[0],
            whole._place,
            addresses[1],
            listed,
            addresses[2],
        )
        return result
