"""Runs a function of NumPy's `linalg` on the host, over a stack of matrices."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..layout import Layout, Shape
from ..schedule.steps import Operand
from ..target import Target
from ..threads import spread_along
from .routine import Routine, Workspace

ELEMENTS_PER_THREAD = 1 << 13
THREADED_SIZE = 100  # LAPACK shares a larger matrix among threads of its own


@dataclass(frozen=True)
class Lapack(Routine):
    """Its inputs have one batch axis. Its output is flat, and holds one whole result after the other."""

    name = "lapack"
    function: Callable[..., Any]
    options: tuple[tuple[str, Any], ...]
    shapes: tuple[Shape, ...]  # of the results for one matrix

    @property
    def label(self) -> str:
        return f"lapack_{self.function.__name__.lstrip('_')}"

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        return target.host_memory or super().reads(number, layout, target)

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        cores = work.target.compute_units if work.target.host_memory else 1
        work.on_host(self.label, partial(self._run, cores), inputs, [output])

    def apply(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        results = self.function(*inputs, **dict(self.options))
        return results if isinstance(results, tuple) else (results,)

    def _run(self, cores: int, *arrays: np.ndarray) -> None:
        *inputs, packed = arrays
        first = inputs[0]
        outputs = []
        for shape in self.shapes:
            size = len(first) * math.prod(shape)
            outputs.append(packed[:size].reshape(len(first), *shape))
            packed = packed[size:]

        def compute(*pieces: np.ndarray) -> None:
            for output, result in zip(pieces[len(inputs) :], self.apply(*pieces[: len(inputs)]), strict=True):
                output[...] = result

        threads = min(cores, first.size // ELEMENTS_PER_THREAD, len(first))
        if threads > 1 and max(first.shape[1:]) < THREADED_SIZE:
            spread_along(0, compute, [*inputs, *outputs], threads)
        else:
            compute(*inputs, *outputs)
