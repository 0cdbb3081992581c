"""Stride arithmetic. A layout places an array's elements within the C-order elements of another."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

type Shape = tuple[int, ...]

_OVERLAP_SEARCH_STEPS: Any = 1000

# For hot paths: `new_tuple(Layout, fields)` takes half the time of `Layout(*fields)`.
new_tuple: Any = tuple.__new__


class Layout(NamedTuple):
    shape: Shape
    strides: Shape  # in elements
    offset: int = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def ceil_div(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)


def rounded_up(count: int, bits: int) -> int:
    """The least number from `count` up whose digits are zero after the first `bits` binary ones."""
    step = 1 << max(0, count.bit_length() - bits)
    return ceil_div(count, step) * step


def power_of_two_above(count: int) -> int:
    return 1 << max(count - 1, 0).bit_length()


@lru_cache(maxsize=4096)
def contiguous(shape: Shape) -> Layout:
    strides, stride = [], 1
    for extent in reversed(shape):
        strides.append(stride)
        stride *= max(extent, 1)
    return Layout(shape, tuple(reversed(strides)))


def collapsed(layout: Layout) -> Layout:
    """The same elements in the same order, on the fewest axes."""
    shape: list[int] = []
    strides: list[int] = []
    for extent, stride in zip(layout.shape, layout.strides, strict=True):
        if extent == 1:
            continue
        if shape and strides[-1] == stride * extent:
            shape[-1] *= extent
            strides[-1] = stride
        else:
            shape.append(extent)
            strides.append(stride)
    return Layout(tuple(shape), tuple(strides), layout.offset)


def is_contiguous(layout: Layout) -> bool:
    return _is_contiguous(layout.shape, layout.strides)


@lru_cache(maxsize=4096)
def _is_contiguous(shape: Shape, strides: Shape) -> bool:
    return 0 in shape or collapsed(Layout(shape, strides)).strides in ((), (1,))


def is_permutation(extents: Iterable[int], strides: Iterable[int], size: int) -> bool:
    """Whether these axes visit each of `size` elements exactly once."""
    covered = 1
    for stride, extent in sorted(zip(map(abs, strides), extents, strict=True)):
        if stride != covered:
            return False
        covered *= extent
    return covered == size


def permuted(layout: Layout, axes: Sequence[int]) -> Layout:
    shape, strides, offset = layout
    return new_tuple(Layout, (tuple([shape[axis] for axis in axes]), tuple([strides[axis] for axis in axes]), offset))


@lru_cache(maxsize=4096)
def broadcast(layout: Layout, shape: Shape) -> Layout:
    added = len(shape) - len(layout.shape)
    if added < 0 or any(old not in (1, new) for old, new in zip(layout.shape, shape[added:], strict=True)):
        raise ValueError(f"could not broadcast input array from shape {layout.shape} into shape {shape}")
    kept = (0 if extent == 1 else stride for extent, stride in zip(*layout[:2], strict=True))
    return Layout(shape, (*(0,) * added, *kept), layout.offset)


def reshaped(layout: Layout, shape: Shape) -> Layout | None:
    """`layout` under a new shape of the same size, or None where that takes a copy."""
    flat = contiguous(shape)
    return flat if 0 in shape else composed(layout, flat)


def composed(inner: Layout, outer: Layout) -> Layout | None:
    """The layout of `outer` taken of the array that `inner` places, or None if strides cannot express it."""
    inner = collapsed(inner)
    if len(inner.shape) < 2:
        scale = inner.strides[0] if inner.shape else 1
        return Layout(outer.shape, tuple([s * scale for s in outer.strides]), inner.offset + outer.offset * scale)
    start = _coordinates(outer.offset, inner.shape)
    lowest, highest = list(start), list(start)
    strides = []
    for extent, stride in zip(outer.shape, outer.strides, strict=True):
        step = _step(inner.shape, outer.offset, stride if extent > 1 else 0)
        for axis, move in enumerate(step):
            (highest if move > 0 else lowest)[axis] += move * (extent - 1)
        strides.append(_dot(step, inner.strides))
    if min(lowest) < 0 or any(reach >= extent for reach, extent in zip(highest, inner.shape, strict=True)):
        return None
    return Layout(outer.shape, tuple(strides), inner.offset + _dot(start, inner.strides))


def wrap_period(inner: Layout, outer: Layout) -> tuple[int, int] | None:
    """An extent of `outer`, and a factor of it after which that axis wraps around an axis of `inner`."""
    shape = collapsed(inner).shape
    start = _coordinates(outer.offset, shape)
    for extent, stride in zip(outer.shape, outer.strides, strict=True):
        moves = zip(start, _step(shape, outer.offset, stride), shape, strict=True)
        periods = [(size - 1 - at if move > 0 else at) // abs(move) + 1 for at, move, size in moves if move]
        period = min(periods, default=extent)
        if 1 < period < extent and extent % period == 0:
            return extent, period
    return None


def span(layout: Layout) -> tuple[int, int]:
    """The lowest position in a non-empty layout, and one past the highest."""
    low = high = layout.offset
    for extent, stride in zip(layout.shape, layout.strides, strict=True):
        if stride < 0:
            low += (extent - 1) * stride
        else:
            high += (extent - 1) * stride
    return low, high + 1


def may_overlap(first: Layout, second: Layout) -> bool:
    """False only if the two certainly share no element."""
    return _may_overlap(first[:2], second[:2], second.offset - first.offset)


@lru_cache(maxsize=4096)
def _may_overlap(first: tuple[Shape, Shape], second: tuple[Shape, Shape], distance: int) -> bool:
    if 0 in first[0] or 0 in second[0]:
        return False
    (low, high), (other_low, other_high) = span(Layout(*first)), span(Layout(*second, distance))
    if high <= other_low or other_high <= low:
        return False
    # NumPy's solver looks at addresses only, so these phantom arrays are never read.
    strided = np.lib.stride_tricks.as_strided
    anchor = strided(np.empty(1, np.int8), (2,), (distance,))
    return np.may_share_memory(strided(anchor, *first), strided(anchor[1:], *second), _OVERLAP_SEARCH_STEPS)


def _coordinates(position: int, shape: Shape) -> list[int]:
    coordinates = []
    for extent in shape[:0:-1]:
        position, coordinate = divmod(position, extent)
        coordinates.append(coordinate)
    return [position, *reversed(coordinates)]


def _step(shape: Shape, position: int, stride: int) -> list[int]:
    before, after = _coordinates(position, shape), _coordinates(position + stride, shape)
    return [new - old for old, new in zip(before, after, strict=True)]


def _dot(coordinates: Sequence[int], strides: Shape) -> int:
    return sum(coordinate * stride for coordinate, stride in zip(coordinates, strides, strict=True))
