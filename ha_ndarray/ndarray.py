"""The `Array` class: NumPy's attributes, operators and methods, each a call into `lowering`."""

import operator
from array import array as standard_array
from collections import deque
from collections.abc import Callable, Collection, Iterator
from copy import copy
from functools import cache
from types import GenericAlias, ModuleType
from typing import Any, NoReturn, Self

import numpy as np

from . import ops
from .attributes import Flags, FlatIterator
from .dtypes import BOOL, DType
from .engine import cells, sharing
from .engine.cells import Cell, StandIn, Window, is_scalar, new_cell, viewable, window_of
from .engine.evaluate import evaluate
from .engine.frames import Frame
from .engine.transfer import to_numpy
from .graph import SHARED_WEIGHT, Node
from .layout import Layout, Shape, is_contiguous
from .lowering import (
    choosing,
    compaction,
    contraction,
    creation,
    dispatch,
    dlpack,
    elementwise,
    flat,
    gufuncs,
    lending,
    masking,
    printing,
    products,
    rearranging,
    reductions,
    scans,
    searching,
    selection,
    sorting,
    statistics,
    ufunc_methods,
    ufuncs,
    views,
    writes,
)
from .lowering.nodes import SCALAR_TYPES, dual, dual_scalar, full, unary
from .lowering.operands import as_nodes, read, upload
from .lowering.remembering import remembered
from .ops import Op
from .runtime import discovery, process
from .runtime.device import Device
from .runtime.opencl import DeviceError
from .statements import elementwise as small
from .statements import gathers, masks
from .statements import indexing as small_indexing
from .statements import reductions as small_reductions
from .statements import values as small_values

_DEVICE_FAILURES = DeviceError, MemoryError, ValueError, TypeError  # the last for a wrong HA_DEVICE, or no float64
_DLPACK_HOST = (1, 0)
_OPERANDS = np.ndarray, np.generic, list, tuple, range, standard_array, memoryview, deque, int, float, complex, Cell
type _Operator = Callable[[Array, Any], Array]


def _defers(other: Any) -> bool:
    """Whether `other` is no array or number, so that Python should ask it for the operator."""
    if getattr(other, "__array_ufunc__", True) is None:
        return True
    return not isinstance(other, _OPERANDS)


def _repeats(op: Op, array: Array, other: Any) -> bool:
    """Whether this is `[0] * n`, which repeats the list if `n` stands for a NumPy scalar."""
    return op is ops.multiply and isinstance(other, list | tuple) and is_scalar(array)


def _general_operator(op: Op, reflected: bool = False) -> _Operator:
    """For any operands. `statements` has the short ways for small arrays."""

    # Each call saved here is a tenth of the time that building a node takes.
    def method(self: Array, other: Any) -> Array:
        kind = type(other)
        stands_in = type(self._frame) is not Frame or (kind is Array and type(other._frame) is not Frame)
        if stands_in and (selected := masking.apply(operator_for(op, reflected), self, other)) is not None:
            return selected
        if kind is Array and not reflected:
            node = dual(op, self._node or read(self), other._node or read(other))
        elif kind in SCALAR_TYPES:
            node = dual_scalar(op, self._node or read(self), other, reflected)
        elif op in (ops.equal, ops.not_equal) and (other is None or kind is str):
            node = full(self.shape, op is ops.not_equal, BOOL, self.device)
        elif _defers(other) or _repeats(op, self, other):
            return NotImplemented
        elif kind is np.ndarray and self._frame.element and other.ndim and other.dtype.kind in "biufc":
            uploaded = wrap(upload(other, self._frame.device))
            return operator_for(op)(uploaded, self) if reflected else operator_for(op)(self, uploaded)
        else:
            node = elementwise.apply(op, other, self) if reflected else elementwise.apply(op, self, other)
        return new_cell(node, Array)

    return method


