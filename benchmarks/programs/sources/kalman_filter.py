"""A Kalman filter estimates the temperature along a ring from a few noisy sensors."""


def run(np, scale=1.0):
    n, steps = max(12, int(300 * scale)), max(5, int(80 * scale))
    m = n // 6
    position = np.arange(n) / n
    identity = np.eye(n)
    F = 0.59 * identity + 0.25 * np.roll(identity, 1, axis=0) + 0.15 * np.roll(identity, -1, axis=0)
    sensors = (np.arange(m) + 0.5) / m
    H = np.exp(-(((sensors[:, None] - position[None, :]) * n / 3) ** 2))
    H /= H.sum(axis=1, keepdims=True)
    Q = 0.01 * np.exp(-np.abs(position[:, None] - position[None, :]) / 0.05)
    R = 0.04 * np.eye(m)

    truth = 20 + 5 * np.sin(2 * np.pi * position)
    heating = 0.2 + 0.1 * np.cos(4 * np.pi * position)
    x, P = np.full(n, 18.0), 4 * identity
    log_likelihood, errors = 0.0, np.zeros(steps)

    for step in range(steps):
        truth = F @ truth + heating
        z = H @ truth + 0.2 * np.sin(1.7 * step + 2.3 * np.arange(m) ** 2)

        x = F @ x + heating
        P = F @ P @ F.T + Q
        innovation = z - H @ x
        S = H @ P @ H.T + R
        K = np.linalg.solve(S, H @ P).T
        x = x + K @ innovation
        A = identity - K @ H
        P = A @ P @ A.T + K @ R @ K.T

        log_likelihood -= 0.5 * (innovation @ np.linalg.solve(S, innovation) + np.linalg.slogdet(S)[1])
        errors[step] = np.linalg.norm(x - truth)

    return x, np.sqrt(np.diag(P)), errors, np.asarray(log_likelihood)
