"""A device's in-order command queue. Callers hold the engine's lock."""

import atexit
import os
import time
from functools import cached_property
from typing import Any

import numpy as np

from . import opencl
from .opencl import cl

_LAUNCHES_IN_FLIGHT = 64
_POLLED_SECONDS = 0.1  # the runtime's own wait does not return for Ctrl-C
_SPUN_SECONDS = 300e-6  # being woken would add a tenth to a shorter wait
_COMPLETE = cl.command_execution_status.COMPLETE

_enqueue = cl.enqueue_nd_range_kernel


class Queue:
    """`inline` is a twin of the device that shares its memory, and runs kernels on the calling thread."""

    def __init__(self, device: Any, inline: Any | None) -> None:
        self.device = device
        self.devices = [device, inline] if inline else [device]
        self.context = cl.Context(self.devices)
        self._queue = cl.CommandQueue(self.context, device)
        self._inline = cl.CommandQueue(self.context, inline) if inline else None
        self._last: Any = None
        self._milestone: Any = None
        self._launches = 0
        self._backlog = 0.0
        # Kernels must not outlive the host memory that they use.
        atexit.register(self.drain)

    @cached_property
    def _timed_queue(self) -> Any:
        return cl.CommandQueue(self.context, self.device, cl.command_queue_properties.PROFILING_ENABLE)

    def make_room(self) -> None:
        """Bound the queued work. It may wait, so it comes before anything that an interrupt would spoil."""
        if self._launches >= _LAUNCHES_IN_FLIGHT:
            if self._milestone:
                self._wait_for(self._milestone)
            self._milestone, self._launches = self._last, 0

    def launch(self, kernel: Any, items: tuple[int], group: tuple[int], seconds: float, short: bool) -> None:
        if short and self._inline:
            if self._last:
                self.wait()
            event = _enqueue(self._inline, kernel, items, group)
            if event.command_execution_status != _COMPLETE:
                event.wait()
        else:
            self._last = _enqueue(self._queue, kernel, items, group)
            self._queue.flush()
            self._launches += 1
            self._backlog += seconds

    def launch_timed(self, kernel: Any, items: tuple[int], group: tuple[int], short: bool) -> float:
        """Run the kernel to its end, and return how long it took."""
        self.wait()
        if short and self._inline:
            start = time.perf_counter()
            self.launch(kernel, items, group, 0.0, short)
            return time.perf_counter() - start
        event = _enqueue(self._timed_queue, kernel, items, group)
        event.wait()
        return (event.profile.end - event.profile.start) * 1e-9

    def wait(self) -> None:
        opencl.check_process()
        if last := self._last:
            self._wait_for(last)
            self._last, self._backlog = None, 0.0

    def drain(self) -> None:
        """Wait, without the lock and without interruption."""
        if not opencl.forked:
            self._queue.finish()

    def _wait_for(self, event: Any) -> None:
        if self._backlog > _POLLED_SECONDS:
            start = time.perf_counter()
            while event.command_execution_status > _COMPLETE:
                time.sleep(min((time.perf_counter() - start) / 100, 0.05))
        elif self._inline and self._backlog < _SPUN_SECONDS:
            deadline = time.perf_counter() + 2 * _SPUN_SECONDS
            while event.command_execution_status > _COMPLETE and time.perf_counter() < deadline:
                os.sched_yield()
        event.wait()

    def read(self, buffer: Any, into: np.ndarray, byte_offset: int) -> None:
        if self._backlog > _POLLED_SECONDS:
            self.wait()
        cl.enqueue_copy(self._queue, into, buffer, src_offset=byte_offset)
        self._last, self._backlog = None, 0.0

    def write(self, buffer: Any, values: np.ndarray) -> None:
        cl.enqueue_copy(self._queue, buffer, values)

    def claim(self, buffer: Any) -> None:
        """Drivers allocate on first use. Make that now, so that running out is known before any kernel starts."""
        self._last = cl.enqueue_fill_buffer(self._queue, buffer, np.uint8(0), 0, 1)
