"""Escape times of the Mandelbrot set, updating only the points that are still bounded."""

import numpy as np

SMALL, LARGE = 24, 2000


def run(size):
    y, x = np.ogrid[-1.2 : 1.2 : size * 1j, -2 : 0.8 : size * 1j]
    c = x + 1j * y
    z, steps = np.zeros_like(c), np.zeros(c.shape, dtype=int)
    for _ in range(50):
        bounded = np.abs(z) <= 2
        z[bounded] = z[bounded] ** 2 + c[bounded]
        steps += bounded
    return steps, np.bincount(steps.ravel())
