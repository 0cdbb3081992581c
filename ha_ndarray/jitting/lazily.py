"""A function that cannot be replayed only because it reads array values still gains from running on the device."""

from collections.abc import Callable
from typing import Any

from ..engine.cells import window_of
from ..engine.recording import NotReplayable
from ..lowering.operands import upload
from ..ndarray import Array, wrap_new
from . import hosts
from .calls import Call, leaves_of, lists_and_dicts_in, map_leaves
from .environment import Environment
from .replay import STALE

_WORTH_UPLOADING = 1 << 16  # elements


def call_on_device(function: Callable[..., Any], call: Call, arguments: Any, keywords: dict[str, Any]) -> Any:
    """The result for copies of the NumPy arguments; or STALE, with nothing changed, where the copying could show."""
    if sum(each.size for each in call.hosts) < _WORTH_UPLOADING or not all(
        each.flags.c_contiguous for each in call.hosts
    ):
        return STALE
    try:
        environment = Environment([function, *call.objects])
    except NotReplayable:
        return STALE
    if environment.cells or lists_and_dicts_in((arguments, *keywords.values())):
        return STALE
    nodes = [upload(values, None) for values in call.hosts]
    arrays = {id(values): wrap_new(node) for values, node in zip(call.hosts, nodes, strict=True)}
    originals = {id(arrays[id(values)]): values for values in call.hosts}
    bases = {id(window_of(array).base) for array in arrays.values()}
    arguments, keywords = map_leaves((arguments, keywords), lambda leaf: arrays.get(id(leaf), leaf))
    try:
        result = map_leaves(function(*arguments, **keywords), lambda leaf: originals.get(id(leaf), leaf))
        written = [at for at, array in enumerate(arrays.values()) if window_of(array).storage is not nodes[at]]
        if (
            environment.holds()
            and not any(type(leaf) is Array and id(window_of(leaf).base) in bases for leaf in leaves_of(result))
            and not hosts.overlap(written, call.hosts, [array for array, _ in environment.snapshot.arrays])
            and all(call.hosts[at].flags.writeable for at in written)
        ):
            result = as_numpy(result)
            for at in written:
                call.hosts[at][...] = arrays[id(call.hosts[at])].numpy()
            return result
    except Exception:  # it may use what only NumPy has, so let NumPy decide
        pass
    environment.restore()
    return STALE


def as_numpy(result: Any) -> Any:
    """`result` with NumPy's arrays for ours; the very same object if it has none."""

    def converted(leaf: Any) -> Any:
        return leaf if type(leaf) is not Array else leaf.numpy() if leaf.ndim else leaf.numpy()[()]

    return map_leaves(result, converted) if any(type(leaf) is Array for leaf in leaves_of(result)) else result
