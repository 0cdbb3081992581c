"""Where an array is not zero. These functions wait for the device, since the count decides the shape."""

from .. import ops
from ..dtypes import BOOL, INT64, DType, position_dtype
from ..engine import facts, listing
from ..engine.cells import node_of, view
from ..engine.evaluate import evaluate, lock
from ..engine.transfer import to_numpy
from ..graph import SHARED_WEIGHT, VIEW, Node, view_layout
from ..layout import Layout, Shape, contiguous
from ..routines.nonzero import CountTrue, ListTrue, chunk_count
from ..routines.scan import Scan
from ..schedule.lengths import model_length
from . import nodes
from .nodes import cast, dual, dual_scalar
from .ranges import within


def flat_nonzero(a: Node, dtype: DType = INT64) -> Node:
    """The C-order positions of the non-zero elements."""
    if not a.size:
        return nodes.full((0,), 0, dtype, a.device)
    if listing.takes(mask := cast(a, BOOL)):
        return within(_listed_by_tape(mask, dtype), 0, a.size - 1)
    count, inputs = _count(mask)
    return within(nodes.call(ListTrue(), inputs, (count,), dtype), 0, a.size - 1)


def _listed_by_tape(mask: Node, dtype: DType) -> Node:
    positions, count = listing.true_positions(mask)
    return cast(view(node_of(positions), Layout((count,), (1,))), dtype)


def _count(mask: Node) -> tuple[int, list[Node]]:
    """How many elements of a non-empty mask are true, and the inputs for listing them."""
    chunks = chunk_count(mask.size, mask.device.target)
    ends = nodes.call(CountTrue(), [mask], (chunks,), INT64)
    if chunks > 1:
        ends = nodes.call(Scan(ops.SUM, None), [ends], (chunks,), INT64)
    evaluate(ends)
    return int(to_numpy(nodes.last_of(ends) if chunks > 1 else ends).item()), [mask, ends]


def true_positions(mask: Node, dtype: DType) -> Node:
    """`flat_nonzero` for an index, which is remembered for as long as the mask lasts unchanged."""
    if not mask.spec.size:
        return flat_nonzero(mask, dtype)
    if listing.takes(mask):
        return _listed_by_tape(mask, dtype)
    with lock:
        source, layout = (mask.inputs[0], view_layout(mask)) if mask.form.kind is VIEW else (mask, mask.spec.layout)
        known = facts.true_positions.get(source)
        if known and known[0] == layout and known[1].spec.dtype == dtype:
            return known[1]
        count, inputs = _count(mask)
        # With room to spare, similar counts share a plan.
        listed = nodes.call(ListTrue(), inputs, (min(model_length(count), mask.size),), dtype)
        evaluate(listed)  # or it would keep the mask alive
        positions = view(listed, Layout((count,), (1,)))
        facts.true_positions.clear()
        if source.weight < SHARED_WEIGHT:
            facts.true_positions[source] = layout, positions
        return positions


def nonzero(a: Node) -> list[Node]:
    """For each axis, the coordinates of the non-zero elements."""
    if not a.ndim:
        raise ValueError("Calling nonzero on 0d arrays is not allowed. Use np.atleast_1d(scalar).nonzero() instead.")
    if a.ndim == 1:
        return [flat_nonzero(a)]
    return coordinates_of(flat_nonzero(a, position_dtype(a.size)), a.shape)


def coordinates_of(flat: Node, shape: Shape) -> list[Node]:
    """For each axis, the coordinates of C-order positions that are in range."""
    coordinates = []
    for extent, stride in zip(shape, contiguous(shape).strides, strict=True):
        coordinate = flat if stride == 1 else dual_scalar(ops.floor_divide, flat, stride)
        flat = dual(ops.subtract, flat, dual_scalar(ops.multiply, coordinate, stride))
        coordinates.append(within(cast(coordinate, INT64), 0, extent - 1))
    return coordinates


def nonzero_rows(a: Node) -> Node:
    """The coordinates of each non-zero element, as a row."""
    if not a.ndim:
        return nodes.full((flat_nonzero(a).size, 0), 0, INT64, a.device)
    rows, *others = [nodes.reshape(each, (each.size, 1)) for each in nonzero(a)]
    for axis, coordinates in enumerate(others, 1):
        rows = nodes.select(dual_scalar(ops.equal, nodes.iota((a.ndim,), a.device), axis), coordinates, rows)
    return within(rows, 0, max(a.shape) - 1)
