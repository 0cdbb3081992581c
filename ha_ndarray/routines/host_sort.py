"""Sorts along the last axis with NumPy's vectorised quicksort, on several threads and stably."""

import platform
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..threads import spread, spread_along

ELEMENTS_PER_THREAD = 1 << 17
BLOCK = 1 << 16  # elements that stay in cache from one NumPy call to the next
PACKED_SIZE = 2048  # from this many elements, and this long a row, packed keys beat NumPy's stable argsort
PACKED_ROW = 8
SELECTED_ROW = 2048  # shorter rows, or more ranks, are sooner sorted than partitioned
SELECTED_RANKS = 8

# Elsewhere NumPy's partition is not vectorised, and takes longer than its sort.
_QUICK_PARTITION = platform.machine().lower() in ("x86_64", "amd64")

type _Block = tuple[slice, slice]


def sort(cores: int, stable: bool, source: np.ndarray, result: np.ndarray) -> None:
    source, result, threads = _as_rows(source), _as_rows(result), _threads(cores, source)
    stable = stable and source.dtype.kind == "f"
    lowest_integer = -1 << (8 * source.itemsize - 1)

    def copy(block: _Block) -> bool:
        """Also tells whether there is a -0.0 to look after."""
        result[block] = source[block]
        return stable and result[block].view(f"i{source.itemsize}").min() == lowest_integer

    negative_zeros = any(spread(copy, _blocks(source), threads))
    _sort_in_place(result, threads)
    # Among equal elements, only these can be told apart.
    if negative_zeros:
        _restore(lambda values: values == 0, source, result, threads)
    if stable and np.isnan(result[:, -1]).any():
        _restore(np.isnan, source, result, threads)


def _restore(test: Callable[[np.ndarray], np.ndarray], source: np.ndarray, result: np.ndarray, threads: int) -> None:
    """Put the elements that pass the test back in their first order."""
    found = spread(lambda block: source[block].compress(test(source[block]).ravel()), _blocks(source), threads)
    result[test(result)] = np.concatenate(found)


def partition(cores: int, ranks: Sequence[int], source: np.ndarray, result: np.ndarray) -> None:
    source, result, threads = _as_rows(source), _as_rows(result), _threads(cores, source)
    spread(lambda block: np.copyto(result[block], source[block]), _blocks(source), threads)
    _partition_in_place(result, ranks, threads)


def is_worth_selecting(ranks: Sequence[int], length: int) -> bool:
    return length >= SELECTED_ROW and len(ranks) <= SELECTED_RANKS


def _partition_in_place(rows: np.ndarray, ranks: Sequence[int], threads: int) -> None:
    if not (is_worth_selecting(ranks, rows.shape[1]) and _partitions_quickly(rows)):
        _sort_in_place(rows, threads)
    else:
        spread(partial(_select, ranks), np.array_split(rows, min(threads, len(rows))), threads)


def _select(ranks: Sequence[int], rows: np.ndarray) -> None:
    """One rank at a time: given several, NumPy takes a way that is ten times slower."""
    if ranks:
        rank = min(ranks, key=lambda each: abs(2 * each - rows.shape[1]))
        rows.partition(rank)
        _select([each for each in ranks if each < rank], rows[:, :rank])
        _select([each - rank - 1 for each in ranks if each > rank], rows[:, rank + 1 :])


