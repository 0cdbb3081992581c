"""Dask arrays whose chunks are ours. It needs the `dask` extra, so the package itself does not import it."""

from distributed import Client

from .chunks import register_chunks
from .workers import DevicePlugin

__all__ = ["DevicePlugin", "register"]


def register(client: Client | None = None) -> None:
    """Teach Dask our arrays, under the backend name "ha_ndarray": here, and on the client's workers, now and later."""
    register_chunks()
    if client is not None:
        client.register_plugin(DevicePlugin())
