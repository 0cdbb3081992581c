"""Records what runs: kernels, transfers and work on the host."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

RecordKind = Literal["kernel", "transfer", "host"]


@dataclass(frozen=True)
class Record:
    name: str
    kind: RecordKind
    device: Any
    seconds: float
    bytes: int


@dataclass(eq=False)
class Profile:
    launches: list[Record] = field(default_factory=list)

    @property
    def kernels(self) -> list[Record]:
        return [record for record in self.launches if record.kind == "kernel"]

    def __str__(self) -> str:
        rows = [
            f"{record.kind:8} {record.seconds * 1e6:12.1f} us {record.bytes:15,} bytes  {record.name}"
            for record in self.launches
        ]
        return "\n".join(rows) or "nothing ran"


active: list[Profile] = []


@contextmanager
def profile() -> Iterator[Profile]:
    """Record every kernel, transfer and host computation of the block, from all threads.

    Each is waited for, so the block may run slower than it would unobserved.
    """
    result = Profile()
    active.append(result)
    try:
        yield result
    finally:
        active.remove(result)


def report(record: Record) -> None:
    for each in active:
        each.launches.append(record)


@contextmanager
def timed(name: str, kind: RecordKind, device: Any, nbytes: int) -> Iterator[None]:
    start = time.perf_counter()
    yield
    report(Record(name, kind, device, time.perf_counter() - start, nbytes))
