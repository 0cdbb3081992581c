"""Views, elements, and assignments to them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import dtypes
from ..engine.binding import bind
from ..engine.cells import is_scalar
from ..engine.evaluate import lock
from ..engine.frames import Element, Frame
from ..engine.rings import fresh
from ..graph import MAX_RANK
from ..lowering import nodes
from ..schedule.tuning import TAPE_PIECES
from ..tape import rows
from ..tape.instructions import Action
from . import gathers
from .elementwise import cast
from .steps import COPYING, PACKING_ERRORS, Step, broadcast, locate_result, packer_for, step_for

_new = object.__new__
_place = rows.place
_INTEGER_TYPES = frozenset(dtype.type for dtype in dtypes.ALL if dtype.kind in "iu")
_NOWHERE = None, 0
_copies: dict[Element | None, Step | None] = {}


def _locate(array: Any, key: Any) -> tuple[Any, int]:
    """The frame and the offset that a basic key selects. No frame for any other key, or a wrong one."""
    frame, offset, axis = array._frame, array._offset, 0
    try:
        for item in key if type(key) is tuple else (key,):
            kind = type(item)
            if kind is slice:
                start, stop, step = item.indices(extent := frame.extents[axis])
                if step != 1 or stop <= start:
                    offset += start * frame.strides[axis]
                    frame = _stepped(frame, axis, len(range(start, stop, step)), step)
                elif (length := stop - start) != extent:
                    offset += start * frame.strides[axis]
                    change = length * MAX_RANK + axis
                    frame = frame.successors.get(change) or frame.with_axes(change, axis, (length,))
                axis += 1
                continue
            if kind is not int:
                if item is None:
                    frame = frame.successors.get((axis,)) or frame.with_axes((axis,), axis, (1,), (0,), removed=0)
                    axis += 1
                    continue
                if item is ...:
                    axis = _after_ellipsis(frame, axis, key)
                    continue
                item = _integer(item)
            extent = frame.extents[axis]
            if item < 0:
                item += extent
            if not 0 <= item < extent:
                return _NOWHERE
            offset += item * frame.strides[axis]
            frame = frame.successors.get(~axis) or frame.with_axes(~axis, axis, (), ())
    except (IndexError, AttributeError):  # the latter where something stands in for the frame
        return _NOWHERE
    return frame, offset


def _stepped(frame: Frame, axis: int, length: int, step: int) -> Frame:
    change, stride = (axis, length, step), frame.strides[axis] * (step if length > 1 else 1)
    return frame.successors.get(change) or frame.with_axes(change, axis, (length,), (stride,))


def _after_ellipsis(frame: Frame, axis: int, key: Any) -> int:
    """The axis that the items after it start at. A 0-d result is left to `lowering`, for which it is a view."""
    after, ellipses = 0, 0
    for item in key if type(key) is tuple else (key,):
        if item is ...:
            ellipses += 1
        elif ellipses and item is not None:
            after += 1
    if ellipses > 1 or len(frame.extents) - after <= axis:
        raise IndexError
    return frame.ndim - after


def _integer(item: Any) -> int:
    """Of NumPy's integers, and of our own where nothing else is known that would spare a wait."""
    if type(item) in _INTEGER_TYPES:
        return int(item)
    if item._frame.dtype.kind in "iu" and is_scalar(item) and not gathers.is_in_known_range(item):
        return item.__index__()
    raise IndexError


def getter(general: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def statement(array: Any, key: Any, prepared: bool = False) -> Any:
        frame, offset = _locate(array, key)
        if frame is None:
            return result if (result := gathers.gather(array, key)) is not None else general(array, key)
        if frame.ndim:
            view = _new(type(array))
            if (owner := array._owner) is not None:
                view._owner, view._key = owner, _NOWHERE
            elif array._frame.ndim:
                view._owner, view._key = array, key
            else:
                return general(array, key)  # a scalar has no views
            view._binding, view._frame, view._offset = array._binding, frame, offset
            view._place, view._node = _place(frame.geometry, offset), None
            return view
        if step := _copies.get(frame.element):
            result = fresh(frame.result)
            place, binding, source = _place(frame.geometry, offset), result._binding, array._binding
            if (to := binding.address or locate_result(binding, step) or binding.address) and (a := source.address):
                mirror = source.mirror
                step.record((COPYING, result._place, to, place, a, b"", b""))
                if mirror is None:
                    step.tape.sampled = array
                else:
                    result._known = mirror[offset]
                return result
        if prepared or not frame.element:
            return general(array, key)
        with lock:
            _copies[frame.element] = step_for(Action.COPY, None, frame.element)
            bind(array, whole=False)
            return statement(array, key, True)

    return statement


def setter(general: Callable[[Any, Any, Any], None]) -> Callable[[Any, Any, Any], None]:
    def statement(array: Any, key: Any, value: Any, prepared: bool = False) -> None:
        kind = type(value)
        is_array = kind is type(array)
        if is_array and value._owner is array and value._key is key:
            return  # the last step of `a[key] += b` assigns a view to itself
        frame, offset = _locate(array, key)
        if frame is None:
            if gathers.scatter(array, key, value):
                return
        elif (step := _copies.get(frame.element)) and frame.writeable:
            place = _place(frame.geometry, offset)
            if len(step.pieces) > TAPE_PIECES:
                step.launch_full_tape()
            if is_array:
                theirs = value._frame.result
                if (
                    (theirs is frame.result or broadcast(frame.result, theirs) is frame.result)
                    and (to := array._binding.write_address)
                    and (a := value._binding.address)
                ):
                    if a is not to:
                        step.record((COPYING, place, to, value._place, a, b"", b""))
                    elif place != value._place:  # they may overlap, so the value is copied first
                        step.record((
                            *(COPYING, theirs.origin, step.scratch, value._place, a, b"", b""),
                            *(COPYING, place, to, theirs.origin, step.scratch, b"", b""),
                        ))  # fmt: skip
                    return
            elif pack := step.packers.get(kind):
                try:
                    a = pack(value)
                except PACKING_ERRORS:
                    return general(array, key, value)
                if to := array._binding.write_address:
                    step.record((COPYING, place, to, step.immediate, a, b"", b""))
                    return
        if not prepared and frame and frame.element and frame.writeable and array._frame.ndim:
            return prepare(array, key, value, frame.element)
        return general(array, key, value)

    def prepare(array: Any, key: Any, value: Any, element: Element) -> None:
        kind = type(value)
        if kind is type(array):
            if not value._frame.result or value._frame.device is not element.device:
                return general(array, key, value)
            if value._frame.dtype != element.dtype:
                converted = cast(value, element.dtype) if _casts_quietly(value._frame.dtype, element) else None
                return general(array, key, value) if converted is None else statement(array, key, converted)
        elif kind not in nodes.SCALAR_TYPES or not _casts_quietly(np.dtype(kind), element):
            return general(array, key, value)
        with lock:
            _copies[element] = step = step_for(Action.COPY, None, element)
            if step and kind is type(array):
                bind(value, written=array)
            elif step:
                step.packers[kind] = packer_for(element)
                bind(written=array)
            return statement(array, key, value, True)

    return statement


def _casts_quietly(source: dtypes.DType, element: Element) -> bool:
    return np.can_cast(source, element.dtype, "same_kind")
