"""The objects behind an array's `flags` and `flat`."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .engine.cells import window_of
from .lowering import flat


@dataclass(frozen=True)
class Flags:
    """How an array lies in memory. The flags can be read, as attributes or by NumPy's keys, but not set."""

    c_contiguous: bool
    f_contiguous: bool
    owndata: bool
    writeable: bool
    aligned: bool = True

    @property
    def contiguous(self) -> bool:
        return self.c_contiguous

    def __getitem__(self, key: str) -> bool:
        for name, value in {**vars(self), "contiguous": self.contiguous}.items():
            if key in (name.upper(), name[0].upper()):
                return value
        raise KeyError(f"Unknown flag {key!r}")


def _on_elements(compare: Any) -> Any:
    return lambda self, other: compare(self.copy(), other.copy() if isinstance(other, FlatIterator) else other)


class FlatIterator:
    """An array's elements in C order, to iterate over, index or assign to."""

    def __init__(self, array: Any) -> None:
        self.base = array
        self.index = 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self.base.eval()[np.unravel_index(self.index - 1, self.base.shape)]

    def __getitem__(self, key: Any) -> Any:
        selected = self.base.reshape(-1)[key]
        return selected.copy() if selected.ndim else selected

    def __setitem__(self, key: Any, values: Any) -> None:
        flat.put(window_of(self.base), key, values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.copy().__array__(dtype, copy)

    def copy(self) -> Any:
        return self.base.flatten()

    __lt__, __le__, __gt__, __ge__ = map(_on_elements, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_on_elements, (operator.eq, operator.ne))
