"""Lets maps over vectors of similar lengths share a schedule. A loop that indexes with a mask meets a new length at
every step, and scheduling each would take far longer than running it.
"""

from dataclasses import replace

from ..graph import BUFFER, VIEW, Form, Kind, form_of, spec_of
from ..layout import ceil_div, rounded_up
from ..wiring import Wiring
from .steps import Launch

_LENGTH_BITS = 2  # that a model's length keeps
_PLAIN_KINDS = frozenset(Kind) - {Kind.REDUCE, Kind.CALL}


def model_length(length: int) -> int:
    return rounded_up(length, _LENGTH_BITS)


def lengthened(forms: list[Form], inputs: list[tuple[int, ...]]) -> Wiring | None:
    """The graph at its model length. None unless it is a map whose only other shapes are scalars and the sources
    of views and gathers, so that the length is nothing but the extent of each kernel's one loop.
    """
    shape = forms[0].spec.shape
    if len(shape) != 1 or model_length(shape[0]) == shape[0]:
        return None
    sources, operands = set[int](), {0}
    for form, below in zip(forms, inputs, strict=True):
        reads_part = form.kind in (VIEW, Kind.GATHER)
        sources.update(below[:reads_part])
        operands.update(below[reads_part:])
    model, wiring = (model_length(shape[0]),), list[Form | int]()
    for at, form in enumerate(forms):
        spec = form.spec
        if at in sources:
            if form.kind is not BUFFER or (at in operands and spec.size > 1):
                return None
        elif form.kind not in _PLAIN_KINDS or not (spec.shape == shape or spec.size == 1):
            return None
        elif spec.shape == shape:
            form = form_of(form.kind, spec_of(model, spec.dtype, spec.device), form.op, form.detail)
        wiring += form, *inputs[at]
    return tuple(wiring)


def shortened(launch: Launch, length: int) -> Launch:
    """A launch of the model's schedule, for the real length."""
    model = model_length(length)
    if launch.fields["n0"] != model:  # it computes scalars
        return launch
    tiles = ceil_div(length, launch.fields["tile_columns"])
    return replace(
        launch,
        fields=launch.fields | {"n0": length, "column_tiles": tiles},
        groups=tiles,
        seconds=launch.seconds * length / model,
        nbytes=launch.nbytes * length // model,
    )
