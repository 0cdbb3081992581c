"""Finds where values belong in a sorted array."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..schedule import tuning
from ..schedule.geometry import ceil_div
from ..schedule.steps import Operand
from .routine import Routine, Workspace

CPU_LANES = 16
GPU_LANES = 4
_SECONDS_PER_STEP = 1e-9


@dataclass(frozen=True)
class Search(Routine):
    """Its inputs are a sorted vector and values of the same dtype, which is neither bool nor float16."""

    name = "searchsorted"
    right: bool

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        ordered, values = inputs
        length, count, target = ordered.layout.size, values.layout.size, work.target
        seconds = count * length.bit_length() * _SECONDS_PER_STEP
        lanes = run = GPU_LANES if target.gpu_shape else CPU_LANES
        if not target.gpu_shape:
            run *= ceil_div(count, lanes * target.compute_units * tuning.CPU_ITEMS_PER_CORE)
        work.launch(
            "search",
            values.dtype,
            reads={"sorted": ordered, "values": values},
            writes={"places": output},
            groups=ceil_div(count, run * target.group_size),
            seconds=seconds,
            fields={"length": length, "count": count, "run": run},
            lanes=lanes,
            right=self.right,
        )
