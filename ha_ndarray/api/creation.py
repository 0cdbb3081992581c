"""Creation functions. `device` is one of `devices()`, 'cpu', 'gpu' or part of a name.

An array has no subclasses, so either value of NumPy's `subok` is honoured as it stands.
"""

import operator
from typing import Any

import numpy as np

from .. import ops
from ..engine.cells import is_scalar, new_window, window_of
from ..lowering import creation, elementwise, joining, nodes, views
from ..lowering.creation import dtype_or, in_memory_order
from ..lowering.operands import device_among, read
from ..lowering.remembering import remembered
from ..ndarray import Array, view_of, wrap, wrap_new
from ..runtime import discovery


def asarray(
    a: Any, dtype: Any = None, order: str | None = None, *, device: Any = None, copy: bool | None = None
) -> Array:
    """`a` as an array. Host data is copied; `copy=False` shares a NumPy array's memory, or raises."""
    if type(a) is Array and order in (None, "K") and a._frame.ndim:
        frame = a._frame
        if (dtype is None or dtype is frame.dtype) and (device is None or device is frame.device):
            return a.copy() if copy else a
    if type(a) in (list, tuple) and copy is not False and (first := joining.first_array(a)) is not None:
        a = wrap_new(joining.stack_nested(a, None if dtype is None else dtype_or(dtype, None), first))
    converted = creation.convert(a, dtype, device, copy)
    if converted is None and is_scalar(a):
        converted = read(a)
    result = a if converted is None else wrap_new(converted)
    if order is None or views.has_order(window_of(result).layout, order):
        return result
    if copy is False:
        raise ValueError(f"Unable to avoid a copy while changing an array's order to {order!r}")
    return result.copy(order)


asanyarray = asarray


def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str = "K",
    subok: bool = False,
    ndmin: int = 0,
    device: Any = None,
) -> Array:
    """A new array with the values of `object`."""
    result = asarray(object, dtype, order, device=device, copy=copy)
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


@remembered
def ascontiguousarray(a: Any, dtype: Any = None) -> Array:
    """`a` in C order and with at least one dimension; a copy only if it has to be."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


@remembered
def asfortranarray(a: Any, dtype: Any = None) -> Array:
    """`a` in Fortran order and with at least one dimension; a copy only if it has to be."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def frombuffer(buffer: Any, dtype: Any = float, count: int = -1, offset: int = 0, *, device: Any = None) -> Array:
    """A copy of the numbers in a buffer."""
    return asarray(np.frombuffer(buffer, dtype, count, offset), device=device)


def fromiter(iter: Any, dtype: Any, count: int = -1, *, device: Any = None) -> Array:
    """The numbers that an iterable yields."""
    return asarray(np.fromiter(iter, dtype, count), device=device)


