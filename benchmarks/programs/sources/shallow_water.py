"""A mound of water collapses in a rotating basin with an uneven floor, on a staggered grid."""


def run(np, scale=1.0):
    n, steps = max(12, int(360 * scale)), max(8, int(300 * scale))
    g, coriolis, drag, dx = 9.81, 1e-4, 2e-5, 1000.0
    x, y = np.meshgrid(np.linspace(-1, 1, n), np.linspace(-1, 1, n), indexing="ij")
    depth = 100 - 60 * np.exp(-((x - 0.3) ** 2 + y**2) / 0.05)
    eta = np.exp(-((x + 0.2) ** 2 + (y - 0.1) ** 2) / 0.02)
    u, v = np.zeros((n + 1, n)), np.zeros((n, n + 1))
    flux_x, flux_y = np.zeros_like(u), np.zeros_like(v)
    dt = 0.4 * dx / (g * 100) ** 0.5
    highest = eta.copy()
    energy = []

    for step in range(steps):
        v_at_u = 0.25 * (v[1:, 1:] + v[1:, :-1] + v[:-1, 1:] + v[:-1, :-1])
        u[1:-1, :] += dt * (-g * (eta[1:, :] - eta[:-1, :]) / dx + coriolis * v_at_u - drag * u[1:-1, :])
        u_at_v = 0.25 * (u[1:, 1:] + u[1:, :-1] + u[:-1, 1:] + u[:-1, :-1])
        v[:, 1:-1] += dt * (-g * (eta[:, 1:] - eta[:, :-1]) / dx - coriolis * u_at_v - drag * v[:, 1:-1])

        h = depth + eta
        flux_x[1:-1, :] = u[1:-1, :] * 0.5 * (h[1:, :] + h[:-1, :])
        flux_y[:, 1:-1] = v[:, 1:-1] * 0.5 * (h[:, 1:] + h[:, :-1])
        # The eastern side is open to the sea; the other three are walls.
        u[-1, :] = eta[-1, :] * np.sqrt(g / depth[-1, :])
        flux_x[-1, :] = u[-1, :] * h[-1, :]
        eta -= dt / dx * (flux_x[1:, :] - flux_x[:-1, :] + flux_y[:, 1:] - flux_y[:, :-1])

        highest = np.maximum(highest, eta)
        if step % 20 == 0:
            energy.append(float(g * np.sum(eta**2) + np.sum(h * (u[1:, :] ** 2 + v[:, 1:] ** 2))) / 2)

    return depth + eta, depth + highest, np.array(energy)
