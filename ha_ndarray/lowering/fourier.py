"""Fourier transforms along one axis, with NumPy's arguments and dtypes."""

import operator
import threading
from typing import Any

import cachetools
import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import dtypes
from ..dtypes import DType
from ..engine.evaluate import evaluate
from ..engine.rehearsal import in_charge
from ..graph import Node
from ..routines.fourier import Fourier, Table
from ..routines.fourier_passes import Recipe
from . import nodes
from .operands import upload

KEPT_TABLE_BYTES = 256 << 20


def check_norm(norm: Any) -> str:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'Invalid norm value {norm}; should be "backward", "ortho" or "forward".')
    return norm or "backward"


def transform(a: Node, n: Any, axis: Any, norm: Any, inverse: bool, real: bool) -> Node:
    axis = normalize_axis_index(axis, a.ndim)
    if n is None:
        n = 2 * (a.shape[axis] - 1) if real and inverse else a.shape[axis]
    if (points := operator.index(n)) < 1:
        raise ValueError(f"Invalid number of FFT data points ({points}) specified.")
    if real and not inverse and a.dtype.kind == "c":
        raise TypeError(f"the transform of a real signal cannot take {a.dtype}")
    routine = Fourier(axis, points, inverse, real, check_norm(norm))
    spectrum = dtypes.normalize(np.result_type(a.dtype, 1j))
    signal = dtypes.real_part(spectrum)
    shape = (*a.shape[:axis], points // 2 + 1 if real and not inverse else points, *a.shape[axis + 1 :])
    dtype = signal if real and inverse else spectrum
    if a.size:
        # NumPy is slow to widen a real signal itself, while a kernel does it as it loads.
        stays_real = a.dtype.kind != "c" and (not inverse if real else not a.device.target.host_memory)
        inputs = [nodes.cast(a, signal if stays_real else spectrum)]
        if not a.device.target.host_memory:
            inputs.append(_table(routine.recipe(shape, spectrum, a.device.target), spectrum, a.device))
        result = nodes.call(routine, inputs, shape, dtype)
    else:
        result = nodes.full(shape, 0, dtype, a.device)
    return nodes.cast(result, a.dtype) if real and inverse and a.dtype == dtypes.FLOAT16 else result


def _weight(table: Node) -> int:
    """The latest table is kept however large it is, and leaves room for small ones."""
    return min(table.spec.nbytes, KEPT_TABLE_BYTES * 3 // 4)


@cachetools.cached(cachetools.LRUCache(KEPT_TABLE_BYTES, _weight), lock=threading.Lock())
def _table(recipe: Recipe, dtype: DType, device: Any) -> Node:
    with in_charge(None):  # it is made at once, even in a rehearsal
        table = nodes.call(Table(recipe), [upload(np.zeros(1, dtype), device)], (recipe.sections()["end"],), dtype)
        evaluate(table)
    return table
