"""`jit`: runs a function of NumPy arrays on the device, and hands back NumPy arrays."""

import copy
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from . import dtypes
from .engine import host, loans, transfer
from .engine.cells import Window, new_view, window_of
from .engine.evaluate import evaluate_together, lock
from .engine.loans import Loan
from .graph import Node
from .lowering import dispatch, lending
from .ndarray import Array
from .nesting import containers_in, have_same_items, keys_of, leaves_of, map_leaves
from .runtime import discovery

_QUIET = frozenset({"ignore", "warn"})


def _is_lendable(value: Any) -> bool:
    if type(value) is not np.ndarray or value.dtype not in dtypes.ALL:
        return False
    return host.is_regular(value) and (discovery.find(None).target.has_float64 or not dtypes.needs_float64(value.dtype))


def _overlapping_groups(arrays: list[np.ndarray]) -> list[list[np.ndarray]]:
    if len(arrays) == 1 or all(each.base is None for each in arrays):
        return [[each] for each in arrays]
    groups: list[list[np.ndarray]] = []
    reach = 0
    for array in sorted(arrays, key=byte_bounds):
        low, high = byte_bounds(array)
        if low >= reach:
            groups.append([])
        groups[-1].append(array)
        reach = max(reach, high)
    return groups


def _has_array(value: Any) -> bool:
    return any(type(leaf) is Array for leaf in leaves_of((value,)))


class _Result:
    """A returned array, until it is known whether anything else holds its memory."""

    def __init__(self, array: Array) -> None:
        window = window_of(array)
        self.owner = id(window.base)
        self._window = None if window.base is array else window[1:]

    def on(self, memory: np.ndarray) -> Any:
        if self._window:
            return lending.numpy_view(memory, *self._window)
        return memory if memory.ndim else memory[()]


class _Call:
    """The arrays that stand for NumPy's in one call. Its callers hold the lock."""

    def __init__(self) -> None:
        self._loans: list[Loan] = []
        self._ours: dict[int, Array] = {}  # by the id of NumPy's
        self._theirs: dict[int, Any] = {}  # the arguments and their containers, by the ids of what stands for them
        self._containers: list[tuple[Any, Any]] = []  # the copy of a list or a dict, and its first items
        self._uncopied: list[Any] = []  # the lists and dicts that held no array
        self._nodes: dict[int, list[Node]] = {}  # under the results, by the id of their owner

    def inward(self, arguments: Any, arrays: list[np.ndarray]) -> Any:
        for group in _overlapping_groups([each for each in arrays if each.size]):
            if all(map(_is_lendable, group)):
                self._lend(group)
        copies: dict[int, Any] = {}
        given = map_leaves(arguments, lambda leaf: self._ours.get(id(leaf), leaf), copies)
        for original in containers_in((arguments[0], *arguments[1].values())):
            if (twin := copies.get(id(original), original)) is not original:
                self._theirs[id(twin)] = original
                self._containers.append((twin, twin.copy()))
            else:
                self._uncopied.append(original)
        return given

    def _lend(self, group: list[np.ndarray]) -> None:
        """Arguments that overlap get one owner. If their elements do not line up, they stay NumPy's."""
        if placed := host.common_memory(group):
            memory, layouts = placed
            self._loans.append(loan := Loan(memory, discovery.find(None)))
            assert loan.owner is not None
            for array, layout in zip(group, layouts, strict=True):
                whole = array is memory and array.ndim and array.flags.writeable
                ours: Any = loan.owner if whole else new_view(Window(loan.owner, layout, array.flags.writeable))
                self._ours[id(array)], self._theirs[id(ours)] = ours, array

    def outward(self, results: list[Any]) -> Any:
        """NumPy's arrays for ours, in the one result and in the containers that the function changed."""
        changed = [twin for twin, first in self._containers if not have_same_items(twin, first)]
        originals = [self._theirs[id(twin)] for twin in changed]
        gained = [(each, key) for each in self._uncopied for key in keys_of(each) if _has_array(each[key])]
        marked = map_leaves(
            [results[0], [twin.copy() for twin in changed], [each[key] for each, key in gained]],
            self._marked,
            dict(self._theirs),
        )
        for each in (results, changed, self._containers):
            each.clear()  # or they would hold the results' memory
        evaluate_together([node for (node,) in self._nodes.values()])
        memories = {owner: transfer.hand_over(node) for owner, node in self._nodes.items()}
        result, contents, items = map_leaves(marked, lambda x: x.on(memories[x.owner]) if type(x) is _Result else x)
        for original, content in zip(originals, contents, strict=True):
            original.clear()
            (original.update if type(original) is dict else original.extend)(content)
        for (container, key), item in zip(gained, items, strict=True):
            container[key] = item
        return result

    def _marked(self, leaf: Any) -> Any:
        if type(leaf) is not Array:
            return leaf
        if id(leaf) in self._theirs:
            return self._theirs[id(leaf)]
        window = window_of(leaf)
        if (memory := loans.memory_under(window.base)) is not None:
            return lending.numpy_view(memory, *window[1:])
        self._nodes[id(window.base)] = [window.storage]
        return _Result(leaf)

    def end(self) -> None:
        self._ours.clear()
        for loan in self._loans:
            loan.put_back()
        for loan in self._loans:
            loan.end()


class Jitted[**Parameters, Returned]:
    """A function under `jit`."""

    __wrapped__: Callable[Parameters, Returned]

    def __init__(self, function: Callable[Parameters, Returned]) -> None:
        functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        hosts = {}
        for leaf in () if arguments and type(arguments[0]) is Array else leaves_of((*arguments, keywords)):
            if type(leaf) is Array:
                return self.__wrapped__(*arguments, **keywords)
            if isinstance(leaf, np.ndarray):
                hosts[id(leaf)] = leaf
        if not hosts or not _QUIET.issuperset(np.geterr().values()):  # kernels report no floating-point errors
            return self.__wrapped__(*arguments, **keywords)
        call, results = _Call(), [None]
        try:
            with lock:
                given = call.inward((arguments, keywords), list(hosts.values()))
            try:
                with dispatch.numpy_standing_in():
                    results[0] = self.__wrapped__(*given[0], **given[1])  # type: ignore[call-overload]
            finally:  # what it wrote before an error stays written
                del given
                with lock:
                    result = call.outward(results)
            return result
        finally:
            with lock:
                call.end()

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        binds = instance is not None and isinstance(self.__wrapped__, types.FunctionType | Jitted)
        return types.MethodType(self, instance) if binds else self

    def __copy__(self) -> Any:
        return self._around(copy.copy(self.__wrapped__))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self._around(copy.deepcopy(self.__wrapped__, memo))

    def _around(self, function: Any) -> Any:
        return self if function is self.__wrapped__ else jit(function)

    def __reduce__(self) -> Any:
        """By name, where it has taken that of its function."""
        name, found = getattr(self, "__qualname__", ""), sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        return name if found is self else (jit, (self.__wrapped__,))


def jit[**Parameters, Returned](function: Callable[Parameters, Returned]) -> Jitted[Parameters, Returned]:
    """Have a function of NumPy arrays compute on the device. Given only those, it returns those.

    Every call runs the function's Python, on arrays of ours that stand for the NumPy arrays among its arguments.
    """
    return Jitted(function)
