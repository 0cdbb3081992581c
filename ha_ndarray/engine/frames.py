"""Frames: all that describes an array but its memory and its offset, worked out once and shared."""

import math
from functools import cache, lru_cache
from typing import Any

from .. import dtypes, ops
from ..dtypes import DType
from ..graph import Spec, spec_of
from ..layout import Shape, contiguous
from ..runtime.arena import slot_size
from ..tape import instructions, rows

_INTERNED = 16384
_INDEX_LIMIT = 2**31  # the tape kernel counts elements in 32 bits


class Element:
    """A dtype on a device. Interned by `element_of`."""

    __slots__ = ("copying", "device", "dtype", "itemsize", "limit", "scalar")

    def __init__(self, dtype: DType, device: Any) -> None:
        self.dtype = dtype
        self.device = device
        self.itemsize = dtype.itemsize
        self.limit: int = device.target.tape_elements if dtype in instructions.DTYPES else 0
        self.copying: Any = None  # for `statements.indexing`
        self.scalar = whole_frame(self, ())


element_of = cache(Element)


class Frame:
    """Equal frames are mostly the same object. That only speeds up checks, which have a slower way for the others."""

    __slots__ = (
        "cursor",
        "device",
        "dtype",
        "element",
        "geometry",
        "ndim",
        "origin",
        "part",
        "result",
        "ring",
        "shape",
        "size",
        "spacing",
        "stored",
        "strides",
        "successors",
        "view_form",
        "writeable",
    )

    def __init__(self, stored: Element, shape: Shape, strides: Shape, writeable: bool, part: ops.Op | None) -> None:
        self.stored = stored
        self.shape = shape
        self.ndim = len(shape)
        self.strides = strides
        self.writeable = writeable
        self.part = part  # `ops.real`, `ops.imag` or one of `ops.BITS_AS`, for a view in another dtype
        self.device = stored.device
        self.dtype: DType = part.rule(stored.dtype)[-1] if part else stored.dtype
        self.size = size = math.prod(shape)
        self.successors: dict[Any, Frame] = {}
        self.spacing = math.gcd(*strides) or 1  # its elements are multiples of this apart
        self.cursor: Any = None  # for `statements.cursors`
        self.view_form: Any = None  # for `cells.read`
        self.ring: Any = None  # for `rings.fresh`
        fits = stored.limit and size and not part and len(shape) <= rows.RANK and size < _INDEX_LIMIT
        fits = fits and sum(map(abs, map(int.__mul__, shape, strides, strict=True))) < _INDEX_LIMIT
        # Empty if no row can describe it.
        self.geometry = rows.geometry(stored.itemsize, shape, strides) if fits else b""
        self.origin = rows.place(self.geometry, 0)
        # Both are None unless elementwise work on it goes on the tape. `result` is that of such work.
        self.element = stored if fits and size <= stored.limit else None
        self.result: Any = None
        if self.element:
            plain = writeable and strides == contiguous(shape).strides
            self.result = self if plain else whole_frame(stored, shape)

    @property
    def spec(self) -> Spec:
        return spec_of(self.shape, self.stored.dtype, self.device)

    @property
    def slot_size(self) -> int:
        return slot_size(self.size * self.stored.itemsize)

    def transposed(self) -> Frame:
        return self.successors.get("T") or self.successor(
            "T", frame_of(self.stored, self.shape[::-1], self.strides[::-1], self.writeable, self.part)
        )

    def successor(self, key: Any, value: Any) -> Any:
        """Remember what a cast or a broadcast makes of this frame."""
        self.count_successor()
        self.successors[key] = value
        return value

    def count_successor(self) -> None:
        """Frames that lead to others would keep them all, so now and then they all forget."""
        _with_successors.append(self)
        if len(_with_successors) > 2 * _INTERNED:
            for frame in _with_successors[:]:
                frame.cursor, frame.successors = None, {}
            _with_successors[:] = [self]


_with_successors: list[Frame] = []
frame_of = lru_cache(_INTERNED)(Frame)


def whole_frame(element: Element, shape: Shape) -> Frame:
    """That of an array which owns its elements."""
    return frame_of(element, shape, contiguous(shape).strides, True, None)


def frame_of_spec(spec: Spec) -> Frame:
    if spec.frame is None:
        spec.frame = whole_frame(element_of(dtypes.normalize(spec.dtype), spec.device), spec.shape)
    return spec.frame
