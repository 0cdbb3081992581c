"""A device's in-order command queue. Callers hold the engine's lock."""

import gc
import math
import os
import time
import weakref
from collections import deque
from collections.abc import Callable
from functools import cached_property, partial
from itertools import starmap
from typing import Any

import numpy as np

from . import opencl, process
from .opencl import cl
from .ordering import Ordering
from .staging import LEAST_BYTES, Staging

_LAUNCHES_IN_FLIGHT = 64
_POLLED_SECONDS = 0.02  # the runtime's own wait does not return for Ctrl-C, and estimates may be far too low
_SPUN_SECONDS = 300e-6  # being woken would add a tenth to a shorter wait
# After so many launches without a read, Python is likely to go on, and the workers can run kernels beside it.
_INLINE_STREAK = 3
_HANDED_SECONDS = 3e-6  # a shorter kernel is over before it could be handed to a worker
_STATUS = cl.event_info.COMMAND_EXECUTION_STATUS
_COMPLETE = cl.command_execution_status.COMPLETE
_yield = getattr(os, "sched_yield", partial(time.sleep, 0))  # Windows has none


def poll(event: Any) -> None:
    """Wait in a way that Ctrl-C can end, and for at most a hundredth too long."""
    start = time.perf_counter()
    event.command_queue.flush()  # or the runtime need never start the work
    while event.command_execution_status > _COMPLETE:
        time.sleep(min((time.perf_counter() - start) / 100, 0.05))


