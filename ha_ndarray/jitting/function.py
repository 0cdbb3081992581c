"""The decorator: when to record, when to replay, and when to call the function as it is."""

import functools
import types
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from ..engine.evaluate import lock
from ..engine.recording import NEEDS_VALUES, NotReplayable, Recorder
from ..lowering.operands import read, upload
from ..ndarray import Array, wrap_new
from .calls import Call, is_host_array, leaves_of, map_leaves
from .dry_run import record
from .environment import Environment
from .replay import STALE, Recording

MAX_RECORDINGS = 64
_UNREPAID_RECORDINGS = 16  # after this many that were never replayed, only every so many calls is recorded
_WORTH_UPLOADING = 1 << 16  # elements

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class Jitted(Generic[Parameters, Returned]):
    """A function under `jit`. `why_not_replayed` says why its latest call was not replayed, or is None."""

    why_not_replayed: str | None = None
    __wrapped__: Callable[..., Any]

    def __init__(self, function: Callable[Parameters, Returned]) -> None:
        functools.update_wrapper(self, function, updated=())
        self.recordings = 0
        self.replays = 0
        self._known: dict[tuple[Any, ...], Recording | str] = {}
        self._unrepaid = 0

    def __call__(self, *arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        call = Call(arguments, keywords)
        key = tuple(call.key)
        with lock:
            known = None if Recorder.current else self._known.get(key)
            if type(known) is Recording and (result := known.replay(call)) is not STALE:
                self.replays += 1
                self._unrepaid -= self._unrepaid > 0
                self.why_not_replayed = None
                return result
            if not Recorder.current:
                if type(known) is not str:
                    known = self._record(key, call, arguments, keywords)
                if type(known) is Recording and (result := known.replay(call)) is not STALE:
                    self.why_not_replayed = None
                    return result
                self.why_not_replayed = known if type(known) is str else "its NumPy arguments overlap"
        if known == NEEDS_VALUES and not call.arrays and sum(each.size for each in call.hosts) >= _WORTH_UPLOADING:
            result = self._call_on_device(call, arguments, keywords)
            if result is not STALE:
                return result
        result = self.__wrapped__(*arguments, **keywords)
        return _as_numpy(result) if call.hosts and not call.arrays and not Recorder.current else result

    def _record(self, key: tuple[Any, ...], call: Call, arguments: Any, keywords: Any) -> Recording | str:
        self._known.pop(key, None)
        self._unrepaid += 1
        if self._unrepaid > _UNREPAID_RECORDINGS:
            if self._unrepaid < 2 * _UNREPAID_RECORDINGS:
                return "its shapes, integer arguments or captured values change too often"
            self._unrepaid = _UNREPAID_RECORDINGS - 1
        known: Recording | str
        try:
            known = record(self.__wrapped__, call, arguments, keywords)
            self.recordings += 1
        except NotReplayable as reason:
            known = str(reason)
        except Exception as error:  # the plain call raises it, if it is the user's to see
            return f"recording it raised {error!r}"
        if len(self._known) >= MAX_RECORDINGS:
            del self._known[next(iter(self._known))]
        self._known[key] = known
        return known

    def _call_on_device(self, call: Call, arguments: Any, keywords: Any) -> Any:
        """Without a replay, NumPy arguments still gain from lazy evaluation. STALE where that could show."""
        hosts = call.hosts
        top_level = sum(map(is_host_array, (*arguments, *keywords.values()))) == len(hosts)
        if not top_level or any(np.may_share_memory(a, b) for at, a in enumerate(hosts) for b in hosts[:at]):
            return STALE
        try:
            environment = Environment([self.__wrapped__, *call.objects])
        except NotReplayable:
            return STALE
        if environment.cells or list in call.key or call.key.count(dict) > bool(keywords):
            return STALE
        nodes = {id(values): upload(values, None) for values in hosts}
        arrays = {at: wrap_new(node) for at, node in nodes.items()}
        arguments, keywords = map_leaves((arguments, keywords), lambda leaf: arrays.get(id(leaf), leaf))
        try:
            result = self.__wrapped__(*arguments, **keywords)
            changed = [each for each in hosts if read(arrays[id(each)]) is not nodes[id(each)]]
            if environment.holds() and all(each.flags.writeable for each in changed):
                for values in changed:
                    values[...] = arrays[id(values)].numpy()
                originals = {id(arrays[id(values)]): values for values in hosts}
                return _as_numpy(map_leaves(result, lambda leaf: originals.get(id(leaf), leaf)))
        except Exception:  # it may use what only NumPy has, so let NumPy decide
            pass
        environment.restore()
        return STALE

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        return self.__wrapped__.__qualname__


def _as_numpy(result: Any) -> Any:
    """`result` with NumPy's arrays for ours; the very same object if it has none."""
    if not any(type(leaf) is Array for leaf in leaves_of(result)):
        return result
    return map_leaves(
        result, lambda leaf: leaf if type(leaf) is not Array else leaf.numpy() if leaf.ndim else leaf.numpy()[()]
    )


def jit(function: Callable[Parameters, Returned]) -> Jitted[Parameters, Returned]:
    """Record the kernels that `function` launches, and replay them in later calls without running its Python.

    Every call gives what the plain function would. Given only NumPy arrays, it returns NumPy arrays.
    """
    return Jitted(function)
