"""The wait for a first result, in a new process and at a new shape, once the expression is in the disk cache.

The clock starts when the library is imported and the inputs are on the device.
"""

import json
import subprocess
import sys
import time

import numpy as np

from .elementwise import chain
from .libraries import OURS, load
from .timing import Row

_STAGES = ("first result in a new process", "first result at a new shape")


def rows(kind):
    seconds = {}
    for name in (OURS, "jax.jit"):
        if load(name, kind):
            command = [sys.executable, "-m", __name__, name, kind]
            runs = [json.loads(subprocess.check_output(command)) for _ in range(3)]
            seconds[name] = np.median(runs[1:], axis=0)
    return [Row(stage, {name: each[at] for name, each in seconds.items()}) for at, stage in enumerate(_STAGES)]


def _first_results(name, kind):
    library = load(name, kind)
    (function,) = library.candidates(chain(1000))
    seconds = []
    for size in (10_007, 12_011):
        inputs = chain(size).make_inputs()
        arrays = [library.finish(library.upload(values)) for values in inputs]
        start = time.perf_counter()
        result = library.finish(function(*arrays))
        seconds.append(time.perf_counter() - start)
        (reference,) = load("numpy", kind).candidates(chain(size))
        np.testing.assert_allclose(library.download(result), reference(*inputs), atol=1e-5)
    return seconds


if __name__ == "__main__":
    print(json.dumps(_first_results(*sys.argv[1:])))
