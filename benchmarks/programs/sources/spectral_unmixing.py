"""Splits mixed spectra into pure components by non-negative matrix factorisation, with multiplicative updates."""


def run(np, scale=1.0):
    samples, bands = max(30, int(2400 * scale)), max(20, int(600 * scale))
    rank, iterations = 12, max(10, int(100 * scale))
    wavelength = np.linspace(0, 1, bands)
    centres = np.linspace(0.05, 0.95, rank)
    pure = 1 / (1 + ((wavelength - centres[:, None]) / 0.03) ** 2)
    abundance = np.sin(np.outer(np.arange(1, samples + 1), np.sqrt(np.arange(2, rank + 2)))) ** 2
    V = abundance @ pure + 0.01 * (1 + np.cos(np.outer(np.arange(samples), np.arange(bands)) * 0.37))

    W = 0.5 + 0.1 * np.cos(np.outer(np.arange(samples), np.arange(1, rank + 1)))
    H = 0.1 + np.exp(-(((wavelength - centres[:, None]) / 0.1) ** 2))
    residuals = []

    for iteration in range(iterations):
        H *= (W.T @ V) / (W.T @ W @ H + 1e-12)
        W *= (V @ H.T) / (W @ (H @ H.T) + 1e-12)
        lengths = np.linalg.norm(H, axis=1)
        H /= lengths[:, None]
        W *= lengths
        if iteration % 5 == 0:
            residuals.append(float(np.linalg.norm(V - W @ H) / np.linalg.norm(V)))
            if residuals[-1] < 1e-4:
                break

    return W, H, np.array(residuals)
