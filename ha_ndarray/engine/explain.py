"""Describes what evaluating would do, without doing it."""

import itertools
from collections.abc import Iterator

import numpy as np

from .. import codegen, dtypes
from ..graph import Kind, Node
from ..runtime.device import Device
from ..schedule.steps import Launch
from ..tape import describing, rows
from ..tape.instructions import Instruction
from ..wiring import inputs_first
from .evaluate import find_plan, lock, obstacles_of, pending_by_device

_PARAMETERS = "// Sizes, strides and scalars arrive at each launch."
_TAPE_KERNEL = "KERNEL ha_tape("


class Explanation:
    """Prints as the graph, the steps that it becomes, and the source of fused ones without the library's functions."""

    def __init__(self, graph: list[str], steps: list[str], kernels: list[str]) -> None:
        self.graph = graph
        self.steps = steps
        self.kernels = kernels  # the whole OpenCL source of each launch

    def __contains__(self, text: str) -> bool:
        return text in str(self)

    def __repr__(self) -> str:
        lines = ["graph:", *(f"  {line}" for line in self.graph), f"{_counted(len(self.steps), 'step')}:"]
        fused = [source for source in dict.fromkeys(self.kernels) if _TAPE_KERNEL not in source]
        own_parts = [source[source.rindex(_PARAMETERS) :] for source in fused]
        return "\n".join([*lines, *(f"  {line}" for line in self.steps), "", *own_parts])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def explain(roots: list[Node]) -> Explanation:
    with lock:
        nodes, numbers = inputs_first(roots), itertools.count()
        lines: list[str] = []
        names: dict[Node, str] = {}
        steps: list[tuple[str, str | None]] = []
        for device in dict.fromkeys(node.device for node in roots):
            steps += _recorded_step(device, nodes, lines, names, numbers)
        for group in pending_by_device(roots):
            steps += _pending_steps(group)
    for node in nodes:
        if node not in names:
            names[node] = f"%{next(numbers)}"
            lines.append(f"{names[node]}: {node.dtype}{list(node.shape)} = {_describe(node, names)}")
    return Explanation(lines, [line for line, _ in steps], [source for _, source in steps if source])


def _recorded_step(
    device: Device, nodes: list[Node], lines: list[str], names: dict[Node, str], numbers: Iterator[int]
) -> list[tuple[str, str | None]]:
    """The launch of the tape, if the nodes wait for any of its rows. Those are added to the graph."""
    tape = device.tape
    buffers = [node for node in nodes if node.form.kind is Kind.BUFFER and node.device is device]
    addresses = {node: rows.number_of(found) for node in buffers if (found := tape.known_address(node.data))}
    needed = describing.needed_rows(tape.pieces[:], {addresses[node]: node.spec.nbytes for node in addresses})
    if not needed:
        return []
    by_address: dict[int, str] = {}
    lines += describing.lines_of(needed, by_address, numbers)
    names.update({node: by_address[address] for node, address in addresses.items() if address in by_address})
    chosen = dict.fromkeys(row.what for row in needed if isinstance(row.what, Instruction))
    return [(f"{tape.signature.name}: {_counted(len(needed), 'row')}", codegen.tape.render(tape.signature, chosen))]


def _pending_steps(roots: list[Node]) -> list[tuple[str, str | None]]:
    """Each step's line and its source. What the tape will compute comes after the programs that it waits for."""
    waits = [obstacles_of(root) for root in roots]
    fused = [node for root, found in zip(roots, waits, strict=True) for node in ([root] if found is None else found)]
    steps: list[tuple[str, str | None]] = [
        (
            f"{step.name}: {_counted(step.groups, 'group')} of {step.group_size}, {step.nbytes:,} bytes",
            codegen.render(step),
        )
        if isinstance(step, Launch)
        else (f"{step.name}: on the host", None)
        for step in (find_plan(list(dict.fromkeys(fused)))[0].schedule.steps if fused else ())
    ]
    if any(found is not None for found in waits):
        signature = roots[0].device.tape.signature
        steps.append((f"{signature.name}: the small nodes", codegen.tape.render(signature, ())))
    return steps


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
