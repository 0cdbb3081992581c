"""The arguments of one call: the key that picks a recording, and the values that vary between its replays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.cells import Cell, window_of
from ..ndarray import Array
from .hosts import is_host_array
from .purity import traps_float_errors

FLOATS = (float, np.float64, np.float32)
_EXACT = (int, bool, str, bytes, type(None), type(...))


def is_named_tuple(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_make")


class Call:
    __slots__ = ("arrays", "bases", "floats", "hosts", "key", "objects")

    def __init__(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self.key: list[Any] = []
        self.arrays: list[Array] = []
        self.bases: dict[int, Cell] = {}  # the storage under the arrays, by id
        self.hosts: list[np.ndarray] = []
        self.floats: list[Any] = []
        self.objects: list[Any] = []  # all else, which counts as part of the function's environment
        self._add(arguments)
        if keywords:
            self._add((keywords,))
        if self.hosts:
            self.key.append(traps_float_errors())

    def _add(self, values: Any) -> None:
        key, bases = self.key, self.bases
        for value in values:
            kind = type(value)
            if kind is Array:
                self.arrays.append(value)
                if node := value._node:
                    key.append(node.spec)
                    base = value
                else:
                    base, *placement = value._window
                    key += window_of(base).storage.spec, *placement
                if id(base) in bases:
                    key += "alias", list(bases).index(id(base))
                bases[id(base)] = base
            elif kind in FLOATS:
                self.floats.append(value)
                key.append(kind)
            elif kind in _EXACT:
                key += kind, value
            elif is_host_array(value):
                if (ids := list(map(id, self.hosts))).count(id(value)):
                    key += "same", ids.index(id(value))
                else:
                    self.hosts.append(value)
                    key += kind, value.shape, value.strides, value.dtype, value.flags.writeable
            elif kind is dict:
                key += kind, len(value)
                self._add(value)
                self._add(value.values())
            elif kind is tuple or kind is list or is_named_tuple(value):
                key += kind, len(value)
                self._add(value)
            elif isinstance(value, complex | np.generic | np.dtype | range):
                key += kind, repr(value)
            else:
                self.objects.append(value)
                key += object, id(value)


def map_leaves(value: Any, function: Callable[[Any], Any]) -> Any:
    """A copy of nested tuples, lists and dicts, in which `function` has replaced all else, in `Call`'s order."""
    kind = type(value)
    if kind is dict:
        return dict(zip(map_leaves(list(value), function), map_leaves(list(value.values()), function), strict=True))
    if kind is tuple or kind is list or is_named_tuple(value):
        items = [map_leaves(item, function) for item in value]
        return items if kind is list else tuple(items) if kind is tuple else value._make(items)
    return function(value)


def leaves_of(value: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(value, lambda leaf: leaves.append(leaf) or len(leaves))  # type: ignore[func-returns-value]
    return leaves


def lists_and_dicts_in(value: Any) -> list[Any]:
    if not isinstance(value, tuple | list | dict):
        return []
    inner = [
        found for item in (value.values() if isinstance(value, dict) else value) for found in lists_and_dicts_in(item)
    ]
    return inner if isinstance(value, tuple) else [value, *inner]
