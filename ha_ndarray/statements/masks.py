"""`a[mask]`, and assignments to it, for a small array and a mask of its shape."""

from typing import Any

from ..dtypes import BOOL
from ..engine.binding import owner_of
from ..engine.cells import private
from ..engine.equality import are_equal
from ..lowering import masking
from ..lowering.operands import read
from .elementwise import copy, where


def _covers(mask: Any, array: Any) -> bool:
    if type(mask) is not type(array) or not mask._frame.element or not array._frame.element:
        return False
    frame, theirs = array._frame, mask._frame
    return theirs.dtype is BOOL and theirs.shape == frame.shape and frame.ndim > 0 and theirs.device is frame.device


def select(array: Any, mask: Any) -> Any:
    """None unless it is that simple."""
    if not _covers(mask, array) or (whole := copy(array)) is None:
        return None
    return masking.select(whole, private(mask._node or read(mask)))


def assign(array: Any, mask: Any, value: Any) -> bool:
    """Whether it was that simple."""
    if not _covers(mask, array) or not array._frame.writeable:
        return False
    owner = owner_of(array)
    if mask is not array and owner_of(mask) is owner:
        return False
    if selected := masking.selection_in(value):
        if selected.ndim > 1 or not are_equal(selected.mask, mask._node or read(mask)):
            return False
        value = selected.whole
    elif type(value) is type(array) and (value._frame.ndim or owner_of(value) is owner):
        return False
    return where(mask, value, array, into=array) is not None


def copy_where(array: Any, mask: Any, source: Any) -> bool:
    """`copyto` from an array of the same dtype. Whether it was that simple."""
    if type(source) is not type(array) or not _covers(mask, array) or not array._frame.writeable:
        return False
    owner = owner_of(array)
    if owner is owner_of(mask) or owner is owner_of(source) or source._frame.element is not array._frame.element:
        return False
    return where(mask, source, array, into=array) is not None
