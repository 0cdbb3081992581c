"""The product of two stacks of matrices, tile by tile."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .. import dtypes, ops
from ..layout import Layout, ceil_div
from ..schedule.geometry import cpu_items
from ..schedule.steps import Operand
from ..target import Target
from .product_tiles import Extents, choose_tiling
from .routine import Routine, Workspace

_SECONDS_PER_TERM = 25e-12
_SECONDS_PER_RESULT = 0.3e-9
_CPU_ITEMS_PER_CORE = 8
_GPU_BAND = 8  # rows of tiles that groups go down before they go across
_STATIC_LOCAL_BYTES = 48 << 10  # the most that a kernel may declare on NVIDIA's GPUs


@dataclass(frozen=True)
class Product(Routine):
    """Its inputs have one dtype and one batch shape.

    With a `chunk_length` the summed axis is cut up, and the output has a first axis with each chunk's sums.
    """

    name = "matmul"
    chunk_length: int | None = None

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        return True

    def finishes(self, inputs: Sequence[Operand], target: Target) -> bool:
        return True

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        a, b = inputs
        target, dtype = work.target, dtypes.working(a.dtype)
        batch, (rows, a_outer) = _batch_axes(a.layout, b.layout)
        (depth, columns), (b_inner, b_outer), a_inner = b.layout.shape[-2:], b.layout.strides[-2:], a.layout.strides[-1]
        chunk_length = self.chunk_length or depth
        count = math.prod([extent for extent, _, _ in batch]) * ceil_div(depth, chunk_length)
        tiling = choose_tiling(Extents(count, rows, columns, chunk_length), a.dtype, target)
        row_tiles, column_tiles = ceil_div(rows, tiling.tile_rows), ceil_div(columns, tiling.tile_columns)
        tiles = count * row_tiles * column_tiles
        seconds = count * rows * columns * (chunk_length * _SECONDS_PER_TERM + _SECONDS_PER_RESULT) * dtype.itemsize / 4
        if target.gpu_shape:
            run, band = 1, _GPU_BAND
            orientation = {"a_along_sum": abs(a_inner) < abs(a_outer), "b_along_sum": abs(b_inner) < abs(b_outer)}
        else:
            items = cpu_items(seconds, target, _CPU_ITEMS_PER_CORE)
            run, band, orientation = ceil_div(tiles, items), row_tiles, {}
        fields = {"rows": rows, "columns": columns, "depth": depth, "chunk_length": chunk_length}
        fields |= {"a_outer": a_outer, "a_inner": a_inner, "b_outer": b_outer, "b_inner": b_inner}
        fields |= {"row_tiles": row_tiles, "column_tiles": column_tiles, "band": band, "tiles": tiles, "run": run}
        for number, axis in enumerate(reversed(batch)):
            fields.update(zip((f"batch{number}", f"a_batch{number}", f"b_batch{number}"), axis, strict=True))
        work.launch(
            f"product/{tiling.kernel}",
            a.dtype,
            reads={"a": a, "b": b},
            writes={},
            groups=ceil_div(tiles, run),
            seconds=seconds,
            fields=fields,
            finishes=True,
            batch_axes=" ".join(f"BATCH_AXIS({number})" for number in range(len(batch))),
            itemsize=a.dtype.itemsize,
            local_bytes=min(target.local_bytes, _STATIC_LOCAL_BYTES),
            add=(ops.add, dtype),
            narrow=(dtype, output.dtype),
            **tiling._asdict(),
            **orientation,
        )


def _batch_axes(a: Layout, b: Layout) -> tuple[list[tuple[int, int, int]], tuple[int, int]]:
    """The fewest batch axes, as an extent and a stride in each operand, and the extent and stride of the rows of `a`.

    Matrices of `a` that follow each other and meet the same `b` count as one.
    """
    axes: list[tuple[int, int, int]] = []
    for extent, a_stride, b_stride in zip(a.shape[:-1], a.strides[:-1], (*b.strides[:-2], 0), strict=True):
        if axes and axes[-1][1:] == (a_stride * extent, b_stride * extent):
            axes[-1] = axes[-1][0] * extent, a_stride, b_stride
        elif extent > 1:
            axes.append((extent, a_stride, b_stride))
    rows = axes.pop()[:2] if axes and not axes[-1][2] else (1, 0)
    return axes or [(1, 0, 0)], rows
