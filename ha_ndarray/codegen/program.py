"""What all programs share: the preamble and the parameter struct."""

from collections.abc import Sequence

from ..dtypes import DType, working
from ..schedule.ir import Buffer
from . import templates
from .library import Library


def padding(scalar_bytes: int, field_count: int, index_dtype: DType) -> tuple[int, int]:
    """Bytes after the scalars and after the fields, so that no compiler adds any of its own."""
    return -scalar_bytes % 8, -(field_count * index_dtype.itemsize) % 8


def pointers(library: Library, buffers: Sequence[Buffer]) -> list[str]:
    return [f"__global {'const ' * (not b.written)}{library.memory(b.dtype)} *{b.name}" for b in buffers]


def arguments(library: Library, buffers: Sequence[Buffer], separator: str) -> str:
    return f",{separator}".join([*pointers(library, buffers), "const parameters p"])


def assemble(
    library: Library,
    kernel: str,
    gpu_shape: bool,
    group_size: int,
    index_dtype: DType,
    scalars: Sequence[tuple[str, DType]],
    fields: Sequence[str],
) -> str:
    between, after = padding(sum(working(dtype).itemsize for _, dtype in scalars), len(fields), index_dtype)
    members = [f"{library.scalar(dtype)} {name};" for name, dtype in scalars]
    members += [f"char between[{between}];"] * bool(between)
    members += [f"index_t {', '.join(fields[at : at + 6])};" for at in range(0, len(fields), 6)]
    members += [f"char after[{after}];"] * bool(after)
    return templates.fill(
        "program",
        extensions="#pragma OPENCL EXTENSION cl_khr_fp64 : enable" if library.uses_float64 else "",
        gpu_shape=int(gpu_shape),
        group_size=group_size,
        index=library.scalar(index_dtype),
        lanes=library.lanes,
        functions=library.source(),
        members="\n".join(members),
        kernel=kernel,
    )
