"""`vector[indices]`, and assignments to it."""

from typing import Any

from ..dtypes import INT32, INT64
from ..engine import facts, taped_routines
from ..engine.binding import bind, owner_of
from ..engine.cells import node_of
from ..engine.evaluate import lock
from ..engine.rings import fresh
from ..tape.instructions import Action
from .reductions import greatest, least
from .steps import in_dtype, step_for
from .values import only_element


def _known_range(indices: Any) -> tuple[int, int] | None:
    node = owner_of(indices)._node
    return facts.ranges.get(node) if node and not indices._frame.part else None


def _measured_range(indices: Any) -> tuple[int, int] | None:
    """This waits for the device. What it finds of a whole array is kept until that is written."""
    with lock:
        low, high = least(indices), greatest(indices)
        if low is None or high is None:
            return None
        found = int(only_element(low)), int(only_element(high))
        if indices._owner is None:
            facts.ranges[node_of(indices)] = found
        return found


def is_in_known_range(indices: Any) -> bool:
    return _known_range(indices) is not None


def _are_plain(vector: Any, indices: Any) -> bool:
    if type(indices) is not type(vector) or vector._frame.ndim != 1 or not vector._frame.geometry:
        return False
    frame, extent = indices._frame, vector._frame.size
    if not frame.element or frame.device is not vector._frame.device or frame.dtype not in (INT64, INT32):
        return False
    if frame.ndim > 1 and frame is not frame.result:
        return False
    known = _known_range(indices) or _measured_range(indices)
    return known is not None and -extent <= known[0] and known[1] < extent


def gather(vector: Any, indices: Any) -> Any:
    """None unless it is that simple."""
    with lock:
        if not _are_plain(vector, indices):
            return None
        element, frame = vector._frame.stored, indices._frame.result
        if not (step := step_for(Action.GATHER, None, element)):
            return None
        result = fresh(frame.successors.get(element) or in_dtype(frame, element))
        if not bind(vector, indices, result, whole=False):
            return None
        addresses = result._binding.address, vector._binding.address, indices._binding.address
        step.record(
            (step.heading, result._place, addresses[0], vector._place, addresses[1], indices._place, addresses[2])
        )
        return result


def scatter(vector: Any, indices: Any, values: Any) -> bool:
    """Whether it was that simple."""
    if (
        type(values) is not type(vector)
        or not indices._frame.element
        or not vector._frame.geometry
        or not vector._frame.writeable
    ):
        return False
    frame, owner = values._frame, owner_of(vector)
    if frame.element is not vector._frame.stored or frame.ndim > 1 or frame.shape not in ((), indices._frame.shape):
        return False
    if owner is owner_of(values) or owner is owner_of(indices):
        return False
    with lock:
        step = step_for(Action.SCATTER_IN_ORDER, None, frame.element)
        if not step or not taped_routines.scatters_in_order(indices._frame.size, frame.device):
            return False
        if not _are_plain(vector, indices) or not bind(values, indices, written=vector):
            return False
        addresses = vector._binding.address, values._binding.address, indices._binding.address
        step.record(
            (step.heading, vector._place, addresses[0], values._place, addresses[1], indices._place, addresses[2])
        )
        return True
