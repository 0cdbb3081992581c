"""The type of `ha.add`, `ha.exp` and the other elementwise functions."""

from typing import Any

from ..lowering import ufunc_methods, ufuncs
from ..ndarray import Array, call_plainly, wrap_results
from ..ops import Op


class Ufunc:
    """An elementwise function. Like NumPy's, it takes `out`, `where`, `dtype` and `casting`."""

    def __init__(self, *results: Op, name: str | None = None) -> None:
        self._results = results
        self.__module__ = "ha_ndarray"
        self.__name__ = name or results[0].name
        self.__doc__ = f"Lazy, elementwise `{self.__name__}`. It takes NumPy's `out`, `where`, `dtype` and `casting`."
        self.nin, self.nout = results[0].arity, len(results)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if not options and len(arguments) == self.nin and self.nout == 1:
            return call_plainly(self._results[0], arguments)
        return wrap_results(ufuncs.call(self._results, self.__name__, arguments, **options))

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
