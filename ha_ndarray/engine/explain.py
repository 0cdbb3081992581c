"""Describes what evaluating would do, without doing it."""

import numpy as np

from .. import codegen, dtypes
from ..graph import Kind, Node
from ..schedule.steps import Launch
from ..wiring import inputs_first
from .evaluate import find_plan, lock, pending_by_device

_PARAMETERS = "// Sizes, strides and scalars arrive at each launch."


class Explanation:
    """Prints as the graph, the steps that it becomes, and their source without the library functions it calls."""

    def __init__(self, graph: list[str], steps: list[str], kernels: list[str]) -> None:
        self.graph = graph
        self.steps = steps
        self.kernels = kernels  # the whole OpenCL source of each launch

    def __contains__(self, text: str) -> bool:
        return text in str(self)

    def __repr__(self) -> str:
        lines = ["graph:", *(f"  {line}" for line in self.graph), f"{_counted(len(self.steps), 'step')}:"]
        own_parts = [source[source.rindex(_PARAMETERS) :] for source in dict.fromkeys(self.kernels)]
        return "\n".join([*lines, *(f"  {line}" for line in self.steps), "", *own_parts])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def explain(roots: list[Node]) -> Explanation:
    with lock:
        groups = pending_by_device(roots)
        steps = [step for group in groups for step in find_plan(group)[0].schedule.steps]
        nodes = inputs_first(roots)
    names = {node: f"%{number}" for number, node in enumerate(nodes)}
    return Explanation(
        [f"{names[node]}: {node.dtype}{list(node.shape)} = {_describe(node, names)}" for node in nodes],
        [
            f"{step.name}: {_counted(step.groups, 'group')} of {step.group_size}, {step.nbytes:,} bytes"
            if isinstance(step, Launch)
            else f"{step.name}: on the host"
            for step in steps
        ],
        [codegen.render(step) for step in steps if isinstance(step, Launch)],
    )


def _describe(node: Node, names: dict[Node, str]) -> str:
    form, arguments = node.form, [names[child] for child in node.inputs]
    if form.kind is Kind.DUAL_SCALAR:
        dtype, first = form.detail
        arguments.insert(0 if first else 1, _unpacked(node.data, dtype))
    elif form.kind is Kind.SCALAR and node.size:
        arguments.append(_unpacked(node.data, node.dtype))
    elif form.kind is Kind.VIEW:
        arguments.append(f"strides={form.detail}, offset={node.data}")
    elif form.kind is Kind.REDUCE:
        arguments.append(f"axes={form.detail}")
    op = f" {form.op.name}" if form.op else ""
    return form.kind.value + op + (f"({', '.join(arguments)})" if arguments else "")


def _unpacked(packed: bytes, dtype: dtypes.DType) -> str:
    return str(np.frombuffer(packed, dtypes.working(dtype))[0])
