"""Gives each worker of a cluster its share of a machine: a device, some cores and some memory."""

import itertools
import logging
import os
import socket
from contextlib import ExitStack, suppress
from operator import attrgetter
from pathlib import Path

import locket  # type: ignore[import-untyped]
from distributed import Worker, WorkerPlugin

from ..runtime import discovery
from ..runtime.device import Device
from ..runtime.pocl import startup
from .chunks import register_chunks

# A worker spills at 70% of its limit and pauses at 80%, and idle buffers are memory that it cannot spill.
_IDLE_SHARE = 10

_logger = logging.getLogger(__name__)


class DevicePlugin(WorkerPlugin):
    """What `register` installs on the workers. It must come before their first array."""

    name = "ha_ndarray"
    idempotent = True

    def setup(self, worker: Worker) -> None:
        register_chunks()
        self._held = ExitStack()
        if worker.address.startswith("inproc:"):
            return  # it is a few threads of the user's process, whose device is the user's to choose
        with startup.threads_limited_to(worker.state.nthreads):
            candidates = _interchangeable_devices()
        device = candidates[self._claim_place(Path(worker.local_directory).parent) % len(candidates)]
        discovery.set_default_device(device)
        if device.target.host_memory:
            _fit_into(worker, device)

    def teardown(self, worker: Worker) -> None:
        self._held.close()

    def _claim_place(self, folder: Path) -> int:
        """The lowest number that no worker on this machine holds. A lock ends with its process, however that dies."""
        for place in itertools.count():
            path = folder / f"ha_ndarray-{socket.gethostname()}-{place}.lock"
            with suppress(locket.LockError):
                self._held.enter_context(locket.lock_file(path, timeout=0))
                break
        return place


def _interchangeable_devices() -> list[Device]:
    """The best device that `HA_DEVICE` allows, and the others of its kind, runtime and precision."""
    allowed = discovery.matching(os.environ.get("HA_DEVICE", ""))
    traits = attrgetter("kind", "runtime", "target.has_float64")
    return [device for device in allowed if traits(device) == traits(allowed[0])]


def _fit_into(worker: Worker, device: Device) -> None:
    if limit := worker.memory_manager.memory_limit:
        device.pool.limit = min(device.pool.limit, limit // _IDLE_SHARE)
        device.pool.trim(device.pool.limit)
    if device.target.compute_units > worker.state.nthreads:
        _logger.warning(
            "This worker has %d threads, but OpenCL has started with %d. Register ha_ndarray before using arrays",
            worker.state.nthreads,
            device.target.compute_units,
        )
