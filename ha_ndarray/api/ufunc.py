"""The type of `ha.add`, `ha.exp` and the other elementwise functions."""

from typing import Any

from ..lowering import ufuncs
from ..lowering.elementwise import binary
from ..lowering.nodes import unary
from ..lowering.operands import read
from ..ndarray import Array, wrap, wrap_results
from ..ops import Op


class Ufunc:
    """An elementwise function. Like NumPy's, it takes `out`, `where`, `dtype` and `casting`."""

    def __init__(self, *results: Op, name: str | None = None) -> None:
        self._results = results
        self.__name__ = name or results[0].name
        self.__doc__ = f"Lazy, elementwise `{self.__name__}`. It takes NumPy's `out`, `where`, `dtype` and `casting`."
        self.nin, self.nout = results[0].arity, len(results)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if not options and len(arguments) == self.nin and self.nout == 1:
            if self.nin == 2:
                return wrap(binary(self._results[0], *arguments))
            if type(x := arguments[0]) is Array:
                return wrap(unary(self._results[0], x._node or read(x)))
        return wrap_results(ufuncs.call(self._results, self.__name__, arguments, **options))

    def __repr__(self) -> str:
        return f"<ha_ndarray ufunc {self.__name__!r}>"
