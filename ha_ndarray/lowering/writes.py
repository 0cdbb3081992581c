"""Assignment to an array, and a ufunc's `out`."""

from typing import Any

import numpy as np

from .. import ops
from ..dtypes import BOOL, as_element
from ..engine import cells, storing, transfer
from ..engine.cells import Cell, Window
from ..engine.evaluate import lock
from ..graph import Node, spec_of
from . import elementwise, nodes
from .operands import as_mask, dtype_of, read, read_window, upload


def require_writeable(window: Window) -> None:
    if not window.writeable:
        raise ValueError("assignment destination is read-only")


def require_one_value(value: Any) -> None:
    if not nodes.is_number(value) and np.ndim(value):
        raise ValueError("setting an array element with a sequence.")


def assigned_value(value: Any, window: Window, shape: tuple[int, ...]) -> Node:
    """`value` as `a[...] = value` converts it for a destination of `shape`."""
    stored = window.storage.spec
    dtype, device = dtype_of(window) if window.part else stored.dtype, stored.device
    if isinstance(value, Cell):
        value = read(value)
        if value.spec is spec_of(shape, dtype, device):
            return value
    if type(value) in nodes.SCALAR_TYPES:
        return nodes.full(shape, as_element(value, dtype), dtype, device)
    if type(value) is not Node:
        value = upload(value if isinstance(value, np.ndarray) else np.array(value, dtype), device, dtype)
    nodes.require_device(device, value.spec)
    if value.ndim > len(shape):
        value = nodes.without_leading_ones(value, len(shape))
    return nodes.broadcast_to(value if value.dtype == dtype else elementwise.astype(value, dtype), shape)


def assign(window: Window, value: Any) -> None:
    require_writeable(window)
    # The last step of `a[i] += b` assigns a view to itself.
    if not (isinstance(value, Cell) and value._owner is window.base and _same_elements(cells.window_of(value), window)):
        write(window, assigned_value(value, window, window.layout.shape))


def _same_elements(first: Window, second: Window) -> bool:
    return first.layout == second.layout and first.part is second.part


def with_part(window: Window, numbers: Node, part: Node) -> Node:
    """The stored numbers, with the part that the window shows replaced."""
    if numbers.dtype.kind != "c":
        return nodes.unary(ops.BITS_AS[numbers.dtype], part)
    return nodes.dual(ops.with_real if window.part is ops.real else ops.with_imag, numbers, part)


def write(window: Window, value: Node, where: Node | None = None) -> None:
    """Store a value that has the window's dtype, and its shape or, with a mask, one that broadcasts to that."""
    with lock:  # what is kept is read and written back, and no other thread's write may come between
        if where:
            value = nodes.select(where, value, read_window(window))
        if window.part:
            value = with_part(window, cells.view(window.storage, window.layout), value)
        storing.store(window, value)


def write_result(out: Any, result: Node, name: str, casting: Any = "same_kind", where: Any = True) -> None:
    """Put a function's result into `out`, which is one of our arrays or NumPy's."""
    if isinstance(out, np.ndarray):
        mask = where if where is True else transfer.to_numpy(nodes.cast(as_mask(where, result.device), BOOL))
        _check_result(result, name, out.shape, out.dtype, casting)
        np.copyto(out, transfer.to_numpy(result), casting, mask)
        return
    if not isinstance(out, Cell):
        raise TypeError(f"out must be an array, not {type(out).__name__}")
    window = cells.window_of(out)
    if not window.writeable:
        raise ValueError("output array is read-only")
    shape, dtype, device = window.layout.shape, out._frame.dtype, out._frame.device
    if result.spec is not spec_of(shape, dtype, device):
        nodes.require_device(device, result.spec)
        _check_result(result, name, shape, dtype, casting)
        result = nodes.broadcast_to(nodes.cast(result, dtype), shape)
    write(window, result, None if where is True else nodes.broadcast_to(as_mask(where, device), shape))


def write_reduced(out: Any, result: Node) -> None:
    """For a reduction or a scan, `out` must have the result's shape, and may have any dtype."""
    if np.shape(out) != result.shape:
        raise ValueError(f"output parameter has shape {np.shape(out)}, but the result has shape {result.shape}")
    write_result(out, result, "reduce", "unsafe")


def _check_result(result: Node, name: str, shape: tuple[int, ...], dtype: Any, casting: Any) -> None:
    if not np.can_cast(result.dtype, dtype, casting):
        raise TypeError(f"Cannot cast {name!r} output from {result.dtype!r} to {dtype!r} with casting rule {casting!r}")
    if np.broadcast_shapes(result.shape, shape) != shape:
        raise ValueError(
            f"non-broadcastable output operand with shape {shape} doesn't match the broadcast shape {result.shape}"
        )


def single_out(out: Any) -> Any:
    """NumPy hands `out` to other libraries in a tuple."""
    if isinstance(out, tuple) and len(out) != 1:
        raise ValueError("The 'out' tuple must have exactly one entry per ufunc output")
    return out[0] if isinstance(out, tuple) else out
