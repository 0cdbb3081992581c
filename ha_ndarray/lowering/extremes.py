"""Reduce nodes, and the range of an integer array, which lets bad indices raise at the line that uses them."""

import weakref

from .. import ops
from ..engine.bounds import shrinking
from ..engine.evaluate import evaluate_together
from ..engine.transfer import to_numpy
from ..graph import Kind, Node, form_of, spec_of


def reduce_node(reduction: ops.Reduction, axes: tuple[int, ...], *inputs: Node) -> Node:
    """Over ascending `axes` of non-empty inputs. The result has the dtype of the last input."""
    source = inputs[-1].spec
    shape = tuple([extent for axis, extent in enumerate(source.shape) if axis not in axes])
    form = form_of(Kind.REDUCE, spec_of(shape, source.dtype, source.device), reduction, axes)
    return shrinking(Node(form, inputs, None, 1 + sum([each.weight for each in inputs])), inputs[0].spec.nbytes)


# A write forgets the entry of the node that it changes.
known_ranges: "weakref.WeakKeyDictionary[Node, tuple[int, int]]" = weakref.WeakKeyDictionary()


def integer_range(a: Node) -> tuple[int, int]:
    """Bounds on the elements of a non-empty array. Waits for the device unless they are known."""
    if a not in known_ranges:
        ends = [reduce_node(reduction, tuple(range(a.ndim)), a) for reduction in (ops.MIN, ops.MAX)]
        evaluate_together(ends)
        known_ranges[a] = int(to_numpy(ends[0])), int(to_numpy(ends[1]))
    return known_ranges[a]
