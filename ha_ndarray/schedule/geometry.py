"""Deals a kernel's grid out to work-items, and finds the reductions that must be split to fill a device."""

from typing import NamedTuple

from ..layout import ceil_div, power_of_two_above
from ..target import Target
from . import tuning
from .fusion import MustStore
from .lanes import Arrangement
from .loops import Scope


class MustSplit(Exception):
    """These reductions should run in two passes, over chunks of this length."""

    def __init__(self, nodes: list[int], chunk_length: int) -> None:
        self.nodes = nodes
        self.chunk_length = chunk_length


class Geometry(NamedTuple):
    groups: int
    fields: dict[str, int]


def cpu_items(seconds: float, target: Target, per_core: int | None = None) -> int:
    """How many work-items share this much work on a CPU."""
    return 1 if seconds < tuning.INLINE_SECONDS else target.compute_units * (per_core or tuning.CPU_ITEMS_PER_CORE)


def distribute(grid: Scope, arrangement: Arrangement, seconds: float, target: Target) -> Geometry:
    across, lanes = arrangement.lane_axes[0].scope is grid, arrangement.lanes
    columns = grid.axes[-1].extent if across else 1
    rows = grid.size // columns
    strided = arrangement.tiled
    if target.gpu_shape:
        if across:
            flat = len(grid.axes) == 1 and not grid.children
            threads = target.group_size if flat else _threads_across(rows, columns, lanes, strided, target)
            _fill_gpu(grid, ceil_div(grid.size, lanes), 1, target)
            plenty = grid.size > 4 * lanes * target.compute_units * tuning.GPU_THREADS_PER_UNIT and not grid.children
            long_rows = not strided and columns >= tuning.GPU_HEAVY_TRIPS * threads * lanes
            trips = tuning.GPU_HEAVY_TRIPS if plenty and long_rows and lanes == tuning.GPU_HEAVY_LANES else 1
            tile_columns = threads * lanes * trips
        else:
            threads, tile_columns = _threads_along(grid, arrangement, target), 1
            _fill_gpu(grid, grid.size * threads, threads * lanes, target)
        tile_rows = target.group_size // threads
        shape = {"thread_bits": threads.bit_length() - 1}
    else:
        items = cpu_items(seconds, target)
        width = lanes * (tuning.SWEEP_VECTORS if arrangement.swept else 1)
        if items > 1:
            _fill_cpu(grid, rows * ceil_div(columns, width), items, lanes, target)
        tile_rows, tile_columns = _cpu_tile(rows, columns, items, lanes, strided)
        shape = {"tile_rows": tile_rows}
        if arrangement.swept:
            tile_columns = ceil_div(columns, ceil_div(columns, width) * lanes) * lanes
            shape["sweep_rows"] = tuning.SWEEP_ROWS if columns > lanes else grid.children[0].trips
    column_tiles = ceil_div(columns, tile_columns)
    fields = {"rows": rows, "column_tiles": column_tiles, "tile_columns": tile_columns, **shape}
    return Geometry(ceil_div(rows, tile_rows) * column_tiles, fields)


def _cpu_tile(rows: int, columns: int, items: int, lanes: int, strided: bool) -> tuple[int, int]:
    if strided:
        height, width = tuning.STRIDED_TILE
        return height, width * max(1, height // rows)
    share = ceil_div(rows * columns, items)
    return max(1, share // columns), ceil_div(min(share, columns), lanes) * lanes


def _threads_across(rows: int, columns: int, lanes: int, strided: bool, target: Target) -> int:
    """Threads along the last axis: as many as waste few lanes, and leave no rows of the group idle."""
    threads = min(target.group_size, power_of_two_above(ceil_div(columns, lanes)))
    fewest = min(threads, max(tuning.GPU_STRIDED_WIDTH, target.group_size // power_of_two_above(rows)))
    while threads > fewest and (strided or -columns % (threads * lanes) > columns // 8):
        threads //= 2
    return threads


def _threads_along(grid: Scope, arrangement: Arrangement, target: Target) -> int:
    """Threads that share a row."""
    vectors = ceil_div(max(min(loop.axes[-1].extent, loop.trips) for loop in grid.children), arrangement.lanes)
    if arrangement.resident:
        return power_of_two_above(vectors)
    to_fill = ceil_div(target.compute_units * tuning.GPU_THREADS_PER_UNIT, grid.size)
    wanted = max(ceil_div(vectors, tuning.GPU_ROW_STEPS), min(vectors, max(to_fill, tuning.GPU_STRIDED_WIDTH)))
    return min(target.group_size, power_of_two_above(wanted))


def _fill_gpu(grid: Scope, busy: int, together: int, target: Target) -> None:
    """`busy` threads have work, and a row's threads take `together` elements at a time."""
    steps = sum(child.steps for child in grid.children) // together
    room = target.compute_units * tuning.GPU_THREADS_PER_UNIT // busy
    if room >= tuning.GPU_IDLE_SHARE and steps > tuning.GPU_SERIAL_STEPS:
        _spread(grid, min(4 * room, 4 * steps // tuning.GPU_SERIAL_STEPS), together)


def _fill_cpu(grid: Scope, pieces: int, items: int, lanes: int, target: Target) -> None:
    if target.compute_units > 1 and pieces < items // 4:
        _spread(grid, ceil_div(items, pieces), lanes)


def _spread(grid: Scope, chunks: int, multiple: int) -> None:
    """Give the work of each row to several work-items, if its loops allow."""
    if not grid.children:
        return
    longest = max(grid.children, key=lambda child: child.steps)
    length = ceil_div(longest.size, chunks * multiple) * multiple
    if longest.reductions and not longest.chunk and 1 < length < longest.size:
        raise MustSplit(longest.reduced_nodes(), length)
    # Whichever reductions tie the longest loop to its row then get a kernel of their own.
    ties = longest.children if longest.reductions else grid.children
    if nodes := [node for scope in ties for node in scope.reduced_nodes()]:
        raise MustStore(*nodes)
