"""The loop tree of one kernel, while it still has its sizes and strides."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..dtypes import DType
from ..graph import Kind
from ..layout import Layout, Shape


@dataclass(eq=False)
class Scope:
    """A loop over several axes."""

    parent: Scope | None = None
    stage: int = 0  # the loop runs after its parent's values of lower stages
    axes: list[Axis] = field(default_factory=list)
    outer_axes: frozenset[Axis] = frozenset()
    chunk: tuple[Index, int] | None = None
    children: list[Scope] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    reductions: list[Term] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)

    @property
    def size(self) -> int:
        return math.prod(axis.extent for axis in self.axes)

    @property
    def trips(self) -> int:
        return self.chunk[1] if self.chunk else self.size

    @property
    def total_trips(self) -> int:
        return self.trips * (self.parent.total_trips if self.parent else 1)

    @property
    def steps(self) -> int:
        """Trips of the innermost loops for one pass through this one."""
        return self.trips * max(1, sum(child.steps for child in self.children))

    def reduced_nodes(self) -> list[int]:
        return [term.node for term in self.reductions if term.node is not None]

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    def walk(self) -> Iterator[Scope]:
        yield self
        for child in self.children:
            yield from child.walk()

    def chunk_axes(self) -> frozenset[Axis]:
        """The axes that only pick a chunk of this loop or of one around it, and so appear in no index within."""
        own = frozenset(self.chunk[0].axes if self.chunk else ())
        return own | self.parent.chunk_axes() if self.parent else own

    def all_axes(self) -> frozenset[Axis]:
        return frozenset(self.axes) | (self.parent.all_axes() if self.parent else frozenset())


@dataclass(eq=False)
class Axis:
    extent: int
    scope: Scope


class Index(NamedTuple):
    """A position as a linear function of loop axes, in the order of their making; no stride is zero."""

    axes: tuple[Axis, ...]
    strides: Shape
    offset: int

    def stride(self, axis: Axis) -> int:
        return self.strides[self.axes.index(axis)] if axis in self.axes else 0

    def layout(self) -> Layout:
        return Layout(tuple([axis.extent for axis in self.axes]), self.strides, self.offset)


@dataclass(eq=False)
class Term:
    kind: Kind
    dtype: DType
    op: Any
    operands: tuple[Term, ...]
    node: int | None  # supplies the buffer or the scalar
    index: Index | None
    late: int | None  # the view whose offset is added to the index at each launch
    axes: frozenset[Axis]
    stage: int


@dataclass(frozen=True)
class Output:
    node: int
    term: Term
    index: Index
