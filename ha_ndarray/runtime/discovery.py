"""Finds the machine's devices, on first use, and keeps the choice of a default."""

import os
import re
import threading
from contextlib import suppress
from typing import Any

from . import opencl, pocl, process, work_folder
from .device import Device, describe, disown_after_fork, has_float64
from .opencl import DeviceError, cl
from .pocl import internals, startup

INSTALL_CPU = (
    "On Linux x86-64 use `pip install pocl-binary-distribution`, on other Debian or Ubuntu "
    f"machines `sudo apt install pocl-opencl-icd`, and on macOS or anywhere else {pocl.INSTALL_NEWEST}"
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
    found: list[tuple[Any, ...]] = []
    process.arrange_end(os.getpid())
    process.after_fork(disown_after_fork)
    with opencl.signal_handlers_kept(), startup.starting(), suppress(cl.Error):
        threads = startup.thread_ids()
        # A runtime that is registered twice is listed twice.
        for platform in dict.fromkeys(cl.get_platforms()):
            with suppress(cl.Error):
                listed = list(filter(_is_capable, platform.get_devices()))
                found += [(device,) for device in listed if not pocl.is_pocl(device)]
                found += _prepare_pocl(list(filter(pocl.is_pocl, listed)))
        # Only now: with several platforms, the loader starts them all as it lists them.
        if counts := [device.max_compute_units for device, *_ in found if pocl.is_pocl(device)]:
            startup.pin_workers(startup.thread_ids() - threads, max(counts))
    found.sort(key=lambda each: _preference(each[0]), reverse=True)
    return [Device(device, number, describe(device), *rest) for number, (device, *rest) in enumerate(found)]


def _prepare_pocl(listed: list[Any]) -> list[tuple[Any, Any, str]]:
    """Each CPU device to offer, with its inline twin if it can use one, and what its compiler calls the CPU."""
    inline = next(filter(pocl.is_inline, listed), None)
    threaded = [device for device in listed if not pocl.is_inline(device)]
    cpu_names = {device: internals.name_the_cpu(device) for device in listed}
    for device in listed:
        internals.allow_large_buffers(device)
    if inline:
        internals.forgive_zero_divisors(inline)
    if not threaded:
        return [(device, None, cpu_names[device]) for device in listed]
    if inline:
        internals.hide(inline)
    return [
        (device, inline if inline and internals.shares_binaries(device, inline) else None, cpu_names[device])
        for device in threaded
    ]


def _is_capable(device: Any) -> bool:
    """Mesa's Clover, for one, stops at OpenCL C 1.1."""
    return (
        device.available and device.compiler_available and not re.match(r"OpenCL C 1\.[01]\b", device.opencl_c_version)
    )


def _preference(device: Any) -> tuple[int, ...]:
    # Intel's CPU runtime comes with an emulator of FPGAs, which is an accelerator.
    real = device.platform.name != "Oclgrind" and not device.type & cl.device_type.ACCELERATOR
    # Default code is in float64. PoCL's GPU drivers are experimental, so they come after its CPU.
    cpu = pocl.is_cpu(device)
    vendors_gpu = not cpu and device.platform.name != pocl.PLATFORM
    discrete = vendors_gpu and not device.host_unified_memory
    return real, has_float64(device), discrete, vendors_gpu, cpu, pocl.is_bundled(device), device.max_compute_units


def why_none() -> str:
    if not work_folder.exists():
        return work_folder.NO_ROOM
    return f"Install your GPU vendor's driver, or a CPU runtime. {INSTALL_CPU}"


def find(wanted: Device | str | None) -> Device:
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
        remedy = f". Install a CPU runtime. {INSTALL_CPU}" if text == "cpu" else ""
        raise ValueError(f"no device matches {wanted!r}; this machine has {known}{remedy}")
    return found


def default_device() -> Device:
    """Where new arrays go: the device last set, else that of `HA_DEVICE`, else the best."""
    global _default
    _default = _default or find(os.environ.get("HA_DEVICE", ""))
    return _default


def chosen() -> Device | None:
    """The default device, if one has been needed or set yet."""
    return _default


def set_default_device(device: Device | str) -> None:
    """Make new arrays go to `device`: one of `devices()`, 'cpu', 'gpu' or part of a name."""
    global _default
    _default = find(device)
