"""Plans the kernels of a stable sort along the last axis. The length of a row decides among three ways."""

from collections.abc import Mapping

import numpy as np

from ..codegen.templates import fill
from ..dtypes import INT32, position_dtype
from ..layout import ceil_div
from ..schedule.steps import Operand
from .routine import Workspace

TINY_ROW = 64  # up to here, comparing every pair beats a radix sort
SHORT_ROW_ITEMS = 16  # elements that a thread holds where a group sorts whole rows
LONG_ROW_ITEMS = 24  # and where it moves a tile of a row; more make longer runs to write, and take more registers
CHUNK_TILES = 8  # that one group counts, where there are enough to keep the device busy
GROUPS_PER_UNIT = 8
TABLE_WIDTH = 8  # digits whose counts a group sums at least, so that it reads whole sectors
VOTES_IN_FOUR = 2  # on NVIDIA; votes load the arithmetic units, and the other way loads local memory

_DIGIT_BITS = 8
_DIGITS = 1 << _DIGIT_BITS
_TEAM = 32
# Local memory that the kernels need beside a tile.
_BYTES_PER_GROUP, _BYTES_PER_THREAD = 3072, 40
_SECONDS_PER_ELEMENT = 5e-9


class DeviceSort:
    """`output` gets the sorted elements of each row or, `with_positions`, where in the row they were."""

    def __init__(self, work: Workspace, source: Operand, output: Operand, with_positions: bool) -> None:
        dtype = source.dtype
        self.work = work
        self.with_positions = with_positions
        self.bits = np.dtype(f"u{dtype.itemsize}")
        self.source = source._replace(dtype=self.bits)
        self.output = output if with_positions else output._replace(dtype=self.bits)
        self.size, self.length = source.layout.size, source.layout.shape[-1]
        self.position = position_dtype(self.length)
        self.group_size = min(max(work.target.group_size, _TEAM), _DIGITS)
        room = (work.target.local_bytes - _BYTES_PER_GROUP) // self.group_size - _BYTES_PER_THREAD
        most_items = max(1, room // max(dtype.itemsize, self.position.itemsize))
        self.is_short = self.length <= min(SHORT_ROW_ITEMS, most_items) * self.group_size
        items = min(SHORT_ROW_ITEMS if self.is_short else LONG_ROW_ITEMS, most_items)
        self.tile = items * self.group_size
        self.keys_source = fill(
            "routines/sort/keys",
            position=f"u{self.position}",
            with_positions=int(with_positions),
            items=items,
            digits=_DIGITS,
            signed=int(dtype.kind in "if"),
            infinity=hex(np.array(np.inf, dtype).view(self.bits).item()) if dtype.kind == "f" else 0,
        )

    def plan(self) -> None:
        if self.length <= min(TINY_ROW, self.group_size):
            self._within_groups("tiny_rows", self.group_size // self.length)
        elif self.is_short:
            self._within_groups("short_rows", min(self.tile // self.length, _DIGITS))
        else:
            self._across_groups()

    def _within_groups(self, template: str, rows_per_group: int) -> None:
        span = rows_per_group * self.length
        fields = {"size": self.size, "length": self.length, "span": span}
        self._launch(template, {"source": self.source}, {"result": self.output}, ceil_div(self.size, span), fields)

    def _across_groups(self) -> None:
        """A pass for each byte of the keys, lowest first."""
        work, rows = self.work, self.size // self.length
        tiles = ceil_div(self.length, self.tile)
        chunk_tiles = max(1, min(rows * tiles // (work.target.compute_units * GROUPS_PER_UNIT), CHUNK_TILES))
        chunks = ceil_div(tiles, chunk_tiles)
        sizes = {"length": self.length, "tiles": tiles, "chunk_tiles": chunk_tiles, "chunks": chunks}
        counts = {
            "table": work.scratch((rows, chunks + 1, _DIGITS), self.position),
            "in_chunk": work.scratch((rows, tiles, _DIGITS), INT32),
        }

        # Passes alternate between two buffers, such that the last one writes the first.
        results = [self.output, work.scratch((self.size,), self.output.dtype)]
        elements = [work.scratch((self.size,), self.bits) for _ in results] if self.with_positions else results
        source = self.source
        for number in range(self.bits.itemsize):
            turn = (self.bits.itemsize - 1 - number) % 2
            fields = sizes | {"shift": number * _DIGIT_BITS}
            self._launch("count_digits", {"source": source}, counts, rows * chunks, fields)
            self._sum_counts(counts["table"], rows, chunks)
            reads, writes = {"source": source, **counts}, {"moved": elements[turn]}
            if self.with_positions:
                reads["positions"], writes["moved_positions"] = results[1 - turn], results[turn]
            self._launch("distribute", reads, writes, rows * tiles, fields)
            source = elements[turn]

    def _sum_counts(self, table: Operand, rows: int, chunks: int) -> None:
        width = max(self.group_size >> (chunks // 16).bit_length(), TABLE_WIDTH)
        self.work.launch(
            "sort/sum_counts",
            self.position,
            reads={},
            writes={"table": table},
            groups=rows * _DIGITS // width,
            seconds=table.layout.size * _SECONDS_PER_ELEMENT,
            fields={"chunks": chunks, "width": width},
            group_size=self.group_size,
            digits=_DIGITS,
        )

    def _launch(
        self,
        template: str,
        reads: Mapping[str, Operand],
        writes: Mapping[str, Operand],
        groups: int,
        fields: Mapping[str, int],
    ) -> None:
        self.work.launch(
            f"sort/{template}",
            self.bits,
            reads=reads,
            writes=writes,
            groups=groups,
            seconds=self.size * _SECONDS_PER_ELEMENT,
            fields=fields,
            group_size=self.group_size,
            keys=self.keys_source,
            tile=fill("routines/sort/tile", nvidia=int(self.work.target.nvidia), votes=VOTES_IN_FOUR),
        )
