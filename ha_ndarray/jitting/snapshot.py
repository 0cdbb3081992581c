"""Remembers Python state, tells quickly whether it is still the same, and undoes a dry run's changes to it."""

from collections.abc import Callable, Container, Mapping
from functools import partial
from itertools import repeat
from operator import call, is_
from typing import Any, NamedTuple

import numpy as np

MISSING = object()


class _Binding(NamedTuple):
    get: Callable[[str, Any], Any]
    name: str
    value: Any
    owner: Any  # a dict of names, or an object that `setattr` changes


class Snapshot:
    def __init__(self) -> None:
        self.arrays: list[tuple[np.ndarray, np.ndarray]] = []
        self._bindings: dict[tuple[int, str], _Binding] = {}
        self._namespaces: dict[int, tuple[Any, Mapping[str, Any], set[str]]] = {}
        self._containers: list[tuple[Any, list[Any]]] = []

    def watch_entry(self, owner: Any, namespace: Mapping[str, Any], name: str) -> Any:
        """Each `watch` returns what it found."""
        return self._watch(namespace.get, name, owner)

    def watch_attribute(self, owner: Any, name: str) -> Any:
        return self._watch(
            partial(_attribute, owner) if name == "cell_contents" else partial(getattr, owner), name, owner
        )

    def _watch(self, get: Callable[[str, Any], Any], name: str, owner: Any) -> Any:
        return self._bindings.setdefault((id(owner), name), _Binding(get, name, get(name, MISSING), owner)).value

    def watch_for_new_names(self, owner: Any, namespace: Mapping[str, Any]) -> None:
        self._namespaces.setdefault(id(owner), (owner, namespace, set(namespace)))

    def watch_items(self, container: Any) -> list[Any]:
        self._containers.append((container, _items(container)))
        return self._containers[-1][1]

    def watch_array(self, array: np.ndarray) -> None:
        self.arrays.append((array, array.copy()))

    def seal(self) -> None:
        """Lay the checks out for `map`, since they run at every call."""
        self._getters, self._names, self._values, _ = (
            zip(*self._bindings.values(), strict=True) if self._bindings else [()] * 4
        )
        self._sized = [namespace for _, namespace, _ in self._namespaces.values()]
        self._sizes = list(map(len, self._sized))

    def holds(self) -> bool:
        if not all(map(is_, map(call, self._getters, self._names, repeat(MISSING)), self._values)):
            return False
        if self._sized and list(map(len, self._sized)) != self._sizes:
            return False
        for container, items in self._containers:
            if not _has_items(container, items):
                return False
        return not self.arrays or all(_same_bits(array, copy) for array, copy in self.arrays)

    def restore(self, assigned: Container[str], containers: bool) -> None:
        """Put back the names in `assigned`, the arrays, and if asked the containers.

        Where the function has no means to change a thing, the change is another thread's, and stays.
        """
        for get, name, value, owner in self._bindings.values():
            if name in assigned and get(name, MISSING) is not value:
                _assign(owner, name, value)
        for owner, namespace, names in self._namespaces.values():
            for name in [name for name in namespace if name not in names and name in assigned]:
                _assign(owner, name, MISSING)
        for container, items in self._containers if containers else ():
            if not _has_items(container, items):
                container.clear()
                if type(container) is dict:
                    container.update(zip(items[: len(items) // 2], items[len(items) // 2 :], strict=True))
                else:
                    (container.extend if type(container) is list else container.update)(items)
        for array, copy in self.arrays:
            if not _same_bits(array, copy):
                array[...] = copy


def _attribute(owner: Any, name: str, default: Any) -> Any:
    try:
        return getattr(owner, name, default)
    except ValueError:  # an empty closure cell
        return default


def _assign(owner: Any, name: str, value: Any) -> None:
    if type(owner) is not dict:
        delattr(owner, name) if value is MISSING else setattr(owner, name, value)
    elif value is MISSING:
        del owner[name]
    else:
        owner[name] = value


def _items(container: Any) -> list[Any]:
    return [*container, *container.values()] if type(container) is dict else list(container)


def _has_items(container: Any, items: list[Any]) -> bool:
    now = _items(container)
    return len(now) == len(items) and all(map(is_, now, items))


def _same_bits(array: np.ndarray, copy: np.ndarray) -> bool:
    return array.shape == copy.shape and array.dtype == copy.dtype and array.tobytes() == copy.tobytes()
