"""A pressure pulse crosses layered rock in 3-D, with a free surface and absorbing sides, and geophones record it."""

import math


def run(np, scale=1.0):
    n, steps = max(12, int(80 * scale)), max(8, int(140 * scale))
    dx, dt, frequency = 10.0, 0.001, 30.0
    axis = np.linspace(0, 1, n)
    z, y, x = np.meshgrid(axis, axis, axis, indexing="ij")
    velocity = np.where(z > 0.35 + 0.1 * np.sin(3 * x) * np.cos(2 * y), 3200.0, 1800.0) + 400 * z
    courant = velocity * dt / dx
    previous, p = np.zeros((n, n, n)), np.zeros((n, n, n))
    traces = np.zeros((steps, n))

    for step in range(steps):
        laplacian = (
            p[2:, 1:-1, 1:-1]
            + p[:-2, 1:-1, 1:-1]
            + p[1:-1, 2:, 1:-1]
            + p[1:-1, :-2, 1:-1]
            + p[1:-1, 1:-1, 2:]
            + p[1:-1, 1:-1, :-2]
            - 6 * p[1:-1, 1:-1, 1:-1]
        )
        new = 2 * p - previous
        new[1:-1, 1:-1, 1:-1] += courant[1:-1, 1:-1, 1:-1] ** 2 * laplacian
        phase = (math.pi * frequency * (step * dt - 0.03)) ** 2
        new[n // 8, n // 2, n // 2] += (1 - 2 * phase) * math.exp(-phase)

        new[0] = 0
        new[-1] = p[-1] - courant[-1] * (p[-1] - p[-2])
        new[:, 0] = p[:, 0] - courant[:, 0] * (p[:, 0] - p[:, 1])
        new[:, -1] = p[:, -1] - courant[:, -1] * (p[:, -1] - p[:, -2])
        new[:, :, 0] = p[:, :, 0] - courant[:, :, 0] * (p[:, :, 0] - p[:, :, 1])
        new[:, :, -1] = p[:, :, -1] - courant[:, :, -1] * (p[:, :, -1] - p[:, :, -2])
        previous, p = p, new
        traces[step] = p[1, n // 2]

    return np.sqrt(np.mean(p**2, axis=(1, 2))), np.abs(traces).max(axis=0)
