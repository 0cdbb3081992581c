"""Fills the holes of one call's pattern with source text."""

import math
import re

import numpy as np
from support import DTYPES

from .inputs import as_source, literal, values

_HOLE = re.compile(r"\{([^{}]+)\}")
_MISTAKES = 0.02
_LAYOUTS = [
    ("{}", "{}"),
    ("{}.T.copy()", "{}.T"),
    ("{}[::-1].copy()", "{}[::-1]"),
    ("np.flip({}).copy()", "xp.flip({})"),
    ("{}.repeat(2, -1)", "{}[..., ::2]"),
    ("np.insert({}, 0, 1, -1)", "{}[..., 1:]"),
]
_BROADCAST = ("{}[:1].copy()", "xp.broadcast_to({}, SHAPE)")

_INTEGERS = ["{}"] * 10 + ["np.int64({})", "xp.array({})[()]"]
_STEPS = [
    *[f"({{0}} {symbol} {{1}})" for symbol in ("+", "+", "-", "*", "*", "/", "//", "%", "<", "==")],
    *[f"({{0}} {symbol} {{2}})" for symbol in ("+", "*", "/", "//", ">")],
    *["({2} - {0})", "abs({0})", "xp.sqrt({0})", "{0}.astype({3!r})", "xp.where({0} > {2}, {0}, {1})"],
    *["xp.flip({0})", "xp.roll({0}, {2})", "{0}.T.copy().T", "({0} == xp.max({0}, -1, keepdims=True))"],
]


