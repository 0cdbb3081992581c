"""All that a function can read besides its arguments, found from its code before it runs.

The search errs on the side of too much: an attribute name in any reachable code counts for every reachable
object, class and module. Whatever it cannot see into, it refuses.
"""

import builtins
import collections
import dis
import enum
import functools
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ..api.extending import CustomOp
from ..api.ufunc import Ufunc
from ..engine.cells import Cell, window_of
from ..engine.recording import NotReplayable
from ..runtime.device import Device
from . import purity
from .snapshot import MISSING, Snapshot

_MOST_VALUES = 20_000
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_NUMBERS_AND_TEXT = (int, float, complex, str, bytes)
_STATELESS = (
    *(type(None), type(...), type(NotImplemented), range, np.generic, np.dtype, Ufunc, CustomOp, Device),
    *(types.MemberDescriptorType, types.GetSetDescriptorType, types.WrapperDescriptorType, types.MethodDescriptorType),
    type(collections.namedtuple("Any", "field").field),  # type: ignore[attr-defined]
    enum.property,
)
_WRAPPERS = {
    functools.partial: ("func", "args", "keywords"),
    types.MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
    slice: ("start", "stop", "step"),
}
_CHANGING_METHODS = {name for kind in (list, set, dict) for name in dir(kind)} - {
    *dir(tuple),
    *dir(frozenset),
    "get",
    "items",
    "keys",
    "values",
} | {"setitem", "delitem", "iadd"}
# Special methods run without being named. These do not bear on what a call computes.
_UNUSED_SPECIALS = {"__repr__", "__annotate_func__", "__replace__"}


class Replaying:
    """A jitted function. Within another, it is just the function that it wraps."""

    __wrapped__: Callable[..., Any]


