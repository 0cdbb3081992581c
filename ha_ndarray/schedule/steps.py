"""What a schedule consists of. Buffers and scalars are named by their position in the walk."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..dtypes import INT64, DType
from ..layout import Layout
from .ir import Kernel, Template

# Stands for the buffer and the offset of a write's destination.
DESTINATION = -1


class Operand(NamedTuple):
    """Elements of a buffer. `late` is the view whose offset is added when the step runs."""

    position: int
    dtype: DType
    layout: Layout
    late: int | None = None


@dataclass
class Launch:
    name: str
    signature: Kernel | Template
    buffers: Sequence[int]
    fields: dict[str, int]
    group_size: int
    groups: int = 0
    seconds: float = 0  # a rough estimate for one CPU core
    nbytes: int = 0
    late: Mapping[str, int] = field(default_factory=dict)
    scalars: Sequence[int] = ()
    scalar_bytes: int = 0
    index_dtype: DType = INT64

    @property
    def writes(self) -> list[bool]:
        """For each buffer."""
        epilogue = getattr(self.signature, "epilogue", None)
        return [buffer.written for buffer in self.signature.buffers + (epilogue.buffers if epilogue else ())]

    @property
    def argument_bytes(self) -> int:
        padding = 16
        return 8 * len(self.buffers) + self.scalar_bytes + len(self.fields) * self.index_dtype.itemsize + padding


class HostCall(NamedTuple):
    """A function of NumPy arrays, one per operand; the last `written` of them are its results."""

    name: str
    function: Callable[..., object]
    operands: tuple[Operand, ...]
    written: int = 1

    @property
    def buffers(self) -> list[int]:
        return [operand.position for operand in self.operands]

    @property
    def writes(self) -> list[bool]:
        return [False] * (len(self.operands) - self.written) + [True] * self.written


type Step = Launch | HostCall
