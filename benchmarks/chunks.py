"""One Dask pipeline on our chunks and on NumPy's, on a local cluster with a single-threaded worker for each core."""

from functools import partial

import numpy as np

import ha_ndarray as ha

from .libraries import OURS
from .timing import Row, median_seconds

_CHUNK = 2_000_000
_BACKENDS = {OURS: "ha_ndarray", "numpy": "numpy"}
_TOLERANCE = {"float32": 1e-4, "float64": 1e-11}


def _great_circles(latitude, longitude):
    north, east = np.sin((latitude - 0.8) / 2), np.sin((longitude - 0.1) / 2)
    return np.arcsin(np.sqrt(north * north + 0.6967 * np.cos(latitude) * east * east)).mean()


def _damped_wave(x, t):
    return (np.exp(-0.1 * t) * (np.sin(7 * x - t) + np.cos(3 * x)) ** 2).mean()


_CASES = (
    ("great circles f64", _great_circles, "float64"),
    ("great circles f32", _great_circles, "float32"),
    ("damped wave f64", _damped_wave, "float64"),
    ("mean of a product f64", lambda x, y: (x * y).mean(), "float64"),
)


def rows(size, match):
    from dask.system import CPU_COUNT
    from distributed import Client

    from ha_ndarray.dask import register

    workers = CPU_COUNT if ha.default_device().kind == "cpu" else sum(each.kind == "gpu" for each in ha.devices())
    with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        register(client)
        return [_measure(client, size, *case) for case in _CASES if match in case[0]]


def _measure(client, size, name, pipeline, dtype):
    """The inputs are on the workers before the clock starts. Building and scheduling the graph are timed."""
    import dask.array as da
    from distributed import wait

    rng = da.random.default_rng(0)
    values = [rng.uniform(-1.5, 1.5, size, chunks=_CHUNK).astype(dtype) for _ in range(2)]
    row, results = Row(name, {}), []
    for library, backend in _BACKENDS.items():
        inputs = client.persist([each.to_backend(backend) for each in values])
        wait(inputs)
        run = partial(_computed, pipeline, inputs)
        results.append(run())
        row.seconds[library] = median_seconds(run)
    np.testing.assert_allclose(*results, rtol=_TOLERANCE[dtype], atol=_TOLERANCE[dtype] / 100, err_msg=name)
    return row


def _computed(pipeline, inputs):
    return float(pipeline(*inputs).compute())
