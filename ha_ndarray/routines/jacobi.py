"""Eigenvalues and singular values of many small matrices, by Jacobi's rotations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.linalg import LinAlgError

from ..layout import ceil_div
from ..numpy_changes import SVD_REFUSES_INFINITY
from ..schedule.steps import Operand
from .elimination import lane_runs, numbers
from .routine import Routine, Workspace

FEWEST_MATRICES = 128  # fewer do not repay a program's build
LARGEST_SIZE = 16
UNROLLED_NUMBERS = 128  # real ones, that a GPU's thread keeps in registers; more take seconds to build
MOST_SWEEPS = 30  # about ten are enough

_SECONDS_PER_TERM = 2e-9


@dataclass(frozen=True)
class Jacobi(Routine):
    """Its input is (count, rows, columns), with no more columns than rows. Its output is (count, columns) values.

    With `vectors`, each matrix has a row of values, then U, then V. Their signs are not LAPACK's.
    """

    name = "jacobi"
    eigenvalues: bool = False
    hermitian: bool = False
    vectors: bool = False

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        (a,), target = inputs, work.target
        (count, length, size), limits = a.layout.shape, np.finfo(a.dtype)
        elements = size * (length + self.vectors * size)
        seconds = count * elements * size * _SECONDS_PER_TERM
        run, lanes = lane_runs(count, a.dtype, seconds, target)
        failed = work.scratch((), a.dtype)
        work.launch("elimination/clear", a.dtype, reads={}, writes={"failed": failed}, groups=1, seconds=0)
        work.launch(
            "jacobi",
            a.dtype,
            reads={"a": a},
            writes={"result": output, "failed": failed},
            groups=ceil_div(count, run * target.group_size),
            seconds=seconds,
            fields={"count": count, "run": run},
            lanes=lanes,
            numbers=numbers(a.dtype, in_lanes=not target.gpu_shape),
            size=size,
            length=length,
            eigenvalues=self.eigenvalues,
            hermitian=self.hermitian,
            vectors=self.vectors,
            refuses_infinity=SVD_REFUSES_INFINITY and not self.hermitian,
            unrolled=target.gpu_shape and elements * (1 + (a.dtype.kind == "c")) <= UNROLLED_NUMBERS,
            most_sweeps=MOST_SWEEPS,
            epsilon=float(limits.eps),
            tiny=float(limits.smallest_normal),
            headroom=2.0 ** (limits.maxexp // 2 - 12),
        )
        # LAPACK has a formula for the smallest Hermitian matrices, which lets NaN through.
        if size > 2 or not self.hermitian:
            work.on_host("jacobi_check", self._refuse_nan, [failed], [])

    def _refuse_nan(self, failed: np.ndarray) -> None:
        if failed:
            raise LinAlgError(f"{'Eigenvalues' if self.hermitian else 'SVD'} did not converge")
