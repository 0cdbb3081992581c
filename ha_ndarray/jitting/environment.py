"""All that a function can read besides its arguments, found from its code before it runs.

The search errs on the side of too much: any name in any reachable code counts as an attribute of every
reachable module and class. Whatever it cannot see into, it refuses.
"""

import builtins
import collections
import dis
import enum
import functools
import types
from collections.abc import Iterable, Iterator
from itertools import repeat
from operator import is_
from typing import Any

import numpy as np

from ..api.extending import CustomOp
from ..api.ufunc import Ufunc
from ..engine.cells import Cell, window_of
from ..engine.recording import NotReplayable
from ..runtime.device import Device
from . import purity

_MOST_VALUES = 20_000
_MISSING = object()
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_IMMUTABLE = (
    *(type(None), type(...), type(NotImplemented), int, float, complex, str, bytes, range, enum.Enum),
    *(np.generic, np.dtype, Ufunc, CustomOp, Device),
    *(types.MemberDescriptorType, types.GetSetDescriptorType, types.WrapperDescriptorType),
    type(collections.namedtuple("Any", "field").field),  # type: ignore[attr-defined]
)
_WRAPPERS = {
    functools.partial: ("func", "args", "keywords"),
    types.MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
    slice: ("start", "stop", "step"),
}
# Special methods run without being named. These do not bear on what a call computes.
_UNUSED_SPECIALS = {"__dict__", "__weakref__", "__repr__", "__doc__", "__module__", "__annotations__", "__slots__"}


