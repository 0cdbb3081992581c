"""Orders real numbers along the last axis: with NumPy where the memory is the host's, and otherwise with kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ..schedule.steps import Operand
from ..target import Target
from . import host_sort
from .device_sort import DeviceSort
from .routine import Routine, Workspace


def selects_complex(ranks: Sequence[int], length: int, target: Target) -> bool:
    """Whether a partition takes complex rows as they are, which beats sorting them by three real keys."""
    return target.host_memory and bool(ranks) and host_sort.is_worth_selecting(ranks, length)


@dataclass(frozen=True)
class Sort(Routine):
    name = "sort"
    stable: bool  # zeros of either sign, and NaNs, keep their order

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        if work.target.host_memory:
            work.on_host(self.name, partial(host_sort.sort, work.target.compute_units, self.stable), inputs, [output])
        else:
            DeviceSort(work, inputs[0], output, with_positions=False).plan()


@dataclass(frozen=True)
class Argsort(Routine):
    """Stable. Its result has the narrowest dtype for positions in a row."""

    name = "argsort"
    ranks: tuple[int, ...] | None = None  # if given, a partition at these will do

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        if work.target.host_memory:
            function = partial(host_sort.argsort, work.target.compute_units, self.ranks)
            work.on_host(self.name, function, inputs, [output])
        else:
            DeviceSort(work, inputs[0], output, with_positions=True).plan()


@dataclass(frozen=True)
class Partition(Routine):
    name = "partition"
    ranks: tuple[int, ...]  # ascending; these elements end up where a sort would put them

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        if work.target.host_memory:
            function = partial(host_sort.partition, work.target.compute_units, self.ranks)
            work.on_host(self.name, function, inputs, [output])
        else:
            DeviceSort(work, inputs[0], output, with_positions=False).plan()
