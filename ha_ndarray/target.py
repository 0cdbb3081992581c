"""What the pure layers know about a device."""

from dataclasses import dataclass
from typing import Protocol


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
    nvidia: bool = False  # inline PTX is available
    compute_capability: tuple[int, int] = (0, 0)  # of an NVIDIA GPU


class Placement(Protocol):
    """A device, as the graph sees it."""

    name: str
    target: Target
