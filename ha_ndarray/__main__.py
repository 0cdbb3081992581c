"""`python -m ha_ndarray`: lists the devices, tests each, and says how to mend what fails."""

import os
import subprocess
import sys

import numpy as np

import ha_ndarray as ha

from .runtime.discovery import INSTALL_CPU, why_none

_SECONDS_ALLOWED = 120


def self_test(number: int) -> None:
    values = np.linspace(-4, 4, 100_003, dtype=np.float32)
    x = ha.asarray(values, device=ha.devices()[number])
    np.testing.assert_array_equal((x * x[::-1] + x / 3).numpy(), values * values[::-1] + values / 3)
    np.testing.assert_allclose(float(ha.exp(-x * x).sum()), np.exp(-values * values).sum(), rtol=1e-5)


def failure_of(number: int) -> str | None:
    """Runs the test in a process of its own, which a broken driver may take down."""
    command = [sys.executable, "-c", f"from ha_ndarray.__main__ import self_test; self_test({number})"]
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=_SECONDS_ALLOWED)
    except subprocess.TimeoutExpired:
        return "the driver hangs. Update it, or choose another device with HA_DEVICE"
    if not result.returncode:
        return None
    _, known, advice = result.stderr.rpartition("DeviceError: ")
    return advice.strip() if known else f"{result.stderr.strip()[-600:]}\nUpdate the driver, or set HA_DEVICE"


def main() -> int:
    print(f"ha_ndarray {ha.__version__}, NumPy {np.__version__}")
    if not ha.devices():
        print(f"No OpenCL device was found. {why_none()}.")
        return 1
    try:
        default = ha.default_device()
    except ValueError as error:
        print(f"HA_DEVICE={os.environ['HA_DEVICE']} is wrong: {error}. Change or unset it.")
        return 1
    failed = False
    for device in ha.devices():
        traits = [
            device.runtime,
            f"{device.target.compute_units} compute units",
            f"{device.cl_device.global_mem_size / 2**30:.1f} GiB",
            "float64" if device.target.has_float64 else "no float64",
        ]
        print(
            f"{device.number}: {device.kind} {device.name}{' (default)' * (device is default)}\n   {', '.join(traits)}"
        )
        failure = failure_of(device.number)
        print(f"   self-test failed: {failure}" if failure else "   self-test passed")
        failed |= failure is not None
    if not any(device.target.has_float64 for device in ha.devices()):
        print(f"No device has float64, which is NumPy's default. Install a CPU runtime. {INSTALL_CPU}.")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
