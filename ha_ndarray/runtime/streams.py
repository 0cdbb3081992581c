"""Further queues on a device, and their events."""

from typing import Any

from .opencl import cl
from .queue import Queue, poll


class Event:
    def __init__(self, cl_event: Any) -> None:
        self.cl_event = cl_event

    @property
    def done(self) -> bool:
        return self.cl_event.command_execution_status <= cl.command_execution_status.COMPLETE

    def synchronize(self) -> None:
        """Wait for the event."""
        poll(self.cl_event)
        self.cl_event.wait()


class StreamQueue:
    def __init__(self, queue: Queue, adopted: Any) -> None:
        self.cl_queue = adopted or cl.CommandQueue(queue.context, queue.device)
        self._chosen = queue.allow_streams().chosen

    def choose(self) -> None:
        self._chosen.queues.append(self.cl_queue)

    def leave(self) -> None:
        self._chosen.queues.pop()

    def record(self) -> Event:
        event = Event(cl.enqueue_marker(self.cl_queue))
        self.cl_queue.flush()
        return event

    def wait(self, event: Event) -> None:
        if event.cl_event.context == self.cl_queue.context:
            cl.enqueue_barrier(self.cl_queue, wait_for=[event.cl_event])
        else:
            event.synchronize()
