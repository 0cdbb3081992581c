"""How much faster compute-bound kernels run on all of a CPU's cores than on one."""

import json
import os
import subprocess
import sys

from . import analysis, elementwise, libraries, timing
from .report import duration

_CASES = ("Black-Scholes f64", "damped wave f64", "nearest of 100 centres, 16-d f32", "Monte Carlo mean f32")


def table(size):
    cores = len(os.sched_getaffinity(0))
    one, every = (
        json.loads(subprocess.check_output([sys.executable, "-m", __name__, str(size), str(count)]))
        for count in (1, cores)
    )
    lines = [f"| cores | 1 | {cores} | ratio |", "|---|--:|--:|--:|"]
    lines += [
        f"| {name} | {duration(one[name])} | {duration(every[name])} | {one[name] / every[name]:.1f}x |" for name in one
    ]
    return "\n".join(lines)


def _seconds(size, cores):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["HA_DEVICE"] = "cpu"
    ours = libraries.load(libraries.OURS, "cpu")
    cases = [case for case in elementwise.large(size) + analysis.composites(size) if case.name in _CASES]
    loaded = [libraries.load("numpy", "cpu"), ours]
    return {case.name: timing.measure(case, loaded, timed=[ours.name]).seconds[ours.name] for case in cases}


if __name__ == "__main__":
    print(json.dumps(_seconds(*map(int, sys.argv[1:]))))
