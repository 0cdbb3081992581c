"""Chooses the kernel of a matrix product, the shape of its tiles, and how a long sum is cut up."""

from functools import lru_cache
from typing import NamedTuple

from .. import dtypes
from ..dtypes import DType
from ..layout import ceil_div, power_of_two_above
from ..target import Target

_CHUNK_MULTIPLE = 64  # whole slices, and aligned addresses
_LONGEST_CHUNK = 1 << 30  # the kernels count terms in 32 bits

_CPU_ITEM_ROWS = 6  # of two vectors: with the operands, that fills sixteen registers
_CPU_TILE_ROWS = 192
_CPU_TILE_ROW_BYTES = 512
_CPU_DEPTH = 256
_CPU_TILES_PER_CORE = 2
_CPU_SHORTEST_CHUNK = 4096

_GPU_LANES = 4
_GPU_ITEM_BYTES = 256  # of sums that a work-item holds in registers
_GPU_DEPTH = 8
_GPU_TILES_PER_UNIT = (1, 2, 4, 8)  # that a long sum may be cut for
_GPU_SHORTEST_CHUNK = 256
# Costs, in multiply-adds of one compute unit.
_GPU_READ_COST = 24  # of an operand's element
_GPU_STORE_COST = 100  # of writing a chunk's sum and reading it back
_GPU_LAUNCH_COST = 3e6
_GPU_FINISH_COST = 32  # of a result
_GPU_WAITING_ROUNDS = 0.6  # a lone group cannot hide its latencies

_SPLIT_SHORTEST_SUM = 64  # in a shorter float32 sum, the error of the split would show
# A group's rows and columns, a warp's, and the terms in a slice.
_TENSOR_TILES = {
    dtypes.FLOAT16: (
        (128, 128, 32, 64, 32),
        (64, 64, 32, 32, 32),
        (32, 32, 16, 16, 32),
        (128, 16, 32, 16, 64),
        (16, 128, 16, 32, 64),
    ),
    dtypes.FLOAT32: (
        (128, 128, 64, 64, 16),
        (128, 64, 64, 32, 16),
        (64, 64, 32, 32, 16),
        (32, 32, 16, 16, 32),
        (128, 16, 32, 16, 32),
        (16, 128, 16, 32, 32),
    ),
    dtypes.FLOAT64: ((64, 64, 32, 32, 16), (32, 32, 16, 16, 16), (128, 16, 32, 16, 16), (16, 128, 16, 32, 16)),
}


