"""Copies with elements added or removed."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ..lowering import flat
from ..lowering.operands import as_node
from ..lowering.remembering import remembered
from ..lowering.views import as_shape
from ..ndarray import Array, wrap_new
from .arguments import as_array
from .creation import arange, array, asarray, ones
from .joining import concatenate
from .searching import flatnonzero, where
from .views import along, broadcast_to, moveaxis


def _with_axis(a: Array, axis: int | None) -> tuple[Array, int]:
    return (a.ravel(), 0) if axis is None else (a, normalize_axis_index(axis, a.ndim))


def _is_integer(obj: Any) -> bool:
    return isinstance(obj, int | np.integer) and not isinstance(obj, bool)


@remembered
def delete(arr: Any, obj: Any, axis: int | None = None) -> Array:
    """A copy without the slices that an index, a slice, indices or a mask select. Several wait for the device."""
    a, axis = _with_axis(as_array(arr), axis)
    extent = a.shape[axis]
    if _is_integer(obj):
        if not -extent <= obj < extent:
            raise IndexError(f"index {obj} is out of bounds for axis {axis} with size {extent}")
        return concatenate([along(a, axis, part) for part in (np.s_[: obj % extent], np.s_[obj % extent + 1 :])], axis)
    if isinstance(obj, Array | np.ndarray) and obj.dtype.kind == "b" and obj.shape != (extent,):
        raise ValueError(f"a mask of the slices to delete must have shape {(extent,)}, not {obj.shape}")
    keep = ones(extent, bool, device=a.device)
    keep[list(obj) if isinstance(obj, tuple | range) else obj] = False
    return a.compress(keep, axis)


@remembered
def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Array:
    """A copy with `values` put before each of the indices. Indices on the device are fetched."""
    a, axis = _with_axis(as_array(arr), axis)
    extent = a.shape[axis]
    given = np.arange(*obj.indices(extent)) if isinstance(obj, slice) else np.asarray(obj)
    if given.ndim > 1:
        raise ValueError("index array argument obj to insert must be one dimensional or scalar")
    if given.size and given.dtype.kind not in "biu":
        raise TypeError(f"the indices to insert at must be integers, not {given.dtype}")
    places = np.flatnonzero(given) if given.dtype == bool else given.astype(np.intp).ravel()
    if (abs(places) > extent).any():
        raise IndexError(f"an index is out of bounds for axis {axis} with size {extent}")
    places = np.where(places < 0, places + extent, places)
    new = array(values, a.dtype, ndmin=a.ndim, device=a.device)
    if not given.ndim:
        new = moveaxis(new, 0, axis)
    count = new.shape[axis] if places.size == 1 else places.size
    new = broadcast_to(new, (*a.shape[:axis], count, *a.shape[axis + 1 :]))
    if places.size == 1:
        return concatenate((along(a, axis, np.s_[: places[0]]), new, along(a, axis, np.s_[places[0] :])), axis)
    if not count:
        return a
    # Each position of the result takes a new slice or an old one, by how many new ones come before it.
    order = np.argsort(places, kind="stable")
    landings = asarray(places[order] + np.arange(count), device=a.device)
    position = arange(extent + count, device=a.device)
    before = landings.searchsorted(position)
    from_new = extent + asarray(order, device=a.device).take(before, mode="clip")
    sources = where(landings.take(before, mode="clip") == position, from_new, position - before)
    return concatenate((a, new), axis).take(sources, axis, mode="clip")


@remembered
def resize(a: Any, new_shape: Any) -> Array:
    """The elements, cut short or repeated to fill a new shape."""
    return wrap_new(flat.cycled(as_node(a), np.broadcast_shapes(as_shape(new_shape))))


def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Array:
    """A view without the zeros at the front ('f') and the back ('b'). This waits for the device."""
    if trim.lower() not in ("f", "b", "fb", "bf"):
        raise ValueError(f"unexpected character(s) in `trim`: {trim!r}")
    result = whole = asarray(filt)
    for each in range(whole.ndim) if axis is None else normalize_axis_tuple(axis, whole.ndim):
        used = flatnonzero(whole.any(tuple(other for other in range(whole.ndim) if other != each)))
        if used.size:
            ends = int(used[0]) if "f" in trim.lower() else None, int(used[-1]) + 1 if "b" in trim.lower() else None
        else:
            ends = 0, 0
        result = along(result, each, slice(*ends))
    return result
