"""Frames: all that describes an array but its memory and its offset, worked out once and shared."""

import math
from functools import cache, lru_cache
from typing import Any

from .. import dtypes, ops
from ..dtypes import DType
from ..graph import MAX_RANK, Spec, spec_of
from ..layout import Shape, contiguous
from ..runtime.arena import slot_size
from ..tape import instructions, rows

_INTERNED = 16384
_INDEX_LIMIT = 2**31  # the tape kernel counts elements in 32 bits


class Element:
    """A dtype on a device. Interned by `element_of`."""

    __slots__ = ("device", "dtype", "itemsize", "limit", "scalar")

    def __init__(self, dtype: DType, device: Any) -> None:
        self.dtype = dtype
        self.device = device
        self.itemsize = dtype.itemsize
        self.limit: int = device.target.tape_elements if dtype in instructions.DTYPES else 0
        self.scalar = whole_frame(self, ())


element_of = cache(Element)


class Frame:
    """Equal frames are mostly the same object. That only speeds up checks, which have a slower way for the others."""

    __slots__ = (
        "device",
        "dtype",
        "element",
        "extents",
        "geometry",
        "ndim",
        "origin",
        "part",
        "result",
        "ring",
        "shape",
        "size",
        "stored",
        "strides",
        "successors",
        "view_form",
        "writeable",
    )

    def __init__(self, stored: Element, shape: Shape, strides: Shape, writeable: bool, part: ops.Op | None) -> None:
        self.stored = stored
        self.shape = self.extents = shape  # what stands in for a frame has no `extents`
        self.ndim = len(shape)
        self.strides = strides
        self.writeable = writeable
        self.part = part  # `ops.real`, `ops.imag` or one of `ops.BITS_AS`, for a view in another dtype
        self.device = stored.device
        self.dtype: DType = part.rule(stored.dtype)[-1] if part else stored.dtype
        self.size = size = math.prod(shape)
        self.successors: dict[Any, Frame] = {}
        self.view_form: Any = None  # for `cells.read`
        self.ring: Any = None  # for `rings.fresh`
        fits = stored.limit and size and not part and len(shape) <= rows.RANK and size < _INDEX_LIMIT
        fits = fits and sum(map(abs, map(int.__mul__, shape, strides))) < _INDEX_LIMIT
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

    def successor(self, key: Any, frame: "Frame") -> "Frame":
        """Remember what indexing or broadcasting makes of this frame."""
        if not self.successors:
            _with_successors.append(self)
        _Counts.successors += 1
        self.successors[key] = frame
        if _Counts.successors > 2 * _INTERNED:
            _Counts.successors = 0
            while _with_successors:
                _with_successors.pop().successors.clear()
        return frame

    def with_axes(self, key: Any, axis: int, extents: Shape, strides: Shape | None = None, removed: int = 1) -> "Frame":
        """The successor in which other axes take the place of one, or of none. By default the strides stay."""
        shape = self.shape[:axis] + extents + self.shape[axis + removed :]
        if len(shape) > MAX_RANK:
            raise IndexError
        strides = self.strides if strides is None else self.strides[:axis] + strides + self.strides[axis + removed :]
        return self.successor(key, frame_of(self.stored, shape, strides, self.writeable, self.part))


class _Counts:
    successors = 0


_with_successors: list[Frame] = []
frame_of = lru_cache(_INTERNED)(Frame)


def whole_frame(element: Element, shape: Shape) -> Frame:
    """That of an array which owns its elements."""
    return frame_of(element, shape, contiguous(shape).strides, True, None)


def frame_of_spec(spec: Spec) -> Frame:
    if spec.frame is None:
        spec.frame = whole_frame(element_of(dtypes.normalize(spec.dtype), spec.device), spec.shape)
    return spec.frame
