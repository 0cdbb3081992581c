"""Matrix products by NumPy's BLAS, on a device whose memory is the host's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import dtypes
from ..dtypes import DType
from ..layout import Layout
from ..schedule.steps import Operand
from ..target import Target
from .product_tiles import Extents, choose_tiling
from .routine import Routine, Workspace

_DTYPES = (dtypes.FLOAT32, dtypes.FLOAT64, dtypes.COMPLEX64, dtypes.COMPLEX128)
_FEWEST_ELEMENTS = 1 << 17  # in the larger of two matrices; less does not repay waiting for the queue
_SMALL_SIDE = 8  # a narrower matrix times a vector is as quick as a fused sum
_SHORT_SIDE = 16  # a narrower result leaves our kernel's registers empty
_NARROW_SIDE, _FEW_COLUMNS, _TILES_PER_CORE = 64, 4, 2
_LARGE_SIDE = 128  # for a smaller result, our kernel cuts the sum up among the cores
_LONGEST_OWN_SUM = 512  # up to here our kernel is as quick, and it takes its consumers along


def suits_blas(a: Layout, b: Layout, dtype: DType, target: Target) -> bool:
    """Whether BLAS can read the matrices in place, and beats our kernels on them."""
    (rows, depth), columns = a.shape[-2:], b.shape[-1]
    shorter, longer = sorted((rows, columns))
    if not target.host_memory or dtype not in _DTYPES or longer * depth < _FEWEST_ELEMENTS:
        return False
    if not (_is_blas_matrix(a) and _is_blas_matrix(b)):
        return False
    if shorter == 1:
        return min(longer, depth) >= _SMALL_SIDE
    if longer < _LARGE_SIDE or depth < _SHORT_SIDE:
        return False
    slow_here = dtype == dtypes.COMPLEX64 or (dtype == dtypes.FLOAT32 and a.strides[-1] != 1)
    if not slow_here and _is_narrow(Extents(1, rows, columns, depth), dtype, target):
        return False
    return shorter < _SHORT_SIDE or depth > _LONGEST_OWN_SUM or a.strides[-1] != 1


def _is_narrow(extents: Extents, dtype: DType, target: Target) -> bool:
    """Whether BLAS would spend most of its time packing, and our tiles fill the cores."""
    if min(extents.rows, extents.columns) > _NARROW_SIDE or extents.columns <= _FEW_COLUMNS:
        return False
    return choose_tiling(extents, dtype, target).tiles(extents) > _TILES_PER_CORE * target.compute_units


def _is_blas_matrix(layout: Layout) -> bool:
    (rows, columns), (down, across) = layout.shape[-2:], layout.strides[-2:]
    if 1 in (rows, columns):
        return (down if columns == 1 else across) > 0
    return (across == 1 and down >= columns) or (down == 1 and across >= rows)


@dataclass(frozen=True)
class BlasProduct(Routine):
    name = "matmul"

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        return True

    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        work.on_host("blas_matmul", _multiply, inputs, [output])


def _multiply(a: np.ndarray, b: np.ndarray, result: np.ndarray) -> None:
    with np.errstate(all="ignore"):
        np.matmul(a, b, out=result)
