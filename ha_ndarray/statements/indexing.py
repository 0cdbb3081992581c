"""Views, elements, and assignments to them. Each factory takes the general function that its own falls back on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.binding import bind
from ..engine.cells import NO_KEY, window_at
from ..engine.frames import Element, Frame
from ..engine.rings import fresh
from ..lowering import nodes, writes
from ..schedule.tuning import TAPE_PIECES
from ..tape import rows
from ..tape.instructions import Action
from .cursors import locate
from .elementwise import cast
from .steps import COPYING, PACKING_ERRORS, broadcast, packer_for, retried, step_for

_new = object.__new__
_place = rows.place


def getter(general: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def statement(array: Any, key: Any) -> Any:
        cursor = array._frame.cursor
        # The two most usual keys, once `locate` has been their way.
        if type(key) is int and cursor and 0 <= key < cursor.extent and cursor.dropped:
            offset = array._offset + key * cursor.stride
            frame = cursor.dropped.frame
        else:
            frame = None
            if type(key) is slice and cursor:
                start, stop, step = key.indices(cursor.extent)
                if step == 1 and (frame := cursor.by_length.get(stop - start)):
                    offset = array._offset + start * cursor.stride
                    frame = frame.frame
            if frame is None:
                if type(key) is type(array) and key._frame.ndim:
                    return general(array, key)
                frame, offset = locate(array, key)
                if frame is None:
                    return general(array, key)
        if not frame.ndim:
            if step := frame.element and frame.element.copying:
                result = fresh(frame.result)
                place = _place(frame.geometry, offset)
                if (a := array._binding.address) and (to := result._binding.address):
                    mirror = array._binding.mirror
                    step.record((COPYING, result._place, to, place, a, b"", b""))
                    if mirror is None:
                        step.tape.sampled = array
                    else:
                        result._known = mirror[offset]
                    return result
            return again(array, key, frame)
        view = _new(type(array))
        if array._owner is None:
            view._owner = array
            view._key = key
        else:
            view._owner = array._owner
            view._key = NO_KEY
        view._binding = array._binding
        view._frame = frame
        view._offset = offset
        view._place = _place(frame.geometry, offset)
        view._node = None
        return view

    def again(array: Any, key: Any, frame: Frame) -> Any:
        def prepare() -> bool:
            return frame.element is not None and _can_copy(frame.element) and bind(array, whole=False)

        return retried(statement, general, prepare, array, key)

    return statement


def _can_copy(element: Element) -> bool:
    element.copying = element.copying or step_for(Action.COPY, None, element)
    return element.copying is not None


def setter(general: Callable[[Any, Any, Any], Any]) -> Callable[[Any, Any, Any], None]:
    def statement(array: Any, key: Any, value: Any) -> Any:
        if type(value) is type(array) and value._owner is array and value._key is key:
            return None  # the last step of `a[key] += b` assigns a view to itself
        frame, offset = locate(array, key)
        if frame is None or not frame.writeable:
            return general(array, key, value)
        if not frame.element:
            if not frame.ndim:
                return general(array, key, value)
            writes.assign(window_at(array, frame, offset), value)
            return None
        if step := frame.element.copying:
            place = _place(frame.geometry, offset)
            if len(step.pieces) > TAPE_PIECES:
                step.launch_full_tape()
            if type(value) is type(array):
                theirs = value._frame.result
                if (
                    (theirs is frame.result or broadcast(frame.result, theirs) is frame.result)
                    and (to := array._binding.write_address)
                    and (a := value._binding.address)
                ):
                    if a is not to or (value._frame is frame and (value._offset - offset) % frame.spacing):
                        return step.record((COPYING, place, to, value._place, a, b"", b""))
                    # They may overlap, so the value is copied first.
                    return None if place == value._place else step.record((
                        COPYING, theirs.origin, step.scratch, value._place, a, b"", b"",
                        COPYING, place, to, theirs.origin, step.scratch, b"", b"",
                    ))  # fmt: skip
            elif pack := step.packers.get(type(value)):
                try:
                    a = pack(value)
                except PACKING_ERRORS:
                    return general(array, key, value)
                if to := array._binding.write_address:
                    return step.record((COPYING, place, to, step.immediate, a, b"", b""))
        return again(array, key, value, frame.element)

    def again(array: Any, key: Any, value: Any, element: Element) -> Any:
        kind = type(value)
        if kind is type(array):
            if not value._frame.result or value._frame.device is not element.device:
                return general(array, key, value)
            if value._frame.dtype != element.dtype:
                converted = cast(value, element.dtype) if _casts_quietly(value._frame.dtype, element) else None
                return general(array, key, value) if converted is None else statement(array, key, converted)
        elif kind not in nodes.SCALAR_TYPES or not _packs_exactly(kind, element):
            return general(array, key, value)

        def prepare() -> bool:
            if not _can_copy(element):
                return False
            if kind is type(array):
                return bind(value, written=array)
            element.copying.packers[kind] = packer_for(element)
            return bind(written=array)

        return retried(statement, general, prepare, array, key, value)

    return statement


def _packs_exactly(kind: type, element: Element) -> bool:
    """NumPy rounds its own integers to single precision at once, and a packer by way of a double."""
    return _casts_quietly(np.dtype(kind), element) and not (issubclass(kind, np.integer) and element.dtype.char in "fF")


def _casts_quietly(source: Any, element: Element) -> bool:
    return np.can_cast(source, element.dtype, "same_kind")
