"""Whole programs in plain NumPy, with no `eval` and no decorator."""

import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from ..report import duration, ratio

PATHS = sorted((Path(__file__).parent / "sources").glob("*.py"))


def results(path, namespace, download=np.asarray, scale=1.0):
    values = runpy.run_path(str(path))["run"](namespace, scale)
    return list(map(download, values if isinstance(values, tuple) else [values]))


def check(got, expected):
    for values, wanted in zip(got, expected, strict=True):
        np.testing.assert_allclose(values, wanted, rtol=1e-6, atol=1e-9 * np.abs(wanted).max())


def _seconds(path, library, runs, cache):
    """Those of each run in a new process."""
    command = [sys.executable, "-m", __name__, str(path), library, str(runs)]
    return json.loads(
        subprocess.check_output(command, env=os.environ | {"HA_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache})
    )


def table(peer, match):
    lines = [f"| programs | {peer} | ours | ratio | first run of a process | with empty caches |", "|---|" + "--:|" * 5]
    ratios = []
    for path in (path for path in PATHS if match in path.stem):
        with tempfile.TemporaryDirectory() as cache:
            theirs = min(_seconds(path, peer, 3, cache)[1:])
            (cold,), (first, *later) = (_seconds(path, "ha_ndarray", runs, cache) for runs in (1, 3))
        ours = min(later)
        ratios.append(theirs / ours)
        cells = [duration(theirs), duration(ours), ratio(ratios[-1]), duration(first), duration(cold)]
        lines.append(f"| {path.stem} | {' | '.join(cells)} |")
    if ratios:
        lines.append(f"| geometric mean | | | {ratio(statistics.geometric_mean(ratios))} | | |")
    return "\n".join(lines)
