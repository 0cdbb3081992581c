"""Makes one view of a view of a view, which a routine can read without a copy."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

from ..engine.cells import view
from ..engine.evaluate import lock
from ..graph import VIEW, Node, view_layout
from ..layout import Layout, Shape, composed, contiguous

_composed = lru_cache(4096)(composed)


def joined_view(a: Node, change: Callable[..., Layout], *arguments: Hashable) -> Node:
    """`nodes.relaid`, but through any views that `a` is made of."""
    layout = _changed(change, a.shape, *arguments)
    with lock:
        while a.form.kind is VIEW and layout.size and (joined := _composed(view_layout(a), layout)):
            a, layout = a.inputs[0], joined
    return view(a, layout)


@lru_cache(maxsize=4096)
def _changed(change: Callable[..., Layout], shape: Shape, *arguments: Any) -> Layout:
    return change(contiguous(shape), *arguments)


def joined_reshape(a: Node, shape: Shape) -> Node:
    return a if a.shape == shape else joined_view(a, _in_shape, shape)


def _in_shape(layout: Layout, shape: Shape) -> Layout:
    return contiguous(shape)
