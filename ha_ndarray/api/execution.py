"""Running and inspecting lazy work."""

from typing import Any

from ..engine import explain as explaining
from ..engine.cells import launch, window_of
from ..ndarray import Array


def _checked(arrays: tuple[Any, ...]) -> tuple[Array, ...]:
    for array in arrays:
        if not isinstance(array, Array):
            raise TypeError(f"expected ha_ndarray arrays, not {type(array).__name__}")
    return arrays


def eval(*arrays: Array) -> Any:
    """Enqueue the arrays' work under one plan, so that they share kernels. Returns the array, or a tuple."""
    launch(_checked(arrays))
    return arrays[0] if len(arrays) == 1 else arrays


def explain(*arrays: Array) -> explaining.Explanation:
    """The graph behind the arrays, the kernels that `eval` would launch, and their source. Runs nothing."""
    return explaining.explain([window_of(array).storage for array in _checked(arrays)])
