"""Brings single values to the host."""

from typing import Any

import numpy as np

from ..engine import host
from ..engine.binding import bind, owner_of
from ..engine.cells import node_of
from ..engine.evaluate import lock
from ..engine.rehearsal import Rehearsal
from ..engine.transfer import to_numpy
from ..lowering.operands import read
from ..tape import rows
from .steps import COPYING

_MIRRORED_ELEMENTS = 1 << 22
_ITERATED_SHARE = 8  # a vector that is one part in so many of its owner, or more, has the whole mirrored


def only_element(x: Any) -> Any:
    """That of an array of size one, as a NumPy scalar."""
    is_owner = x._owner is None
    if is_owner and x._known is not None:
        return x._known
    with lock:
        frame, binding = x._frame, x._binding
        if not binding.address or frame.part or Rehearsal.current:
            return to_numpy(read(x)).reshape(())[()]
        tape = frame.device.tape
        if len(tape.pieces) != rows.PIECES or tape.sampled is None or (value := _by_mirror(x, tape)) is None:
            value = host.element(frame.device, binding.block, frame.dtype, x._offset)
        if is_owner and not frame.ndim:
            x._known = value
        return value


def _by_mirror(x: Any, tape: Any) -> Any:
    """If the one row on the tape copies `x` out of a small array, more of its elements are likely to be read."""
    heading, _, to, place, source, *_ = tape.pieces
    array = tape.sampled
    if heading is not COPYING or to is not x._binding.address or source is not array._binding.address:
        return None
    return mirror(array)[rows.offset_of(place)] if owner_of(array)._frame.element else None


def mirror(array: Any) -> np.ndarray:
    """Download the elements of a bound array's owner, and keep them until it is next written."""
    binding = array._binding
    if binding.mirror is None:
        binding.mirror = to_numpy(node_of(owner_of(array))).reshape(-1)
    return binding.mirror


def before_iterating(vector: Any) -> None:
    """Its elements are likely to be read one by one."""
    if not vector._frame.geometry:
        return
    owner = owner_of(vector)._frame
    if owner.element or owner.size <= min(_MIRRORED_ELEMENTS, _ITERATED_SHARE * vector._frame.size):
        with lock:
            if bind(vector, whole=False):
                mirror(vector)
