"""A quantum wave packet that meets a barrier, by the split-step Fourier method."""

import numpy as np

ARGUMENTS = (16, 1)


def run(size, steps):
    axis, spacing = np.linspace(-10, 10, size, endpoint=False, retstep=True)
    x, y = np.meshgrid(axis, axis)
    kx, ky = np.meshgrid(*[2 * np.pi * np.fft.fftfreq(size, spacing)] * 2)
    potential = np.select([abs(x) < 0.5, np.hypot(x, y) > 9], [5.0, 50.0])
    wave = np.exp(-((x + 4) ** 2 + y**2) / 2 + 2j * x)
    wave /= np.linalg.norm(wave) * spacing
    dt = 0.02
    kick, drift = np.exp(-0.5j * dt * potential), np.exp(-0.5j * dt * (kx**2 + ky**2))
    for _ in range(steps):
        wave = kick * np.fft.ifft2(drift * np.fft.fft2(kick * wave))
    density = np.abs(wave) ** 2
    return density, np.trapezoid(np.trapezoid(density * (x > 0), axis), axis)
