"""Loops of small statements, with no `eval` and no decorator. `n` is the length of a row or a vector."""

import numpy as np

from .case import Case, uniform

STEPS = 1000
_ROWS = 100  # of a matrix that a loop sweeps


def smoothing(xp, u):
    u = u.copy()
    for _ in range(STEPS):
        u[1:-1] = 0.25 * (u[:-2] + u[2:]) + 0.5 * u[1:-1]
    return u


def diffusion(xp, u):
    u = u.copy()
    for _ in range(STEPS):
        u[1:-1, 1:-1] += 0.1 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])
    return u


def column_sweep(xp, m):
    m = m.copy()
    for _ in range(STEPS // _ROWS):
        for j in range(1, _ROWS):
            m[:, j] = 0.5 * m[:, j - 1] + 0.4 * m[:, j]
    return m


def tridiagonal_sweep(xp, lower, rhs):
    c, d = lower / 8, rhs.copy()
    for _ in range(STEPS // _ROWS):
        for i in range(1, _ROWS):
            pivot = 4 - lower[i] * c[i - 1]
            c[i] = lower[i] / pivot
            d[i] = (rhs[i] - lower[i] * d[i - 1]) / pivot
    return d


def _lengths(n):
    """A step's row, and a length up to `n` that changes at each step."""
    return [(step % _ROWS, 1 + step * 7 % n) for step in range(STEPS)]


def triangle(xp, m, v):
    m = m.copy()
    for row, i in _lengths(len(v)):
        m[row, :i] += 2 * v[:i]
    return m


def substitution(xp, m, b):
    x, m = b.copy(), m / (4 * len(b))
    for row, i in _lengths(len(b) - 1):
        x[i] = (b[i] - m[row, :i] @ x[:i]) / b[0]
    return x


def diagonal_total(xp, m):
    total, side = 0.0, min(m.shape)
    for step in range(STEPS):
        i = step % side
        total += xp.tanh(m[i, i])
    return total


def boundary_copy(xp, m):
    m = m.copy()
    for _ in range(STEPS):
        m[:, -1] = m[:, -2]
    return m


def convergence_test(xp, u):
    for _ in range(STEPS):
        new = 0.999 * u + 0.001
        if xp.abs(new - u).max() < 1e-12:
            break
        u = new
    return u


def oscillators(xp, x, v):
    x, v = x.copy(), v.copy()
    for _ in range(STEPS):
        v -= 0.01 * xp.sin(x)
        x += 0.01 * v
    return x


def upwind(xp, u):
    for _ in range(STEPS):
        u = xp.where(u > 1, u - 0.2 * (u - xp.roll(u, 1)), u + 0.01)
    return u


def masked_iteration(xp, c):
    z, c = xp.zeros_like(c * 1j), (c - 1.6) * (1 + 0.3j)
    for _ in range(STEPS):
        bounded = xp.abs(z) < 2
        z[bounded] = z[bounded] ** 2 + c[bounded]
    return z.real


def _shapes(n):
    side = round(n**0.5) + 2
    return {
        smoothing: [n],
        diffusion: [(side, side)],
        column_sweep: [(n, _ROWS)],
        tridiagonal_sweep: [(_ROWS, n)] * 2,
        triangle: [(_ROWS, n), n],
        substitution: [(_ROWS, n), n],
        diagonal_total: [(_ROWS, n)],
        boundary_copy: [(n, 30)],
        convergence_test: [n],
        oscillators: [n, n],
        upwind: [n],
        masked_iteration: [n],
    }


def cases(kind, lengths):
    return [
        Case(
            f"{loop.__name__.replace('_', ' ')} {n:,}",
            lambda shapes=shapes: [uniform(shape, np.float64, seed=seed) for seed, shape in enumerate(shapes)],
            loop,
            only=("cupy" if kind == "gpu" else "numpy",),
        )
        for n in lengths
        for loop, shapes in _shapes(n).items()
    ]