def argsort(cores: int, ranks: Sequence[int] | None, source: np.ndarray, result: np.ndarray) -> None:
    """Sorts integers that have an element's key in their high bits and its position in the low ones.

    With `ranks`, the order need only be a partition.
    """
    source, result, threads = _as_rows(source), _as_rows(result), _threads(cores, source)
    length = source.shape[1]

    def select() -> None:
        spread_along(0, lambda rows, into: np.copyto(into, rows.argpartition(ranks)), (source, result), threads)

    if source.dtype.kind == "c":
        return select()
    if source.size < PACKED_SIZE or length < PACKED_ROW or source.itemsize == 1:
        spread_along(0, lambda rows, into: np.copyto(into, rows.argsort(kind="stable")), (source, result), threads)
        return
    if all(np.less_equal(*_neighbours(source, block)).all() for block in _blocks(source)):
        result[...] = np.arange(length, dtype=result.dtype)
        return
    ends = (-np.inf, np.nan) if source.dtype.kind == "f" else (source.min(), source.max())
    low, high = _keys(np.array(ends, source.dtype)).tolist()
    position_bits = (length - 1).bit_length()
    excess = (high - low).bit_length() + position_bits - 64
    if excess > 0 and ranks and len(ranks) == 1:  # keys that do not fit would take a whole sort
        return select()
    packed = np.empty(source.shape, np.uint32 if excess <= -32 else np.uint64)

    def pack(block: _Block) -> None:
        keys = (_keys(source[block]) - np.int64(low)).view(np.uint64)
        if excess > 0:
            keys >>= excess
        keys <<= position_bits
        np.bitwise_or(keys, np.arange(*block[1].indices(length), dtype=np.uint64), packed[block], casting="unsafe")

    def unpack(block: _Block) -> None:
        np.bitwise_and(packed[block], (1 << position_bits) - 1, result[block], casting="unsafe")

    spread(pack, _blocks(source), threads)
    if ranks is None or excess > 0:
        _sort_in_place(packed, threads)
    else:
        _partition_in_place(packed, ranks, threads)
    spread(unpack, _blocks(source), threads)
    if excess > 0:
        _settle_ties(source, packed, position_bits, result, threads)


def _keys(values: np.ndarray) -> np.ndarray:
    """Integers in the order of the values, which fit in int64. Both zeros have one key, as have all NaNs."""
    if values.dtype.kind != "f":
        return values.view(np.int64) ^ (-1 << 63) if values.dtype == np.uint64 else values
    bits, width = values.view(f"i{values.itemsize}"), 8 * values.itemsize
    infinity = np.array(np.inf, values.dtype).view(bits.dtype)
    keys, signs = bits & ((1 << (width - 1)) - 1), bits >> (width - 1)
    nans = keys > infinity
    keys ^= signs
    keys -= signs
    keys[nans] = infinity + 1
    return keys


def _settle_ties(source: np.ndarray, packed: np.ndarray, position_bits: int, order: np.ndarray, threads: int) -> None:
    """Mend the order among neighbours whose keys differ only in the low bits that did not fit."""
    tied = np.zeros(source.shape, bool)

    def mark(block: _Block) -> None:
        same = np.bitwise_xor(*_neighbours(packed, block)) < 1 << position_bits
        # Neighbouring blocks share a column, so neither may write False.
        for side in _neighbours(tied, block):
            side[same] = True

    spread(mark, _blocks(source), threads)
    places = np.flatnonzero(tied)
    positions = order.take(places)
    starts = places - places % source.shape[1] if len(source) > 1 else np.zeros(1, np.intp)
    values = source.take(starts + positions)
    # These are nearly in order, which NumPy's stable sort is quick to find.
    mended = np.lexsort((values, starts)) if len(source) > 1 else values.argsort(kind="stable")
    order.put(places, positions[mended])


def _sort_in_place(rows: np.ndarray, threads: int) -> None:
    """With fewer rows than threads, first partitions the rows into halves that can be sorted apart."""
    parts = np.array_split(rows, min(threads, len(rows))) if threads > 1 else [rows]
    while 2 * len(parts) <= threads and _partitions_quickly(rows):
        parts = [half for halves in spread(_halves, parts, threads) for half in halves]
    # For single bytes, "stable" is a counting sort.
    spread(lambda part: part.sort(kind="stable" if rows.itemsize == 1 else None), parts, threads)


def _halves(rows: np.ndarray) -> list[np.ndarray]:
    middle = rows.shape[1] // 2
    rows.partition(middle)
    return [rows[:, :middle], rows[:, middle:]]


def _partitions_quickly(values: np.ndarray) -> bool:
    return values.dtype.kind == "c" or (_QUICK_PARTITION and values.itemsize >= 4)


def _as_rows(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1, values.shape[-1])


def _threads(cores: int, values: np.ndarray) -> int:
    return max(1, min(cores, values.size // ELEMENTS_PER_THREAD))


def _blocks(rows: np.ndarray) -> list[_Block]:
    count, length = rows.shape
    height = max(1, BLOCK // length)
    return [
        (slice(top, top + height), slice(left, left + BLOCK))
        for top in range(0, count, height)
        for left in range(0, length, BLOCK)
    ]


def _neighbours(rows: np.ndarray, block: _Block) -> tuple[np.ndarray, np.ndarray]:
    """The block's elements that have a next one in their row, and those next ones."""
    wider = rows[block[0], block[1].start : block[1].stop + 1]
    return wider[:, :-1], wider[:, 1:]