def _general_in_place(op: Op) -> _Operator:
    def method(self: Array, other: Any) -> Array:
        if type(other) is not Array and type(other) not in SCALAR_TYPES and _defers(other):
            return NotImplemented
        if is_scalar(self):  # like a NumPy scalar, it is replaced, not changed
            return NotImplemented if _repeats(op, self, other) else wrap(elementwise.binary(op, self, other))
        if type(self._frame) is not Frame:
            selected = masking.apply(operator_for(op), self, other)
            if selected is not None and masking.update(self, selected):
                return self
        writes.write_result(self, elementwise.binary(op, self, other), op.name)
        return self

    return method


@cache
def operator_for(op: Op, reflected: bool = False) -> _Operator:
    """The op of an array and any other operand."""
    general = _general_operator(op, reflected)
    return small.power(general) if op is ops.power and not reflected else small.dual(op, general, reflected)


@cache
def function_for(op: Op) -> Callable[[Array], Array]:
    """The op of one array."""

    def general(x: Array) -> Array:
        if type(x._frame) is not Frame and (selected := masking.apply(function_for(op), x)) is not None:
            return selected
        return new_cell(unary(op, x._node or read(x)), Array)

    return small.unary(op, general)


def _operators(op: Op) -> tuple[_Operator, _Operator, _Operator]:
    plain, general = operator_for(op), _general_in_place(op)
    return plain, operator_for(op, True), general if op is ops.power else small.in_place(op, plain, general)


def _general_get(self: Array, key: Any) -> Array:
    if (
        type(key) is Array
        and (found := (masks.select if key._frame.dtype is BOOL else gathers.gather)(self, key)) is not None
    ):
        return found
    selected = selection.get_uncounted(self, key)
    return wrap(selection.get(viewable(self), key)) if selected is None else selected


def _general_set(self: Array, key: Any, value: Any) -> None:
    if not (type(key) is Array and (masks.assign if key._frame.dtype is BOOL else gathers.scatter)(self, key, value)):
        selection.put(window_of(self), key, value)


_square = function_for(ops.square)


