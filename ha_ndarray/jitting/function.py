"""The decorator: when to record, when to replay, and when to call the function as it is."""

import functools
import types
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from ..engine.evaluate import lock
from ..engine.recording import NEEDS_VALUES, NotReplayable, Recorder
from .calls import Call
from .dry_run import record
from .environment import Replaying
from .lazily import as_numpy, call_on_device
from .replay import STALE, Recording

MAX_RECORDINGS = 64
_UNREPAID_RECORDINGS = 16  # after this many that were never replayed, only every so many calls is recorded

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class Jitted(Replaying, Generic[Parameters, Returned]):
    """A function under `jit`. `why_not_replayed` says why its latest call was not replayed, or is None."""

    why_not_replayed: str | None = None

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
            if Recorder.current:  # it is being recorded as part of its caller
                return self.__wrapped__(*arguments, **keywords)
            known = self._known.get(key)
            if type(known) is Recording and (result := known.replay(call)) is not STALE:
                self.replays += 1
                self._unrepaid -= self._unrepaid > 0
                self.why_not_replayed = None
                return result
            if type(known) is not str:
                known = self._record(key, call, arguments, keywords)
            if type(known) is Recording and (result := known.replay(call)) is not STALE:
                self.why_not_replayed = None
                return result
            self.why_not_replayed = known if type(known) is str else "its NumPy arguments overlap other arrays"
        if not call.hosts or call.arrays:
            return self.__wrapped__(*arguments, **keywords)
        if (
            known == NEEDS_VALUES
            and (result := call_on_device(self.__wrapped__, call, arguments, keywords)) is not STALE
        ):
            return result
        return as_numpy(self.__wrapped__(*arguments, **keywords))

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

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        return self.__wrapped__.__qualname__


def jit(function: Callable[Parameters, Returned]) -> Jitted[Parameters, Returned]:
    """Record the kernels that `function` launches, and replay them in later calls without running its Python.

    Every call gives what the plain function would. Given only NumPy arrays, it returns NumPy arrays.
    """
    return Jitted(function)