class Extents(NamedTuple):
    """Of `count` products of a (rows, depth) and a (depth, columns) matrix."""

    count: int  # type: ignore[assignment]
    rows: int
    columns: int
    depth: int

    def cut(self, wanted: int, shortest: int) -> Extents:
        """With the sum in at most `wanted` chunks, each a product of its own."""
        chunks = max(min(wanted, self.depth // shortest), ceil_div(self.depth, _LONGEST_CHUNK))
        length = min(self.depth, _CHUNK_MULTIPLE * ceil_div(self.depth, _CHUNK_MULTIPLE * chunks))
        return self._replace(count=self.count * ceil_div(self.depth, length), depth=length)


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
        return _cpu_tiling(extents, dtypes.working(dtype), target)
    return min(_gpu_tilings(extents, dtype, target), key=lambda tiling: _gpu_cost(tiling, extents, target))


@lru_cache(maxsize=1024)
def chunk_length(extents: Extents, dtype: DType, target: Target) -> int:
    """How many terms a group should sum. It is less than all where the tiles alone leave the device idle."""
    if not target.gpu_shape:
        wanted = _CPU_TILES_PER_CORE * target.compute_units // choose_tiling(extents, dtype, target).tiles(extents)
        return extents.cut(wanted, _CPU_SHORTEST_CHUNK).depth

    def cost(chunks: Extents) -> float:
        stored = chunks.count * chunks.rows * chunks.columns
        extra = _GPU_LAUNCH_COST + stored * _GPU_STORE_COST / target.compute_units if chunks != extents else 0
        return _gpu_cost(choose_tiling(chunks, dtype, target), chunks, target) + extra

    tile_counts = [tiling.tiles(extents) for tiling in _gpu_tilings(extents, dtype, target)]
    wishes = {1} | {share * target.compute_units // tiles for tiles in tile_counts for share in _GPU_TILES_PER_UNIT}
    return min([extents.cut(wanted, _GPU_SHORTEST_CHUNK) for wanted in sorted(wishes)], key=cost).depth


def _gpu_cost(tiling: Tiling, extents: Extents, target: Target) -> float:
    """The time of the busiest compute unit, in multiply-adds."""
    height, width = tiling.tile_rows, tiling.tile_columns
    rounds = ceil_div(tiling.tiles(extents), target.compute_units) + _GPU_WAITING_ROUNDS
    return rounds * (extents.depth + _GPU_FINISH_COST) * (height * width + _GPU_READ_COST * (height + width))


def _gpu_tilings(extents: Extents, dtype: DType, target: Target) -> list[Tiling]:
    if _has_tensor_cores(dtype, target) and (extents.depth >= _SPLIT_SHORTEST_SUM or dtype != dtypes.FLOAT32):
        return _tensor_tilings(dtype)
    return _portable_tilings(dtypes.working(dtype).itemsize, target)


def _cpu_tiling(extents: Extents, dtype: DType, target: Target) -> Tiling:
    lanes = max(4, min(target.simd_lanes(dtype), power_of_two_above(extents.columns) // 2))
    rows = _CPU_ITEM_ROWS // (3 if dtype.kind == "c" else 1)
    columns = max(2 * lanes, _CPU_TILE_ROW_BYTES // max(4, dtype.itemsize))
    height, depth = _CPU_TILE_ROWS, _CPU_DEPTH
    while (height + depth) * columns * dtype.itemsize > target.local_bytes:
        height, depth = height // 2, depth // 2
    return Tiling("cpu", 1, lanes, height, columns, rows, 2 * lanes, depth)


def _has_tensor_cores(dtype: DType, target: Target) -> bool:
    """Only the data centre's chips have tensor cores that outrun their plain float32 and float64 units."""
    if not target.nvidia or target.compute_capability < (8, 0):
        return False
    if dtype == dtypes.FLOAT32:
        return target.compute_capability in ((8, 0), (9, 0), (10, 0), (10, 3))
    return dtype == dtypes.FLOAT16 or (dtype == dtypes.FLOAT64 and target.compute_capability in ((9, 0), (10, 0)))


def _tensor_tilings(dtype: DType) -> list[Tiling]:
    return [
        Tiling(
            "tensor_cores", 32 * (height // rows) * (width // columns), _GPU_LANES, height, width, rows, columns, depth
        )
        for height, width, rows, columns, depth in _TENSOR_TILES[dtype]
    ]


@lru_cache(maxsize=64)
def _portable_tilings(itemsize: int, target: Target) -> list[Tiling]:
    """Three sizes of square tile, a tall one and a wide one, each as deep as local memory allows."""
    full, lanes = target.group_size, _GPU_LANES
    side = 1 << (full.bit_length() - 1) // 2
    narrow = max(1, side // 4)
    held = max(1, _GPU_ITEM_BYTES // (max(4, itemsize) * lanes * lanes))
    tilings = []
    for group, items_across, item_rows, item_columns, depth in (
        (full, side, lanes * min(held, 2), lanes * ceil_div(held, 2), 2 * _GPU_DEPTH),
        (full, side, lanes, lanes, 2 * _GPU_DEPTH),
        (ceil_div(full, 4), ceil_div(side, 2), lanes, lanes, _GPU_DEPTH),
        (full, narrow, lanes, lanes, _GPU_DEPTH),
        (full, full // narrow, lanes, lanes, _GPU_DEPTH),
    ):
        height, width = group // items_across * item_rows, items_across * item_columns
        while depth > 1 and 2 * depth * (height + width + 2 * lanes) * itemsize >= target.local_bytes:
            depth //= 2
        tilings.append(Tiling("portable", group, lanes, height, width, item_rows, item_columns, depth))
    return tilings
