"""Joining arrays, which copies them, and splitting them, which gives views."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..lowering import joining
from ..lowering.nodes import WEAK_SCALARS
from ..lowering.operands import as_node, as_window, as_windows
from ..lowering.remembering import remembered
from ..ndarray import Array, deliver_reduced, wrap
from ..numpy_changes import JOINED_INTEGERS_MUST_FIT
from .data_types import result_type
from .views import along, expand_dims, moveaxis


def _arrays(arrays: Iterable[Any]) -> list[Array]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError("arrays to join must be passed as a sequence, such as a list or a tuple")
    return list(map(wrap, as_windows(*arrays)))


def _with_numbers_adapted(items: Sequence[Any], dtype: Any) -> Sequence[Any]:
    """Python's numbers take `dtype`, or that of the arrays."""
    if not any(type(item) in WEAK_SCALARS for item in items):
        return items
    if dtype is None:
        dtype = result_type(*[item if isinstance(item, (Array, *WEAK_SCALARS)) else np.asarray(item) for item in items])
    return [_adapted(x, np.result_type(dtype, x)) if type(x) in WEAK_SCALARS else x for x in items]


def _adapted(number: complex, dtype: np.dtype[Any]) -> np.ndarray:
    return np.asarray(number, dtype) if JOINED_INTEGERS_MUST_FIT else np.asarray(number).astype(dtype)


@remembered
def concatenate(
    arrays: Any, /, axis: int | None = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Array:
    """Join arrays along an existing axis, or flattened."""
    if out is not None and dtype is not None:
        raise TypeError("concatenate() only takes `out` or `dtype` as an argument, but both were provided.")
    dtype = dtype if out is None else out.dtype
    if axis is None and isinstance(arrays, list | tuple):
        arrays = _with_numbers_adapted(arrays, dtype)
    return deliver_reduced(joining.concatenate(list(map(as_node, _arrays(arrays))), axis, dtype, casting), out)


concat = concatenate


@remembered
def stack(arrays: Any, axis: int = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind") -> Array:
    """Join arrays of one shape along a new axis."""
    parts = _arrays(arrays)
    if len(shapes := {part.shape for part in parts}) > 1:
        raise ValueError(f"all input arrays must have the same shape, not {' '.join(map(str, shapes))}")
    return concatenate([expand_dims(part, axis) for part in parts], axis, out, dtype=dtype, casting=casting)


def _at_least(arrays: Iterable[Any], *keys: Any) -> list[Array]:
    """Each array of fewer dimensions than there are keys, indexed with the key for its own number."""
    return [array[keys[array.ndim]] if array.ndim < len(keys) else array for array in _arrays(arrays)]


def _one_or_all(arrays: list[Array]) -> Any:
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


_TO_1D = (None,)
_TO_2D = np.s_[None, None], None
_TO_3D = np.s_[None, None, None], np.s_[None, :, None], np.s_[..., None]


@remembered
def atleast_1d(*arrays: Any) -> Any:
    """Views with at least one dimension."""
    return _one_or_all(_at_least(arrays, *_TO_1D))


@remembered
def atleast_2d(*arrays: Any) -> Any:
    """Views with at least two dimensions."""
    return _one_or_all(_at_least(arrays, *_TO_2D))


@remembered
def atleast_3d(*arrays: Any) -> Any:
    """Views with at least three dimensions."""
    return _one_or_all(_at_least(arrays, *_TO_3D))


@remembered
def hstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Array:
    """Join along the second axis, or the first of vectors."""
    parts = _at_least(tup, *_TO_1D)
    return concatenate(parts, 0 if parts and parts[0].ndim == 1 else 1, dtype=dtype, casting=casting)


@remembered
def vstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Array:
    """Join along the first axis, with vectors as rows."""
    return concatenate(_at_least(tup, *_TO_2D), dtype=dtype, casting=casting)


@remembered
def dstack(tup: Any) -> Array:
    """Join along the third axis."""
    return concatenate(_at_least(tup, *_TO_3D), 2)


@remembered
def column_stack(tup: Any) -> Array:
    """Join along the second axis, with vectors as columns."""
    return concatenate(_at_least(tup, np.s_[None, None], np.s_[:, None]), 1)


@remembered
def append(arr: Any, values: Any, axis: int | None = None) -> Array:
    """`concatenate` for two arrays, flattened by default."""
    return concatenate(_arrays((arr, values)), axis)


def unstack(x: Any, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each slice along the axis."""
    slices = moveaxis(x, axis, 0)
    return tuple(slices[at] for at in range(len(slices)))


@remembered
def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of the parts between the indices, or of so many nearly equal parts."""
    x, cuts = wrap(as_window(ary)), np.asarray(indices_or_sections).tolist()
    axis = normalize_axis_index(axis, x.ndim)
    if not isinstance(cuts, list):
        if cuts <= 0:
            raise ValueError("number sections must be larger than 0.")
        length, longer = divmod(x.shape[axis], int(cuts))
        cuts = list(accumulate(length + (part < longer) for part in range(int(cuts) - 1)))
    return [along(x, axis, slice(*ends)) for ends in pairwise([0, *cuts, None])]


@remembered
def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Views of the parts between the indices, or of so many equal parts."""
    parts = array_split(ary, indices_or_sections, axis)
    if not np.ndim(indices_or_sections) and parts[0].shape != parts[-1].shape:
        raise ValueError("array split does not result in an equal division")
    return parts


@remembered
def hsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    """`split` along the second axis, or the first of a vector."""
    return split(ary, indices_or_sections, int(np.ndim(ary) > 1))


@remembered
def vsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    """`split` along the first axis."""
    if np.ndim(ary) < 2:
        raise ValueError("vsplit only works on arrays of 2 or more dimensions")
    return split(ary, indices_or_sections)


@remembered
def dsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    """`split` along the third axis."""
    return split(ary, indices_or_sections, 2)
