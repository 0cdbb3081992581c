"""An ensemble of Lorenz systems, by Runge-Kutta steps."""

import numpy as np

ARGUMENTS = (10, 6)


def rates(state):
    x, y, z = state
    return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])


def run(size, steps):
    state = np.ones((3, size)) + np.geomspace(1e-3, 1, size)
    dt, spreads = 0.005, []
    for _ in range(steps):
        k1 = rates(state)
        k2 = rates(state + dt / 2 * k1)
        k3 = rates(state + dt / 2 * k2)
        k4 = rates(state + dt * k3)
        state = state + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
        spreads.append(np.ptp(state[0]))
    return state, np.convolve(spreads, np.ones(5) / 5, mode="valid")
