"""The type of `ha.add`, `ha.exp` and the other elementwise functions."""

import math
from typing import Any

import numpy as np

from ..lowering import ufunc_methods, ufuncs
from ..lowering.nodes import SCALAR_TYPES
from ..ndarray import PLAIN_OPERANDS, Array, call_ufunc, function_for, operator_for, wrap_results
from ..ops import BY_UFUNC, Op

_LOOP_OPTIONS = {"dtype", "casting"}
_ABSENT = object()


class Ufunc:
    """An elementwise function. Like NumPy's, it takes `out`, `where`, `dtype` and `casting`."""

    def __init__(self, *results: Op, name: str | None = None) -> None:
        self._results = results
        self.__module__ = "ha_ndarray"
        self.__name__ = name or results[0].name
        self.__doc__ = f"Lazy, elementwise `{self.__name__}`. It takes NumPy's `out`, `where`, `dtype` and `casting`."
        self.nin, self.nout = results[0].arity, len(results)
        self._of_one = function_for(results[0]) if (self.nin, self.nout) == (1, 1) else None
        self._of_two = operator_for(results[0]) if (self.nin, self.nout) == (2, 1) else None
        known = (ufunc for ufunc, each in BY_UFUNC.items() if each == results)
        self._of_scalars: Any = next(known, None) or self._of_scalars_without_numpy

    def _of_scalars_without_numpy(self, *operands: Any, **options: Any) -> Any:
        """NumPy has no error function."""
        (op,) = self._results
        if len(operands) == 1 and not options and hasattr(math, op.name):
            return op.rule(np.result_type(*operands))[-1].type(getattr(math, op.name)(*operands))
        return wrap_results(ufuncs.call(self._results, self.__name__, operands, **options)).numpy()[()]

    def __call__(self, first: Any, second: Any = _ABSENT, /, *others: Any, **options: Any) -> Any:
        if type(first) is Array and not (options or others):
            if second is _ABSENT:
                if self._of_one:
                    return self._of_one(first)
            elif self._of_two and type(second) in PLAIN_OPERANDS:
                return self._of_two(first, second)
        arguments = (first,) if second is _ABSENT else (first, second, *others)
        if SCALAR_TYPES.issuperset(map(type, arguments)) and options.keys() <= _LOOP_OPTIONS:
            return self._of_scalars(*arguments, **options)
        return call_ufunc(self._results, self.__name__, arguments, options)

    def reduce(
        self,
        array: Any,
        axis: Any = 0,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        """Reduce along axes, for add, multiply, the extremes, and the logical and bitwise ops."""
        return wrap_results(ufunc_methods.reduce(self._results, array, axis, dtype, out, keepdims, initial, where))

    def accumulate(self, array: Any, axis: int = 0, dtype: Any = None, out: Any = None) -> Array:
        """The running result along an axis, for the ops that `reduce` takes."""
        return wrap_results(ufunc_methods.accumulate(self._results, array, axis, dtype, out))

    def outer(self, a: Any, b: Any, /, **options: Any) -> Any:
        """The function of every pair of an element of `a` and one of `b`."""
        return wrap_results(ufunc_methods.outer(self._results, a, b, **options))

    def at(self, a: Any, indices: Any, b: Any = None, /) -> None:
        """Update `a[indices]` in place, once for each time that an index occurs."""
        ufunc_methods.at(self._results, a, indices, b)

    def __reduce__(self) -> str:
        """Pickles and copies are this very object, as ops are told apart by identity."""
        return self.__name__

    def __repr__(self) -> str:
        return f"<ha_ndarray ufunc {self.__name__!r}>"
