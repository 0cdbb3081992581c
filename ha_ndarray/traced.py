"""A float argument of a function that is being recorded: it notes the arithmetic done on it, to be done again."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from . import dtypes
from .dtypes import DType

_NUMBERS = (bool, int, float, complex, np.number, np.bool_)


class Untraceable(BaseException):
    """The value itself was needed. Not an `Exception`, so that the function's own handlers let it pass."""


class TakesTraced:
    """The base of our arrays, whose ufuncs accept a traced operand."""

    __slots__ = ()


class Trace:
    """The steps from a call's floats to every value that its recording needs."""

    def __init__(self, floats: Sequence[Any]) -> None:
        self.values = list(floats)
        self.steps: list[tuple[Callable[..., Any], tuple[Any, ...]]] = []
        self.decisions: list[int] = []  # the values that control flow depended on
        self.escaped = False
        self._known: dict[Any, int] = {}

    def apply(self, function: Callable[..., Any], *operands: Any) -> "Traced":
        # Constants are told apart by their text, as 0.0 == -0.0 and 1 == 1.0.
        key = function, *[each.number if type(each) is Traced else repr(each) for each in operands]
        if key not in self._known:
            self.values.append(function(*[each.value if type(each) is Traced else each for each in operands]))
            self.steps.append((function, operands))
            self._known[key] = len(self.values) - 1
        return Traced(self, self._known[key])

    def replay(self, floats: list[Any]) -> list[Any] | None:
        """The values for these floats, or None if some type or decision comes out differently."""
        values, recorded = floats, self.values
        for function, operands in self.steps:
            value = function(*[values[each.number] if type(each) is Traced else each for each in operands])
            if type(value) is not type(recorded[len(values)]):
                return None
            values.append(value)
        return values if all(values[at] == recorded[at] for at in self.decisions) else None


def _arithmetic(function: Callable[..., Any], reflected: bool = False) -> Any:
    def method(self: "Traced", *others: Any) -> Any:
        if not all(isinstance(other, _NUMBERS) for other in others):
            return NotImplemented
        return self.trace.apply(function, *((*others, self) if reflected else (self, *others)))

    return method


def _both_ways(function: Callable[..., Any]) -> tuple[Any, Any]:
    return _arithmetic(function), _arithmetic(function, reflected=True)


def _comparison(function: Callable[..., Any]) -> Any:
    def method(self: "Traced", other: Any) -> Any:
        result = _arithmetic(function)(self, other)
        return result if result is NotImplemented else result.decided()

    return method


class Traced:
    """Not a subclass of float, or C code would read its value unnoticed."""

    __slots__ = ("number", "trace", "value")

    def __init__(self, trace: Trace, number: int) -> None:
        self.trace, self.number, self.value = trace, number, trace.values[number]

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.value)

    def decided(self) -> Any:
        """The plain value; the recording then holds only where it comes out the same."""
        self.trace.decisions.append(self.number)
        return self.value

    def _escape(self, *arguments: Any, **options: Any) -> NoReturn:
        self.trace.escaped = True
        raise Untraceable

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(each, TakesTraced) for each in inputs):
            return NotImplemented
        if method != "__call__" or options or ufunc.nout > 1 or not all(isinstance(each, _NUMBERS) for each in inputs):
            self._escape()
        result = self.trace.apply(ufunc, *inputs)
        return result if isinstance(result.value, np.inexact) else result.decided()

    def __bool__(self) -> bool:
        return self.trace.apply(bool, self).decided()

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(operator.floordiv)
    __mod__, __rmod__ = _both_ways(operator.mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __neg__, __pos__, __abs__ = _arithmetic(operator.neg), _arithmetic(operator.pos), _arithmetic(operator.abs)
    __lt__, __le__, __gt__, __ge__ = map(_comparison, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_comparison, (operator.eq, operator.ne))
    __float__ = __int__ = __complex__ = __round__ = __floor__ = __ceil__ = __trunc__ = _escape
    __divmod__ = __rdivmod__ = __hash__ = __repr__ = __format__ = __array__ = __reduce_ex__ = _escape

    def __getattr__(self, name: str) -> Any:
        getattr(self.value, name)
        self._escape()


class TracedBytes(bytes):
    """A packed scalar that each replay packs again: value `number` of the trace."""

    number: int


def pack(value: Any, dtype: DType) -> bytes:
    """`dtypes.pack`, which also takes a traced value."""
    if type(value) is not Traced:
        return dtypes.pack(value, dtype)
    if dtype.kind not in "fc":
        value._escape()  # the conversion may fail for another value
    step = value.trace.apply(dtypes.pack, value, dtype)
    packed = TracedBytes(step.value)
    packed.number = step.number
    return packed
