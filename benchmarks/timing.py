"""Runs a case under each library, checks the results against each other, and times them."""

import statistics
import time
from dataclasses import dataclass

import numpy as np

import ha_ndarray as ha

from .libraries import OURS

_SECONDS_PER_LIBRARY = 0.1
_FEWEST_RUNS, _MOST_RUNS = 5, 2000
_CHECKED_ELEMENTS = 100_000
_TOLERANCE = {"float16": 5e-3, "float32": 2e-3, "float64": 1e-9}  # loose enough for the peers' plain float32 sums


@dataclass
class Row:
    name: str
    seconds: dict[str, float]
    bytes: int = 0  # that our kernels touch

    @property
    def best_peer(self):
        return min((name for name in self.seconds if name != OURS), key=self.seconds.get, default=OURS)

    @property
    def speedup(self):
        return self.seconds[self.best_peer] / self.seconds[OURS]


def median_seconds(run):
    """Building the expression and waiting for the device are both inside `run`."""
    time.sleep(0.03)  # the last library's threads may still be spinning
    run()
    seconds, deadline = [], time.perf_counter() + _SECONDS_PER_LIBRARY
    while len(seconds) < _FEWEST_RUNS or (time.perf_counter() < deadline and len(seconds) < _MOST_RUNS):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def sample(library, result):
    if np.ndim(result):
        flat = result.reshape(-1)
        result = flat[:: 1 + flat.shape[0] // _CHECKED_ELEMENTS]
    return library.download(result)


def agree(got, expected):
    tolerance = _TOLERANCE.get(expected.real.dtype.name, 0)
    largest = np.abs(expected[np.isfinite(expected)].astype(complex)).max(initial=0)
    return bool(np.allclose(got, expected, tolerance, tolerance * largest, equal_nan=True))


def measure(case, libraries, timed=None):
    """The first library gives the reference result. `timed` names those to time, if not all."""
    inputs, row, expected = case.make_inputs(), Row(case.name, {}), None
    for library in libraries:
        if case.only and library.name not in (*case.only, OURS):
            continue
        for function in library.candidates(case):
            arrays = inputs if case.on_host else list(map(library.upload, inputs))

            def run(function=function, arrays=arrays, finish=library.finish):
                return finish(function(*arrays))

            got = sample(library, run())
            expected = got if expected is None else expected
            if not (case.check(got) if case.check else agree(got, expected)):
                raise AssertionError(f"{library.name} computed {case.name} wrongly")
            if timed is None or library.name in timed:
                row.seconds[library.name] = min(median_seconds(run), row.seconds.get(library.name, np.inf))
            if library.name == OURS:
                with ha.profile() as profile:
                    run()
                row.bytes = sum(kernel.bytes for kernel in profile.kernels)
    return row


def copy_rate(elements):
    """Bytes read and written per second by a plain copy on the device, timed as the cases are."""
    x = ha.arange(elements, dtype="float32").eval()
    return 2 * x.nbytes / median_seconds(lambda: ((+x).eval(), ha.synchronize()))
