"""Writes values to computed positions of a buffer, in place."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import INT32
from ..layout import Layout, ceil_div
from ..schedule import tuning
from ..schedule.steps import Operand
from ..target import Target
from .routine import Routine, Workspace

_SECONDS_PER_WRITE = 2e-9


@dataclass(frozen=True)
class Scatter(Routine):
    """Its inputs are flat: positions, and as many values."""

    name = "scatter"
    distinct: bool  # no position is repeated

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        return number == 1 or super().reads(number, layout, target)

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        positions, values = inputs
        (count,), (stride,), target = positions.layout.shape, values.layout.strides, work.target
        seconds = count * _SECONDS_PER_WRITE
        ordered = not self.distinct and stride != 0
        reads = {"positions": positions, "values": values}
        if target.gpu_shape and not (ordered and count >= 2**31):
            run = 1
        elif ordered or seconds < tuning.INLINE_SECONDS:
            run = count
        else:
            run = ceil_div(count, target.compute_units * tuning.CPU_ITEMS_PER_CORE)
        groups = ceil_div(count, run * target.group_size)
        if contested := ordered and run < count:
            reads["winners"] = work.scratch(output.layout.shape, INT32)
            for clearing in (True, False):
                work.launch(
                    "scatter_winners",
                    INT32,
                    reads={"positions": positions},
                    writes={"winners": reads["winners"]},
                    groups=groups,
                    seconds=seconds,
                    fields={"count": count, "clearing": clearing},
                )
        work.launch(
            "scatter",
            output.dtype,
            reads=reads,
            writes={"target": output},
            groups=groups,
            seconds=seconds,
            fields={"count": count, "run": run, "value_stride": stride},
            contested=contested,
        )
