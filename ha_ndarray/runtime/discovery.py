"""Finds the machine's devices, on first use, and keeps the choice of a default."""

import os
import re
import threading
from contextlib import suppress
from typing import Any

from . import opencl, pocl, process, work_folder
from .device import Device, describe, disown_after_fork
from .opencl import DeviceError, cl

INSTALL_HINT = (
    "Install a CPU runtime with `pip install pocl-binary-distribution` (Linux x86-64) or "
    "`conda install -c conda-forge pocl`, or install your GPU vendor's driver"
)

_lock = threading.Lock()
_devices: list[Device] | None = None
_default: Device | None = None


def devices() -> list[Device]:
    """Every OpenCL device, the preferred one first."""
    global _devices
    if _devices is None:
        opencl.check_process()
        with _lock:
            if _devices is None:
                _devices = _discover()
    return list(_devices)


def _discover() -> list[Device]:
    found: list[Any] = []
    process.after_fork(disown_after_fork)
    with opencl.signal_handlers_kept(), pocl.starting(), suppress(cl.Error):
        # A runtime that is registered twice is listed twice.
        for platform in dict.fromkeys(cl.get_platforms()):
            threads = pocl.thread_ids()
            with suppress(cl.Error):
                listed = list(filter(_is_capable, platform.get_devices()))
                found += listed
                if any(map(pocl.is_pocl, listed)):
                    pocl.pin_workers(pocl.thread_ids() - threads)
    cpu_names = {device: pocl.name_the_cpu(device) for device in found if pocl.is_pocl(device)}
    twins = {device.platform: device for device in found if pocl.is_inline(device)}
    threaded = {device.platform for device in cpu_names if not pocl.is_inline(device)}
    offered = [device for device in found if not (pocl.is_inline(device) and device.platform in threaded)]
    result = []
    for number, device in enumerate(sorted(offered, key=_preference, reverse=True)):
        twin = twins.get(device.platform) if device in cpu_names and not pocl.is_inline(device) else None
        result.append(Device(device, number, describe(device), twin, cpu_names.get(device, "")))
    return result


def _is_capable(device: Any) -> bool:
    """Mesa's Clover, for one, stops at OpenCL C 1.1."""
    return (
        device.available and device.compiler_available and not re.match(r"OpenCL C 1\.[01]\b", device.opencl_c_version)
    )


def _preference(device: Any) -> tuple[int, ...]:
    # Intel's CPU runtime comes with an emulator of FPGAs, which is an accelerator.
    real = device.platform.name != "Oclgrind" and not device.type & cl.device_type.ACCELERATOR
    gpu = not device.type & cl.device_type.CPU
    return real, gpu, gpu and not device.host_unified_memory, pocl.is_bundled(device), device.max_compute_units


def why_none() -> str:
    return INSTALL_HINT if work_folder.exists() else work_folder.NO_ROOM


def find(wanted: "Device | str | None") -> Device:
    """The default device, or the best that is a `cpu`, is a `gpu`, or has `wanted` in its name."""
    if isinstance(wanted, Device):
        return wanted
    if wanted is None:
        return _default or default_device()
    if not isinstance(wanted, str):
        raise TypeError(f"a device is one of ha.devices(), 'cpu', 'gpu' or part of a name, not {wanted!r}")
    return matching(wanted)[0]


def matching(wanted: str) -> list[Device]:
    """The devices that `find` chooses from, the best first. There is at least one."""
    known, text = devices(), wanted.strip().lower()
    if not known:
        raise DeviceError(f"no OpenCL device was found. {why_none()}")
    if text in ("cpu", "gpu"):
        found = [device for device in known if device.kind == text]
    else:
        found = [device for device in known if text in f"{device.name} {device.runtime}".lower()]
    if not found:
        raise ValueError(f"no device matches {wanted!r}; this machine has {known}")
    return found


def default_device() -> Device:
    """Where new arrays go: the device last set, else that of `HA_DEVICE`, else the best."""
    global _default
    _default = _default or find(os.environ.get("HA_DEVICE", ""))
    return _default


def chosen() -> Device | None:
    """The default device, if one has been needed or set yet."""
    return _default


def set_default_device(device: "Device | str") -> None:
    """Make new arrays go to `device`: one of `devices()`, 'cpu', 'gpu' or part of a name."""
    global _default
    _default = find(device)
