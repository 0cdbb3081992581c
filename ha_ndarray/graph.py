"""The op graph: nodes, and the shared descriptions of what they compute."""

import math
from collections.abc import Callable, Hashable
from enum import Enum
from functools import lru_cache
from typing import Any

from . import dtypes
from .dtypes import DType
from .layout import Layout, Shape, contiguous, new_tuple
from .target import Placement

MAX_RANK = 32
SHARED_WEIGHT = 1 << 40  # of a buffer that other code can reach, and so of all that reads it
_SMALL_RANK = 7  # rows have fewer axes, and a loop in Python takes the others
_INTERNED = 16384


class Kind(Enum):
    BUFFER = "buffer"  # data: the device memory; detail: set if other code shares that
    SCALAR = "scalar"  # data: the packed value that fills the shape
    IOTA = "iota"  # each element is its own C-order position
    CAST = "cast"
    UNARY = "unary"
    DUAL = "dual"  # inputs broadcast; `where` and custom ops may have more than two
    DUAL_SCALAR = "dual_scalar"  # data: the packed scalar; detail: (its dtype, whether it is on the left)
    VIEW = "view"  # data: the offset; detail: the strides
    GATHER = "gather"  # inputs: a source, and C-order positions in it
    REDUCE = "reduce"  # detail: the reduced axes
    CALL = "call"  # op: a routine, which reads whole stored inputs

    __hash__ = object.__hash__  # Enum's own is written in Python


BUFFER, VIEW = Kind.BUFFER, Kind.VIEW


class Spec:
    """A shape and dtype on a device. Interned by `spec_of`, so that it hashes by identity."""

    __slots__ = ("device", "dtype", "frame", "layout", "nbytes", "shape", "shared", "size", "small", "stored")

    def __init__(self, shape: Shape, dtype: DType, device: Placement) -> None:
        if len(shape) > MAX_RANK:
            raise ValueError(f"an array has at most {MAX_RANK} dimensions, found {len(shape)}")
        if min(shape, default=0) < 0:
            raise ValueError(f"negative dimensions are not allowed, found shape {shape}")
        if dtypes.needs_float64(dtype) and not device.target.has_float64:
            raise TypeError(
                f"{device.name} has no float64, so it cannot compute in {dtype}. Either ask for single precision, as "
                "with dtype='float32', or use a device that has float64: set HA_DEVICE=cpu, or call "
                "ha.set_default_device('cpu')"
            )
        self.shape = shape
        self.dtype = dtypes.normalize(dtype)
        self.device: Any = device
        self.size = math.prod(shape)
        self.layout = contiguous(shape)
        self.nbytes = self.size * dtype.itemsize
        if self.nbytes >= 2**63:
            raise ValueError(f"array is too big: shape {shape} of {dtype}")
        # Whether elementwise work on it goes on the tape.
        self.small = 0 < self.size <= device.target.tape_elements and dtype.char != "e" and len(shape) <= _SMALL_RANK
        self.frame: Any = None  # for the engine
        self.stored = Form(BUFFER, self)
        self.shared = Form(BUFFER, self, detail="shared")


class Form:
    """All that a node computes except its operands and data. Interned by `form_of`."""

    __slots__ = ("detail", "kind", "op", "pack", "spec")

    def __init__(self, kind: Kind, spec: Spec, op: Any = None, detail: Any = None) -> None:
        self.kind = kind
        self.spec = spec
        self.op = op
        self.detail = detail
        if kind is Kind.DUAL_SCALAR:
            self.pack: Callable[[Any], bytes] = dtypes.quick_packer(detail[0])


# Identity only speeds up lookups: an evicted entry costs a new plan, never a wrong one.
spec_of: Callable[..., Spec] = lru_cache(_INTERNED)(Spec)
form_of: Callable[[Kind, Spec, Hashable, Hashable], Form] = lru_cache(_INTERNED)(Form)


class Node:
    """An immutable value. Evaluation turns it into a buffer of the same value and drops its inputs.

    `weight` is a cheap estimate of the work and memory that are pending beneath the node.
    """

    __slots__ = ("__weakref__", "data", "form", "inputs", "spec", "weight")

    def __init__(self, form: Form, inputs: tuple[Node, ...], data: Any, weight: int) -> None:
        self.form = form
        self.spec = form.spec
        self.inputs = inputs
        self.data = data
        self.weight = weight

    @property
    def shape(self) -> Shape:
        return self.spec.shape

    @property
    def ndim(self) -> int:
        return len(self.spec.shape)

    @property
    def size(self) -> int:
        return self.spec.size

    @property
    def dtype(self) -> DType:
        return self.spec.dtype

    @property
    def device(self) -> Any:
        return self.spec.device


def view_layout(view: Node) -> Layout:
    return new_tuple(Layout, (view.spec.shape, view.form.detail, view.data))
