"""Chooses the kernel of a matrix product, the shape of its tiles, and how a long sum is cut up."""

from functools import lru_cache
from typing import NamedTuple

from .. import dtypes
from ..dtypes import DType
from ..schedule.geometry import ceil_div
from ..target import Target

_CPU_ITEM_ROWS = 6  # of two vectors: with the operands, that fills sixteen registers
_CPU_TILE_ROWS = 192
_CPU_TILE_ROW_BYTES = 512
_CPU_DEPTH = 256
_CPU_TILES_PER_CORE = 2
_CPU_SHORTEST_CHUNK = 4096

_GPU_LANES = 4
_GPU_ITEM_BYTES = 256  # of sums that a work-item holds in registers
_GPU_DEPTH = 8
_GPU_TILES_PER_UNIT = 2  # with fewer, a long sum is cut up
_GPU_SHORTEST_CHUNK = 256
_GPU_LONGEST_CHUNK = 1 << 30  # the kernels count terms in 32 bits
_GPU_READ_COST = 24  # of an operand's element, in multiply-adds


class Extents(NamedTuple):
    """Of `count` products of a (rows, depth) and a (depth, columns) matrix."""

    count: int  # type: ignore[assignment]
    rows: int
    columns: int
    depth: int


class Tiling(NamedTuple):
    kernel: str
    group_size: int
    lanes: int
    tile_rows: int  # of the result, for a group
    tile_columns: int
    item_rows: int  # for a work-item at a time; with tensor cores, for a warp
    item_columns: int
    depth: int  # terms at a time

    def tiles(self, extents: Extents) -> int:
        return extents.count * ceil_div(extents.rows, self.tile_rows) * ceil_div(extents.columns, self.tile_columns)


def choose_tiling(extents: Extents, dtype: DType, target: Target) -> Tiling:
    if not target.gpu_shape:
        return _cpu_tiling(dtypes.working(dtype), target)

    def cost(tiling: Tiling) -> int:
        rounds = ceil_div(tiling.tiles(extents), target.compute_units)
        height, width = tiling.tile_rows, tiling.tile_columns
        return rounds * (height * width + _GPU_READ_COST * (height + width))

    return min(_portable_tilings(dtypes.working(dtype).itemsize, target), key=cost)


@lru_cache(maxsize=1024)
def chunk_length(extents: Extents, dtype: DType, target: Target) -> int:
    """How many terms a group should sum. It is less than all where the tiles alone leave the device idle."""
    plenty = extents._replace(count=extents.count * target.compute_units)
    tiles = choose_tiling(plenty, dtype, target).tiles(extents)
    if target.gpu_shape:
        wanted, shortest = _GPU_TILES_PER_UNIT * target.compute_units, _GPU_SHORTEST_CHUNK
    else:
        wanted, shortest = _CPU_TILES_PER_CORE * target.compute_units, _CPU_SHORTEST_CHUNK
    chunks = max(min(wanted // tiles, extents.depth // shortest), ceil_div(extents.depth, _GPU_LONGEST_CHUNK))
    # A multiple of every kernel's step, which also keeps each chunk aligned.
    return min(extents.depth, 64 * ceil_div(extents.depth, 64 * chunks))


def _cpu_tiling(dtype: DType, target: Target) -> Tiling:
    lanes = min(16, max(4, target.vector_bytes // dtypes.real_part(dtype).itemsize))
    rows = _CPU_ITEM_ROWS // (3 if dtype.kind == "c" else 1)
    columns = max(2 * lanes, _CPU_TILE_ROW_BYTES // max(4, dtype.itemsize))
    height, depth = _CPU_TILE_ROWS, _CPU_DEPTH
    while (height + depth) * columns * dtype.itemsize > target.local_bytes:
        height, depth = height // 2, depth // 2
    return Tiling("cpu", 1, lanes, height, columns, rows, 2 * lanes, depth)


@lru_cache(maxsize=64)
def _portable_tilings(itemsize: int, target: Target) -> list[Tiling]:
    """A large tile, a small one, a tall one and a wide one, as far as they fit in local memory."""
    group, lanes = target.group_size, _GPU_LANES
    side = 1 << (group.bit_length() - 1) // 2
    narrow = max(1, side // 4)
    held = max(1, _GPU_ITEM_BYTES // (max(4, itemsize) * lanes * lanes))
    tilings = []
    for items_across, item_rows, item_columns in (
        (side, lanes * min(held, 2), lanes * ceil_div(held, 2)),
        (side, lanes, lanes),
        (narrow, lanes, lanes),
        (group // narrow, lanes, lanes),
    ):
        height, width, depth = group // items_across * item_rows, items_across * item_columns, _GPU_DEPTH
        while depth > 1 and 2 * depth * (height + width + 2 * lanes) * itemsize >= target.local_bytes:
            depth //= 2
        tilings.append(Tiling("portable", group, lanes, height, width, item_rows, item_columns, depth))
    return tilings
