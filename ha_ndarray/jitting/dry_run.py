"""Calls a function on stand-ins for its arguments, and turns what it would have done into a recording."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine import host
from ..engine.cells import Cell, Window, empty, window_of
from ..engine.evaluate import evaluate, evaluate_together
from ..engine.recording import NotReplayable, Recorder
from ..graph import BUFFER, Node, spec_of
from ..lowering.operands import device_among, upload
from ..ndarray import Array, wrap
from ..runtime import discovery
from ..traced import Trace, Traced, Untraceable
from .calls import FLOATS, Call, leaves_of, lists_and_dicts_in, map_leaves
from .environment import Environment
from .hosts import is_host_array
from .purity import tells_numpy_apart, traps_float_errors
from .replay import Input, Number, Outcome, Recording, Result

_CONSTANT_RESULTS = (type(None), int, float, complex, str, bytes, np.generic, np.dtype)


def record(function: Callable[..., Any], call: Call, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Recording:
    """Raises NotReplayable, or whatever the function raises. It leaves everything as it found it."""
    environment = Environment([function, *call.objects])
    if not call.bases.keys().isdisjoint(environment.cells):
        raise NotReplayable("an argument shares its storage with an array that the function captures")
    if call.hosts and tells_numpy_apart(environment.mentions):
        raise NotReplayable("it converts its NumPy arguments, or asks about types")
    if call.hosts and traps_float_errors(environment.mentions):
        raise NotReplayable("NumPy is set to act on floating-point errors")
    if call.floats and "type" not in environment.mentions:
        try:
            return _DryRun(call, environment, Trace(call.floats)).run(function, (arguments, keywords))
        except Untraceable:
            pass
    return _DryRun(call, environment, None).run(function, (arguments, keywords))


class _DryRun:
    def __init__(self, call: Call, environment: Environment, trace: Trace | None) -> None:
        self.call = call
        self.environment = environment
        self.trace = trace
        self.recorder = recorder = Recorder()
        self.captured = list(environment.cells.values())
        for cell in (*call.bases.values(), *self.captured):
            if window_of(cell).shared:
                raise NotReplayable("it uses an array that shares memory with other code")
            evaluate(window_of(cell).storage)
        self.device = discovery.find(device_among([*call.arrays, *self.captured])) if call.hosts else None
        self.cells: list[Cell] = [self._stand_in(window_of(base).storage) for base in call.bases.values()]
        self.originals = [window_of(cell).storage for cell in self.captured]
        for node in self.originals:
            if node.size:
                recorder.inputs[recorder.slot_of(node)] = node
        self.cells += self.captured
        self.cells += [self._stand_in(self._described(host.memory_of(values)[0])) for values in call.hosts]
        self.first_host = len(self.cells) - len(call.hosts)
        # NumPy's memory is only borrowed, and holding its stand-ins keeps it from being written.
        self.borrowed = [cell._node for cell in self.cells[self.first_host :]]
        self.slots = [self._slot(cell) for cell in self.cells]
        self.specs = [window_of(cell).storage.spec for cell in self.cells]
        self.given: dict[int, Array] = {}  # the stand-in for each array among the arguments, by its id

    def _described(self, values: np.ndarray) -> Node:
        """Integers are uploaded, in case they are indices whose range is needed."""
        if values.dtype.kind in "iu":
            return upload(values, self.device)
        return empty(spec_of(values.shape, values.dtype, self.device))

    def _stand_in(self, node: Node) -> Array:
        return wrap(self.recorder.stand_in(node) if node.size else node)

    def _slot(self, cell: Cell) -> int | None:
        node = window_of(cell).storage
        return self.recorder.slot_of(node) if node.form.kind is BUFFER else None

    def _substitute(self, arguments: Any) -> Any:
        stand_ins = dict(zip(self.call.bases, self.cells, strict=False))
        floats, hosts = iter(range(len(self.call.floats))), iter(self.cells[self.first_host :])

        def substitute(leaf: Any) -> Any:
            if type(leaf) in FLOATS and self.trace:
                return Traced(self.trace, next(floats))
            if is_host_array(leaf) and id(leaf) not in self.given:
                self.given[id(leaf)] = wrap(Window(next(hosts), host.memory_of(leaf)[1], leaf.flags.writeable))
            elif type(leaf) is Array and id(leaf) not in self.given:
                base: Any = stand_ins[id(window_of(leaf).base)]
                self.given[id(leaf)] = base if leaf._node else wrap(leaf._window._replace(base=base))
            return self.given.get(id(leaf), leaf)

        return map_leaves(arguments, substitute)

    def run(self, function: Callable[..., Any], arguments: Any) -> Recording:
        recorder, arguments = self.recorder, self._substitute(arguments)
        leaves = leaves_of(arguments)
        try:
            with recorder.in_charge(recorder):
                result = function(*arguments[0], **arguments[1])
                if recorder.refusal:
                    raise NotReplayable(recorder.refusal)
                if self.trace and self.trace.escaped:
                    raise Untraceable
                if not self.environment.holds():
                    raise NotReplayable("it changes a global, a closure or an object")
                if list(map(id, leaves_of(arguments))) != list(map(id, leaves)):
                    raise NotReplayable("it changes a list or a dict that it is given")
                given = set(map(id, lists_and_dicts_in(arguments)))
                if any(id(each) in given or self.environment.reaches(each) for each in lists_and_dicts_in(result)):
                    raise NotReplayable("it returns a list or a dict that it did not make")
                return self._recording(map_leaves(result, self._describe_result))
        finally:
            for cell, node in zip(self.captured, self.originals, strict=True):
                cell._node = node
            if not self.environment.holds():
                self.environment.restore()

    def _describe_result(self, leaf: Any) -> Any:
        if type(leaf) is Traced:
            return Number(leaf.number)
        if isinstance(leaf, _CONSTANT_RESULTS):
            return leaf
        if type(leaf) is not Array:
            raise NotReplayable(f"it returns a {type(leaf).__name__} that is none of our arrays")
        given = [self.given[id(each)] for each in (*self.call.arrays, *self.call.hosts)]
        same = next((at for at, each in enumerate(given) if each is leaf), None)
        base = window_of(leaf).base
        at = next((at for at, cell in enumerate(self.cells) if cell is base), len(self.cells))
        self.cells[at : at + 1] = [base]
        return Result(same, at, None if leaf._node else tuple(leaf._window[1:]))

    def _recording(self, result: Any) -> Recording:
        recorder, outcomes = self.recorder, {}
        evaluate_together([window_of(cell).storage for cell in self.cells])
        empties: dict[int, Node] = {}
        for at, cell in enumerate(self.cells):
            node, slot, is_input = window_of(cell).storage, self._slot(cell), at < len(self.slots)
            if not is_input and slot is None:
                slot = recorder.new_slot()
                empties[slot] = node
            if slot is not None and (not is_input or slot != self.slots[at] or slot in recorder.written):
                outcomes[at] = Outcome(slot, node.spec, slot in recorder.written)
        constants = dict(recorder.real.values()) | empties
        inputs = [
            Input(slot, spec, slot in recorder.written) for slot, spec in zip(self.slots, self.specs, strict=True)
        ]
        borrows = bool(self.device and self.device.target.host_memory) and not self.call.arrays and not self.captured
        return Recording(
            environment=self.environment,
            objects=self.call.objects,
            default_device=discovery.chosen(),
            trace=self.trace,
            pinned=repr(self.call.floats),
            captured=self.captured,
            inputs=inputs[: self.first_host],
            host_inputs=[(slot, spec) for slot, spec, _ in inputs[self.first_host :]],
            borrows=borrows,
            constants=[None if slot in recorder.inputs else constants.get(slot) for slot in range(recorder.slot_count)],
            allocated=recorder.allocated,
            index_ranges=recorder.index_ranges,
            steps=recorder.steps,
            outcomes=outcomes,
            cell_count=len(self.cells),
            result=result,
        )
