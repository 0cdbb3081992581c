"""Ways in for experts: custom ops, arrays shared with pyopencl, and further queues."""

import re
from functools import partial
from typing import Any, Self

from .. import dtypes, ops
from ..engine import sharing
from ..engine.cells import window_of
from ..engine.evaluate import lock
from ..lowering import custom
from ..ndarray import Array, deliver, wrap
from ..runtime import discovery, foreign
from ..runtime.streams import Event, StreamQueue

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MOST_PARAMETERS = 16


class CustomOp:
    """An elementwise function made by `custom_op`."""

    def __init__(self, op: ops.Op, dtype: dtypes.DType | None) -> None:
        self._op = op
        self._dtype = dtype
        self.__name__ = op.name

    def __call__(self, *operands: Any, out: Any = None) -> Array:
        return deliver(custom.apply(self._op, self._dtype, operands), out, self.__name__)

    def __reduce__(self) -> tuple[Any, ...]:
        assert self._op.source
        names, code = self._op.source
        return partial(custom_op, name=self.__name__, dtype=self._dtype), (", ".join(names), code)

    def __repr__(self) -> str:
        return f"<ha_ndarray custom op {self.__name__!r}>"


def custom_op(parameters: str, code: str, *, name: str = "custom", dtype: Any = None) -> CustomOp:
    """An elementwise function from OpenCL C, which fuses and is memoized as the built-in ones are.

    `code` is an expression, or statements with a `return`, in the comma-separated `parameters`. These are
    scalars of type `T`, the operands' common dtype, which is also the result's unless `dtype` is given.
    """
    names = tuple(part.strip() for part in parameters.split(","))
    if not all(map(_IDENTIFIER.fullmatch, (name, *names))) or len(set(names)) != len(names):
        raise ValueError(f"the name and the parameters must be distinct identifiers, not {name!r} and {parameters!r}")
    if len(names) > _MOST_PARAMETERS or "$" in code:
        raise ValueError(f"a custom op has at most {_MOST_PARAMETERS} parameters, and no '$' in its code")
    return CustomOp(ops.custom(name, names, code.strip()), None if dtype is None else dtypes.normalize(dtype))


def from_pyopencl(array: Any) -> Array:
    """An array on the memory of a `pyopencl.array.Array`. Each sees the other's writes, in program order."""
    return wrap(sharing.from_pyopencl(array))


def to_pyopencl(x: Array) -> Any:
    """A `pyopencl.array.Array` on the memory of `x`. Each sees the other's writes, in program order."""
    if not isinstance(x, Array):
        raise TypeError(f"expected an ha_ndarray array, not {type(x).__name__}")
    return sharing.to_pyopencl(window_of(x))


class Stream:
    """A further queue on a device, or the user's own `pyopencl.CommandQueue`.

    What this thread evaluates inside `with stream:` goes to it. Arrays may be used on any streams in any order.
    """

    def __init__(self, device: Any = None, *, queue: Any = None) -> None:
        with lock:
            self.device = discovery.find(device) if queue is None else foreign.device_from_queue(queue)
            self._queue = StreamQueue(self.device.queue, queue)

    @property
    def cl_queue(self) -> Any:
        return self._queue.cl_queue

    def __enter__(self) -> Self:
        self._queue.choose()
        return self

    def __exit__(self, *exception: object) -> None:
        self._queue.leave()

    def record(self) -> Event:
        """An event that is done once all the work enqueued here so far is."""
        return self._queue.record()

    def wait(self, event: Event) -> None:
        """Make later work on this stream wait for the event. The host does not wait."""
        self._queue.wait(event)

    def synchronize(self) -> None:
        self.record().synchronize()
