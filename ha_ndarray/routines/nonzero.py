"""Lists where a mask is true, in two steps, since the count from the first is the shape of the second."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..layout import ceil_div
from ..schedule import tuning
from ..schedule.steps import Operand
from ..target import Target
from .routine import Routine, Workspace

_SECONDS_PER_ELEMENT = 0.4e-9
_GPU_ELEMENTS_PER_THREAD = 32  # 16, 32, 48 or 64; each takes two bytes of local memory


def _chunk_length(size: int, target: Target) -> int:
    if target.gpu_shape:
        return target.group_size * _GPU_ELEMENTS_PER_THREAD
    short = size * _SECONDS_PER_ELEMENT < tuning.INLINE_SECONDS
    return size if short else 64 * ceil_div(size, 64 * target.compute_units * tuning.CPU_ITEMS_PER_CORE)


def chunk_count(size: int, target: Target) -> int:
    return ceil_div(size, _chunk_length(size, target))


def _launch(work: Workspace, reads: dict[str, Operand], writes: dict[str, Operand]) -> None:
    mask = reads["mask"]
    size = mask.layout.size
    work.launch(
        "nonzero",
        mask.dtype,
        reads=reads,
        writes=writes,
        groups=chunk_count(size, work.target),
        seconds=size * _SECONDS_PER_ELEMENT,
        fields={"size": size, "chunk_length": _chunk_length(size, work.target)},
        lanes=16,
        counting="ends" in writes,
        position=next(iter(writes.values())).dtype,
        per_thread=_GPU_ELEMENTS_PER_THREAD,
    )


@dataclass(frozen=True)
class CountTrue(Routine):
    """The number of true elements in each of a mask's `chunk_count` chunks."""

    name = "count_true"

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        _launch(work, {"mask": inputs[0]}, {"ends": output})


@dataclass(frozen=True)
class ListTrue(Routine):
    """Its inputs are a mask, and the running totals of what `CountTrue` gives for it."""

    name = "list_true"

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        _launch(work, {"mask": inputs[0], "ends": inputs[1]}, {"positions": output})
