"""The range of an integer array, which lets bad indices raise at the line that uses them."""

from .. import ops
from ..engine import facts
from ..engine.cells import private, reduce_node
from ..engine.evaluate import evaluate_together, lock
from ..engine.transfer import to_numpy
from ..graph import Kind, Node

_MEASURED_SHARE = 8  # a view of one part in so many, or more, has the whole measured, for its siblings' sake


def within(node: Node, low: int, high: int) -> Node:
    """Record that `node` lies in [low, high], which spares a check when it is used as an index."""
    facts.ranges[node] = low, high
    return node


def integer_range(a: Node, low: float, high: float) -> tuple[int, int]:
    """Bounds on a non-empty array, which are exact unless they lie in [low, high].

    This waits for the device, unless such bounds are known for the array or for what it is a view of.
    """
    with lock:  # or another thread's evaluation could turn a view into a buffer meanwhile
        return _measured_range(private(a), low, high)


def _measured_range(a: Node, low: float, high: float) -> tuple[int, int]:
    candidates = [a]
    if (
        a not in facts.ranges
        and a.form.kind is Kind.VIEW
        and (a.inputs[0] in facts.ranges or a.inputs[0].size <= _MEASURED_SHARE * a.size)
    ):
        candidates.insert(0, a.inputs[0])
    for node in candidates:
        bounds = facts.ranges.get(node)
        if not bounds or (node is a and not low <= bounds[0] <= bounds[1] <= high):
            ends = [reduce_node(reduction, tuple(range(node.ndim)), node) for reduction in (ops.MIN, ops.MAX)]
            evaluate_together(ends)
            bounds = facts.ranges[node] = int(to_numpy(ends[0])), int(to_numpy(ends[1]))
        if low <= bounds[0] <= bounds[1] <= high:
            break
    assert bounds
    return bounds
