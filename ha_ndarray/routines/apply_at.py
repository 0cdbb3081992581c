"""Applies an op at computed positions of a buffer, in place, once for each time that a position occurs."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..dtypes import DType
from ..layout import Layout, ceil_div
from ..ops import Op
from ..schedule.steps import Operand
from ..target import Target
from .routine import Routine, Workspace

_SECONDS_PER_POSITION = 2e-9
_BLOCK_BITS = 5  # a thread folds 2^this values or blocks into one


@dataclass(frozen=True)
class ApplyAt(Routine):
    """Its inputs are flat: positions and, for a binary op, as many values. A GPU needs equal positions adjacent."""

    name = "apply_at"
    op: Op
    loop: tuple[DType, ...]  # what the op computes on, and its result
    regroups: bool = False  # values may be combined with each other first, so that a GPU can share a long run

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        return number == 1 or super().reads(number, layout, target)

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        target, count = work.target, inputs[0].layout.size
        reads = dict(zip(("positions", "values"), inputs, strict=False))
        fields = {"count": count, "value_stride": inputs[-1].layout.strides[0]}
        run, folds = 1 if target.gpu_shape else count, self.regroups and target.gpu_shape
        if folds:
            reads = reads | {"folded": self._fold(work, reads, fields)}
        work.launch(
            "apply_at",
            output.dtype,
            reads=reads,
            writes={"target": output},
            groups=ceil_div(count, run * target.group_size),
            seconds=count * _SECONDS_PER_POSITION,
            fields=fields | {"run": run},
            op=(self.op, *self.loop[:-1]),
            binary=self.op.arity == 2,
            value_dtype=self.loop[-2],
            widen=(output.dtype, self.loop[0]),
            narrow=(self.loop[-1], output.dtype),
            by_runs=target.gpu_shape,
            folds=folds,
            block_bits=_BLOCK_BITS,
        )

    def _fold(self, work: Workspace, reads: dict[str, Operand], fields: dict[str, int]) -> Operand:
        count, dtype = fields["count"], self.loop[1]
        folded = work.scratch((1 + (count >> _BLOCK_BITS),), dtype)
        for bits in range(_BLOCK_BITS, count.bit_length(), _BLOCK_BITS):
            work.launch(
                "fold_runs",
                dtype,
                reads=reads,
                writes={"folded": folded},
                groups=ceil_div(count >> bits, work.target.group_size),
                seconds=(count >> (bits - _BLOCK_BITS)) * _SECONDS_PER_POSITION,
                fields=fields | {"block": 1 << bits},
                combine=(self.op, dtype),
                block_bits=_BLOCK_BITS,
            )
        return folded
