"""Escape times of the Mandelbrot set, updating only the points that are still bounded."""

import numpy as np

ARGUMENTS = (24, 8)


def run(size, steps):
    y, x = np.ogrid[-1.2 : 1.2 : size * 1j, -2 : 0.8 : size * 1j]
    c = x + 1j * y
    z, times = np.zeros_like(c), np.zeros(c.shape, dtype=int)
    for _ in range(steps):
        bounded = np.abs(z) <= 2
        z[bounded] = z[bounded] ** 2 + c[bounded]
        times += bounded
    return times, np.bincount(times.ravel())
