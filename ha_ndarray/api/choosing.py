"""Functions that pick or replace elements by a condition."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import dtypes
from ..lowering import elementwise, flat, nodes, writes
from ..lowering.operands import as_node, device_among
from ..lowering.remembering import remembered
from ..ndarray import Array, wrap, wrap_new
from ..statements import masks
from .arguments import as_array, as_arrays, destination
from .creation import asarray, zeros_like
from .data_types import isscalar
from .elementwise import isinf, isnan, signbit
from .scalars import numpys_for_scalars
from .searching import where


@remembered
def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Array:
    """For each element, the choice of the first condition that holds."""
    if len(condlist) != len(choicelist):
        raise ValueError("list of cases must be same length as list of conditions")
    if not len(condlist):
        raise ValueError("select with an empty condition list is not possible")
    *choices, result = elementwise.promoted(*choicelist, default, device=device_among(condlist))
    for condition, choice in reversed(list(zip(condlist, choices, strict=True))):
        mask = as_node(condition, result.device)
        if mask.dtype.kind != "b":
            raise TypeError(f"the conditions must be boolean arrays, not {mask.dtype}")
        result = nodes.select(mask, choice, result)
    return wrap_new(result)


def piecewise(x: Any, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Array:
    """Each function, or constant, where its condition holds; one more is for where none does.

    As in NumPy a function sees only its own elements, so each waits for the device to count them.
    """
    values = asarray(x)
    given = asarray(condlist, bool, device=values.device)
    conditions = list(given) if given.ndim > values.ndim else [given]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~given.any(0) if given.ndim > values.ndim else ~given)
    if len(funclist) != len(conditions):
        raise ValueError(f"{len(conditions)} condition(s) need as many functions or one more, not {len(funclist)}")
    result = zeros_like(values)
    for condition, piece in zip(conditions, funclist, strict=True):
        if not callable(piece):
            result[condition] = piece
        elif (inside := values[condition]).size:
            result[condition] = piece(inside, *args, **kw)
    return result


def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> Array:
    """For each element, the choice that `a` numbers. Mode 'raise' waits for the device, to check the numbers."""
    return as_array(a, device_among(choices)).choose(choices, out, mode)


def compress(condition: Any, a: Any, axis: int | None = None, out: Any = None) -> Array:
    """The slices along an axis, or the elements, whose condition holds. This waits for the device, to count them."""
    return as_arrays(a, condition)[0].compress(condition, axis, out)


def extract(condition: Any, arr: Any) -> Array:
    """`compress` of both flattened."""
    mask, values = as_arrays(condition, arr)
    return values.compress(mask.ravel())


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """Write `src` to `dst`, where the mask holds. `dst` may also be a NumPy array."""
    if type(dst) is Array and casting == "same_kind" and masks.copy_where(dst, where, src):
        return
    if type(src) in nodes.WEAK_SCALARS and hasattr(dst, "dtype"):
        src = np.asarray(src, np.result_type(dst.dtype, src))
    source = as_node(src, device_among((dst, where)))
    writes.write_result(dst, nodes.without_leading_ones(source, np.ndim(dst)), "copyto", casting, where)


def putmask(a: Array, /, mask: Any, values: Any) -> None:
    """Where the mask holds, write the value at the same position of `values`, repeated to the size of `a`."""
    chosen, source = _mask_and_values(destination(a, "putmask"), mask, values)
    if source.size:
        copyto(a, source if source.shape == a.shape else flat.cycled(as_node(source), a.shape), where=chosen)


def place(arr: Array, mask: Any, vals: Any) -> None:
    """Where the mask holds, write `vals` one after another, repeated as often as it takes."""
    chosen, source = _mask_and_values(destination(arr, "place"), mask, vals)
    if source.size:
        copyto(arr, _dealt_out(source, chosen), where=chosen)
    elif chosen.any():
        raise ValueError("Cannot insert from an empty array!")


@remembered
def _dealt_out(source: Array, chosen: Array) -> Array:
    return source.take(chosen.cumsum() - 1, mode="wrap").reshape(chosen.shape)


def _mask_and_values(a: Array, mask: Any, values: Any) -> tuple[Array, Array]:
    chosen = asarray(mask, dtypes.BOOL, device=a.device)
    if chosen.size != a.size:
        raise ValueError("mask and data must be the same size")
    if isinstance(values, Array | np.ndarray) and not isscalar(values) and not np.can_cast(values.dtype, a.dtype):
        raise dtypes.cast_error(values.dtype, a.dtype)
    return chosen if chosen.shape == a.shape else chosen.reshape(a.shape), asarray(values, a.dtype, device=a.device)


@numpys_for_scalars
@remembered
def nan_to_num(x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Array:
    """Replace NaN, and each infinity, by default with the greatest finite number of its sign."""
    values = asarray(x, copy=copy or None)
    if values.dtype.kind not in "fc":
        return values if values.ndim else values[()]
    limits = np.finfo(values.dtype)
    fills = nan, limits.max if posinf is None else posinf, limits.min if neginf is None else neginf
    for_nan, above, below = (asarray(fill, limits.dtype, device=values.device) for fill in fills)

    def finite(part: Array) -> Any:
        return as_node(where(isnan(part), for_nan, where(isinf(part), where(signbit(part), below, above), part)))

    result = finite(values.real)
    if values.dtype.kind == "c":
        result = elementwise.complex_from(result, finite(values.imag))
    if copy:
        return wrap(result)
    if isinstance(x, np.ndarray):
        writes.write_result(x, result, "nan_to_num")
    values[...] = wrap(result)
    return values if values.ndim else values[()]
