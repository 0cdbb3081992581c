"""Kernel specs. A `Kernel` is the (op, dtype) signature of a program: it holds no size, offset or value.

A kernel is a tree of loops. Every value is a vector of lanes, and on each path down the tree at most one
loop spreads its last axis over the lanes; above that loop all lanes hold the same value.
Names such as `n0` or `stride1_i0` are fields of the kernel's one parameter struct.
"""

from collections.abc import Hashable
from typing import NamedTuple

from ..dtypes import DType
from ..graph import Kind
from ..ops import Op, Reduction
from ..tape.instructions import Part

UNIT = "1"


class Access(NamedTuple):
    offset: str
    terms: tuple[tuple[str, str], ...]  # a loop variable and its stride: a field or UNIT
    lane_stride: str | None  # None where all lanes share one position


class Value(NamedTuple):
    name: str
    kind: Kind
    dtype: DType
    op: Op | None = None
    operands: tuple[tuple[str, DType], ...] = ()  # values, and the scalar field of a dual_scalar
    scalar_first: bool = False
    buffer: str | None = None
    access: Access | None = None
    field: str | None = None  # the value of a scalar, or the size of a gather's source
    identity: str | None = None  # the library function that gives a constant scalar


class Store(NamedTuple):
    value: str
    dtype: DType
    buffer: str
    access: Access


class Accumulator(NamedTuple):
    name: str
    reduction: Reduction
    operands: tuple[tuple[str, DType], ...]
    ascending: bool  # each lane meets the positions of an argmax in order


class Loop(NamedTuple):
    axes: tuple[tuple[str, str], ...]  # a loop variable and its extent, outermost first
    has_lanes: bool
    body: tuple[Value | Store | Loop, ...]
    accumulators: tuple[Accumulator, ...] = ()
    unroll: int = 0  # whole vectors per trip of a main loop that leaves the rest to a second; 0 for one loop
    chunk: tuple[Access, str] | None = None  # the start and length of the part of the flat range to run


class Buffer(NamedTuple):
    name: str
    dtype: DType
    written: bool


class Kernel(NamedTuple):
    name: str
    gpu_shape: bool
    group_size: int
    lanes: int
    resident: bool  # the grid's loops take one trip each, and later ones use the values of earlier ones
    sweep_vectors: int  # if not 0, the grid's one loop runs in sweeps over at most this many vectors
    tiled: bool  # a CPU covers the grid in small tiles, for a transposed operand's sake
    nvidia: bool
    index_dtype: DType
    buffers: tuple[Buffer, ...]
    scalars: tuple[tuple[str, DType], ...]  # widest first, so that they need no padding
    fields: tuple[str, ...]  # offsets first
    grid: Loop


class Template(NamedTuple):
    """The signature of a routine's kernel."""

    name: str
    file: str
    nvidia: bool
    dtype: DType
    gpu_shape: bool
    group_size: int
    lanes: int
    buffers: tuple[Buffer, ...]
    fields: tuple[str, ...]
    values: tuple[tuple[str, Hashable], ...]
    epilogue: Kernel | None = None
    prelude: str = ""


class TapeKernel(NamedTuple):
    """The signature of the kernel that runs the tape."""

    parts: Part
    gpu_shape: bool
    group_size: int
    nvidia: bool
    has_float64: bool
    host_addresses: bool  # a row names its operands by their addresses in the process, not by bound buffers
    name: str = "ha_tape"
