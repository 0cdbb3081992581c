"""Finds where values belong in a sorted array."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..layout import ceil_div
from ..schedule import tuning
from ..schedule.steps import Operand
from .routine import Routine, Workspace

CPU_LANES = 16
GPU_LANES = 4
GPU_LOCAL_LEVELS = 12  # steps of a search that read local memory; one fewer for 8-byte elements
GPU_ROUNDS = 16  # of searches by a group, at most; more repay filling its local memory
GPU_GROUPS_PER_UNIT = 8
_SECONDS_PER_STEP = 1e-9


@dataclass(frozen=True)
class Search(Routine):
    """Its inputs are a sorted vector and values of the same dtype, which is neither bool nor float16."""

    name = "searchsorted"
    right: bool

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        ordered, values = inputs
        length, count, dtype, target = ordered.layout.size, values.layout.size, values.dtype, work.target
        seconds = count * length.bit_length() * _SECONDS_PER_STEP
        lanes = GPU_LANES if target.gpu_shape else CPU_LANES
        per_round = lanes * target.group_size
        if target.gpu_shape:
            rounds = min(ceil_div(count, per_round * target.compute_units * GPU_GROUPS_PER_UNIT), GPU_ROUNDS)
        else:
            rounds = ceil_div(count, per_round * target.compute_units * tuning.CPU_ITEMS_PER_CORE)
        work.launch(
            "search",
            dtype,
            reads={"sorted": ordered, "values": values},
            writes={"places": output},
            groups=ceil_div(count, rounds * per_round),
            seconds=seconds,
            fields={"length": length, "count": count, "span": rounds * per_round},
            lanes=lanes,
            levels=GPU_LOCAL_LEVELS - (dtype.itemsize > 4) if target.gpu_shape and dtype.kind != "c" else 0,
            right=self.right,
        )
