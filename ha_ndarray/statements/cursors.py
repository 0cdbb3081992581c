"""A basic key is applied to a frame item by item, and each step that has been taken before is one lookup."""

from typing import Any

from .. import dtypes
from ..engine.cells import is_scalar
from ..engine.frames import Frame, frame_of
from ..graph import MAX_RANK
from ..layout import Shape
from . import gathers

_NOWHERE = None, 0
_INTEGER_TYPES = frozenset(dtype.type for dtype in dtypes.ALL if dtype.kind in "iu")


class _NotBasic(Exception):
    """The key is wrong, or it selects no plain view or element."""


class Cursor:
    """The items so far have made `frame`, and the next one is for `axis`. Past the last axis, the extent is 0."""

    __slots__ = ("axis", "by_length", "dropped", "extent", "frame", "others", "stride", "whole")

    def __init__(self, frame: Frame, axis: int) -> None:
        self.frame = frame
        self.axis = axis
        self.extent, self.stride = (frame.shape[axis], frame.strides[axis]) if axis < frame.ndim else (0, 0)
        # Where the next item leads.
        self.dropped: Cursor | None = None  # an integer
        self.whole: Cursor | None = None  # a colon
        self.by_length: dict[int, Cursor] = {}  # a slice with no step
        self.others: dict[Any, Cursor] = {}

    def _replaced(self, extents: Shape, strides: Shape, removed: int = 1) -> Cursor:
        frame, axis = self.frame, self.axis
        if axis + removed > frame.ndim or frame.ndim + len(extents) - removed > MAX_RANK:
            raise _NotBasic
        shape = frame.shape[:axis] + extents + frame.shape[axis + removed :]
        strides = frame.strides[:axis] + strides + frame.strides[axis + removed :]
        frame.count_successor()
        return Cursor(frame_of(frame.stored, shape, strides, frame.writeable, frame.part), axis + len(extents))

    def drop(self) -> Cursor:
        self.dropped = self._replaced((), ())
        return self.dropped

    def keep(self) -> Cursor:
        self.whole = self._replaced((self.extent,), (self.stride,))
        return self.whole

    def shorten(self, length: int) -> Cursor:
        following = self.by_length[length] = self._replaced((max(length, 0),), (self.stride,))
        return following

    def take_steps(self, length: int, step: int) -> Cursor:
        if not (following := self.others.get((length, step))):
            stride = self.stride * (step if length > 1 else 1)
            following = self.others[length, step] = self._replaced((length,), (stride,))
        return following

    def add_axis(self) -> Cursor:
        if not (following := self.others.get(None)):
            following = self.others[None] = self._replaced((1,), (0,), removed=0)
        return following

    def pass_ellipsis(self, key: Any) -> Cursor:
        """One that stands for no axis may make a 0-d view, which is left to `lowering`."""
        after = ellipses = 0
        for item in key if type(key) is tuple else (key,):
            if item is ...:
                ellipses += 1
            elif ellipses and item is not None:
                after += 1
        axis = self.frame.ndim - after
        if ellipses > 1 or axis <= self.axis:
            raise _NotBasic
        if not (following := self.others.get(axis)):
            following = self.others[axis] = Cursor(self.frame, axis)
        return following


def locate(array: Any, key: Any) -> tuple[Any, int]:
    """The frame and the offset that a basic key selects. There is no frame for any other key, or for a wrong one."""
    offset = array._offset
    try:
        cursor = array._frame.cursor or _first_cursor(array._frame)
        for item in key if type(key) is tuple else (key,):
            if type(item) is slice:
                if item.start is None and item.stop is None and item.step is None:
                    cursor = cursor.whole or cursor.keep()
                    continue
                start, stop, step = item.indices(cursor.extent)
                offset += start * cursor.stride
                if step == 1:
                    cursor = cursor.by_length.get(stop - start) or cursor.shorten(stop - start)
                else:
                    cursor = cursor.take_steps(len(range(start, stop, step)), step)
                continue
            if type(item) is not int:
                if item is None or item is ...:
                    cursor = cursor.add_axis() if item is None else cursor.pass_ellipsis(key)
                    continue
                if (item := _as_integer(item, type(array))) is None:
                    return _NOWHERE
            if item < 0:
                item += cursor.extent
                if item < 0:
                    return _NOWHERE
            elif item >= cursor.extent:
                return _NOWHERE
            offset += item * cursor.stride
            cursor = cursor.dropped or cursor.drop()
    except _NotBasic:
        return _NOWHERE
    return cursor.frame, offset


def _first_cursor(frame: Any) -> Cursor:
    if type(frame) is not Frame or not frame.ndim:  # a scalar has no views
        raise _NotBasic
    frame.count_successor()
    frame.cursor = cursor = Cursor(frame, 0)
    return cursor


def _as_integer(item: Any, array_type: Any) -> int | None:
    """Of NumPy's integers, and of our own unless what is known of them spares that wait."""
    if type(item) in _INTEGER_TYPES:
        return int(item)
    if type(item) is not array_type or not is_scalar(item) or item._frame.dtype.kind not in "iu":
        return None
    return None if item._known is None and gathers.is_in_known_range(item) else item.__index__()
