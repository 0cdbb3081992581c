"""Measures the distances between 300 million pairs of random places on Earth, on a small Dask cluster.

Their coordinates take 9.6 GB, eight times the memory of the workers together. It needs the `dask` extra.
"""

import math
import sys
import time

import dask
import dask.array as da
import numpy as np
from distributed import Client

import ha_ndarray as ha
import ha_ndarray.dask

WORKERS, WORKER_BYTES = 2, 600_000_000
CHUNK = 1_000_000
RADIUS = 6371.0


def random_places(count, chunk, seed):
    """Latitudes and longitudes, spread evenly over the sphere. A real data set would come from `da.from_zarr`."""
    with dask.config.set({"array.backend": "ha_ndarray"}):
        rng = da.random.default_rng(seed)
        return np.arcsin(rng.uniform(-1, 1, count, chunks=chunk)), rng.uniform(-np.pi, np.pi, count, chunks=chunk)


def distances(latitude, longitude, other_latitude, other_longitude):
    north, east = np.sin((other_latitude - latitude) / 2), np.sin((other_longitude - longitude) / 2)
    return 2 * RADIUS * np.arcsin(np.sqrt(north**2 + np.cos(latitude) * np.cos(other_latitude) * east**2))


def main(count=300_000_000):
    cluster = {"n_workers": WORKERS, "threads_per_worker": 1, "memory_limit": WORKER_BYTES}
    with Client(host="127.0.0.1", dashboard_address=None, **cluster) as client:
        ha.dask.register(client)
        coordinates = [*random_places(count, CHUNK, seed=0), *random_places(count, CHUNK, seed=1)]
        apart = distances(*coordinates)
        start = time.perf_counter()
        mean, deviation = dask.compute(apart.mean(), apart.std())
        seconds = time.perf_counter() - start
    size = sum(each.nbytes for each in coordinates)
    print(f"{size / 1e9:.1f} GB on {WORKERS} workers of {WORKER_BYTES / 1e9:.1f} GB, in {seconds:.1f} s")
    print(f"mean:       {mean:.1f} km, in theory {RADIUS * math.pi / 2:.1f}")
    print(f"deviation:  {deviation:.1f} km, in theory {RADIUS * math.sqrt(math.pi**2 / 4 - 2):.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
