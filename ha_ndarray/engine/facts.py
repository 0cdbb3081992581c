"""What has been learnt about the values of nodes, which spares waiting for the device to learn it again."""

import weakref
from typing import Any

from ..graph import Node
from ..layout import Layout

ranges: weakref.WeakKeyDictionary[Node, tuple[int, int]] = weakref.WeakKeyDictionary()  # of integer elements
# Where the latest mask is true, by the node that it is a view of, with its layout there. One is enough, as code tends
# to index several arrays with it in a row.
true_positions: weakref.WeakKeyDictionary[Node, tuple[Layout, Node]] = weakref.WeakKeyDictionary()
# The loan of each node that reads NumPy's memory in place, by the node's id.
borrowed: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def forget(node: Node) -> None:
    """For a buffer that is about to be overwritten in place."""
    if weakref.getweakrefcount(node):  # a tenth of the time that looking takes
        ranges.pop(node, None)
        true_positions.pop(node, None)
