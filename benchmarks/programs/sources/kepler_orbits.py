"""Distances of asteroids from the Earth, solving Kepler's equation by Newton steps on the orbits not yet converged."""


def eccentric_anomaly(np, mean_anomaly, e):
    anomaly = np.where(e < 0.8, mean_anomaly, np.pi)
    active = np.ones(e.shape, dtype=bool)
    for _ in range(50):
        guess, ecc = anomaly[active], e[active]
        step = (guess - ecc * np.sin(guess) - mean_anomaly[active]) / (1 - ecc * np.cos(guess))
        anomaly[active] = guess - step
        active[active] = np.abs(step) > 1e-11
        if not active.any():
            break
    return anomaly


def run(np, scale=1.0):
    count, epochs = max(50, int(200_000 * scale**2)), max(2, int(10 * scale))
    k = np.arange(count)
    a = 1.3 + 3 * (k * 0.6180339887 % 1)
    e = 0.95 * (k * 0.7548776662 % 1) ** 2
    inclination = 0.5 * (k * 0.5698402910 % 1)
    phase = 2 * np.pi * (k * 0.4142135624 % 1)
    closest = np.full(count, np.inf)

    for epoch in range(epochs):
        years = 0.3 * epoch
        anomaly = eccentric_anomaly(np, (phase + 2 * np.pi * years / a**1.5) % (2 * np.pi), e)
        x = a * (np.cos(anomaly) - e)
        across = a * np.sqrt(1 - e**2) * np.sin(anomaly)
        y, z = across * np.cos(inclination), across * np.sin(inclination)
        distance = np.sqrt((x - np.cos(2 * np.pi * years)) ** 2 + (y - np.sin(2 * np.pi * years)) ** 2 + z**2)
        nearer = distance < closest
        closest[nearer] = distance[nearer]

    return closest, distance
