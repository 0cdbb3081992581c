"""Searching functions."""

from typing import Any

from ..ndarray import wrap
from ..lowering import elementwise


def where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    """Elements of `x` where the condition holds, and of `y` elsewhere."""
    return wrap(elementwise.where(condition, x, y))
