"""A graph without its data: what the scheduler reads, and rewrites to split reductions."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from .. import ops
from ..dtypes import DType
from ..graph import BUFFER, VIEW, Form, Kind, Spec, spec_of
from ..layout import Layout, Shape, ceil_div
from ..target import Target
from ..wiring import Wiring, unwire
from . import tuning
from .steps import Launch, Operand, Step


def late_views(forms: list[Form], inputs: list[tuple[int, ...]]) -> set[int]:
    """The views whose offsets do not affect the schedule: those taken directly of a buffer."""
    return {at for at, form in enumerate(forms) if form.kind is VIEW and forms[inputs[at][0]].kind is BUFFER}


class Plannable(Protocol):
    """What the scheduler asks of the op of a call node. `routines.routine.Routine` explains each method."""

    def reads(self, number: int, layout: Layout, target: Target) -> bool: ...

    def finishes(self, inputs: Sequence[Operand], target: Target) -> bool: ...

    def steps(
        self, graph: Skeleton, inputs: Sequence[Operand], output: Operand, epilogue: Launch | None
    ) -> list[Step]: ...


class Skeleton:
    def __init__(self, wiring: Wiring, offsets: Mapping[int, int]) -> None:
        self.forms, self.inputs = unwire(wiring)
        self.late = late_views(self.forms, self.inputs)
        self.offsets = offsets
        self.chunk_length: dict[int, int] = {}  # of partial reductions, whose first axis counts chunks
        self.partner: dict[int, int] = {}  # partial extremes, to the partial positions that go with them

    def copy(self) -> Skeleton:
        twin = copy.copy(self)
        twin.forms, twin.inputs = self.forms.copy(), self.inputs.copy()
        return twin

    def spec(self, node: int) -> Spec:
        return self.forms[node].spec

    def kind(self, node: int) -> Kind:
        return self.forms[node].kind

    def routine(self, call: int) -> Plannable:
        return self.forms[call].op

    def view_layout(self, view: int) -> Layout:
        return Layout(self.spec(view).shape, self.forms[view].detail, self.offsets.get(view, 0))

    def reduced_extents(self, node: int) -> Shape:
        shape = self.spec(self.inputs[node][0]).shape
        return tuple(shape[axis] for axis in self.forms[node].detail)

    def own_cost(self, node: int) -> int:
        form = self.forms[node]
        if form.kind is Kind.REDUCE:
            return math.prod(self.reduced_extents(node))
        if isinstance(form.op, ops.Op):
            return form.op.cost * (2 if form.spec.dtype.kind == "c" else 1)
        return {Kind.VIEW: 0, Kind.SCALAR: 0, Kind.GATHER: tuning.GATHER}.get(form.kind, 1)

    def order(self, roots: Iterable[int], stop: Callable[[int], bool] = lambda node: False) -> list[int]:
        """The roots and the nodes beneath, inputs first; it lists a `stop` node but not that node's inputs."""
        order: list[int] = []
        seen: set[int] = set()
        stack = [(root, False) for root in roots][::-1]
        tops = {root for root, _ in stack}
        while stack:
            node, ready = stack.pop()
            if ready:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                if node in tops or not stop(node):
                    stack.extend((child, False) for child in reversed(self.inputs[node]))
        return order

    def split(self, node: int, chunk_length: int) -> list[int]:
        """Make `node` a reduction of partial results, and return the nodes of those."""
        form, operands = self.forms[node], self.inputs[node]
        shape = (ceil_div(math.prod(self.reduced_extents(node)), chunk_length), form.spec.size)

        def partial(reduction: ops.Reduction, dtype: DType, inputs: tuple[int, ...]) -> int:
            spec = spec_of(shape, dtype, form.spec.device)
            added = self.add(Form(Kind.REDUCE, spec, reduction, form.detail), inputs)
            self.chunk_length[added] = chunk_length
            return added

        partials = [partial(form.op, form.spec.dtype, operands)]
        if form.op.beats:
            extreme = ops.MAX if form.op is ops.ARGMAX else ops.MIN
            partials.insert(0, partial(extreme, self.spec(operands[0]).dtype, operands[:1]))
            self.partner[partials[0]] = partials[1]
        self.forms[node] = Form(Kind.REDUCE, form.spec, form.op, (0,))
        self.inputs[node] = tuple(partials)
        return partials

    def scratch(self, shape: Shape, dtype: DType) -> int:
        """A new node that stands for temporary memory."""
        return self.add(Form(Kind.CALL, spec_of(shape, dtype, self.spec(0).device)))

    def add(self, form: Form, inputs: tuple[int, ...] = ()) -> int:
        self.forms.append(form)
        self.inputs.append(inputs)
        return len(self.forms) - 1
