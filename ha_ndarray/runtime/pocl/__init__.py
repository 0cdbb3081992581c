"""What it takes to make PoCL, the default CPU runtime, start anywhere and run fast."""

import re
from typing import Any

from ..opencl import cl

PLATFORM = "Portable Computing Language"
BUNDLED_VERSION = "7.2"
# pip's pyopencl does not look in conda's folder, and on macOS it links Apple's framework only.
INSTALL_NEWEST = "`conda install -c conda-forge pyopencl pocl`, in a conda environment that you then run Python from"


def is_cpu(device: Any) -> bool:
    """Of any runtime. The inline device has no type once it is hidden."""
    return bool(device.type & cl.device_type.CPU) or is_inline(device)


def is_pocl(device: Any) -> bool:
    """Whether it is one of PoCL's CPU devices."""
    return device.platform.name == PLATFORM and is_cpu(device)


def is_bundled(device: Any) -> bool:
    """Whether the device is from the `pocl-binary-distribution` wheel."""
    return is_pocl(device) and device.driver_version == BUNDLED_VERSION and "RELOC" in device.platform.version


def is_inline(device: Any) -> bool:
    """Whether this is the device that runs kernels on the calling thread, 30 times sooner than its twin."""
    # The CPU's model follows only where /proc tells it.
    return device.platform.name == PLATFORM and bool(re.match(r"(basic|cpu-minimal)(-|$)", device.name))
