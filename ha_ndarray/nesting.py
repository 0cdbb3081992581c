"""Tuples, named tuples, lists and dicts within each other, and the other values in them: their leaves."""

from collections.abc import Callable, Iterator
from operator import is_
from typing import Any


def _items_of(value: Any) -> Any:
    """None for a leaf."""
    kind = type(value)
    if kind is tuple or kind is list or (isinstance(value, tuple) and hasattr(value, "_make")):
        return value
    return value.values() if kind is dict else None


def _within(value: Any, seen: set[int]) -> Iterator[Any]:
    for item in list(_items_of(value)):
        if id(item) not in seen:
            yield item
            if _items_of(item) is not None:
                seen.add(id(item))
                yield from _within(item, seen)


def leaves_of(value: Any) -> Iterator[Any]:
    return (item for item in _within(value, set()) if _items_of(item) is None)


def containers_in(value: Any) -> Iterator[Any]:
    """The lists and dicts."""
    return (item for item in _within(value, set()) if type(item) in (list, dict))


def keys_of(container: Any) -> list[Any]:
    return list(container if type(container) is dict else range(len(container)))


def have_same_items(first: Any, second: Any) -> bool:
    if len(first) != len(second) or (type(first) is dict and list(first) != list(second)):
        return False
    return all(map(is_, _items_of(first), _items_of(second), strict=False))


def map_leaves(value: Any, function: Callable[[Any], Any], copies: dict[int, Any] | None = None) -> Any:
    """Containers whose leaves all stay are not copied. `copies` has what each container became, by its id."""
    items = _items_of(value)
    if items is None:
        return function(value)
    copies = {} if copies is None else copies
    if id(value) not in copies:
        copies[id(value)] = value  # it may hold itself
        items = list(items)  # which another thread may be adding to
        mapped = [map_leaves(item, function, copies) for item in items]
        if not all(map(is_, mapped, items, strict=True)):
            copies[id(value)] = _like(value, mapped)
    return copies[id(value)]


def _like(container: Any, items: list[Any]) -> Any:
    if type(container) is dict:
        return dict(zip(container, items, strict=False))
    return type(container)(items) if type(container) in (tuple, list) else container._make(items)
