"""A function of Python's or NumPy's scalars alone is NumPy's own, as a device would take far longer to be asked."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numpy as np

from .. import dtypes
from ..lowering.nodes import SCALAR_TYPES

_OPTION_TYPES = SCALAR_TYPES | {type(None), str, type, *map(type, dtypes.ALL)}


def numpys_for_scalars[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that NumPy has under the same name, and that gives a scalar for scalars."""
    theirs: Callable[..., Any] = getattr(np, function.__name__)

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        if (
            arguments
            and type(arguments[0]) in SCALAR_TYPES
            and _OPTION_TYPES.issuperset(map(type, (*arguments, *options.values())))
        ):
            return theirs(*arguments, **options)
        return function(*arguments, **options)

    return cast(Function, call)
