"""Reduces weights by bin. The inputs are bins and, unless each counts as one, as many weights.

Bins out of range are ignored. The output has the dtype that the weights are reduced in, which is real.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .. import ops
from ..dtypes import FLOAT32, INT64, DType
from ..layout import Shape, ceil_div
from ..ops import Reduction
from ..schedule import tuning
from ..schedule.steps import Operand
from ..target import Target
from .routine import Routine, Workspace

_SECONDS_PER_WEIGHT = 1e-9
_CPU_TABLE_GAP = 512  # entries, which keep one core's prefetcher off another's table
_GPU_LANES = 4
_GPU_GROUPS_PER_UNIT = 6
_GPU_FEWEST_STEPS = 4  # vectors per thread
_GPU_LOCAL_BYTES = 32768
_GPU_MOST_COPIES = 32

REDUCTIONS = (ops.SUM, ops.MAX, ops.MIN, ops.NANMAX, ops.NANMIN)


def _named(inputs: Sequence[Operand]) -> dict[str, Operand]:
    return dict(zip(("bins", "weights"), inputs, strict=False))


def _weight_values(inputs: Sequence[Operand], dtype: DType) -> dict[str, Any]:
    weight_dtype = inputs[1].dtype if len(inputs) > 1 else dtype
    return {"weight_dtype": weight_dtype, "widen": (weight_dtype, dtype)}


def tables_shape(count: int, bin_count: int, target: Target) -> Shape:
    """The shape of the output of `TallyInTables`."""
    short = count * _SECONDS_PER_WEIGHT < tuning.INLINE_SECONDS
    return 1 if short else max(1, min(target.compute_units, count // (2 * bin_count))), bin_count + _CPU_TABLE_GAP


@dataclass(frozen=True)
class TallyInTables(Routine):
    """For CPUs: each row of the output starts with the tally of a share of the weights."""

    name = "tally_in_tables"
    reduction: Reduction

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        count, (tables, stride) = inputs[0].layout.size, output.layout.shape
        run = ceil_div(count, tables)
        work.launch(
            "tally/tables",
            output.dtype,
            reads=_named(inputs),
            writes={"tables": output},
            groups=tables,
            seconds=count * _SECONDS_PER_WEIGHT,
            fields={"count": count, "run": run, "bin_count": stride - _CPU_TABLE_GAP, "table_stride": stride},
            weighted=len(inputs) > 1,
            combine=(self.reduction.combine, output.dtype),
            identity=f"${self.reduction.identity}",
            **_weight_values(inputs, output.dtype),
        )


@dataclass(frozen=True)
class TallyByAtomics(Routine):
    """For GPUs. Only integer atomics are used, so the order in which threads arrive does not matter.

    Floats are summed in fixed point, scaled to the largest weight of their own bin and with at least as many
    digits as their dtype. Extremes are found by rank, 32 bits at a time.
    """

    name = "tally_by_atomics"
    reduction: Reduction

    def _passes(self, dtype: DType, weighted: bool) -> list[tuple[str, int, int]]:
        """The terms of each pass, the first slot that it fills, and the local words that it needs per bin."""
        wide = dtype.itemsize == 8
        if self.reduction is not ops.SUM:
            return [("HIGH_RANKS", 1, 1), ("LOW_RANKS", 0, 1)] if wide else [("HIGH_RANKS", 0, 1)]
        if dtype.kind == "f":
            limbs = 1 + wide
            return [("EXPONENTS", limbs, 1), ("FIXED_POINT", 0, 2 * limbs)]
        return [("INTEGERS", 0, 1 + wide)] if weighted else [("ONES", 0, 1)]

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        target, dtype, count, bin_count = work.target, output.dtype, inputs[0].layout.size, output.layout.size
        passes = self._passes(dtype, len(inputs) > 1)
        slots, ranked = passes[0][1] + 1, self.reduction is not ops.SUM
        table = work.scratch((bin_count, slots), INT64) if ranked or dtype != INT64 else output
        fields = {
            "bin_count": bin_count,
            "limb_bits": 63 - count.bit_length(),
            "rank_flip": -(self.reduction in (ops.MIN, ops.NANMIN)),
            "nan_rank": -(self.reduction in (ops.MIN, ops.MAX)),
        }
        # Templates expand the branches that they skip, which must name a float all the same.
        values: dict[str, Any] = {"slots": slots, "float_dtype": dtype if dtype.kind == "f" else FLOAT32}
        seconds = bin_count * _SECONDS_PER_WEIGHT
        work.launch(
            "tally/clear",
            INT64,
            reads={},
            writes={"table": table},
            groups=ceil_div(table.layout.size, target.group_size),
            seconds=seconds,
            fields={"size": table.layout.size},
        )
        local_words = min(_GPU_LOCAL_BYTES, target.local_bytes * 3 // 4) // 4
        groups = ceil_div(count, target.group_size * _GPU_LANES * _GPU_FEWEST_STEPS)
        groups = min(groups, target.compute_units * _GPU_GROUPS_PER_UNIT)
        for terms, first_slot, words in passes:
            copies = min(_GPU_MOST_COPIES, min(local_words // words, count // groups) // bin_count)
            copy_bits = max(copies.bit_length() - 1, 0)
            geometry = {"copy_bits": copy_bits, "local_entries": bin_count << copy_bits if copies else 0}
            work.launch(
                "tally/atomic",
                dtype,
                reads=_named(inputs),
                writes={"table": table},
                groups=groups,
                seconds=count * _SECONDS_PER_WEIGHT,
                fields=fields | geometry | {"count": count, "threads": groups * target.group_size},
                lanes=_GPU_LANES,
                terms=terms,
                first_slot=first_slot,
                local_words=local_words,
                bin_dtype=inputs[0].dtype,
                nvidia=target.nvidia,
                **values,
                **_weight_values(inputs, dtype),
            )
        if table is not output:
            work.launch(
                "tally/finish",
                dtype,
                reads={"table": table},
                writes={"totals": output},
                groups=ceil_div(bin_count, target.group_size),
                seconds=seconds,
                fields=fields,
                ranked=ranked,
                identity=f"${self.reduction.identity}",
                **values,
            )
