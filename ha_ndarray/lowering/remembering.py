"""Remembers what a function does, so that later calls skip its checks and its shape arithmetic.

What is remembered of small arrays is a script of rows, and of others a graph.
"""

import struct
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numpy as np

from .. import dtypes
from ..engine import graphs, scripts
from ..engine.cells import Cell
from ..engine.frames import Frame
from ..engine.rehearsal import Rehearsal
from ..runtime import discovery
from ..runtime.device import Device

_PLAIN = frozenset({type(None), bool, int, str, type, Device, *map(type, dtypes.ALL)})
_PLAIN |= {dtype.type for dtype in dtypes.ALL if dtype.kind in "biu"}
_pack_float = struct.Struct("d").pack
_MOST_KEYS = 1024  # of one function
_MOST_ITEMS = 64  # of a sequence among the arguments
_SEEN_ONCE = object()


def remembered[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function whose only effect is to return new arrays or views. Any call that does more runs as it is.

    It is rehearsed at the second call with the same frames and plain arguments, as those often never come again.
    """
    known: dict[tuple[Any, ...], Any] = {}

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        described: tuple[Any, ...]
        if len(arguments) == 1 and not options and type(x := arguments[0]) is Cell._array_type and x._frame.geometry:
            arrays, described = [x], (x._frame, x._owner is None)  # as below, in a third of the time
        else:
            arrays = []
            key: list[Any] = [*options]
            if not _describe((*arguments, *options.values()) if options else arguments, key, arrays):
                return function(*arguments, **options)
            if not arrays:
                if Rehearsal.current:  # its script would make real arrays
                    return function(*arguments, **options)
                key.append(discovery.chosen())
            described = tuple(key)
        memory = known.get(described)
        if memory is None:
            if len(known) >= _MOST_KEYS:
                known.clear()
            known[described] = _SEEN_ONCE
            return function(*arguments, **options)
        if memory is _SEEN_ONCE:
            if Rehearsal.current:
                return function(*arguments, **options)
            memory = known[described] = _Memory(function, arguments, options, arrays)
        if memory.script and (result := memory.script.run(arrays)) is not None:
            return result
        return result if (result := memory.graphs.run(arrays)) is not None else function(*arguments, **options)

    return cast(Function, call)


def _describe(values: Any, key: list[Any], arrays: list[Any]) -> bool:
    """Extend the key with all that the work can depend on but the arrays' memory and offsets, if that is possible."""
    for value in values:
        kind = type(value)
        if kind is Cell._array_type:
            if type(value._frame) is not Frame:
                return False
            arrays.append(value)
            key += value._frame, value._owner is None
        elif kind in _PLAIN:
            key += kind, value
        elif kind is float or kind is np.float64:
            key += kind, _pack_float(value)  # as 0.0 == -0.0, and NaN equals nothing
        elif (kind is tuple or kind is list) and len(value) <= _MOST_ITEMS:
            key += kind, len(value)
            if not _describe(value, key, arrays):
                return False
        else:
            return False
    return True


_ARRAY = object()


def _replaced(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of nested arguments with another value for each array, in the order of `_describe`."""
    if type(value) in (tuple, list):
        return type(value)([_replaced(item, replace) for item in value])
    return replace(value) if value is _ARRAY or isinstance(value, Cell) else value


class _Memory:
    """Of the calls with one key."""

    def __init__(self, function: Any, arguments: tuple[Any, ...], options: dict[str, Any], arrays: list[Cell]) -> None:
        template, names = _replaced((arguments, tuple(options.values())), lambda _: _ARRAY), tuple(options)

        def rehearse(stand_ins: list[Cell]) -> Any:
            following = iter(stand_ins)
            positional, named = _replaced(template, lambda _: next(following))
            return function(*positional, **dict(zip(names, named, strict=True)))

        self.script = scripts.script_of(rehearse, arrays)
        self.graphs = graphs.Graphs(rehearse)
