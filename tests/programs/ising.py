"""Metropolis sweeps of the Ising model on a chequerboard. The results are rounded, as the random streams differ."""

import numpy as np

ARGUMENTS = (64, 12)


def neighbours(spins):
    return sum(np.roll(spins, shift, axis) for shift in (1, -1) for axis in (0, 1))


def run(size, sweeps):
    np.random.seed(0)
    spins = np.random.choice([-1, 1], size=(size, size), p=[0.1, 0.9])
    black = np.indices(spins.shape).sum(axis=0) % 2 == 0
    energies = []
    for _ in range(sweeps):
        for colour in (black, ~black):
            accepted = np.random.rand(size, size) < np.exp(-2 * spins * neighbours(spins) / 2.0)
            spins[accepted & colour] *= -1
        energies.append(-np.mean(spins * neighbours(spins)) / 2)
    return np.round(np.mean(energies[-4:])), np.round(spins.mean(), 1)
