"""Gaussian elimination with partial pivoting, and Cholesky's, on a stack of matrices. Their size picks the way."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from .. import ops
from ..codegen.templates import fill
from ..dtypes import INT32, DType
from ..layout import Layout, ceil_div
from ..schedule.geometry import cpu_items
from ..schedule.steps import Operand
from ..target import Target
from .product import Product
from .routine import Routine, Workspace

OWN_PROGRAM_SIZE = 8  # each size up to this has a program of its own
GPU_LANE_BYTES = 512  # of a matrix that a thread keeps in registers
GPU_LANE_COLUMNS = 16  # more right-hand sides are better shared among threads
CPU_LANE_SIZE = 32
CPU_FEWEST_MATRICES = 16  # LAPACK is done with fewer before a kernel has started
GROUP_CLASSES = ((32, 560), (64, 1100), (128, 2200), (256, 1 << 14))  # threads, and the elements that they share
NVIDIA_PANEL_THREADS = 512  # with PANEL_THREAD_BYTES each, they fill half of a compute unit's registers
PANEL_THREAD_BYTES = 256  # of a strip of the panel that a thread keeps in registers
PANEL_STRIPS = (8, 4, 2)  # columns; a narrower strip lets a taller panel fit
TRIANGLE_THREADS = 64
CHOLESKY_BAND = 128  # rows that are finished before the rest of the matrix is updated, with one deeper product

_BLOCK = 32
_GROUP_SPARE_BYTES = 3072  # local memory for the pivots and the factors of a column
_SECONDS_PER_TERM = 0.5e-9


class Task(Enum):
    SOLVE = "solve"
    INVERT = "invert"
    PIVOTS = "pivots"  # the diagonal of U, negated where rows were swapped, whose product is the determinant
    CHOLESKY = "cholesky"


@dataclass(frozen=True)
class Elimination(Routine):
    """Its inputs are (count, size, size) matrices and, to solve for, (count, size, columns) right-hand sides.

    Its output is flat, with a last element that is not zero if any matrix was singular, or for Cholesky indefinite.
    """

    name = "elimination"
    task: Task

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        _Planner(work, self.task, inputs[0], inputs[-1], output).plan()


def beats_lapack(count: int, size: int, target: Target) -> bool:
    return not target.host_memory or (size <= CPU_LANE_SIZE and count >= CPU_FEWEST_MATRICES)


def lane_runs(count: int, dtype: DType, seconds: float, target: Target) -> tuple[int, int]:
    """With a matrix in each lane: how many a work-item takes, and the lanes of its program."""
    if target.gpu_shape:
        return 1, 4
    lanes = target.simd_lanes(dtype)
    items = cpu_items(seconds, target)
    return lanes * ceil_div(count, lanes * items), lanes


def numbers(dtype: DType, in_lanes: bool, pivots: bool = False, cholesky: bool = False) -> str:
    """The arithmetic that a template takes as `$numbers`."""
    flags = {"in_lanes": in_lanes, "pivots": pivots, "cholesky": cholesky, "is_complex": dtype.kind == "c"}
    return fill("routines/elimination/numbers", block=_BLOCK, **{key: int(flag) for key, flag in flags.items()})


class _Planner:
    def __init__(self, work: Workspace, task: Task, a: Operand, b: Operand, output: Operand) -> None:
        self.work, self.task, self.a, self.b, self.result = work, task, a, b, output
        self.dtype: DType = a.dtype
        self.count, self.size, _ = a.layout.shape
        self.columns = b.layout.shape[-1] if task in (Task.SOLVE, Task.INVERT) else 0
        self.width = self.size + self.columns
        self.failed = output._replace(layout=Layout((), (), output.layout.size - 1))
        self.threads = max(work.target.group_size, _BLOCK)
        self.seconds = self.count * self.size * self.size * (self.width + 8) * _SECONDS_PER_TERM

    def plan(self) -> None:
        target, size = self.work.target, self.size
        self.work.launch("elimination/clear", self.dtype, reads={}, writes={"failed": self.failed}, groups=1, seconds=0)
        if target.gpu_shape:
            fits = size <= OWN_PROGRAM_SIZE and size * size * self.dtype.itemsize <= GPU_LANE_BYTES
            in_lanes = fits and self.columns <= GPU_LANE_COLUMNS
        else:
            in_lanes = size <= CPU_LANE_SIZE
        if in_lanes:
            self._in_lanes()
        elif size * (self.width | 1) <= self._room():
            self._in_groups(self.a, self.result, (size * size, size, 1), size)
        else:
            self._in_blocks()

    def _in_lanes(self) -> None:
        target, size = self.work.target, self.size
        run, lanes = lane_runs(self.count, self.dtype, self.seconds, target)
        self._launch(
            "lanes",
            {"a": self.a, "b": self.b},
            {"result": self.result, "failed": self.failed},
            ceil_div(self.count, run * target.group_size),
            {"run": run},
            group_size=target.group_size,
            lanes=lanes,
            in_lanes=not target.gpu_shape,
            size=size if size <= OWN_PROGRAM_SIZE else "p.size",
            capacity=size if size <= OWN_PROGRAM_SIZE else CPU_LANE_SIZE,
            is_complex=self.dtype.kind == "c",
        )

    def _room(self) -> int:
        return min((self.work.target.local_bytes - _GROUP_SPARE_BYTES) // self.dtype.itemsize, GROUP_CLASSES[-1][1])

    def _in_groups(self, a: Operand, result: Operand, strides: tuple[int, int, int], size: int) -> None:
        needed = size * (size + self.columns | 1)
        # With a compute unit for each matrix there is no reason to spare threads.
        classes = GROUP_CLASSES if self.count > self.work.target.compute_units else GROUP_CLASSES[-1:]
        threads, capacity = next(each for each in classes if needed <= each[1])
        capacity = min(capacity, self._room())
        self._launch(
            "group",
            {"a": a, "b": self.b},
            {"result": result, "failed": self.failed},
            self.count,
            {"size": size, **dict(zip(("matrix_stride", "row_stride", "column_stride"), strides, strict=True))},
            group_size=min(threads, self.threads),
            capacity=capacity,
            most_rows=math.isqrt(capacity),
        )

    def _in_blocks(self) -> None:
        """Right-looking, on a copy that has the right-hand sides as further columns."""
        size, width, count = self.size, self.width, self.count
        self.working = self.work.scratch((count, width, size), self.dtype)
        self.swaps = self.work.scratch((count, size), INT32)
        groups = ceil_div(count * width * size, self.threads)
        self._launch("arrange", {"a": self.a, "b": self.b}, {"working": self.working}, groups, {})
        # Pivoting may bring up any row, so it needs them all up to date.
        height = CHOLESKY_BAND if self.task is Task.CHOLESKY else size
        for top in range(0, size, height):
            bottom = min(top + height, size)
            for start in range(top, bottom, _BLOCK):
                stop = min(start + _BLOCK, size)
                self._factor_block(start, stop)
                self._solve_block(start, stop, backward=False)
                self._update(range(start, stop), range(stop, bottom), range(stop, width))
            self._update(range(top, bottom), range(bottom, size), range(bottom, width))
        for start in reversed(range(0, size, _BLOCK)):
            self._solve_block(start, size, backward=True)
            self._update(range(start, min(start + _BLOCK, size)), range(start), range(size, width))
        elements = self.result.layout.size - 1
        reads, columns = {"working": self.working, "swaps": self.swaps}, elements // (count * size)
        self._launch("collect", reads, {"result": self.result}, ceil_div(elements, self.threads), {"columns": columns})

    def _factor_block(self, start: int, stop: int) -> None:
        if self.task is Task.CHOLESKY:
            block = self._part(range(start, stop), range(start, stop))
            self._in_groups(block, block, (self.width * self.size, 1, self.size), stop - start)
            return
        threads, height = self.threads, self.size - start
        if self.work.target.nvidia and self.size > threads and self.count <= self.work.target.compute_units:
            threads = NVIDIA_PANEL_THREADS
        shapes = [(strip, PANEL_THREAD_BYTES // (strip * self.dtype.itemsize)) for strip in PANEL_STRIPS]
        if self.size <= threads:
            shapes = [(PANEL_STRIPS[0], 1)]
        strip, rows = next((each for each in shapes if each[1] * threads >= height), shapes[0])
        writes = {"working": self.working, "swaps": self.swaps, "failed": self.failed}
        shape: dict[str, Any] = {"strip": strip, "rows": rows, "too_tall": rows * threads < height}
        self._launch("panel", {}, writes, self.count, {"start": start}, threads, **shape)

    def _solve_block(self, start: int, first: int, backward: bool) -> None:
        threads = min(self.threads, TRIANGLE_THREADS)
        if groups := ceil_div(self.width - first, threads):
            fields = {"start": start, "first": first, "groups": groups}
            reads, writes = {"swaps": self.swaps}, {"working": self.working}
            self._launch("triangle", reads, writes, self.count * groups, fields, threads, backward=backward)

    def _update(self, block: range, rows: range, columns: range) -> None:
        if rows and columns:
            minuend = self._part(rows, columns)
            factors = [self._part(block, columns), self._part(rows, block)]
            Product().plan(_Subtracting(self.work, minuend), factors, minuend)

    def _part(self, rows: range, columns: range) -> Operand:
        """As it is stored, which is transposed."""
        shape, offset = (self.count, len(columns), len(rows)), columns.start * self.size + rows.start
        return self.working._replace(layout=Layout(shape, self.working.layout.strides, offset))

    def _launch(
        self,
        template: str,
        reads: Mapping[str, Operand],
        writes: Mapping[str, Operand],
        groups: int,
        fields: Mapping[str, int],
        group_size: int | None = None,
        in_lanes: bool = False,
        **options: Any,
    ) -> None:
        # Determinants share the solvers' costliest programs.
        pivots = self.task is Task.PIVOTS and template not in ("panel", "triangle")
        sizes = {"count": self.count, "size": self.size, "columns": self.columns, "width": self.width}
        self.work.launch(
            f"elimination/{template}",
            self.dtype,
            reads=reads,
            writes=writes,
            groups=groups,
            seconds=self.seconds / ceil_div(self.size, _BLOCK),
            fields={**sizes, "inverts": self.task is Task.INVERT, **fields},
            numbers=numbers(self.dtype, in_lanes, pivots, self.task is Task.CHOLESKY),
            group_size=group_size or self.threads,
            **options,
        )


class _Subtracting(Workspace):
    """A workspace in which a product is subtracted from a block, not stored."""

    prelude = "routines/elimination/subtract"

    def __init__(self, work: Workspace, minuend: Operand) -> None:
        super().__init__(work.graph, None)
        self.steps, self._minuend = work.steps, minuend

    def launch(self, template: str, dtype: DType, **options: Any) -> None:
        (_, rows, _), (matrix_stride, row_stride, _), _ = self._minuend.layout
        fields = {"minuend_rows": rows, "minuend_matrix_stride": matrix_stride, "minuend_row_stride": row_stride}
        options |= {"writes": {"minuend": self._minuend}, "fields": options["fields"] | fields, "finishes": False}
        super().launch(template, dtype, difference=(ops.subtract, dtype), **options)
