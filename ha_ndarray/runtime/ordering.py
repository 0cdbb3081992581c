"""Makes work on several queues of one device wait for whichever earlier work uses the same buffers."""

import threading
from collections.abc import Iterable
from typing import Any


class _Chosen(threading.local):
    def __init__(self) -> None:
        self.queues: list[Any] = []


class Ordering:
    def __init__(self, main: Any) -> None:
        self.chosen = _Chosen()
        self.latest: dict[Any, Any] = {}  # the last event of each queue
        self.barrier: Any = None  # the latest event that all work waits for
        self._main = main
        self._writer: dict[int, Any] = {}
        self._readers: dict[int, dict[Any, Any]] = {}

    @property
    def current(self) -> Any:
        return self.chosen.queues[-1] if self.chosen.queues else self._main

    def prerequisites(self, read: Iterable[Any], written: Iterable[Any]) -> list[Any]:
        """Readers wait for the last writer, and writers for everyone; so a pooled buffer's old users count too."""
        events = [self.barrier, *[self._writer.get(buffer.int_ptr) for buffer in (*read, *written)]]
        events += [event for buffer in written for event in self._readers.get(buffer.int_ptr, {}).values()]
        return [event for event in events if event and event.command_queue != self.current]

    def latest_elsewhere(self) -> list[Any]:
        return [event for queue, event in self.latest.items() if queue != self.current]

    def note(self, event: Any, read: Iterable[Any], written: Iterable[Any]) -> None:
        self.latest[self.current] = event
        for buffer in read:
            self._readers.setdefault(buffer.int_ptr, {})[self.current] = event
        for buffer in written:
            self._writer[buffer.int_ptr] = event
            self._readers.pop(buffer.int_ptr, None)

    def forget(self) -> None:
        """All the work that was noted has finished."""
        for history in (self.latest, self._writer, self._readers):
            history.clear()
        self.barrier = None
