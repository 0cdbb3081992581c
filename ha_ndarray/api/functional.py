"""Functions that call a Python function of the user's."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..lowering.operands import device_among, on_host
from ..ndarray import Array
from .creation import arange, asarray, full
from .matrices import meshgrid
from .views import expand_dims, moveaxis


def fromfunction(function: Callable[..., Any], shape: Any, *, dtype: Any = float, **kwargs: Any) -> Any:
    """The function of each element's coordinates. It is called once, with a lazy array for each axis."""
    return function(*meshgrid(*[arange(extent, dtype=dtype) for extent in shape], indexing="ij"), **kwargs)


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any) -> Array:
    """Call the function on each vector along an axis, in a Python loop; its results take the place of that axis."""
    a = asarray(arr).eval()
    axis = normalize_axis_index(axis, a.ndim)
    vectors = moveaxis(a, axis, -1)
    others = vectors.shape[:-1]
    if 0 in others:
        raise ValueError("Cannot apply_along_axis when any iteration dimensions are 0")
    places = np.ndindex(others)
    first = asarray(func1d(vectors[next(places)], *args, **kwargs), device=a.device)
    joined = full(others + first.shape, first, first.dtype, device=a.device)
    for at in places:
        joined[*at, ...] = asarray(func1d(vectors[at], *args, **kwargs), device=a.device)
    return moveaxis(joined, range(len(others), joined.ndim), range(axis, axis + first.ndim))


def apply_over_axes(func: Callable[[Array, int], Array], a: Any, axes: Any) -> Array:
    """Call `func(a, axis)` for each axis in turn, keeping the number of dimensions."""
    result = asarray(a)
    for each in np.atleast_1d(axes).tolist():
        axis, rank = normalize_axis_index(each, result.ndim), result.ndim
        result = func(result, axis)
        if result.ndim == rank - 1:
            result = expand_dims(result, axis)
        if result.ndim != rank:
            raise ValueError("function is not returning an array of the correct shape")
    return result


def vectorize(pyfunc: Callable[..., Any] | None = None, *args: Any, **options: Any) -> Callable[..., Any]:
    """A function of arrays from one of numbers. It is `numpy.vectorize`: a Python loop, on the host."""
    if pyfunc is None:
        return lambda function: vectorize(function, *args, **options)
    looped = np.vectorize(pyfunc, *args, **options)

    @wraps(pyfunc)
    def on_arrays(*arguments: Any, **keywords: Any) -> Any:
        device = device_among((*arguments, *keywords.values()))
        results = looped(*map(on_host, arguments), **{name: on_host(value) for name, value in keywords.items()})
        if isinstance(results, tuple):
            return tuple(asarray(each, device=device) for each in results)
        return asarray(results, device=device)

    return on_arrays
