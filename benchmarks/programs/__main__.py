"""Runs one program several times under one library, checks the last run against NumPy, and prints the seconds."""

import json
import sys
import time

import numpy as np

from .. import libraries
from . import check, results

path, name, runs = sys.argv[1:]
library = libraries.load(name, "gpu" if name == "cupy" else "cpu")
library.download(library.upload(np.zeros(1)))  # starts the device
seconds = []
for _ in range(int(runs)):
    start = time.perf_counter()
    got = results(path, library.namespace, library.download)
    seconds.append(time.perf_counter() - start)
if name == libraries.OURS and len(seconds) > 1:
    check(got, results(path, np))
print(json.dumps(seconds))