class Arguments:
    """`x` or `target` comes first, and later holes fit its `shape`."""

    inf = math.inf
    range = range

    def __init__(self, program, family):
        self.program, self.family = program, family
        self.random, self.themed = program.random, program.themed
        self.shape, self.own, self.first = (), None, None
        self.chosen_axis, self.last = -1, None
        self.rows, self.mistaken, self.read_only = self.extent, False, False

    def fill(self, text):
        def filled(hole):
            value = eval(hole[1], {}, self)
            value = value() if callable(value) else value
            return self.themed(_INTEGERS, "integer").format(value) if type(value) is int else str(value)

        return _HOLE.sub(filled, text)

    def __getitem__(self, name):
        return getattr(self, name)

    def mistake(self):
        made = self.random.random() < _MISTAKES
        self.mistaken |= made
        return made

    # Numbers and names

    def one_of(self, *options):
        return self.random.choice(options)

    def one(self, *options):
        return repr(self.themed(options))

    def small(self, low, high):
        return self.random.randint(low, high)

    def flag(self):
        return self.one_of(True, False)

    def dtype(self):
        return repr(self.themed(DTYPES, key="argument"))

    @property
    def real_dtype(self):
        return self.program.dtype().replace("complex128", "float64").replace("complex64", "float32")

    def inexact_dtype(self):
        return repr(self.themed(["float32", "float64", "complex128"]))

    def same_size_dtype(self):
        own = np.dtype(self.own)
        fitting = [each for each in DTYPES if np.dtype(each).itemsize == own.itemsize and np.dtype(each).kind in "iu"]
        return repr(self.themed(fitting) if own.kind != "c" and own != "float16" else self.own)

    def norm_order(self):
        return self.one(None, 1, -1, 2, math.inf, -math.inf, "fro")

    def scalar(self):
        kind = self.themed(["bool", "int64", "int64", "float64", "complex128", "numpy"])
        dtype = self.program.dtype() if kind == "numpy" else kind
        value = literal(values((), dtype, self.family if self.flag() else "finite", self.small(0, 9999)).item())
        return f"np.{dtype}({value})" if kind == "numpy" else f"({value})"

    def bound(self):
        return "None" if self.themed([True, *[False] * 4]) else self.y()

    def widths(self):
        return self.one_of(0, 1, 7, (2, 1), [(self.small(0, 3), self.small(0, 3)) for _ in self.shape])

    # Shapes and axes

    @property
    def extent(self):
        return min(self.random.choice(self.program.extents), 130)

    @property
    def few(self):
        """A small shape, unrelated to the first operand's."""
        return tuple(min(self.extent, self.small(3, 6)) for _ in range(self.themed([0, 1, 1, 2])))

    def new_shape(self, *ranks):
        shape = [self.random.choice(self.program.extents) for _ in range(self.themed(ranks or (0, 1, 1, 2, 2, 3, 4)))]
        while math.prod(shape) > self.program.largest:
            shape[self.random.randrange(len(shape))] = self.small(1, 4)
        self.shape = tuple(shape)
        return self.shape

    @property
    def size(self):
        return math.prod(self.shape)

    @property
    def n(self):
        return self.shape[-1]

    @property
    def length(self):
        """The extent of the last axis that was drawn."""
        return self.shape[self.chosen_axis] if -len(self.shape) <= self.chosen_axis < len(self.shape) else 1

    def along(self, extent):
        return tuple(extent if at == self.chosen_axis % len(self.shape) else n for at, n in enumerate(self.shape))

    def axis(self):
        rank = len(self.shape)
        self.chosen_axis = rank if self.mistake() else self.small(-rank, rank - 1) if rank else self.one_of(0, -1)
        return self.chosen_axis

    def axes(self):
        several = self.permutation[: self.small(0, len(self.shape))]
        return self.one_of(None, several, several * (1 + self.mistake()), self.axis(), self.axis())

    @property
    def permutation(self):
        rank = len(self.shape)
        return tuple(axis - rank * self.flag() for axis in self.random.sample(range(rank), rank))

    def reshaped(self):
        factor = self.one_of(*[n for n in range(1, 20) if self.size % n == 0]) + self.mistake()
        return self.one_of(-1, (factor, -1), (self.size // factor, 1, factor), self.shape[::-1])

    def kth(self):
        self.last = self.small(-self.length, max(self.length - 1, 0))
        return self.last

    # Arrays

    def device_array(self, shape, family=None, dtype=None, writeable=False):
        """A new variable, in one of the theme's layouts, that may be pending."""
        dtype, family = dtype or self.program.dtype(), self.family if family is None else family
        layouts = _LAYOUTS + [_BROADCAST] * (
            (not writeable or self.read_only) and family in ("any", "finite", "moderate")
        )
        stored, view = self.themed(_LAYOUTS[:1] * 2 + layouts) if shape else _LAYOUTS[0]
        array = f"xp.array({stored.format(as_source(shape, dtype, family, self.small(0, 9999)))})"
        if self.themed([True, False, False], key="pending") and (shape or not writeable):
            array = f"(~~{array})" if dtype == "bool" else f"({array} - 0)"
        return self.program.define(view.format(array).replace("SHAPE", str(shape)))

    def array(self, shape, family=None, dtype=None):
        if self.mistake():
            shape = (*shape[:-1], shape[-1] + 1) if shape else (2,)
        if self.random.random() < 0.93 or not self.first:
            return self.device_array(shape, family, dtype)
        source = as_source(
            shape, dtype or self.program.dtype(), self.family if family is None else family, self.small(0, 9999)
        )
        as_list = all(shape) and self.random.random() < 0.2
        return f"{source}.tolist()" if as_list else self.program.define(source, "host")

    def x(self, *ranks, family=None, dtype=None, shape=None, writeable=False):
        """The first operand: a new array, or one that the program has already."""
        free = (family, dtype, shape) == (None, None, None) and self.random.random() < 0.1
        self.first = (free and self.program.reusable(ranks, self.family, writeable)) or self.device_array(
            self.new_shape(*ranks) if shape is None else shape, family, dtype, writeable
        )
        value = self.program.namespace[self.first]
        self.shape, self.own = value.shape, value.dtype.name
        return self.first

    def target(self, *ranks):
        self.read_only = self.mistake()
        return self.x(*ranks, writeable=True)

    def square(self, family=None):
        n = min(self.extent, 40)
        return self.x(shape=(*self.few[:1], n, n) if self.flag() else (n, n), family=family)

    def like(self):
        return self.array(self.shape)

    def broadcastable(self, shape):
        kept = shape[self.small(0, len(shape)) :] if self.themed([True, False, False], "fewer") else shape
        return tuple(1 if self.themed([True, *[False] * 6]) else extent for extent in kept)

    def y(self, shape=None):
        """Any operand that broadcasts to the first."""
        if callable(shape):
            shape()
        if self.themed([True, False, False], key="scalar"):
            return self.scalar()
        if not isinstance(shape, tuple) and self.first and self.shape and self.themed([True, *[False] * 9]):
            return self.one_of(self.first, f"{self.first}[::-1]")
        return self.array(self.broadcastable(shape if isinstance(shape, tuple) else self.shape))

    def pair(self, separator=", "):
        operands = [self.x(), self.y()]
        return separator.join(operands[:: self.themed([1, 1, -1], key="swap")])

    def chain(self, depth=3):
        """An expression of exact steps, which fuse. Each must round or wrap as if it stood alone."""
        if not depth:
            own = self.real_dtype
            return self.device_array(self.broadcastable(self.shape), dtype=own) if self.first else self.x(dtype=own)
        first, step = self.chain(depth - 1), self.themed(_STEPS, "step")
        second = self.chain(self.themed(range(depth), "depth")) if "{1}" in step else None
        return step.format(first, second, self.small(1, 9), self.real_dtype)

    def parameter(self):
        """A distribution's: a number or an array, and now and then out of range."""
        if self.themed([True, False], "parameter"):
            return self.one_of(0.25, 0.5, 1, 30, self.one_of(0, -1, "nan", 2))
        return self.array(self.few, self.one_of("positive", "positive", "finite"), self.real_dtype)

    def draw_size(self):
        return self.one_of(None, self.extent, self.few, (2, *self.few))

    def mask(self):
        return self.array(self.broadcastable(self.shape), "finite", "bool")

    # Indices

    def index(self, extent, shape=None, dtype=None):
        dtype = dtype or self.themed(["int64", "int64", "int32", "int8", "uint8"])
        extent = min(extent, 100) + self.mistake()
        self.mistaken |= not extent
        return self.array(self.few if shape is None else shape, range(-extent * (dtype != "uint8"), extent), dtype)

    def slice(self, extent):
        start, stop = (self.one_of(None, self.small(-extent - 1, extent + 1)) for _ in range(2))
        return f"slice({start}, {stop}, {self.one_of(None, None, 2, -1, -2)})"

    def position(self, extent):
        return self.small(-extent, max(extent - 1, 0) + self.mistake())

    def selector(self, extent, index_dtype=None):
        kind = self.themed(["position", "slice", "index", "mask"])
        if kind == "index":
            return self.index(extent, dtype=index_dtype)
        return self.array((extent,), "finite", "bool") if kind == "mask" else getattr(self, kind)(extent)

    def _joined(self, items):
        items = items[: self.small(1, len(items) + 1)]
        if self.random.random() < 0.3:
            items.insert(self.small(0, len(items)), self.one_of("None", "None", "..."))
        self.last = ", ".join(map(str, items)) or "()"
        return self.last

    def key(self):
        if self.random.random() < 0.15:
            return self.array(self.shape[: self.small(0, len(self.shape))], "finite", "bool")
        return self._joined([self.selector(extent) for extent in self.shape])

    def basic_key(self):
        return self._joined([self.one_of(self.slice, self.position)(extent) for extent in self.shape])

    def selected(self):
        """A value for the elements of the last key."""
        try:
            return self.y(np.shape(eval(f"{self.first}[{self.last}]", self.program.namespace)))
        except IndexError:
            return self.scalar()
