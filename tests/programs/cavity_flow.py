"""Incompressible flow in a box with a moving lid, by finite differences and a pressure projection."""

import numpy as np

ARGUMENTS = (12, 1)


def laplacian(f, h):
    return (f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1] - 4 * f[1:-1, 1:-1]) / h**2


def run(size, steps):
    h, viscosity = 1 / (size - 1), 0.1
    dt = 0.2 * h**2 / viscosity
    u, v, p = np.zeros((size, size)), np.zeros((size, size)), np.zeros((size, size))
    u[-1, :] = 1
    inner = np.s_[1:-1, 1:-1]
    for _ in range(steps):
        (du_dy, du_dx), (dv_dy, dv_dx) = np.gradient(u, h), np.gradient(v, h)
        along_x, along_y = u * du_dx + v * du_dy, u * dv_dx + v * dv_dy
        u[inner] += dt * (viscosity * laplacian(u, h) - along_x[inner])
        v[inner] += dt * (viscosity * laplacian(v, h) - along_y[inner])
        source = (np.gradient(u, h, axis=1) + np.gradient(v, h, axis=0)) / dt
        for _ in range(30):
            p[inner] += h**2 / 4 * (laplacian(p, h) - source[inner])
            p[:, 0], p[:, -1], p[0, :], p[-1, :] = p[:, 1], p[:, -2], p[1, :], 0
        dp_dy, dp_dx = np.gradient(p, h)
        u[inner] -= dt * dp_dx[inner]
        v[inner] -= dt * dp_dy[inner]
    return u, v, p
