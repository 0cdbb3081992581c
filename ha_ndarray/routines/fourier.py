"""A Fourier transform along one axis: with NumPy where the memory is the host's, and otherwise with kernels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from .. import dtypes
from ..codegen.templates import fill
from ..dtypes import DType
from ..layout import Layout, Shape, ceil_div
from ..schedule.steps import Operand
from ..target import Target
from . import fourier_on_host
from .fourier_passes import ITEMS, RADICES, Pass, Recipe, capacity, recipe, roots
from .routine import Routine, Workspace

HOST_FILTER_POINTS = 1 << 20  # NumPy transforms a filter up to this length before a program for that is built

_SECONDS_PER_POINT = 5e-9
_RADIX_BITS = 5


class _End(NamedTuple):
    """What the first pass reads or the last one writes, and what it does to the points on the way."""

    operand: Operand
    points: int  # any further ones are zeros, or are dropped
    sign: int = 1  # of the imaginary parts
    factors: int = 0  # a place in the table
    scale: int = 0  # likewise
    mirrored: bool = False  # the second half of the points is the first, backwards
    hermitian: bool = False  # and conjugated


@dataclass(frozen=True)
class Fourier(Routine):
    """Its input is cut or padded to fit. Where kernels compute it, a second input is the recipe's table."""

    name = "fft"
    axis: int
    points: int
    inverse: bool
    real: bool  # the signal is, and so only half of the spectrum is stored
    norm: str

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        return target.host_memory or super().reads(number, layout, target)

    def recipe(self, shape: Shape, dtype: DType, target: Target) -> Recipe:
        inner = math.prod(shape[self.axis + 1 :])
        if self.real and not self.inverse and self.points % 2 == 0:
            half = recipe(self.points // 2, inner, dtype, target)
            # Parting the two spectra needs the whole of them in one group.
            if len(half.passes) == 1 and half.total == half.points:
                return half._replace(paired=True)
        return recipe(self.points, inner, dtype, target)

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        if work.target.host_memory:
            name, scale = "i" * self.inverse + "r" * self.real + "fft", self.points ** (-self._scaling() / 2)
            compute = partial(fourier_on_host.transform, name, self.points, self.axis, scale, work.target.compute_units)
            work.on_host(self.name, compute, inputs, [output])
            return
        source, table = inputs
        shape = output.layout.shape
        passes = _Passes(work, self.recipe(shape, table.dtype, work.target), table, shape, self.axis)
        starts, sign = passes.starts, -1 if self.inverse else 1
        # An inverse transform is the conjugate of the forward one of the conjugates.
        halved = self.real and self.inverse
        first = _End(source, self.points, sign, mirrored=halved, hermitian=halved)
        last = _End(output, shape[self.axis], sign, scale=starts["scales"] + self._scaling())
        if "chirp" not in starts:
            passes.transform(first, last)
            return
        spectrum = passes.scratch()
        passes.transform(first._replace(factors=starts["chirp"]), spectrum)
        passes.transform(
            spectrum._replace(sign=-1, factors=starts["filter"]), last._replace(sign=-sign, factors=starts["unchirp"])
        )

    def _scaling(self) -> int:
        """How many times the result is divided by the root of the number of points."""
        return 1 if self.norm == "ortho" else 2 * (self.inverse == (self.norm == "backward"))


@dataclass(frozen=True)
class Table(Routine):
    """Makes a recipe's table. Its input only names the device."""

    name = "fft_table"
    recipe: Recipe

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        recipe, starts = self.recipe, self.recipe.sections()
        if recipe.total == recipe.points or recipe.total <= HOST_FILTER_POINTS:
            work.on_host(self.name, recipe.tabulate, [], [output])
            return
        work.on_host(self.name, recipe.tabulate, [], [output._replace(layout=Layout((starts["filter"],), (1,)))])
        chirp = output._replace(layout=Layout((recipe.points,), (1,), starts["chirp"]))
        spectrum = output._replace(layout=Layout((recipe.total,), (1,), starts["filter"]))
        _Passes(work, recipe, output, (recipe.total,), 0).transform(
            _End(chirp, recipe.total, mirrored=True), _End(spectrum, recipe.total, scale=starts["scales"] + 3)
        )


class _Passes:
    def __init__(self, work: Workspace, recipe: Recipe, table: Operand, shape: Shape, axis: int) -> None:
        self.work, self.recipe, self.table, self.axis = work, recipe, table, axis
        self.starts = recipe.sections()
        self.shape = (*shape[:axis], recipe.total, *shape[axis + 1 :])

    def scratch(self) -> _End:
        return _End(self.work.scratch(self.shape, self.table.dtype), self.recipe.total)

    def transform(self, source: _End, output: _End) -> None:
        for each in self.recipe.passes:
            result = output if each == self.recipe.passes[-1] else self.scratch()
            self._launch(each, source, result)
            source = result

    def _launch(self, each: Pass, source: _End, output: _End) -> None:
        threads, size, inner = self.recipe.threads, math.prod(self.shape), math.prod(self.shape[self.axis + 1 :])
        hop, columns = self.recipe.total // each.length, size // each.length
        stages = {
            "length": each.length,
            "team": each.team,
            "stages": len(each.radices),
            "radices": sum(radix << _RADIX_BITS * stage for stage, radix in enumerate(each.radices)),
        }
        # Each power of two has a program of its own. Other lengths share one if their first and last radices agree.
        first, last = each.radices[0], each.radices[-1]
        middle = [radix for radix in RADICES if first > 1 and _may_lie_between(radix, first, last)]
        source_length = source.operand.layout.shape[self.axis]
        source_rows, source_rest = divmod(min(source.points, source_length), hop)
        output_rows, output_rest = divmod(output.points, each.span)
        fixed = each.length >= ITEMS and each.length.bit_count() == 1
        constants: dict[str, Any] = {key: value if fixed else f"p.{key}" for key, value in stages.items()}
        self.work.launch(
            "fourier/pass",
            self.table.dtype,
            reads={"source": source.operand, "table": self.table},
            writes={"output": output.operand},
            groups=ceil_div(columns, threads // each.team),
            seconds=size * _SECONDS_PER_POINT,
            fields={
                **stages,
                "columns": columns,
                "inner": inner,
                "hop": hop,
                "span": each.span,
                "pitch": each.pitch(threads, along=hop * inner == 1),
                "reads_along": hop * inner == 1,
                "writes_along": each.span * inner == 1,
                "points": source.points,
                "source_length": source_length,
                "source_rows": source_rows,
                "source_rest": source_rest,
                "output_rows": min(output_rows, each.length),
                "output_rest": output_rest,
                "halves": self.starts.get("halves", 0),
                "source_sign": source.sign,
                "source_factors": source.factors,
                "output_length": output.points,
                "output_sign": output.sign,
                "output_factors": output.factors,
                "scale": output.scale,
                "stage_twiddles": self.starts["stages", each],
                "pass_twiddles": self.starts["merge", each],
            },
            group_size=threads,
            butterflies=_butterflies(self.table.dtype),
            cases=" ".join(f"CASE({radix}, call)" for radix in middle),
            first=first,
            last=last,
            paired=self.recipe.paired,
            source_dtype=source.operand.dtype,
            output_dtype=output.operand.dtype,
            items=ITEMS,
            capacity=capacity(threads),
            fixed=fixed,
            merges=each.span > 1 if fixed else "p.span > 1",
            convolves=bool(source.factors or output.factors),
            mirrored=source.mirrored,
            hermitian=source.hermitian,
            real_source=source.operand.dtype.kind == "f",
            real_output=output.operand.dtype.kind == "f",
            **constants,
        )


def _may_lie_between(radix: int, first: int, last: int) -> bool:
    """Radices come in the order of RADICES, where only the largest power of two is repeated or followed by another."""
    return RADICES.index(first) <= RADICES.index(radix) <= RADICES.index(last) and (radix % 2 == 1 or first == ITEMS)


@cache
def _butterflies(dtype: DType) -> str:
    values = [root for radix in range(1, ITEMS + 1) for root in roots(np.arange(radix), radix).tolist()]
    return fill(
        "routines/fourier/butterflies",
        real="double" if dtypes.needs_float64(dtype) else "float",
        roots=", ".join(f"{{$K({root.real!r}), $K({root.imag!r})}}" for root in values),
    )
