"""A schedule bound to a device: a flat list of steps on numbered blocks, cached by the graph's wiring."""

import copy
import struct
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any

from .. import codegen
from ..codegen.program import padding
from ..graph import BUFFER, VIEW, Node, form_of
from ..layout import ceil_div
from ..runtime import profiling, programs
from ..runtime.device import Device
from ..runtime.memory import Block, size_class
from ..schedule import lengths, tuning
from ..schedule.partition import Destination, schedule
from ..schedule.skeleton import Skeleton, late_views
from ..schedule.steps import DESTINATION, HostCall, Launch
from ..wiring import Wiring, inner_references, unwire
from . import host

MAX_PLANS = 2048
_HEAVIEST_BUFFER = tuning.GRAPH_WEIGHT // 4


def buffer_weight(nbytes: int) -> int:
    """Large buffers weigh more, so that a graph is inspected before it can pin many of them."""
    return min(_HEAVIEST_BUFFER, 1 + nbytes * tuning.GRAPH_WEIGHT // tuning.PINNED_BYTES)


class Structure:
    """What must be looked up on the nodes of a graph with this wiring to find its plan."""

    def __init__(self, wiring: Wiring) -> None:
        forms, inputs = unwire(wiring)
        late = late_views(forms, inputs)
        self.wiring = wiring
        self.references = inner_references(wiring, len(forms))
        self.fixed_views = [at for at, form in enumerate(forms) if form.kind is VIEW and at not in late]
        self.length = forms[0].spec.size
        self.model = lengths.lengthened(forms, inputs)
        self.similar: Structure | None = None  # the first that had this one for its model


class BoundLaunch:
    def __init__(self, launch: Launch, slots: list[int], device: Device) -> None:
        self.launch = launch
        self.writes = launch.writes
        self.slots = slots
        self.device = device
        self.scalars = launch.scalars
        between, after = padding(launch.scalar_bytes, len(launch.fields), launch.index_dtype)
        self.packer = struct.Struct(f"={between}x{len(launch.fields)}{'iq'[launch.index_dtype.itemsize // 8]}{after}x")
        self.values = list(launch.fields.values())
        self.late = [(at, launch.late[name]) for at, name in enumerate(launch.fields) if name in launch.late]
        self.packed = self.packer.pack(*self.values)
        self.items, self.group = (launch.groups * launch.group_size,), (launch.group_size,)
        self.seconds = launch.seconds / device.speedup
        self.short = launch.seconds < (tuning.UNINTERRUPTED_SECONDS if launch.groups == 1 else tuning.INLINE_SECONDS)

    def build(self) -> None:
        launch = self.launch
        self.kernel = programs.kernel_for(self.device, launch.signature, partial(codegen.render, launch))

    def arguments(self, nodes: list[Node], destination_offset: int) -> list[bytes]:
        """The pieces of the parameter struct."""
        pieces = [nodes[at].data for at in self.scalars] if self.scalars else []
        if self.late:
            values = self.values.copy()
            for at, view in self.late:
                values[at] += destination_offset if view == DESTINATION else nodes[view].data
            pieces.append(self.packer.pack(*values))
        else:
            pieces.append(self.packed)
        return pieces

    def run(self, blocks: list[Block], slots: list[int], arguments: list[bytes]) -> None:
        kernel, queue = self.kernel, self.device.queue
        programs.set_arguments(kernel, blocks, slots, b"".join(arguments))
        if profiling.active:
            seconds = queue.launch_timed(kernel, self.items, self.group, self.short)
            profiling.report(profiling.Record(self.launch.name, "kernel", self.device, seconds, self.launch.nbytes))
        elif queue.ordering:
            written = [blocks[slot].buffer for slot, writes in zip(slots, self.writes, strict=True) if writes]
            queue.launch_on_stream(
                kernel, self.items, self.group, self.seconds, [blocks[slot].buffer for slot in slots], written
            )
        else:
            queue.launch(kernel, self.items, self.group, self.seconds, self.short)


class BoundHostCall:
    def __init__(self, call: HostCall, slots: list[int], device: Device) -> None:
        self.call = call
        self.writes = call.writes
        self.slots = slots
        self.device = device

    def build(self) -> None:
        """There is nothing to compile."""

    def arguments(self, nodes: list[Node], destination_offset: int) -> list[Any]:
        """The layout of each operand."""
        return [
            layout if late is None else layout._replace(offset=layout.offset + nodes[late].data)
            for _, _, layout, late in self.call.operands
        ]

    def run(self, blocks: list[Block], slots: list[int], arguments: list[Any]) -> None:
        operands = zip(slots, self.call.operands, arguments, strict=True)
        regions = [host.Region(blocks[slot], operand.dtype, layout) for slot, operand, layout in operands]
        host.call(self.device, self.call.name, self.call.function, regions, self.call.written)


class Plan:
    """Blocks are numbered: the input buffers, then those to allocate, and last the destination."""

    def __init__(
        self,
        structure: Structure,
        root_count: int,
        held: Sequence[bool],
        offsets: Sequence[int],
        destination: Destination | None,
    ) -> None:
        graph = Skeleton(structure.wiring, dict(zip(structure.fixed_views, offsets, strict=True)))
        self.device: Device = graph.spec(0).device
        self.schedule = plan = schedule(graph, root_count, held, self.device.target, destination)
        self.inputs = [at for at, form in enumerate(graph.forms) if form.kind is BUFFER]
        self.sizes: list[int] = []
        slot_of = {DESTINATION: -1} | {node: slot for slot, node in enumerate(self.inputs)}
        slot_of |= {output: slot_of[buffer] for output, buffer in plan.donated.items()}
        last_use = {node: number for number, step in enumerate(plan.steps) for node in step.buffers}
        spare: dict[int, list[int]] = defaultdict(list)
        temporaries: dict[int, int] = {}
        self.steps: list[BoundLaunch | BoundHostCall] = []
        for number, step in enumerate(plan.steps):
            for node in step.buffers:
                if node not in slot_of:
                    size = size_class(graph.spec(node).nbytes)
                    if not spare[size]:
                        spare[size].append(len(self.inputs) + len(self.sizes))
                        self.sizes.append(size)
                    slot_of[node] = spare[size].pop()
                    if node not in plan.results:
                        temporaries[node] = size
            slots = [slot_of[node] for node in step.buffers]
            if isinstance(step, Launch):
                self.steps.append(BoundLaunch(step, slots, self.device))
            else:
                self.steps.append(BoundHostCall(step, slots, self.device))
            for node in step.buffers:
                if last_use[node] == number and node in temporaries:
                    spare[temporaries.pop(node)].append(slot_of[node])
        self.results = [
            (node, slot_of[node], buffer_weight(graph.spec(node).nbytes))
            for node in plan.results
            if not (destination and node == 0)
        ]
        self.written: Any = destination and form_of(VIEW, graph.spec(0), None, destination.layout.strides)
        self.recomputed = plan.recomputed
        self.launch_count = sum(isinstance(step, Launch) for step in plan.steps)

    def shortened(self, length: int) -> Plan:
        """From the plan of a model, that of a graph of the real length."""
        plan, model = copy.copy(self), lengths.model_length(length)
        vars(plan).pop("built_steps", None)
        launches = [lengths.shortened(step, length) for step in self.schedule.steps if isinstance(step, Launch)]
        plan.schedule = replace(self.schedule, steps=[*launches])
        plan.steps = [BoundLaunch(new, old.slots, self.device) for new, old in zip(launches, self.steps, strict=True)]
        plan.sizes = [size_class(ceil_div(size * length, model)) for size in self.sizes]
        return plan

    def build(self) -> None:
        for step in self.steps:
            step.build()

    @cached_property
    def built_steps(self) -> list[BoundLaunch | BoundHostCall]:
        self.build()
        return self.steps


structure_of = lru_cache(MAX_PLANS)(Structure)


@lru_cache(MAX_PLANS)
def plan_for(
    structure: Structure,
    root_count: int,
    held: tuple[bool, ...],
    offsets: tuple[int, ...],
    destination: Destination | None,
) -> Plan:
    if structure.model and not destination:
        model = structure_of(structure.model)
        # A length that never varies keeps a schedule of its own.
        if model.similar and model.similar is not structure:
            return plan_for(model, root_count, held, offsets, None).shortened(structure.length)
        model.similar = structure
    return Plan(structure, root_count, held, offsets, destination)
