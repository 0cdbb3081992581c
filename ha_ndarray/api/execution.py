"""Running and inspecting lazy work."""

from typing import Any

from ..engine import explain as explaining
from ..engine.cells import window_of
from ..engine.evaluate import evaluate_together
from ..graph import Node
from ..ndarray import Array


def _storages(arrays: tuple[Any, ...]) -> list[Node]:
    for array in arrays:
        if not isinstance(array, Array):
            raise TypeError(f"expected ha_ndarray arrays, not {type(array).__name__}")
    return [window_of(array).storage for array in arrays]


def eval(*arrays: Array) -> Any:
    """Enqueue the arrays' work under one plan, so that they share kernels. Returns the array, or a tuple."""
    evaluate_together(_storages(arrays))
    return arrays[0] if len(arrays) == 1 else arrays


def explain(*arrays: Array) -> explaining.Explanation:
    """The graph behind the arrays, the kernels that `eval` would launch, and their source. Runs nothing."""
    return explaining.explain(_storages(arrays))
