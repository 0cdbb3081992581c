"""Where an array is not zero."""

import numpy as np

from ..engine.transfer import to_numpy
from ..graph import Node
from .operands import upload


def flat_nonzero(a: Node) -> Node:
    """The C-order positions of the non-zero elements, as int64. This waits for the device, to count them."""
    return upload(np.flatnonzero(to_numpy(a)), a.device)