def copy(a: Any, order: str = "K", subok: bool = False) -> Array:
    """A copy, which takes no memory until one of the two is written."""
    return array(a, order=order)


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> Array:
    """The values of another library's array. They are copied; `copy=False` shares its host memory, or raises."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if x.__dlpack_device__()[0] == np.empty(0).__dlpack_device__()[0]:
        values = np.from_dlpack(x, copy=False if copy is False else None)
    else:
        values = np.from_dlpack(x, device="cpu", copy=copy)
    return asarray(values, device=device, copy=copy)


@remembered
def full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    """An array filled with `fill_value`."""
    return wrap_new(in_memory_order(creation.full(shape, fill_value, dtype, device), views.check_order(order, "CF")))


@remembered
def zeros(shape: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    """An array of zeros."""
    return full(shape, 0, dtype_or(dtype, float), order, device=device)


@remembered
def ones(shape: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    """An array of ones."""
    return full(shape, 1, dtype_or(dtype, float), order, device=device)


@remembered
def empty(shape: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    """An array whose values are not specified."""
    return zeros(shape, dtype, order, device=device)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    """An array filled with `fill_value`, by default with the shape, dtype and device of `a`."""
    if isinstance(a, Array):
        device = a.device if device is None else device
    else:
        a = np.asarray(a)
    node = creation.full(a.shape if shape is None else shape, fill_value, dtype_or(dtype, a.dtype), device)
    return wrap_new(in_memory_order(node, order))


@remembered
def zeros_like(
    a: Any, dtype: Any = None, order: str = "K", subok: bool = True, shape: Any = None, *, device: Any = None
) -> Array:
    """Zeros, by default with the shape, dtype and device of `a`."""
    return full_like(a, 0, dtype, order, shape=shape, device=device)


@remembered
def ones_like(
    a: Any, dtype: Any = None, order: str = "K", subok: bool = True, shape: Any = None, *, device: Any = None
) -> Array:
    """Ones, by default with the shape, dtype and device of `a`."""
    return full_like(a, 1, dtype, order, shape=shape, device=device)


@remembered
def empty_like(
    prototype: Any, /, dtype: Any = None, order: str = "K", subok: bool = True, shape: Any = None, *, device: Any = None
) -> Array:
    """Unspecified values, by default with the shape, dtype and device of `prototype`."""
    return zeros_like(prototype, dtype, order, shape=shape, device=device)


@remembered
def arange(start: Any = 0, stop: Any = None, step: Any = 1, dtype: Any = None, *, device: Any = None) -> Array:
    """Values from `start` up to `stop`, `step` apart; with one argument, from 0 up to it."""
    return wrap(creation.arange(start, stop, step, dtype, device))


@remembered
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    """`num` evenly spaced values; with `retstep`, also their spacing."""
    node, step = creation.linspace(start, stop, num, endpoint, dtype, device or device_among((start, stop)))
    samples = view_of(new_window(node), views.move_axes, 0, axis) if axis else wrap(node)
    return (samples, asarray(step, device=node.device) if np.ndim(step) else step) if retstep else samples


@remembered
def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Array:
    """`base` to the power of evenly spaced values."""
    device = device or device_among((start, stop, base))
    if np.ndim(base):
        start = np.asarray(start) + np.zeros(np.shape(base), bool)
    return _spaced(
        base ** linspace(start, stop, num, endpoint, False, _narrower_dtype(dtype, device), device=device), dtype, axis
    )


@remembered
def geomspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0, *, device: Any = None
) -> Array:
    """`num` values with a constant ratio between neighbours. The ends are exact."""
    device = device or device_among((start, stop))
    first, last = np.asarray(start), np.asarray(stop)
    if not (first.all() and last.all()):
        raise ValueError("Geometric sequence cannot include zero")
    first, last = np.broadcast_arrays(first, last)
    working = np.result_type(first, last, 1.0, dtype_or(dtype, float))
    first, last = first.astype(working), last.astype(working)
    direction = np.sign(first)
    ends = np.log10(first / direction), np.log10(last / direction)
    narrow = _narrower_dtype(dtype, device)
    first, last, direction = (np.asarray(each, narrow) for each in (first, last, direction))
    values = logspace(*ends, num, endpoint, dtype=narrow, device=device) * direction
    position = arange(num, device=device).reshape(num, *(1,) * first.ndim)
    if endpoint:
        values = wrap(elementwise.where(position == num - 1, last, values))
    return _spaced(wrap(elementwise.where(position == 0, first, values)), dtype, axis)


def _narrower_dtype(dtype: Any, device: Any) -> Any:
    """The dtype that was asked for, if the device lacks the float64 that NumPy would compute in."""
    narrow = dtype is not None and np.dtype(dtype).kind in "fc" and not discovery.find(device).target.has_float64
    return np.result_type(dtype, np.float32) if narrow else None


def _spaced(samples: Array, dtype: Any, axis: int) -> Array:
    return view_of(window_of(asarray(samples, dtype)), views.move_axes, 0, axis) if axis else asarray(samples, dtype)


@remembered
def eye(N: int, M: int | None = None, k: int = 0, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    """A matrix with ones on its `k`-th diagonal and zeros elsewhere."""
    distance = creation.diagonal_distance(N, N if M is None else M, discovery.find(device))
    ones = nodes.cast(nodes.dual_scalar(ops.equal, distance, operator.index(k)), dtype_or(dtype, float))
    return wrap(in_memory_order(ones, views.check_order(order, "CF")))


@remembered
def tri(N: int, M: int | None = None, k: int = 0, dtype: Any = None, *, device: Any = None) -> Array:
    """A matrix with ones at and below its `k`-th diagonal and zeros elsewhere."""
    distance = creation.diagonal_distance(N, N if M is None else M, discovery.find(device))
    return wrap(nodes.cast(nodes.dual_scalar(ops.less_equal, distance, operator.index(k)), dtype_or(dtype, float)))


@remembered
def identity(n: int, dtype: Any = None, *, device: Any = None) -> Array:
    """The identity matrix."""
    return eye(n, dtype=dtype, device=device)
