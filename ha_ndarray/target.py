"""What the pure layers know about a device."""

from dataclasses import dataclass
from typing import Protocol

from .dtypes import FLOAT32, FLOAT64, DType, real_part


@dataclass(frozen=True)
class Target:
    gpu_shape: bool  # threads cooperate in groups; otherwise each work-item loops over a tile
    compute_units: int
    group_size: int  # a power of two; 1 in the CPU shape
    vector_bytes: int  # width of a SIMD register
    local_bytes: int
    argument_bytes: int
    cache_bytes: int
    has_float64: bool
    host_memory: bool  # buffers are NumPy memory that the host may touch while the queue is idle
    tape_elements: int  # work on no more elements than this goes on the tape
    nvidia: bool = False  # inline PTX is available
    compute_capability: tuple[int, int] = (0, 0)  # of an NVIDIA GPU

    @property
    def widest_float(self) -> DType:
        return FLOAT64 if self.has_float64 else FLOAT32

    def simd_lanes(self, dtype: DType) -> int:
        """The lanes of a vector whose real parts fill a register, within the widths that kernels have."""
        return min(16, max(4, self.vector_bytes // real_part(dtype).itemsize))


class Placement(Protocol):
    """A device, as the graph sees it."""

    name: str
    target: Target
