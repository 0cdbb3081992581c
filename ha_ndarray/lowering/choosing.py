"""Picking elements by a condition, or from among several arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import ops
from ..engine.cells import Window
from ..graph import Node
from . import compaction, elementwise, nodes, selection
from .operands import as_node
from .ranges import integer_range


def choose(a: Node, choices: Sequence[Any], mode: str) -> Node:
    """With mode 'raise' it waits for the device, to check the indices."""
    if not len(choices):
        raise ValueError("choose needs at least one choice")
    options = elementwise.promoted(*choices, device=a.device)
    index = as_node(selection.bounded_index(elementwise.astype(a, np.intp, "safe"), len(options), mode, a.device))
    if mode == "raise" and index.size:
        low, high = integer_range(index, 0, len(options) - 1)
        if low < 0 or high >= len(options):
            raise ValueError("invalid entry in choice array")
    result = options[0]
    for number, option in enumerate(options):
        result = nodes.select(nodes.dual_scalar(ops.equal, index, number), option, result)
    return result


def compress(window: Window, condition: Any, axis: int | None) -> Node:
    mask = as_node(condition, window.storage.device)
    if mask.ndim != 1:
        raise ValueError("condition must be a 1-d array")
    return selection.take(window, compaction.flat_nonzero(mask), axis)
