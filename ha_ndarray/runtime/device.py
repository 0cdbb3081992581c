"""An OpenCL device, with the queue and the pool that arrays on it use."""

import sysconfig
import threading
from typing import Any

from ..schedule import tuning
from ..target import Target
from . import opencl, pocl, process
from .memory import Pool
from .opencl import DeviceError, cl
from .queue import Queue
from .tape import Tape

_HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")


def has_float64(device: Any) -> bool:
    return "cl_khr_fp64" in device.extensions


def describe(device: Any) -> Target:
    gpu_shape = not pocl.is_cpu(device) or device.platform.name == "Oclgrind"
    largest_group = min(device.max_work_group_size, device.max_work_item_sizes[0], tuning.GPU_GROUP_SIZE)
    nvidia = device.platform.name == "NVIDIA CUDA"
    return Target(
        gpu_shape=gpu_shape,
        compute_units=device.max_compute_units,
        group_size=1 << (largest_group.bit_length() - 1) if gpu_shape else 1,
        vector_bytes=4 * device.native_vector_width_float,
        local_bytes=device.local_mem_size,
        argument_bytes=device.max_parameter_size,
        cache_bytes=device.global_mem_cache_size,
        has_float64=has_float64(device),
        host_memory=pocl.is_pocl(device),
        tape_elements=tuning.TAPE_ELEMENTS if _HAS_GIL else 0,  # rows are recorded without a lock
        nvidia=nvidia,
        compute_capability=(device.compute_capability_major_nv, device.compute_capability_minor_nv)
        if nvidia
        else (0, 0),
    )


class Device:
    """One of `ha.devices()`."""

    queue: Queue
    pool: Pool
    _opening = threading.Lock()

    def __init__(self, device: Any, number: int, target: Target, inline: Any = None, compiler_cpu: str = "") -> None:
        self.cl_device = device
        self.number = number
        self.name: str = device.name.strip()
        self.kind = "cpu" if pocl.is_cpu(device) else "gpu"
        self.runtime = f"{device.platform.name} {device.driver_version}"
        self.target = target
        self.identity = " | ".join([self.name, device.version, device.platform.version, self.runtime, compiler_cpu])
        self.speedup = target.compute_units * (tuning.GPU_SPEEDUP if self.kind == "gpu" else 1)
        self.tape = Tape(self)
        self._inline = inline
        self._compiler_cpu = compiler_cpu

    def __getattr__(self, name: str) -> Any:
        """Opens the device on first use: a GPU's context costs time and memory."""
        if name not in ("queue", "pool"):
            raise AttributeError(name)
        opencl.check_process()
        with self._opening:
            if name not in vars(self):
                self.open()
        return vars(self)[name]

    def open(self, adopted: Any = None) -> None:
        """Make the device's own context and queue, or adopt the user's."""
        opencl.check_process()
        try:
            queue = Queue(self.cl_device, self.tape, None if adopted else self._inline, adopted)
        except cl.Error as error:
            raise DeviceError(
                f"{self.name} could not be opened ({error}). It may be full or reserved by another process; "
                "choose another device with HA_DEVICE"
            ) from error
        self.pool, self.queue = Pool(queue, self.target), queue
        opened.append(self)

    def with_target(self, target: Target) -> Device:
        """The same hardware, driven within other limits or in the other loop shape."""
        return Device(self.cl_device, self.number, target, self._inline, self._compiler_cpu)

    def __repr__(self) -> str:
        return f"<{self.kind} device {self.number}: {self.name}>"


opened: list[Device] = []


def disown_after_fork() -> None:
    """In the child, whatever reaches for a queue or a pool raises. Releasing them would call the runtime."""
    process.mark_forked()
    for device in opened:
        process.keep_forever((vars(device).pop("queue", None), vars(device).pop("pool", None)))


def _finish() -> None:
    """Kernels must not outlive the host memory that they use, even if Ctrl-C ends the wait for them."""
    process.keep_forever(opened)
    if not process.was_interrupted():
        for device in opened:
            device.queue.wait()


process.last_actions.append(_finish)
