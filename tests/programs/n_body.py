"""A spiral of stars under their own gravity, by leapfrog steps."""

import numpy as np

ARGUMENTS = (20, 1)


def accelerations(positions, masses):
    offsets = positions[np.newaxis, :, :] - positions[:, np.newaxis, :]
    distances = np.sqrt(np.sum(offsets**2, axis=-1) + 0.01)
    return np.sum(offsets * (masses / distances**3)[:, :, None], axis=1)


def run(size, steps):
    angle, radius = 2.4 * np.arange(size), np.linspace(0.2, 2, size)
    positions = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), 0.1 * np.sin(7 * angle)])
    velocities = 0.5 * np.cross([0, 0, 1.0], positions)
    masses, dt = np.full(size, 1 / size), 0.01
    for _ in range(steps):
        positions += 0.5 * dt * velocities
        velocities += dt * accelerations(positions, masses)
        positions += 0.5 * dt * velocities
    return positions, 0.5 * np.sum(masses * np.linalg.norm(velocities, axis=1) ** 2)
