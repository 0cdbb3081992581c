"""What Dask must know of our arrays to hold them as chunks.

Within a task they stay lazy, so the steps that Dask has fused into it become one kernel. Its result is evaluated
before Dask takes it: a pending one would keep the task's inputs alive, unaccounted for, and leave its work to others.
"""

from functools import cache
from typing import Any

import dask.array as da
from dask.array import backends, dispatch
from dask.callbacks import Callback
from dask.sizeof import sizeof
from dask.tokenize import normalize_token

from ..engine.cells import window_of
from ..engine.evaluate import evaluate_together, pending_by_device, synchronize
from ..ndarray import Array
from .backend import Backend


def _finish(result: Any) -> None:
    """Compute a chunk, or the chunks in a container such as a reduction's partial result."""
    members = result.values() if isinstance(result, dict) else result if isinstance(result, list | tuple) else [result]
    storages = [window_of(member).storage for member in members if isinstance(member, Array)]
    # A worker's event loop weighs finished chunks again, and must not wait for the device.
    if pending_by_device(storages):
        evaluate_together(storages)
        synchronize()


def _weigh(chunk: Array) -> int:
    """A worker weighs each result in the thread that made it, which is the only hook that it has there."""
    _finish(chunk)
    return min(chunk.nbytes, window_of(chunk).storage.spec.nbytes)


def _after_local_task(key: Any, result: Any, *scheduler_state: Any) -> None:
    _finish(result)


def _token(chunk: Array) -> Any:
    return Array.__module__, normalize_token(chunk.numpy())


@cache
def register_chunks() -> None:
    da.register_chunk_type(Array)
    backends.array_creation_dispatch.register_backend("ha_ndarray", Backend())
    dispatch.to_numpy_dispatch.register(Array, Array.numpy)
    dispatch.percentile_lookup.register(Array, backends.percentile)
    normalize_token.register(Array, _token)
    sizeof.register(Array, _weigh)
    Callback(posttask=_after_local_task).register()
