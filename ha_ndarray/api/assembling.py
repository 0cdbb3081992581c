"""Arrays put together from nested lists, or from the items of an index expression."""

from typing import Any

from ..lowering.nodes import WEAK_SCALARS
from ..lowering.operands import device_among
from ..lowering.remembering import remembered
from ..ndarray import Array
from .creation import array, asarray
from .data_types import result_type
from .joining import concatenate
from .matrices import mgrid
from .views import moveaxis, ndim


@remembered
def block(arrays: Any) -> Array:
    """Join nested lists of blocks: the innermost along the last axis, the next along the one before, and so on."""
    depths, blocks = zip(*_blocks(arrays, 0), strict=True)
    if len(set(depths)) > 1:
        raise ValueError("List depths are mismatched")
    rank, device = max(depths[0], *map(ndim, blocks)), device_among(blocks)

    def joined(item: Any, depth: int) -> Array:
        if not depth:
            return array(item, ndmin=rank, device=device)
        return concatenate([joined(each, depth - 1) for each in item], -depth)

    return joined(arrays, depths[0])


def _blocks(item: Any, depth: int) -> list[tuple[int, Any]]:
    if isinstance(item, tuple):
        raise TypeError("block arranges its blocks with lists, not tuples")
    if not isinstance(item, list):
        return [(depth, item)]
    if not item:
        raise ValueError("block's lists cannot be empty")
    return [found for each in item for found in _blocks(each, depth + 1)]


class _Concatenator:
    """Index it with arrays, numbers and ranges to join them. A first item 'axis,ndmin,start' changes how."""

    def __init__(self, axis: int, ndmin: int, start: int) -> None:
        self._settings = [axis, ndmin, start]

    def __getitem__(self, key: Any) -> Array:
        items, settings = list(key) if isinstance(key, tuple) else [key], self._settings
        if items and isinstance(items[0], str):
            directive = items.pop(0)
            if directive in ("r", "c"):
                raise ValueError(f"the directive {directive!r} makes a numpy.matrix, which is not supported")
            given = [int(number) for number in directive.split(",")]
            settings = given + settings[len(given) :]
        axis, ndmin, start = settings
        device = device_among(items)
        parts = [asarray(mgrid[item] if isinstance(item, slice) else item, device=device) for item in items]
        dtype = result_type(
            *[item if type(item) in WEAK_SCALARS else part for item, part in zip(items, parts, strict=True)]
        )
        parts = [
            asarray(item, dtype, device=device) if type(item) in WEAK_SCALARS else part
            for item, part in zip(items, parts, strict=True)
        ]
        return concatenate([_raised(part, ndmin, start) for part in parts], axis, dtype=dtype, casting="unsafe")


def _raised(a: Array, ndmin: int, start: int) -> Array:
    """`a` with at least `ndmin` axes, among which its own begin at `start`."""
    added = ndmin - a.ndim
    if added <= 0:
        return a
    first = start % (added + 1)
    return moveaxis(a[(None,) * added], range(added, ndmin), range(first, first + a.ndim))


r_ = _Concatenator(0, 1, -1)
c_ = _Concatenator(-1, 2, 0)
