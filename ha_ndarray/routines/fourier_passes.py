"""Cuts a Fourier transform into passes that fit a group, and tabulates the factors that they multiply by."""

import math
import os
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ..dtypes import DType
from ..layout import ceil_div, power_of_two_above
from ..target import Target
from ..threads import spread

ITEMS = 16  # points that a thread holds
RADICES = (16, 8, 4, 2, 3, 5, 7, 11, 13)  # a length with any other prime factor takes Bluestein's convolution
SECTOR_BYTES = 32  # the shortest run of a strided access that wastes no bandwidth
FEWEST_THREADS = 32
ROW_THREADS = 128  # for rows that keep them all busy; small groups overlap their waits better

_BANKS = 16
_PIECE = 1 << 16
_MOST_THREADS = 8


class Pass(NamedTuple):
    length: int
    span: int  # the product of the earlier passes' lengths

    @property
    def radices(self) -> list[int]:
        return _factors(self.length, RADICES) or [1]

    @property
    def team(self) -> int:
        """The threads that hold one column in every stage."""
        return max(ceil_div(self.length, ITEMS // radix * radix) for radix in self.radices)

    def pitch(self, threads: int, along: bool) -> int:
        """The distance between columns in local memory at which neighbouring threads use different banks."""
        padded, width = self.length + self.length // _BANKS, threads // self.team
        if along:
            return padded
        return padded | 1 if width >= _BANKS else padded + (_BANKS // width - padded) % _BANKS


class Recipe(NamedTuple):
    points: int
    total: int  # the length that is transformed; more than `points` for a convolution
    passes: tuple[Pass, ...]
    threads: int
    paired: bool = False  # each point is two neighbours of a real signal

    def sections(self) -> dict[object, int]:
        """Where each part of the table starts."""
        sizes: dict[object, int] = {"scales": 4}
        for each in self.passes:
            radix = each.radices[0]
            sizes["stages", each] = each.length
            sizes["merge", each] = (each.length // radix + radix) * each.span
        if self.paired:
            sizes["halves"] = self.points
        if self.total > self.points:
            sizes |= {"chirp": self.points + 1, "unchirp": self.points + 1, "filter": self.total + 1}
        return dict(zip([*sizes, "end"], np.cumsum([0, *sizes.values()]).tolist(), strict=True))

    def tabulate(self, table: np.ndarray) -> None:
        """Fill the table, which may stop before the filter. In double precision, so each entry is rounded once."""
        starts = self.sections()
        table[: starts.get("chirp")] = 0

        def put(start: int, values: np.ndarray) -> None:
            table[start : start + values.size] = values.ravel()

        samples = self.points * (1 + self.paired)
        put(starts["scales"], 1 / np.array([1, math.sqrt(samples), samples, self.total]))
        if self.paired:
            put(starts["halves"], roots(np.arange(self.points), samples))
        for each in self.passes:
            span = 1
            for radix in each.radices:
                powers = np.outer(np.arange(1, radix), np.arange(span))
                put(starts["stages", each] + span, roots(powers, span * radix))
                span *= radix
            rows = each.length // each.radices[0]
            factors = np.array([*range(rows), *range(0, each.length, rows)])
            merge = table[starts["merge", each] :][: len(factors) * each.span].reshape(-1, each.span)
            _put_roots(merge, partial(np.outer, factors), each.span * each.length)
        if self.total > self.points:
            chirp, unchirp = table[starts["chirp"] : starts["filter"]].reshape(2, -1)
            half = self.points // 2 + 1
            _put_roots(chirp[:half], np.square, 2 * self.points)
            np.multiply(chirp[self.points - half :: -1], (-1) ** self.points, out=chirp[half:])
            np.conjugate(chirp, out=unchirp)
            if len(table) > starts["filter"]:
                exact = roots(np.arange(self.points) ** 2, 2 * self.points)
                wrapped = np.concatenate([exact, np.zeros(self.total - 2 * self.points + 1), exact[:0:-1]])
                put(starts["filter"], np.fft.fft(wrapped, norm="forward"))
                table[-1] = 0


def roots(powers: np.ndarray, order: int) -> np.ndarray:
    """exp(-2 pi i powers / order). Whole quarter turns are taken out in integers, which keeps the last bits."""
    quarters, rest = np.divmod(4 * (powers % order) + order // 2, order)
    return np.exp(-0.5j * np.pi * ((rest - order // 2) / order)) * np.array([1, -1j, -1, 1j])[quarters % 4]


def _put_roots(out: np.ndarray, powers: Callable[[np.ndarray], np.ndarray], order: int) -> None:
    """`powers` takes positions along the last axis. Pieces stay in the cache, and are shared among threads."""
    length = out.shape[-1]
    step = ceil_div(_PIECE * length, out.size)

    def put(start: int) -> None:
        out[..., start : start + step] = roots(powers(np.arange(start, min(start + step, length))), order)

    spread(put, range(0, length, step), min(os.cpu_count() or 1, _MOST_THREADS))


def capacity(threads: int) -> int:
    """The points of local memory that a group needs, gaps included."""
    return (ITEMS + 1) * threads + max(threads, _BANKS * _BANKS)


@lru_cache(1024)
def recipe(points: int, inner: int, dtype: DType, target: Target) -> Recipe:
    """For a transform whose points are `inner` elements of a complex dtype apart."""
    threads = max(target.group_size, FEWEST_THREADS)
    while threads > FEWEST_THREADS and capacity(threads) * dtype.itemsize > target.local_bytes:
        threads //= 2
    total = points if math.prod(_factors(points, RADICES)) == points else power_of_two_above(2 * points - 1)
    primes = _factors(total, sorted(radix for radix in RADICES if radix == 2 or radix % 2))
    sector = SECTOR_BYTES // dtype.itemsize
    for parts in count(1):
        lengths = [1] * parts
        for prime in reversed(primes):
            lengths[lengths.index(min(lengths))] *= prime
        passes = tuple(Pass(length, math.prod(lengths[:at])) for at, length in enumerate(lengths))
        if max(each.team for each in passes) * (min(inner, sector) if parts == 1 else sector) <= threads:
            break
    if inner == parts == 1 and ROW_THREADS % passes[0].team == 0:
        threads = min(threads, ROW_THREADS)
    return Recipe(points, total, passes, threads)


def _factors(number: int, candidates: Sequence[int]) -> list[int]:
    factors = []
    for candidate in candidates:
        while number % candidate == 0:
            factors.append(candidate)
            number //= candidate
    return factors
