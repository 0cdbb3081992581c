"""The products of two long stacks of tiny matrices on a CPU."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import DType
from ..layout import Layout, ceil_div, power_of_two_above, reshaped
from ..schedule.geometry import cpu_items
from ..schedule.steps import Operand
from ..target import Target
from .routine import Routine, Workspace

_LONGEST_SIDE = 8
_FEWEST_MATRICES = 32
_BLOCK_RESULTS = 1024  # computed before their consumers run
_SECONDS_PER_RESULT = 0.3e-9
_ITEMS_PER_CORE = 8


def are_tiny(a: Layout, b: Layout, dtype: DType, target: Target) -> bool:
    """Whether `TinyProducts` takes two stacks of one batch shape, and is the best way for them."""
    (rows, depth), columns, count = a.shape[-2:], b.shape[-1], math.prod(a.shape[:-2])
    if target.gpu_shape or dtype.kind == "c" or count < _FEWEST_MATRICES:
        return False
    if not 1 < min(rows, depth, columns) <= max(rows, depth, columns) <= _LONGEST_SIDE:
        return False
    left, right = _as_stack(a), _as_stack(b)
    return bool(left and right and right.strides[0] > 0 and right.strides[2] == 1)


def _as_stack(layout: Layout) -> Layout | None:
    return reshaped(layout, (math.prod(layout.shape[:-2]), *layout.shape[-2:]))


@dataclass(frozen=True)
class TinyProducts(Routine):
    """Its inputs pass `are_tiny`. Its output is flat, so that consumers get whole vectors."""

    name = "matmul"

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        return True

    def finishes(self, inputs: Sequence[Operand], target: Target) -> bool:
        return True

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        a, b = (_as_stack(each.layout) for each in inputs)
        assert a
        assert b
        (count, rows, depth), columns = a.shape, b.shape[2]
        lanes, seconds = max(4, power_of_two_above(columns)), output.layout.size * _SECONDS_PER_RESULT
        items = cpu_items(seconds, work.target, _ITEMS_PER_CORE)
        run = ceil_div(count, items)
        work.launch(
            "product/tiny",
            output.dtype,
            reads=dict(zip("ab", inputs, strict=True)),
            writes={},
            groups=ceil_div(count, run),
            seconds=seconds,
            fields={
                "count": count,
                "run": run,
                "block": _BLOCK_RESULTS // (rows * columns),
                "roomy": count - ceil_div(lanes - columns, b.strides[0]),
                "rows": rows,
                "columns": columns,
                "depth": depth,
                **dict(zip(("a_batch", "a_outer", "a_inner"), a.strides, strict=True)),
                "b_batch": b.strides[0],
                "b_inner": b.strides[1],
            },
            lanes=lanes,
            finishes=True,
            deepest=_LONGEST_SIDE,
            capacity=_BLOCK_RESULTS,
        )
