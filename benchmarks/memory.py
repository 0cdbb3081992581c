"""Device memory that an evaluation takes beyond its inputs."""

import ha_ndarray as ha

from .analysis import nearest_centre
from .case import uniform
from .elementwise import chain
from .libraries import OURS


def _monte_carlo():
    rng = ha.random.default_rng(0)
    x, y = rng.random(10**9, "float32"), rng.random(10**9, "float32")
    return (x * x + y * y < 1).mean()


def table():
    cases = {
        "20-op chain, 1e7": (chain(10**7).make_inputs(), chain(10**7).idioms[OURS]()),
        "Monte Carlo mean of 1e9 draws": ([], _monte_carlo),
        "nearest of 1e3 centres for 1e6 points, 8-d": (
            [uniform((10**6, 8), "float32"), uniform((1000, 8), "float32")],
            lambda *arrays: nearest_centre(ha, *arrays),
        ),
    }
    lines, pool = ["| memory | result | allocated |", "| --- | --: | --: |"], ha.default_device().pool
    for name, (inputs, function) in cases.items():
        arrays = list(map(ha.asarray, inputs))
        pool.trim()
        before = pool.fresh_bytes
        result = function(*arrays).eval()
        ha.synchronize()
        lines.append(f"| {name} | {result.nbytes / 1e6:.2f} MB | {(pool.fresh_bytes - before) / 1e6:.2f} MB |")
    return "\n".join(lines)
