"""`a[key]` and `a[key] = value`."""

from typing import Any

from ..engine.cells import Window
from ..graph import Node
from . import indexing, writes
from .operands import read_window


def get(window: Window, key: Any) -> Node | Window:
    key = key if type(key) is tuple else (key,)
    layout = indexing.basic(window.layout, key)
    if layout is None:
        raise NotImplementedError
    view = window.with_layout(layout)
    return view if layout.shape or Ellipsis in key else read_window(view)


def put(window: Window, key: Any, value: Any) -> None:
    layout = indexing.basic(window.layout, key if type(key) is tuple else (key,))
    if layout is None:
        raise NotImplementedError
    writes.assign(window.with_layout(layout), value)