class Queue:
    """`inline` is a twin of the device that shares its memory, and runs kernels on the calling thread."""

    free_idle_buffers: Callable[[], None]  # set by the pool

    def __init__(self, device: Any, tape: Any, inline: Any | None, adopted: Any = None) -> None:
        self.device = device
        self._tape = tape
        self.devices = [device, inline] if inline else [device]
        self.context = adopted.context if adopted else cl.Context(self.devices)
        self.main = adopted or cl.CommandQueue(self.context, device)
        self.others: set[Any] = set()  # queues on which the user's own code may use shared buffers
        self.mirrors: weakref.WeakSet[Any] = weakref.WeakSet()  # of NumPy's memory, which the device cannot share
        self.ordering: Ordering | None = None  # once there are streams
        self._inline = cl.CommandQueue(self.context, inline) if inline else None
        self.latest_launch: deque[Any] = deque([None], maxlen=1)
        self._last: Any = None  # of the work that has not been waited for
        self._milestone: Any = None
        self._launches = 0
        self._streak = 0  # launches since the host last needed a result
        self._inline_streak = _INLINE_STREAK if device.max_compute_units > 1 else math.inf
        self._backlog = 0.0
        self.retired: list[Any] = []
        self._sending: deque[Any] = deque(maxlen=4 * _LAUNCHES_IN_FLIGHT)  # to drop such an event is to wait for it

    @cached_property
    def _timed_queue(self) -> Any:
        return cl.CommandQueue(self.context, self.device, cl.command_queue_properties.PROFILING_ENABLE)

    @cached_property
    def _staging(self) -> Staging:
        return Staging(self.main)

    def allow_streams(self) -> Ordering:
        if not self.ordering:
            self.wait()
            self.ordering = Ordering(self.main)
        return self.ordering

    def make_room(self) -> None:
        """Bound the queued work. It may wait, so it comes before anything that an interrupt would spoil."""
        if self._launches >= _LAUNCHES_IN_FLIGHT:
            if self._milestone:
                self._wait_for(self._milestone)
            if self._inline and self._backlog >= _POLLED_SECONDS:
                self.wait()  # which lets short kernels run inline again
                self._streak = 0
            self._milestone, self._launches = self._last, 0

    def _enqueue(self, *arguments: Any) -> Any:
        # No bytecode runs between the launch and the note of it, so Ctrl-C cannot come between them.
        try:
            self.latest_launch.extend(starmap(cl.enqueue_nd_range_kernel, (arguments,)))
        except cl.Error as error:  # a GPU allocates a kernel's private memory at its launch
            launch = partial(self.latest_launch.extend, starmap(cl.enqueue_nd_range_kernel, (arguments,)))
            self._retry(error, launch, "the memory for a kernel")
        return self.latest_launch[0]

    def with_room[Result](self, attempt: Callable[[], Result], nbytes: int) -> Result:
        """Call `attempt`, which needs about `nbytes`; if memory runs out, free what can be and call it again."""
        try:
            return attempt()
        except (MemoryError, cl.Error) as error:
            failure = error.with_traceback(None)  # whose frames hold what the attempt did get
        return self._retry(failure, attempt, f"{nbytes:,} bytes")

    def _retry[Result](self, failure: Exception, attempt: Callable[[], Result], needed: str) -> Result:
        if not opencl.is_out_of_memory(failure):
            raise failure
        gc.collect()
        self.free_idle_buffers()
        self.finish()
        try:
            return attempt()
        except (MemoryError, cl.Error) as error:
            raise MemoryError(f"cannot allocate {needed} on {self.device.name.strip()}") from error

    def retire(self, memory: Any) -> None:
        """Hold `memory` until the next wait, if queued work may still use it. Needs no lock, and never waits."""
        last = self._last
        if (
            process.forked
            or self._tape.pieces
            or (last and (self.ordering or last.command_execution_status > _COMPLETE))
        ):
            self.retired.append(memory)

    def recover(self) -> None:
        """After an interrupt, make sure that all later work waits for the latest launch, whatever its queue."""
        if (event := self.latest_launch[0]) and event.command_execution_status > _COMPLETE:
            event.command_queue.flush()
            self._last = self._milestone = cl.enqueue_barrier(self.main, wait_for=[event])
            self._launches, self._backlog = _LAUNCHES_IN_FLIGHT, math.inf

    def clear_for_inline(self, seconds: float = 0.0) -> bool:
        """Wait for the queued work if the calling thread can then run a kernel. Behind long work, `eval` must not."""
        if not self._inline or self.ordering or self._backlog >= _POLLED_SECONDS:
            return False
        if self._streak > self._inline_streak and (seconds > _HANDED_SECONDS or not self.is_idle()):
            return False
        if self._last:
            self.wait()
        return True

    def is_idle(self) -> bool:
        return not self.ordering and (not self._last or self._last.command_execution_status == _COMPLETE)

    def launch_inline(self, kernel: Any, items: tuple[int], group: tuple[int]) -> None:
        event = self._enqueue(self._inline, kernel, items, group)
        if event.get_info(_STATUS) != _COMPLETE:  # in half the time of the property
            event.wait()

    def launch(self, kernel: Any, items: tuple[int], group: tuple[int], seconds: float, short: bool) -> None:
        self._streak += 1
        if short and self.clear_for_inline(seconds):
            self.launch_inline(kernel, items, group)
        else:
            self._last = self._enqueue(self.main, kernel, items, group)
            self.main.flush()
            self._launches += 1
            self._backlog += seconds

    def send(self, buffer: Any, data: bytes, queue: Any = None) -> None:
        """Write to the buffer without waiting."""
        self._last = cl.enqueue_copy(queue or self.main, buffer, data, is_blocking=False)
        self._sending.append(self._last)

    def launch_with_data(self, kernel: Any, group: tuple[int], seconds: float, buffer: Any, data: bytes) -> None:
        """One group, after `data` has reached its buffer. It may use any memory, so it comes between all streams."""
        if not self.ordering:
            self.send(buffer, data)
            self.launch(kernel, group, group, seconds, short=False)
            return
        queue = self.ordering.current
        if others := self.ordering.latest_elsewhere():
            cl.enqueue_barrier(queue, wait_for=others)
        self.send(buffer, data, queue)
        self.launch_on_stream(kernel, group, group, seconds, [], [])
        self.ordering.barrier = self._last

    def launch_on_stream(
        self, kernel: Any, items: tuple[int], group: tuple[int], seconds: float, read: list[Any], written: list[Any]
    ) -> None:
        assert self.ordering
        queue = self.ordering.current
        self._last = self._enqueue(queue, kernel, items, group, None, self.ordering.prerequisites(read, written))
        queue.flush()
        self.ordering.note(self._last, read, written)
        self._launches += 1
        self._backlog += seconds

    def launch_timed(self, kernel: Any, items: tuple[int], group: tuple[int], short: bool) -> float:
        """Run the kernel to its end, and return how long it took."""
        self.wait()
        if short and self._inline:
            start = time.perf_counter()
            self.launch_inline(kernel, items, group)
            return time.perf_counter() - start
        event = self._enqueue(self._timed_queue, kernel, items, group)
        poll(event)
        event.wait()
        return (event.profile.end - event.profile.start) * 1e-9

    def wait(self) -> None:
        if last := self._last:
            self._wait_for(last)
            if self.ordering:
                for event in self.ordering.latest.values():
                    self._wait_for(event)
                self.ordering.forget()
            self._last, self._backlog = None, 0.0
            self._sending.clear()
        if self.retired and not self._tape.pieces:
            self.retired.clear()

    def finish(self) -> None:
        """`wait`, also for what is still on the tape."""
        self._streak = 0
        self._tape.flush()
        if self._last or self.retired:
            self.wait()

    def wait_for_others(self) -> None:
        for queue in self.others:
            poll(cl.enqueue_marker(queue))
            queue.finish()
        for mirror in self.mirrors:
            mirror.send()

    def let_others_go_on(self) -> None:
        """After work on shared memory."""
        self.finish()
        for mirror in self.mirrors:
            mirror.receive()

    def outlast_others(self) -> None:
        """As `wait_for_others`, for a finalizer: without the lock and without interruption."""
        if not process.forked:
            for queue in list(self.others):
                queue.finish()

    def _wait_for(self, event: Any) -> None:
        if self._backlog > _POLLED_SECONDS:
            poll(event)
        elif self._inline and self._backlog < _SPUN_SECONDS:
            deadline = time.perf_counter() + 2 * _SPUN_SECONDS
            while event.command_execution_status > _COMPLETE and time.perf_counter() < deadline:
                _yield()
        event.wait()

    def _before_transfer(self) -> None:
        """A transfer waits for the main queue only, and not in a way that Ctrl-C can end."""
        self._tape.flush()
        if self._backlog > _POLLED_SECONDS or self.ordering or self.retired:
            self.wait()

    def read(self, buffer: Any, into: np.ndarray, byte_offset: int) -> None:
        self._before_transfer()
        if into.nbytes < LEAST_BYTES:
            cl.enqueue_copy(self.main, into, buffer, src_offset=byte_offset)
        else:
            self.with_room(
                partial(self._staging.read, buffer, into.reshape(-1).view(np.uint8), byte_offset), into.nbytes
            )
        self._last, self._backlog = None, 0.0

    def write(self, buffer: Any, values: np.ndarray) -> None:
        self._before_transfer()
        # A blocking write may return once the runtime has taken a copy, which only this queue would wait for.
        if values.nbytes < LEAST_BYTES:
            self._last = cl.enqueue_copy(self.main, buffer, values)
        else:
            self.with_room(partial(self._staging.write, buffer, values.reshape(-1).view(np.uint8)), values.nbytes)
            self._last = cl.enqueue_marker(self.main)
        if self.ordering:
            self.wait()

    def claim(self, buffer: Any) -> None:
        """Drivers allocate on first use. Make that now, so that running out is known before any kernel starts."""
        self._last = cl.enqueue_fill_buffer(self.main, buffer, np.uint8(0), 0, 1)
        if self.ordering:
            poll(self._last)
