"""Reads the subscripts of `einsum`. A label is a letter, or for an axis of an ellipsis its negative position."""

import operator
import string
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..layout import Shape
from .contraction import Labels

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


class Equation(NamedTuple):
    inputs: tuple[Labels, ...]
    output: Labels
    extents: dict[Hashable, int]


def split_arguments(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """The subscripts and the operands, from either form of the call."""
    if arguments and isinstance(arguments[0], str | bytes):
        subscripts, operands = arguments[0] if isinstance(arguments[0], str) else arguments[0].decode(), arguments[1:]
    else:
        sublists = arguments[1::2]
        subscripts, operands = ",".join(map(_spelled, sublists)), arguments[: 2 * len(sublists) : 2]
        if operands and len(arguments) % 2:
            subscripts += "->" + _spelled(arguments[-1])
    if not operands:
        raise ValueError("einsum takes subscripts and at least one operand, or operands each followed by a list")
    return subscripts, operands


def _spelled(sublist: Any) -> str:
    numbers = [each if each is ... else operator.index(each) for each in sublist]
    if any(each is not ... and not 0 <= each < len(_LETTERS) for each in numbers):
        raise ValueError(f"einsum: subscripts {sublist} are not within the valid range [0, {len(_LETTERS)})")
    return "".join("..." if each is ... else _LETTERS[each] for each in numbers)


@lru_cache(maxsize=1024)
def parse(subscripts: str, shapes: tuple[Shape, ...]) -> Equation:
    left, arrow, right = subscripts.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(shapes):
        raise ValueError(f"einsum: subscripts {subscripts!r} name {len(terms)} operands, but {len(shapes)} were given")
    inputs = tuple(_labels(term, shape) for term, shape in zip(terms, shapes, strict=True))
    counts = Counter(label for labels in inputs for label in labels)
    unnamed = sorted(label for label in counts if isinstance(label, int))
    if not arrow:
        right = "..." + "".join(sorted(label for label, n in counts.items() if isinstance(label, str) and n == 1))
    before, ellipsis, after = _parts(right)
    if unnamed and not ellipsis:
        raise ValueError(f"einsum: the output of {subscripts!r} needs an ellipsis for operands of shapes {shapes}")
    output = (*before, *unnamed, *after)
    if len(set(output)) < len(output) or not counts.keys() >= set(output):
        raise ValueError(f"einsum: each output subscript of {subscripts!r} must occur once, and in an input")
    return Equation(inputs, output, _extents(inputs, shapes))


def _parts(term: str) -> tuple[str, str, str]:
    before, _, after = parts = term.partition("...")
    if not set(before + after) <= set(_LETTERS):
        raise ValueError(f"einsum: subscripts must be letters and at most one ellipsis, not {term!r}")
    return parts


def _labels(term: str, shape: Shape) -> Labels:
    before, ellipsis, after = _parts(term)
    unnamed = len(shape) - len(before + after)
    if unnamed < 0 or (unnamed and not ellipsis):
        raise ValueError(f"einsum: subscripts {term!r} do not fit an operand of shape {shape}")
    return (*before, *range(-unnamed, 0), *after)


def _extents(inputs: Sequence[Labels], shapes: Sequence[Shape]) -> dict[Hashable, int]:
    extents: dict[Hashable, int] = {}
    for labels, shape in zip(inputs, shapes, strict=True):
        own: dict[Hashable, int] = {}
        for label, extent in zip(labels, shape, strict=True):
            if own.setdefault(label, extent) != extent:
                raise ValueError(f"einsum: the axes of the diagonal {label!r} differ in an operand of shape {shape}")
            if extents.get(label, 1) == 1:
                extents[label] = extent
            elif extent not in (1, extents[label]):
                raise ValueError(f"einsum: operands could not be broadcast together with shapes {shapes}")
    return extents
