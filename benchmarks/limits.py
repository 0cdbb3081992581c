"""Programs that never call `eval`, and whose graphs would grow without bound if nothing cut them."""

import resource
import time

import numpy as np

import ha_ndarray as ha


def long_loop(xp, count):
    position, velocity, energy = xp.arange(100.0), xp.zeros(100), 0
    for _ in range(count):
        velocity = velocity - 0.01 * position
        position = position + 0.01 * velocity
        energy = energy + (position * position).sum()
    return position + energy


def many_operands(xp, count):
    return sum([xp.asarray(np.full(100, float(number))) for number in range(count)])


def many_views(xp, count):
    rows = xp.asarray(np.arange(count * 10.0).reshape(count, 10)) * 2
    return sum(row * weight for weight, row in enumerate(rows))


def shifted_sharing(xp, count):
    """Each step reads the one before at three offsets, so the expression written out has 3**count leaves."""
    x = xp.asarray(np.arange(2 * count + 100.0) ** 0.5)
    for _ in range(count):
        x = (x[2:] + x[1:-1] + x[:-2]) / 3
    return x


def mirrored_sharing(xp, count):
    x = xp.asarray(np.arange(100.0).reshape(10, 10) ** 0.5)
    for _ in range(count):
        x = (x[::-1] + x.T + x[:, ::-1]) / 3
    return x


COUNTS = {long_loop: 100_000, many_operands: 5000, many_views: 5000, shifted_sharing: 300, mirrored_sharing: 1000}


def table():
    lines = ["| limits | steps | time per step | new programs | growth of peak memory |", "|---|--:|--:|--:|--:|"]
    for program, count in COUNTS.items():
        for steps in (count // 10, count, 10 * count):
            programs, peak, start = ha.cache_info().misses, _peak_megabytes(), time.perf_counter()
            result = program(ha, steps).numpy()
            seconds, growth = time.perf_counter() - start, _peak_megabytes() - peak
            np.testing.assert_allclose(result, program(np, steps))
            cells = [f"{steps:,}", f"{seconds / steps * 1e6:.0f} us", ha.cache_info().misses - programs, f"{growth} MB"]
            lines.append(f"| {program.__name__} | {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def _peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