class Environment:
    def __init__(self, roots: Iterable[Any]) -> None:
        self.cells: dict[int, Cell] = {}  # the storage of each captured array, by id
        self.mentions: set[str] = set()  # every attribute, library function and `errstate` action that the code names
        self.snapshot = Snapshot()
        self.holds = self.snapshot.holds
        self._assigned: set[str] = set()
        self._changes_containers = False
        self._owners: dict[int, Any] = {}
        self._seen: dict[int, Any] = {}
        self._waiting = list(roots)
        while self._waiting:
            while self._waiting:
                self._visit(self._waiting.pop())
            for owner in self._owners.values():
                self._visit_attributes(owner)
            self._waiting = [value for value in self._waiting if not self._is_known(value)]
        for objection in filter(None, map(purity.objection_to_name, sorted(self.mentions))):
            raise NotReplayable(objection)
        self.snapshot.seal()

    def restore(self) -> None:
        """Undo what running the function did to it."""
        self.snapshot.restore(
            self._assigned, self._changes_containers or not self.mentions.isdisjoint(_CHANGING_METHODS)
        )

    def reaches(self, value: Any) -> bool:
        return id(value) in self._seen

    def _is_known(self, value: Any) -> bool:
        return (
            type(value) in (bool, *_NUMBERS_AND_TEXT)
            or isinstance(value, _STATELESS)
            or value is MISSING
            or self.reaches(value)
        )

    def _own(self, *owners: Any) -> None:
        self._owners.update({id(owner): owner for owner in owners})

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
            self.snapshot.watch_array(value)
        elif kind in (list, set, dict):
            self._waiting += self.snapshot.watch_items(value)
        elif isinstance(value, (tuple, frozenset, enum.Enum, *_NUMBERS_AND_TEXT)):
            self._waiting += value if isinstance(value, tuple | frozenset) else [getattr(value, "_value_", None)]
            self._own(*_classes_of(kind), *[value] * hasattr(value, "__dict__"))
        elif kind in _WRAPPERS:
            self._waiting += [getattr(value, name) for name in _WRAPPERS[kind]]
        elif isinstance(value, Replaying):
            self._waiting.append(value.__wrapped__)
            self._own(value)
        elif callable(value) or isinstance(value, types.ModuleType):
            self._visit_code_like(value)
        else:
            self._visit_instance(value)

    def _visit_code_like(self, value: Any) -> None:
        owner = getattr(value, "__self__", None)
        if isinstance(value, types.BuiltinMethodType) and not isinstance(owner, types.ModuleType | None):
            self.mentions.add(value.__name__)
            self._waiting.append(owner)
        elif value is enum.Enum.__new__:  # it looks a member up
            self.mentions.add("_missing_")
        elif purity.library_of(value) or purity.is_pure_builtin(value):
            if objection := purity.objection_to(value):
                raise NotReplayable(objection)
            self.mentions.add(value.__name__)
            self._follow_closure(value)  # a library's decorator may have wrapped the user's code
        elif isinstance(value, types.FunctionType):
            self._visit_function(value)
        elif isinstance(value, types.ModuleType):
            self._own(value)
        elif isinstance(value, type):
            self._own(*_classes_of(value))
        else:
            self._visit_instance(value)

    def _follow_closure(self, function: Any) -> None:
        cells = function.__closure__ if isinstance(function, types.FunctionType) else None
        self._waiting += [self.snapshot.watch_attribute(cell, "cell_contents") for cell in cells or ()]

    def _visit_function(self, function: types.FunctionType) -> None:
        self.snapshot.watch_attribute(function, "__code__")
        self._waiting += [self.snapshot.watch_attribute(function, name) for name in ("__defaults__", "__kwdefaults__")]
        self._follow_closure(function)
        self._own(function)
        for operation, name, text in _instructions(function.__code__):
            if operation == "IMPORT_NAME":
                raise NotReplayable(f"{function.__name__} imports {name} as it runs")
            if operation.endswith(("_GLOBAL", "_NAME")):
                found = self.snapshot.watch_entry(function.__globals__, function.__globals__, name)
                self._waiting.append(getattr(builtins, name, None) if found is MISSING else found)
            elif operation.endswith(("_ATTR", "_METHOD")) or (
                type(name) is str and name in purity.TRAPS and operation == "LOAD_CONST"
            ):
                self.mentions.add(name)
            elif operation == "MATCH_CLASS":
                raise NotReplayable("it reads attributes through a class pattern")
            if operation.startswith(("STORE_", "DELETE_")) and operation.endswith(("_GLOBAL", "_ATTR")):
                self._assigned.add(name)
            elif operation in ("STORE_DEREF", "DELETE_DEREF") and name in function.__code__.co_freevars:
                self._assigned.add("cell_contents")
            in_place = operation == "BINARY_OP" and text.endswith("=")
            self._changes_containers |= in_place or operation in ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")

    def _visit_instance(self, value: Any) -> None:
        kind = type(value)
        if library := purity.library_of(kind):
            if objection := purity.objection_to(kind):
                raise NotReplayable(objection)
            if library.startswith(("ha_ndarray.api", "numpy.lib._index")):  # such as mgrid and s_, which have no state
                return
        classes = _classes_of(kind)
        if library or not set(kind.__mro__) <= {*classes, object, types.SimpleNamespace}:
            raise NotReplayable(
                f"it uses {getattr(value, '__name__', f'a {kind.__name__}')}, whose effects are unknown"
            )
        self._own(*classes, value)

    def _visit_attributes(self, owner: Any) -> None:
        members, names = getattr(owner, "__dict__", {}), self.mentions
        if isinstance(owner, type):
            names = names | {name for name, member in members.items() if name.startswith("__") and _is_method(member)}
        elif isinstance(owner, types.ModuleType):
            if "__getattr__" in members and not names.isdisjoint(set(dir(owner)) - members.keys()):
                raise NotReplayable(f"it uses {owner.__name__}, which makes its attributes on demand")
        elif not isinstance(owner, types.FunctionType):
            slots = [name for name in names if isinstance(getattr(type(owner), name, None), types.MemberDescriptorType)]
            self._waiting += [self.snapshot.watch_attribute(owner, name) for name in slots]
        # An instance's own dict is written to directly, past any `__setattr__` of its class.
        target = members if type(members) is dict else owner
        self.snapshot.watch_for_new_names(target, members)
        self._waiting += [
            self.snapshot.watch_entry(target, members, name) for name in names & members.keys() - _UNUSED_SPECIALS
        ]


def _is_method(member: Any) -> bool:
    return callable(member) or isinstance(member, classmethod)


def _classes_of(kind: type) -> list[type]:
    """The classes, written in Python by the user, that `kind` is made of."""
    known = ("builtins", "enum", "types")
    classes = [each for each in kind.__mro__ if each.__module__ not in known and not purity.library_of(each)]
    for each in classes:
        if each.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE:
            raise NotReplayable(f"it uses {each.__name__}, whose effects are unknown")
    return classes


def _instructions(code: types.CodeType) -> Iterator[tuple[str, Any, str]]:
    for instruction in dis.get_instructions(code):
        yield instruction.opname, instruction.argval, instruction.argrepr
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)