class Environment:
    def __init__(self, roots: Iterable[Any]) -> None:
        self.cells: dict[int, Cell] = {}  # the storage of each captured array, by id
        self.asks_types = False
        self._entries: dict[tuple[int, str], tuple[dict[str, Any], str, Any]] = {}
        self._attributes: dict[tuple[int, str], tuple[Any, str, Any]] = {}
        self._containers: list[tuple[Any, list[Any]]] = []
        self._arrays: list[tuple[np.ndarray, np.ndarray]] = []
        self._names: set[str] = set()
        self._owners: list[Any] = []
        self._seen: dict[int, Any] = {}
        self._waiting = list(roots)
        while self._waiting:
            while self._waiting:
                self._visit(self._waiting.pop())
            self._visit_attributes()
        for objection in filter(None, map(purity.objection_to_name, sorted(self._names))):
            raise NotReplayable(objection)
        self._entry_columns = list(zip(*self._entries.values(), strict=True)) or [(), (), ()]
        self._attribute_columns = list(zip(*self._attributes.values(), strict=True))

    def holds(self) -> bool:
        """Whether everything is as it was found."""
        namespaces, names, values = self._entry_columns
        if not all(map(is_, map(dict.get, namespaces, names, repeat(_MISSING)), values)):
            return False
        if self._attribute_columns:
            owners, names, values = self._attribute_columns
            try:
                if not all(map(is_, map(getattr, owners, names, repeat(_MISSING)), values)):
                    return False
            except ValueError:  # a closure's variable was deleted
                return False
        for container, items in self._containers:
            now = _items(container)
            if len(now) != len(items) or not all(map(is_, now, items)):
                return False
        return not self._arrays or all(_same_bits(array, copy) for array, copy in self._arrays)

    def restore(self) -> None:
        """Undo what a dry run did to it."""
        for namespace, name, value in self._entries.values():
            if value is _MISSING:
                namespace.pop(name, None)
            else:
                namespace[name] = value
        for owner, name, value in self._attributes.values():
            if _attribute(owner, name) is not value:
                delattr(owner, name) if value is _MISSING else setattr(owner, name, value)
        for container, items in self._containers:
            container.clear()
            if isinstance(container, dict):
                container.update(zip(items[: len(items) // 2], items[len(items) // 2 :], strict=True))
            else:
                (container.extend if isinstance(container, list) else container.update)(items)
        for array, copy in self._arrays:
            if not _same_bits(array, copy):
                array[...] = copy

    def _visit(self, value: Any) -> None:
        if self._is_known(value):
            return
        self._seen[id(value)] = value
        if len(self._seen) + len(self._waiting) > _MOST_VALUES:
            raise NotReplayable(f"it can reach more than {_MOST_VALUES:,} Python objects")
        kind = type(value)
        if isinstance(value, Cell):
            base = window_of(value).base
            self.cells[id(base)] = base
        elif kind is np.ndarray and value.dtype.kind != "O":
            self._arrays.append((value, value.copy()))
        elif kind in (list, set, dict):
            self._containers.append((value, _items(value)))
            self._waiting += _items(value)
        elif isinstance(value, tuple | frozenset):
            self._waiting += value
            self._owners += _classes_of(kind)
        elif kind in _WRAPPERS:
            self._waiting += [getattr(value, name) for name in _WRAPPERS[kind]]
        elif hasattr(kind, "why_not_replayed"):
            self._waiting.append(value.__wrapped__)
        elif callable(value) or isinstance(value, types.ModuleType):
            self._visit_code_like(value)
        else:
            self._visit_instance(value)

    def _visit_code_like(self, value: Any) -> None:
        owner = getattr(value, "__self__", None)
        if isinstance(value, types.BuiltinMethodType) and not isinstance(owner, types.ModuleType | None):
            self._waiting.append(owner)
        elif purity.library_of(value):
            if objection := purity.objection_to(value):
                raise NotReplayable(objection)
            # A library's decorator may have wrapped the user's code.
            for cell in getattr(value, "__closure__", None) or ():
                self._watch_attribute(cell, "cell_contents")
        elif purity.is_pure_builtin(value):
            self.asks_types |= value is type
        elif isinstance(value, types.FunctionType):
            self._visit_function(value)
        elif isinstance(value, types.ModuleType):
            self._owners.append(value)
        elif isinstance(value, type):
            self._owners += _classes_of(value)
        else:
            self._visit_instance(value)

    def _visit_function(self, function: types.FunctionType) -> None:
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            self._watch_attribute(function, name, follow=name != "__code__")
        for cell in function.__closure__ or ():
            self._watch_attribute(cell, "cell_contents")
        self._owners.append(function)
        for code in _nested(function.__code__):
            self._names.update(code.co_names)
            for instruction in dis.get_instructions(code):
                if instruction.opname == "IMPORT_NAME":
                    raise NotReplayable(f"{function.__name__} imports {instruction.argval} as it runs")
                if instruction.opname.endswith(("_GLOBAL", "_NAME")):
                    self._watch_entry(function.__globals__, instruction.argval)
                    if instruction.argval not in function.__globals__:
                        self._waiting.append(getattr(builtins, instruction.argval, None))

    def _visit_instance(self, value: Any) -> None:
        kind = type(value)
        if library := purity.library_of(kind):
            if objection := purity.objection_to(kind):
                raise NotReplayable(objection)
            if library.startswith(("ha_ndarray.api", "numpy.lib")):  # such as mgrid and s_, which have no state
                return
        classes = _classes_of(kind)
        if library or not set(kind.__mro__) <= {*classes, object, types.SimpleNamespace}:
            raise NotReplayable(
                f"it uses {getattr(value, '__name__', f'a {kind.__name__}')}, whose effects are unknown"
            )
        self._owners += classes
        self._waiting.append(getattr(value, "__dict__", None))
        for name in (name for each in classes for name, member in vars(each).items() if _is_slot(member)):
            self._watch_attribute(value, name)

    def _visit_attributes(self) -> None:
        for owner in dict.fromkeys(self._owners):
            members = vars(owner)
            if not isinstance(owner, type):
                if "__getattr__" in members and not self._names.isdisjoint(set(dir(owner)) - members.keys()):
                    raise NotReplayable(f"it uses {owner.__name__}, which makes its attributes on demand")
                for name in self._names & members.keys():
                    self._watch_entry(members, name)
                continue
            special = {name for name, member in members.items() if name.startswith("__") and callable(member)}
            for name in (self._names | special) & members.keys() - _UNUSED_SPECIALS:
                self._waiting.append(members[name])
                self._watch_class_member(owner, name)
        self._waiting = [value for value in self._waiting if not self._is_known(value)]

    def _is_known(self, value: Any) -> bool:
        return isinstance(value, _IMMUTABLE) or value is _MISSING or id(value) in self._seen

    def _watch_class_member(self, owner: type, name: str) -> None:
        # A class method is bound anew at each lookup, so it cannot be compared; its code is watched instead.
        if getattr(owner, name, _MISSING) is getattr(owner, name, _MISSING):
            self._watch_attribute(owner, name, follow=False)

    def _watch_entry(self, namespace: dict[str, Any], name: str) -> None:
        if (id(namespace), name) not in self._entries:
            self._entries[id(namespace), name] = namespace, name, namespace.get(name, _MISSING)
            self._waiting.append(namespace.get(name))

    def _watch_attribute(self, owner: Any, name: str, follow: bool = True) -> None:
        value = _attribute(owner, name)
        self._attributes[id(owner), name] = owner, name, value
        self._waiting += [value] * follow


def _attribute(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name, _MISSING)
    except ValueError:  # an empty closure cell
        return _MISSING


def _is_slot(member: Any) -> bool:
    return isinstance(member, types.MemberDescriptorType)


def _classes_of(kind: type) -> list[type]:
    """The classes, written in Python by the user, that `kind` is made of."""
    classes = [each for each in kind.__mro__ if each.__module__ != "builtins" and not purity.library_of(each)]
    for each in classes:
        if each.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE and each is not types.SimpleNamespace:
            raise NotReplayable(f"it uses {each.__name__}, whose effects are unknown")
    return [each for each in classes if each is not types.SimpleNamespace]


def _items(container: Any) -> list[Any]:
    return [*container, *container.values()] if type(container) is dict else list(container)


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _nested(constant)


def _same_bits(array: np.ndarray, copy: np.ndarray) -> bool:
    return array.shape == copy.shape and array.dtype == copy.dtype and array.tobytes() == copy.tobytes()
