"""Running totals of an associative op along one axis.

Where the other axes do not fill the device, the axis is cut into chunks: one pass totals them, the totals are
scanned in the same way, and a last pass starts each chunk from there. No group waits for another, and the
order of operations depends only on the shape, so results repeat bit for bit.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .. import dtypes, ops
from ..dtypes import DType
from ..layout import ceil_div, power_of_two_above
from ..ops import Reduction
from ..schedule import tuning
from ..schedule.steps import Operand
from ..target import Target
from .routine import Routine, Workspace

_SECONDS_PER_ELEMENT = 0.5e-9
_CPU_ITEMS_PER_CORE = 4
_CPU_CHUNK_MULTIPLE = 64  # whole pairs of vectors, and whole cache lines
_CPU_SLAB_BYTES = 8192  # of each row that a column scan takes at a time
_CPU_FEWEST_ROWS = 64  # in a chunk of a column scan
_GPU_LANES = 4  # a thread of a row scan holds the square of this
_GPU_THREADS_PER_UNIT = 8192  # that chunks are cut for; several rounds of groups even out the last one
_GPU_BUSY_THREADS_PER_UNIT = 384  # with this many, chunks do not repay their second read
_GPU_UNCUT_TILES = 4  # a row this short does not repay two more launches
_GPU_FEWEST_ROWS = 16


class _Extents(NamedTuple):
    outer: int
    length: int
    inner: int


class _Division(NamedTuple):
    """How work-items share a scan."""

    chunk_length: int
    width: int  # work-items across one chunk
    run: int = 1  # consecutive outer positions per work-item


@dataclass(frozen=True)
class Scan(Routine):
    """Accumulates in the dtype of its output, to which it casts its input."""

    name = "scan"
    reduction: Reduction
    axis: int | None  # None takes the input as flat

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        shape, axis = output.layout.shape, self.axis or 0
        extents = _Extents(math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))
        self._scan(work, inputs[0], output, extents)

    def _scan(self, work: Workspace, source: Operand, output: Operand, extents: _Extents) -> None:
        target, dtype = work.target, dtypes.working(output.dtype)
        outer, length, inner = extents
        size, lanes = math.prod(extents), _lanes(dtype, target)
        seconds = size * _SECONDS_PER_ELEMENT
        inexact = dtype.kind in "fc"
        # Regrouped factors may overflow where the running product does not.
        in_order = inexact and self.reduction is ops.PROD and not target.gpu_shape
        slab = lanes if target.gpu_shape else _CPU_SLAB_BYTES // dtype.itemsize
        if target.gpu_shape:
            chunk_length, width, run = _divide_for_gpu(extents, lanes, target)
        else:
            cores = 1 if seconds < tuning.INLINE_SECONDS else target.compute_units
            chunk_length, width, run = _divide_for_cpu(extents, slab, cores, in_order)
        summed_chunks = ceil_div(length, chunk_length) - 1
        totals = work.scratch((outer, summed_chunks, inner) if summed_chunks else (1,), dtype)
        nbytes = size * (source.dtype.itemsize + output.dtype.itemsize)

        def launch(chunks: int, summing: bool) -> None:
            work.launch(
                "scan_rows" if inner == 1 else "scan_columns",
                dtype,
                reads={"source": source},
                writes={"totals": totals, "output": output},
                groups=ceil_div(ceil_div(outer, run) * chunks * width, target.group_size),
                seconds=seconds,
                fields={
                    **extents._asdict(),
                    "chunk_length": chunk_length,
                    "chunks": chunks,
                    "summed_chunks": summed_chunks,
                    "summing": summing,
                    "run": run,
                    "stream": nbytes > target.cache_bytes * tuning.STREAMING_CACHE_SHARE,
                    **({"thread_bits": width.bit_length() - 1} if inner == 1 else {"slabs": width}),
                },
                lanes=lanes,
                combine=(self.reduction.combine, dtype),
                identity="$negative_zero" if inexact and self.reduction is ops.SUM else f"${self.reduction.identity}",
                source_dtype=source.dtype,
                output_dtype=output.dtype,
                widen=(source.dtype, dtype),
                narrow=(dtype, output.dtype),
                in_order=in_order,
                slab=slab,
            )

        if summed_chunks:
            launch(summed_chunks, summing=True)
        if summed_chunks > 1:
            self._scan(work, totals, totals, _Extents(outer, summed_chunks, inner))
        launch(summed_chunks + 1, summing=False)


def _lanes(dtype: DType, target: Target) -> int:
    if target.gpu_shape:
        return _GPU_LANES
    return target.simd_lanes(dtype)


def _divide_for_cpu(extents: _Extents, slab: int, cores: int, in_order: bool) -> _Division:
    outer, length, inner = extents
    slabs, items = ceil_div(inner, slab), 1 if cores == 1 else cores * _CPU_ITEMS_PER_CORE
    if in_order or outer * slabs >= cores:
        return _Division(length, slabs, ceil_div(outer, ceil_div(items, slabs)))
    multiple = _CPU_CHUNK_MULTIPLE if inner == 1 else _CPU_FEWEST_ROWS
    return _Division(multiple * ceil_div(length, multiple * ceil_div(items, outer * slabs)), slabs)


def _divide_for_gpu(extents: _Extents, lanes: int, target: Target) -> _Division:
    outer, length, inner = extents
    if inner == 1:
        width = min(target.group_size, power_of_two_above(ceil_div(length, lanes * lanes)))
        multiple = width * lanes * lanes
    else:
        width, multiple = ceil_div(inner, lanes), _GPU_FEWEST_ROWS
    threads = outer * width
    if threads >= target.compute_units * _GPU_BUSY_THREADS_PER_UNIT or length <= _GPU_UNCUT_TILES * multiple:
        return _Division(length, width)
    chunks = ceil_div(target.compute_units * _GPU_THREADS_PER_UNIT, threads)
    return _Division(multiple * ceil_div(length, multiple * chunks), width)
