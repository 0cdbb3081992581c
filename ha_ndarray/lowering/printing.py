"""NumPy's text for an array, fetching only the elements that it shows."""

from typing import Any

import numpy as np

from ..engine.cells import Window
from ..engine.transfer import to_numpy
from . import views
from .operands import read_window

_IMPLIED_DTYPES = ("bool", "int64", "float64", "complex128")


def _shown(window: Window) -> tuple[np.ndarray, Any]:
    """An array that prints as the window does under the returned threshold."""
    options = np.get_printoptions()
    if window.layout.size <= options["threshold"] or not window.layout.shape:
        return to_numpy(read_window(window)), options["threshold"]
    layout, shape = views.edges(window.layout, options["edgeitems"] + 1)
    return to_numpy(read_window(window.with_layout(layout))).reshape(shape), 0


def as_str(window: Window) -> str:
    values, threshold = _shown(window)
    return np.array2string(values, threshold=threshold) if values.ndim else str(values)


def as_repr(window: Window) -> str:
    values, threshold = _shown(window)
    shape, extras = window.layout.shape, []
    if values.size > threshold or (not values.size and shape != (0,)):
        extras.append(f"shape={shape}")
    if values.dtype.name not in _IMPLIED_DTYPES or not values.size:
        extras.append(f"dtype={values.dtype}")
    prefix = "Array("
    text = prefix + np.array2string(values, separator=", ", prefix=prefix, suffix=")", threshold=threshold)
    if not extras:
        return text + ")"
    ending = ", ".join(extras) + ")"
    fits = len(text.rpartition("\n")[2]) + len(ending) + 2 <= np.get_printoptions()["linewidth"]
    return text + (", " if fits else ",\n" + " " * len(prefix)) + ending
