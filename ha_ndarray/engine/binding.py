"""Gives arrays the addresses by which a row can be recorded for them straight away, with no node."""

from ..graph import BUFFER
from ..schedule import tuning
from ..wiring import reference_count
from . import facts, storing, taping
from .cells import UNBOUND, Binding, Cell, node_of
from .evaluate import evaluate, record_if_ready
from .rehearsal import Rehearsal


def bind(*read: Cell, written: Cell | None = None, whole: bool = True) -> bool:
    """Whether they all have their addresses now. The caller holds the lock, or those could expire at once.

    Unless they are read `whole`, a few elements are wanted even of those that are large.
    """
    cells = read if written is None else (*read, written)
    if Rehearsal.current:
        return False
    tape = cells[0]._frame.device.tape
    if len(tape.pieces) > tuning.TAPE_PIECES:
        tape.make_room()
    for cell in read:
        if not cell._binding.address:
            break
    else:
        if written is None or written._binding.write_address:
            return True
    for cell in cells:
        if not cell._binding.address and not _is_stored(cell, whole and cell is not written):
            return False
    if written is not None and not written._binding.write_address and not _claim(owner_of(written)):
        return False
    tape.make_room(len(cells) + 1)
    for cell in cells:
        owner = owner_of(cell)
        if owner._binding is UNBOUND:
            assert owner._node
            owner._binding = Binding(owner._node.data)
        cell._binding = owner._binding
        cell._binding.locate(tape, writing=cell is written)
    return True


def owner_of(cell: Cell) -> Cell:
    return cell if cell._owner is None else cell._owner


def _is_stored(cell: Cell, whole: bool) -> bool:
    """Store the owner's elements, unless a fused program had better compute the part that is needed."""
    owner = owner_of(cell)
    if not cell._frame.geometry or (owner._node and not taping.is_reachable(owner._node)):
        return False
    if facts.borrowed and (loan := facts.borrowed.get(id(owner._node))) and loan.owner is not owner:
        return False  # its address would outlast the loan
    if owner._node and owner._node.form.kind is not BUFFER:
        if owner._frame.element and owner._node.inputs:
            record_if_ready(owner._node, asked=True)
        elif owner._frame.element or (
            (cell._frame.element or not whole) and owner._frame.size <= tuning.SAMPLED_ELEMENTS
        ):
            evaluate(owner._node)
        return owner._node.form.kind is BUFFER
    return True


def _claim(owner: Cell) -> bool:
    """Leave the owner with a block that no node knows of."""
    if owner._node is None:
        return True
    if storing.has_large_readers(owner):
        return False
    storing.own(owner)
    owner._known = None
    if owner._binding is UNBOUND:
        owner._binding = Binding(node_of(owner).data)
    # Other threads take a node without the lock, so only once it is out of their sight can it be counted.
    node, owner._node = [owner._node], None
    if reference_count(node):
        owner._node = node[0]
    return owner._node is None
