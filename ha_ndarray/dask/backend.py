"""Makes Dask's creation functions, and `to_backend`, give chunks of ours."""

from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from dask.array.backends import ArrayBackendEntrypoint, array_creation_dispatch

from ..api.creation import asarray, empty
from ..ndarray import Array
from ..random import RandomState

_NUMPY = array_creation_dispatch.dispatch("numpy")


class ChunkSeed(np.random.PCG64):
    """Only carries a seed. Dask draws with the `random` module of the package that defines this class."""


def _with_our_chunks(create: Callable[..., da.Array]) -> Any:
    return staticmethod(lambda *arguments, **options: create(*arguments, **{"meta": empty(0)} | options))


class Backend(ArrayBackendEntrypoint):
    RandomState = RandomState
    default_bit_generator = ChunkSeed

    empty = _with_our_chunks(_NUMPY.empty)
    full = _with_our_chunks(_NUMPY.full)
    ones = _with_our_chunks(_NUMPY.ones)
    zeros = _with_our_chunks(_NUMPY.zeros)

    @staticmethod
    def arange(*arguments: Any, **options: Any) -> da.Array:
        # With `like=`, the chunks would have the same keys as NumPy's, and a cluster would take one for the other.
        return Backend.to_backend(_NUMPY.arange(*arguments, **options))

    @classmethod
    def to_backend_dispatch(cls) -> Callable[..., Array]:
        return asarray

    @classmethod
    def to_backend(cls, data: da.Array, **options: Any) -> da.Array:
        if isinstance(data._meta, Array):
            return data
        # Given a meta, a dtype that devices lack is refused here and not in a task.
        return data.map_blocks(asarray, meta=asarray(data._meta), **options)