class Array(Cell):
    """A lazy n-dimensional array on an OpenCL device. Make one with `asarray` or another creation function."""

    __slots__ = ("__weakref__",)
    __array_priority__ = 1.0  # above NumPy's arrays, below the containers that wrap arrays

    def __init__(self, *arguments: Any, **options: Any) -> None:
        raise TypeError("make an Array with ha.asarray, ha.zeros or another creation function")

    def __class_getitem__(cls, parameters: Any) -> GenericAlias:
        return GenericAlias(cls, parameters)

    @property
    def shape(self) -> Shape:
        """The extent of each axis."""
        return self._frame.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._frame.ndim

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._frame.size

    @property
    def dtype(self) -> DType:
        """The NumPy dtype of the elements."""
        return self._frame.dtype

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all the elements."""
        return self.size * self.itemsize

    @property
    def strides(self) -> Shape:
        """The bytes from one element to the next along each axis."""
        window = window_of(self)
        return tuple(stride * window.base._frame.stored.itemsize for stride in window.layout.strides)

    @property
    def device(self) -> Device:
        """The device that holds the values, and computes them."""
        return self._frame.device

    @property
    def base(self) -> Array | None:
        """The array that this is a view of, if it is one."""
        owner = window_of(self).base
        if owner is self:
            return None
        if isinstance(owner, Array):
            return owner
        return None if self.size == owner._frame.size else wrap(window_of(owner))

    @property
    def flags(self) -> Flags:
        """Whether the array is contiguous, owns its elements and can be written."""
        window = window_of(self)
        orders = map(is_contiguous, (window.layout, views.transpose(window.layout)))
        return Flags(next(orders), next(orders), self.base is None and not window.shared, window.writeable)

    @property
    def flat(self) -> FlatIterator:
        """The elements in C order, to iterate over, index or assign to."""
        return FlatIterator(self)

    @flat.setter
    def flat(self, values: Any) -> None:
        self.flat[:] = values

    # Evaluation and conversion

    def eval(self) -> Self:
        """Enqueue the work that this array is waiting for, and return it. This does not wait for the device."""
        cells.launch((self,))
        return self

    def numpy(self) -> np.ndarray:
        """A NumPy array with a copy of the values."""
        return np.array(small_values.only_element(self)) if is_scalar(self) else to_numpy(read(self))

    to_numpy = numpy  # the name that matplotlib and xarray look for

    def to_device(self, device: Device | str, /, *, stream: None = None) -> Array:
        """This array on `device`: a copy, unless it is there already."""
        if stream is not None:
            raise ValueError("to_device takes no stream")
        target = discovery.find(device)
        return self if target is self.device else wrap_new(creation.to_device(read(self), target))

    @remembered
    def astype(
        self, dtype: Any, order: str = "K", casting: str = "unsafe", subok: bool = True, copy: bool = True
    ) -> Array:
        """The values converted to `dtype`."""
        node = elementwise.astype(read(self), dtype, casting)
        if not copy and node.dtype == self.dtype and views.has_order(window_of(self).layout, order):
            return self
        return self._alike(node, order)

    def copy(self, order: str = "C") -> Array:
        """A copy. That of a large array takes no memory until one of the two is written."""
        if order == "C" and self._frame.ndim and (result := small.copy(self)) is not None:
            return result
        return self._alike(read(self), order)

    def _alike(self, node: Node, order: str) -> Array:
        return (wrap if is_scalar(self) else wrap_new)(creation.in_memory_order(node, order))

    def tolist(self) -> Any:
        """The values as nested lists of Python numbers."""
        return self.numpy().tolist()

    def tobytes(self, order: str = "C") -> bytes:
        """The elements' bytes."""
        return self.ravel(order).numpy().tobytes()

    def tofile(self, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Write the elements to a raw binary file, or as text if there is a `sep`."""
        self.numpy().tofile(fid, sep, format)

    def item(self, *index: Any) -> Any:
        """One element as a Python number."""
        if not index:
            if self.size != 1:
                raise ValueError("can only convert an array of size 1 to a Python scalar")
            return small_values.only_element(self).item()
        flat = len(index) == 1 and not isinstance(index[0], tuple)
        return (self.ravel() if flat else self)[index[0] if len(index) == 1 else index].item()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if not copy and (lent := lending.shared_view(self)) is not None:
            return np.asarray(lent, dtype, copy=copy)
        if copy is False:
            raise ValueError("an Array's values reach NumPy only by a copy, so copy=False is impossible")
        return np.asarray(self.numpy(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        plain = not options and method == "__call__" and _PLAIN_CALLS.get(ufunc)
        if plain and inputs[0] is self and type(inputs[-1]) in PLAIN_OPERANDS:
            return plain(*inputs)
        if dispatch.has_own_ufuncs(inputs + options["out"] if "out" in options else inputs):
            return NotImplemented
        results = ops.BY_UFUNC.get(ufunc)
        if method != "__call__":
            known = results and ufunc_methods.BY_NAME.get(method)
            return (
                wrap_results(known(results, *inputs, **options))
                if known
                else dispatch.lacking(getattr(ufunc, method), self, inputs, options)
            )
        if results:
            return call_ufunc(results, ufunc.__name__, inputs, options)
        if ufunc in gufuncs.CORE_RANKS and (ours := dispatch.counterpart(ufunc)):
            return ours(*inputs, **options)
        return dispatch.lacking(ufunc, self, inputs, options)

    def __array_function__(
        self, function: Callable[..., Any], types: Collection[type], arguments: Any, options: dict[str, Any]
    ) -> Any:
        ours = dispatch.counterpart(function)
        if len(types) > 1 and not dispatch.understands(*types):
            return NotImplemented
        if not ours:
            return dispatch.lacking(function, self, arguments, options)
        result = ours(*arguments, **options)
        # With `like=self`, a creation function is told nothing of this array's device.
        if type(result) is Array and result._frame.device is not self._frame.device and "device" not in options:
            return result.to_device(self.device)
        return result

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        return dispatch.namespace(api_version)

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A DLPack capsule of a copy in host memory. `copy=False` shares the memory of a CPU's array from now on."""
        try:
            values = sharing.lend_to_numpy(window_of(self)) if copy is False else self.numpy()
        except ValueError as error:
            raise BufferError(str(error)) from None
        capsule = values.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device, copy=False)
        return capsule if copy is False else dlpack.marked_as_copy(capsule)

    def __dlpack_device__(self) -> tuple[int, int]:
        """The host, which is where `__dlpack__` puts the values from any device."""
        return _DLPACK_HOST

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.numpy(),)

    def _scalar(self) -> Any:
        if self._frame.ndim:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return small_values.only_element(self)

    def _number(self) -> Any:
        """NumPy's complex scalars convert to real numbers, with a warning; Python's and 0-d arrays do not."""
        return self._scalar() if self._owner is None else self._scalar().item()

    def __bool__(self) -> bool:
        if self._frame.size != 1:
            raise ValueError(f"The truth value of an array of shape {self.shape} is ambiguous. Use a.any() or a.all()")
        return bool(small_values.only_element(self))

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        frame = self._frame
        return float(self._number() if frame.ndim or frame.dtype.kind == "c" else small_values.only_element(self))

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError("only integer scalar arrays can be converted to a scalar index")
        return operator.index(self._scalar())

    def __hash__(self) -> int:
        if not is_scalar(self):
            raise TypeError("unhashable type: 'Array'")
        return hash(self._scalar())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._scalar(), ndigits)

    def __trunc__(self) -> int:
        return int(self._scalar().item())

    def is_integer(self) -> bool:
        """Whether a 0-d array holds a whole number."""
        return self._scalar().is_integer()

    def __repr__(self) -> str:
        try:
            return printing.as_repr(window_of(self))
        except _DEVICE_FAILURES as error:
            if not process.is_worker():
                raise
            # A pool's worker reports a result that it cannot pickle by its repr, and dies if that raises too.
            return f"<array of shape {self.shape} that cannot be computed: {error}>"

    def __str__(self) -> str:
        return printing.as_str(window_of(self))

    def __format__(self, specification: str) -> str:
        return super().__format__(specification) if self.shape else format(self._scalar(), specification)

    # Indexing

    def __len__(self) -> int:
        if not (shape := self._frame.shape):
            raise TypeError("len() of unsized object")
        return shape[0]

    def __iter__(self) -> Iterator[Array]:
        if not self.shape:
            raise TypeError("iteration over a 0-d array")
        evaluate(window_of(self).storage)
        if self.ndim == 1:
            small_values.before_iterating(self)
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        if is_scalar(self):
            raise TypeError("a scalar is not iterable")
        matches = self == value
        return bool(matches.any() if isinstance(matches, Array) else matches)

    __getitem__ = small_indexing.getter(_general_get)
    __setitem__ = small_indexing.setter(_general_set)

    def take(self, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise") -> Array:
        """The elements at `indices` along an axis, or of the flattened array."""
        plain = out is None and mode == "raise" and (axis is None or (type(axis) is int and axis in (0, -1)))
        if plain and (result := gathers.gather(self, indices)) is not None:
            return result
        return deliver(selection.take(window_of(self), indices, axis, mode), out, "take")

    def put(self, indices: Any, values: Any, mode: str = "raise") -> None:
        """Write `values`, repeated as often as it takes, at the indices of the flattened array."""
        if mode == "raise" and type(indices) is Array and gathers.scatter(self, indices, values):
            return
        index = selection.bounded_index(indices, self.size, mode, self.device)
        if index.size and not self.size:
            raise IndexError("cannot replace elements of an empty array")
        flat.put(window_of(self), index, values)

    def compress(self, condition: Any, axis: int | None = None, out: Any = None) -> Array:
        """The slices along an axis, or the elements, whose condition holds."""
        if self.ndim == 1 and axis is out is None and (result := masks.select(self, condition)) is not None:
            return result
        return deliver(choosing.compress(window_of(self), condition, axis), out, "compress")

    def choose(self, choices: Any, out: Any = None, mode: str = "raise") -> Array:
        """For each element, the choice that it numbers."""
        return deliver(choosing.choose(read(self), choices, mode), out, "choose")

    @remembered
    def repeat(self, repeats: Any, axis: int | None = None) -> Array:
        """Repeat each element."""
        return wrap(rearranging.repeat(read(self), repeats, axis))

    def fill(self, value: Any) -> None:
        """Set every element to `value`."""
        writes.require_one_value(value)
        self[...] = value

    # Views

    def _viewed(self, change: Callable[..., Layout], *arguments: Any) -> Array:
        return view_of(viewable(self), change, *arguments)

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        if type(frame := self._frame) is not Frame or not frame.ndim:
            return self.transpose()
        return cells.view_in_frame(self if self._owner is None else self._owner, frame.transposed(), self._offset)

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        return self._matrix_transpose()

    @remembered
    def _matrix_transpose(self) -> Array:
        return self._viewed(views.matrix_transpose)

    def _part(self, part: Op) -> Array:
        return function_for(part)(self) if is_scalar(self) else wrap(window_of(self)._replace(part=part))

    @property
    def real(self) -> Array:
        """A view of the real part."""
        return self._part(ops.real) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: Any) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Array:
        """A view of the imaginary part."""
        if self.dtype.kind == "c":
            return self._part(ops.imag)
        return wrap(cells.new_window(elementwise.imag(read(self)))._replace(writeable=False))

    @imag.setter
    def imag(self, value: Any) -> None:
        if self.dtype.kind != "c":
            raise TypeError("array does not have imaginary part to set")
        self.imag[...] = value

    def view(self, dtype: Any = None) -> Array:
        """A view of the whole array; with `dtype`, of its bits as another real dtype of the same size."""
        if dtype is None or dtype is Array or np.dtype(dtype) == self.dtype:
            return wrap(viewable(self))
        return wrap(views.reinterpreted(viewable(self), np.dtype(dtype)))

    @remembered
    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
        """The same elements in a new shape: a view if strides allow, else a copy."""
        return wrap(views.reshape(viewable(self), shape[0] if len(shape) == 1 else shape, order, copy))

    @remembered
    def ravel(self, order: str = "C") -> Array:
        """The elements in one dimension: a view if they are contiguous, else a copy."""
        return wrap(views.ravel(viewable(self), order))

    @remembered
    def flatten(self, order: str = "C") -> Array:
        """A copy in one dimension."""
        return wrap(views.ravel(viewable(self), order, copy=True))

    @remembered
    def transpose(self, *axes: Any) -> Array:
        """A view with the axes permuted; by default, reversed."""
        return self._viewed(views.transpose, axes[0] if len(axes) == 1 else axes or None)

    @remembered
    def swapaxes(self, axis1: int, axis2: int) -> Array:
        """A view with two axes swapped."""
        return self._viewed(views.swap_axes, axis1, axis2)

    @remembered
    def squeeze(self, axis: int | tuple[int, ...] | None = None) -> Array:
        """A view without axes of length one."""
        return self._viewed(views.squeeze, axis)

    @remembered
    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
        """A read-only view, as in NumPy."""
        window = window_of(self)
        return wrap(window.with_layout(views.diagonal(window.layout, offset, axis1, axis2), writeable=False))

    # Reductions

    @small_reductions.tried(small_reductions.total)
    @remembered
    def sum(
        self,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        """The sum of the elements."""
        return deliver_reduced(reductions.total(ops.SUM, read(self), axis, dtype, keepdims, initial, where, out), out)

    @remembered
    def prod(
        self,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        """The product of the elements."""
        return deliver_reduced(reductions.total(ops.PROD, read(self), axis, dtype, keepdims, initial, where, out), out)

    @small_reductions.tried(small_reductions.greatest)
    @remembered
    def max(
        self, axis: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
    ) -> Array:
        """The greatest element; NaN if there is one."""
        return deliver_reduced(reductions.fold(ops.MAX, read(self), axis, keepdims, initial, where), out)

    @small_reductions.tried(small_reductions.least)
    @remembered
    def min(
        self, axis: Any = None, out: Any = None, keepdims: bool = False, initial: Any = None, where: Any = True
    ) -> Array:
        """The least element; NaN if there is one."""
        return deliver_reduced(reductions.fold(ops.MIN, read(self), axis, keepdims, initial, where), out)

    @remembered
    def mean(
        self, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True
    ) -> Array:
        """The arithmetic mean."""
        return deliver_reduced(statistics.mean(read(self), axis, dtype, keepdims, where), out)

    @remembered
    def var(
        self,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Any = None,
    ) -> Array:
        """The variance."""
        return deliver_reduced(statistics.variance(read(self), axis, dtype, ddof, keepdims, where, mean), out)

    @remembered
    def std(
        self,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Any = None,
    ) -> Array:
        """The standard deviation."""
        return deliver_reduced(
            statistics.root(statistics.variance(read(self), axis, dtype, ddof, keepdims, where, mean)), out
        )

    @remembered
    def argmax(self, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
        """The position of the first greatest element, or of the first NaN."""
        return deliver_position(reductions.position_of(ops.ARGMAX, read(self), axis, keepdims), out)

    @remembered
    def argmin(self, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
        """The position of the first least element, or of the first NaN."""
        return deliver_position(reductions.position_of(ops.ARGMIN, read(self), axis, keepdims), out)

    @small_reductions.tried(small_reductions.all_of)
    @remembered
    def all(self, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Array:
        """Whether every element is true."""
        return deliver_reduced(reductions.all_of(read(self), axis, keepdims, where), out)

    @small_reductions.tried(small_reductions.any_of)
    @remembered
    def any(self, axis: Any = None, out: Any = None, keepdims: bool = False, *, where: Any = True) -> Array:
        """Whether some element is true."""
        return deliver_reduced(reductions.any_of(read(self), axis, keepdims, where), out)

    @remembered
    def trace(self, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None) -> Array:
        """The sum along a diagonal."""
        return self.diagonal(offset, axis1, axis2).sum(-1, dtype, out)

    @remembered
    def cumsum(self, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
        """The running sum."""
        return deliver_reduced(scans.running_total(ops.SUM, read(self), axis, dtype, out), out)

    @remembered
    def cumprod(self, axis: int | None = None, dtype: Any = None, out: Any = None) -> Array:
        """The running product."""
        return deliver_reduced(scans.running_total(ops.PROD, read(self), axis, dtype, out), out)

    def nonzero(self) -> tuple[Array, ...]:
        """The coordinates of the elements that are not zero. This waits for the device, to count them."""
        return tuple(map(wrap, compaction.nonzero(read(self))))

    # Sorting

    def sort(self, axis: int = -1, kind: str | None = None, order: None = None, *, stable: bool | None = None) -> None:
        """Sort in place."""
        stable = sorting.is_stable(kind, order, stable)
        writes.assign(window_of(self), sorting.sort(read(self), operator.index(axis), stable=stable))

    @remembered
    def argsort(
        self, axis: int | None = -1, kind: str | None = None, order: None = None, *, stable: bool | None = None
    ) -> Array:
        """The indices that sort the array."""
        sorting.is_stable(kind, order, stable)
        return wrap(sorting.argsort(read(self), axis))

    def partition(self, kth: Any, axis: int = -1, kind: str = "introselect", order: None = None) -> None:
        """Put each `kth` element where a sort would, in place."""
        sorting.check_selection(kind, order)
        writes.assign(window_of(self), sorting.partition(read(self), kth, operator.index(axis)))

    @remembered
    def argpartition(self, kth: Any, axis: int | None = -1, kind: str = "introselect", order: None = None) -> Array:
        """Indices that partition the array."""
        sorting.check_selection(kind, order)
        return wrap(sorting.argpartition(read(self), kth, axis))

    @remembered
    def searchsorted(self, v: Any, side: str = "left", sorter: Any = None) -> Array:
        """Where in this sorted array each of `v` would be inserted."""
        return wrap(searching.search(self, v, side, sorter))

    # Products

    def dot(self, b: Any, out: Any = None) -> Array:
        """NumPy's `dot` of this array and `b`."""
        return (
            result if out is None and (result := small_reductions.product(self, b)) is not None else self._dot(b, out)
        )

    @remembered
    def _dot(self, b: Any, out: Any) -> Array:
        operands = as_nodes(self, b)
        if out is None:
            return wrap(contraction.dot(*operands))
        contraction.dot_into(out, *operands)
        return out

    def __matmul__(self, other: Any) -> Array:
        return self._matmul(other) if (result := small_reductions.product(self, other)) is None else result

    @remembered
    def _matmul(self, other: Any) -> Array:
        if type(other) is Array:
            return wrap(products.matmul(read(self), read(other)))
        return NotImplemented if _defers(other) else wrap(gufuncs.call(np.matmul, self, other))

    def __rmatmul__(self, other: Any) -> Array:
        return NotImplemented if _defers(other) else wrap(gufuncs.call(np.matmul, other, self))

    def __imatmul__(self, other: Any) -> Self:
        if _defers(other):
            return NotImplemented
        gufuncs.matmul_in_place(self, other)
        return self

    # Elementwise methods and operators

    @remembered
    def clip(self, min: Any = None, max: Any = None, out: Any = None, **options: Any) -> Array:
        """Limit the values to a range. Either bound may be None."""
        return wrap_results(ufuncs.clip(self, min, max, out, **options))

    @remembered
    def round(self, decimals: int = 0, out: Any = None) -> Array:
        """Round to `decimals` places, with ties to even."""
        return deliver(elementwise.round_to(read(self), operator.index(decimals)), out, "round")

    def conjugate(self) -> Array:
        """The complex conjugate."""
        return wrap(unary(ops.conjugate, read(self))) if self.dtype.kind == "c" else self

    conj = conjugate

    __neg__ = function_for(ops.negative)
    __pos__ = function_for(ops.positive)
    __abs__ = function_for(ops.absolute)
    __invert__ = function_for(ops.invert)
    __add__, __radd__, __iadd__ = _operators(ops.add)
    __sub__, __rsub__, __isub__ = _operators(ops.subtract)
    __mul__, __rmul__, __imul__ = _operators(ops.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _operators(ops.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators(ops.floor_divide)
    __mod__, __rmod__, __imod__ = _operators(ops.remainder)
    __and__, __rand__, __iand__ = _operators(ops.bitwise_and)
    __or__, __ror__, __ior__ = _operators(ops.bitwise_or)
    __xor__, __rxor__, __ixor__ = _operators(ops.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _operators(ops.left_shift)
    __rshift__, __rrshift__, __irshift__ = _operators(ops.right_shift)
    _power, __rpow__, __ipow__ = _operators(ops.power)
    __lt__ = operator_for(ops.less)
    __le__ = operator_for(ops.less_equal)
    __gt__ = operator_for(ops.greater)
    __ge__ = operator_for(ops.greater_equal)
    __eq__ = operator_for(ops.equal)  # type: ignore[assignment]
    __ne__ = operator_for(ops.not_equal)  # type: ignore[assignment]

    def __pow__(self, other: Any) -> Array:
        if type(other) is int and other == 2:
            return _square(self)
        if type(other) is int and other == -1 and self.dtype.kind == "c" and not is_scalar(self):
            return wrap(unary(ops.reciprocal, read(self)))  # as NumPy's operator does; the two differ at zero
        return self._power(other)

    def __divmod__(self, other: Any) -> tuple[Array, Array]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Array, Array]:
        return other // self, other % self


Cell._array_type = Array
PLAIN_OPERANDS = SCALAR_TYPES | {Array}
_PLAIN_CALLS: dict[np.ufunc, Callable[..., Array]] = {
    ufunc: function_for(op) if op.arity == 1 else operator_for(op)
    for ufunc, (op, *others) in ops.BY_UFUNC.items()
    if not others
}


def wrap(value: Node | Window) -> Array:
    """The array of a view, or of a result; a 0-d result behaves as a NumPy scalar does."""
    if isinstance(value, Node):
        return new_cell(value if value.weight < SHARED_WEIGHT else cells.private(value), Array)
    return cells.new_view(value)


def call_ufunc(results: tuple[Op, ...], name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """`results` has the op of each output."""
    op = results[0]
    if len(arguments) == op.arity and (not options or (options.keys() == {"out"} and options["out"] is None)):
        if len(results) == 1:
            return _call_plainly(op, arguments)
        if PLAIN_OPERANDS.issuperset(map(type, arguments)):
            return tuple([_call_plainly(each, arguments) for each in results])
    elif len(results) == 1 and len(arguments) + len(options) == op.arity + 1:
        out = writes.single_out(options.get("out")) if options else arguments[-1]
        operands = arguments[: op.arity]
        if type(out) is Array and len(operands) == op.arity and small.can_receive(out, operands):
            result = _call_plainly(op, operands)
            if result._frame is not out._frame.result:
                return deliver(read(result), out, name)
            out[...] = result
            return out
    return wrap_results(ufuncs.call(results, name, arguments, **options))


def _call_plainly(op: Op, operands: tuple[Any, ...]) -> Array:
    first, last = operands[0], operands[-1]
    if type(first) is Array and op.arity == 1:
        return function_for(op)(first)
    if type(first) is Array and (type(last) is Array or type(last) in SCALAR_TYPES):
        return operator_for(op)(first, last)
    if type(last) is Array and type(first) in SCALAR_TYPES:
        return operator_for(op, True)(last, first)
    return wrap(elementwise.plainly(op, *operands))


def wrap_new(value: Node | Window) -> Array:
    """`wrap` for a new array, which in-place operators change even if it is 0-d."""
    return wrap(cells.new_window(value) if isinstance(value, Node) and not value.spec.shape else value)


def wrap_results(values: list[Any]) -> Any:
    arrays = tuple(wrap(value) if isinstance(value, Node) else value for value in values)
    return arrays if len(arrays) > 1 else arrays[0]


def view_of(window: Window, change: Callable[..., Layout], *arguments: Any) -> Array:
    return wrap(window.with_layout(change(window.layout, *arguments)))


def deliver(result: Node, out: Any, name: str, casting: str = "same_kind") -> Array:
    """Return `result`, in `out` if that is given."""
    if out is None:
        return wrap(result)
    writes.write_result(out, result, name, casting)
    return out


def deliver_reduced(result: Node, out: Any) -> Array:
    """`deliver` as NumPy's reductions do it."""
    if out is None:
        return wrap(result)
    writes.write_reduced(out, result)
    return out


def deliver_position(result: Node, out: Any) -> Array:
    """`deliver` as `argmax` does it."""
    if hasattr(out, "dtype") and not np.can_cast(out.dtype, result.dtype):
        raise TypeError(f"positions need an integer `out`, not one of {out.dtype}")
    return deliver_reduced(result, out)


class _Unplaced(StandIn):
    """Of an array that reached no device. All but its shape and its dtype raises why."""

    def __init__(self, values: np.ndarray, reason: Exception) -> None:
        self.shape, self.ndim, self.size, self.dtype = values.shape, values.ndim, values.size, values.dtype
        self._reason = reason.with_traceback(None)

    def value(self) -> NoReturn:
        raise copy(self._reason)

    @property
    def device(self) -> NoReturn:
        self.value()


def _unpickle(values: np.ndarray) -> Array:
    try:
        return wrap_new(upload(values, None))
    except _DEVICE_FAILURES as error:
        if not process.is_worker():
            raise
        # Raised here, it would kill a pool's worker and leave its caller waiting. Raised in the task, it is passed on.
        return cells.stand_in_cell(_Unplaced(values, error))
