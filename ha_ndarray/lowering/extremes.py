"""Reduce nodes, and the range of an integer array, which lets bad indices raise at the line that uses them."""

import weakref
from functools import lru_cache

import numpy as np

from .. import ops
from ..engine.bounds import shrinking
from ..engine.cells import private
from ..engine.evaluate import evaluate_together, lock
from ..engine.recording import Recorder
from ..engine.transfer import to_numpy
from ..graph import Form, Kind, Node, Spec, form_of, spec_of

_MEASURED_SHARE = 8  # a view at least this fraction of an array has the whole measured, for its siblings' sake


def reduce_node(reduction: ops.Reduction, axes: tuple[int, ...], *inputs: Node) -> Node:
    """Over ascending `axes` of non-empty inputs. The result has the dtype of the last input."""
    first, last = inputs[0], inputs[-1]
    weight = 1 + first.weight + (last is not first) * last.weight
    return shrinking(Node(_reduce_form(reduction, axes, last.spec), inputs, None, weight), first.spec.nbytes)


@lru_cache(4096)
def _reduce_form(reduction: ops.Reduction, axes: tuple[int, ...], source: Spec) -> Form:
    shape = tuple([extent for axis, extent in enumerate(source.shape) if axis not in axes])
    return form_of(Kind.REDUCE, spec_of(shape, source.dtype, source.device), reduction, axes)


# Bounds on the elements of integer nodes. A write forgets those of the node that it changes.
known_ranges: "weakref.WeakKeyDictionary[Node, tuple[int, int]]" = weakref.WeakKeyDictionary()


def within(node: Node, low: int, high: int) -> Node:
    """Record that `node` lies in [low, high], which spares a check when it is used as an index."""
    known_ranges[node] = low, high
    return node


def integer_range(a: Node, low: float, high: float) -> tuple[int, int]:
    """Bounds on a non-empty array, which are exact unless they lie in [low, high].

    This waits for the device, unless such bounds are known for the array or for what it is a view of.
    """
    with lock:  # or another thread's evaluation could turn a view into a buffer meanwhile
        return (Recorder.current and _recorded_range(Recorder.current, a, low, high)) or _measured_range(
            private(a), low, high
        )


def _measured_range(a: Node, low: float, high: float) -> tuple[int, int]:
    candidates = [a]
    if a.form.kind is Kind.VIEW and (a.inputs[0] in known_ranges or a.inputs[0].size <= _MEASURED_SHARE * a.size):
        candidates.insert(0, a.inputs[0])
    for node in candidates:
        bounds = known_ranges.get(node)
        if not bounds or (node is a and not low <= bounds[0] <= bounds[1] <= high):
            ends = [reduce_node(reduction, tuple(range(node.ndim)), node) for reduction in (ops.MIN, ops.MAX)]
            evaluate_together(ends)
            bounds = known_ranges[node] = int(to_numpy(ends[0])), int(to_numpy(ends[1]))
        if low <= bounds[0] <= bounds[1] <= high:
            break
    assert bounds
    return bounds


def _recorded_range(recorder: Recorder, a: Node, low: float, high: float) -> tuple[int, int] | None:
    """In a dry run, bounds from the real input behind `a`, which every replay checks its own input against."""
    source = a.inputs[0] if a.form.kind is Kind.VIEW else a
    if source.form.kind is not Kind.BUFFER:
        return None
    slot = recorder.slot_of(source)
    if slot in recorder.written:
        return None
    with recorder.in_charge(None):
        least, greatest = integer_range(recorder.inputs.get(slot, source), low, high)
    exact = not low <= least <= greatest <= high or low == -np.inf
    if exact and a is not source:
        raise recorder.refuse("it needs the range of part of an integer array")
    if not exact:
        least, greatest = int(low if least < 0 else max(low, 0)), int(min(high, np.iinfo(a.dtype).max))
    if slot in recorder.inputs:
        recorder.index_ranges.append((slot, least, greatest, exact))
    return least, greatest
