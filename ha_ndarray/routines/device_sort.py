"""Plans the kernels of a stable sort along the last axis. The length of a row decides among three ways."""

from collections.abc import Mapping

import numpy as np

from ..codegen.templates import fill
from ..dtypes import position_dtype
from ..schedule.geometry import ceil_div
from ..schedule.steps import Operand
from .routine import Workspace

TINY_ROW = 64  # up to here, comparing every pair beats a radix sort
BYTES_PER_THREAD = 64  # of a tile
CHUNK_TILES = 4  # that one group moves in a radix pass, where there are enough to keep the device busy
GROUPS_PER_UNIT = 8
TABLE_WIDTH = 8  # digits whose counts a group sums at least, so that it reads whole sectors
VARIANT = 1

_DIGIT_BITS = 8
_DIGITS = 1 << _DIGIT_BITS
_TEAM = 32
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
        items = BYTES_PER_THREAD // max(dtype.itemsize, self.position.itemsize)
        self.tile = items * self.group_size
        self.fragments = {
            "keys": fill(
                "routines/sort/keys",
                position=self.position,
                with_positions=int(with_positions),
                items=items,
                signed=int(dtype.kind in "if"),
                infinity=hex(np.array(np.inf, dtype).view(self.bits).item()) if dtype.kind == "f" else 0,
            ),
            "tile": fill("routines/sort/tile", nvidia=int(work.target.nvidia) * VARIANT),
        }

    def plan(self) -> None:
        if self.length <= min(TINY_ROW, self.group_size):
            self._within_groups("tiny_rows", self.group_size // self.length)
        elif self.length <= self.tile:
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
        tiles_per_group = self.size // (self.tile * work.target.compute_units * GROUPS_PER_UNIT)
        span = self.tile * max(1, min(tiles_per_group, CHUNK_TILES))
        chunks = ceil_div(self.length, span)
        table = work.scratch((rows, chunks + 1, _DIGITS), self.position)

        # Passes alternate between two buffers, such that the last one writes the first.
        results = [self.output, work.scratch((self.size,), self.output.dtype)]
        elements = [work.scratch((self.size,), self.bits) for _ in results] if self.with_positions else results
        source = self.source
        for number in range(self.bits.itemsize):
            turn = (self.bits.itemsize - 1 - number) % 2
            fields = {"length": self.length, "span": span, "chunks": chunks, "shift": number * _DIGIT_BITS}
            self._launch("count_digits", {"source": source}, {"table": table}, rows * chunks, fields)
            self._sum_counts(table, rows, chunks)
            reads, writes = {"source": source, "table": table}, {"moved": elements[turn]}
            if self.with_positions:
                reads["positions"], writes["moved_positions"] = results[1 - turn], results[turn]
            self._launch("distribute", reads, writes, rows * chunks, fields)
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
            keys=self.fragments["keys"],
            tile=self.fragments["tile"],
        )
