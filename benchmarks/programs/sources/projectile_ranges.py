"""A range table for shots with air drag over sloping ground, stepping only those still in flight."""


def run(np, scale=1.0):
    n = max(6, int(360 * scale))
    dt, g, slope = 0.08 / scale**0.5, 9.81, 0.03
    speed, angle = np.meshgrid(np.linspace(30, 160, n), np.radians(np.linspace(10, 75, n)))
    vx, vy = (speed * np.cos(angle)).ravel(), (speed * np.sin(angle)).ravel()
    x, y = np.zeros(n * n), np.full(n * n, 2.0)
    reach, duration = np.zeros(n * n), np.zeros(n * n)
    flying = np.ones(n * n, dtype=bool)
    t = 0.0

    while flying.any():
        clearance = y - slope * x
        drag = 1.2e-3 * np.exp(-y[flying] / 8000) * np.hypot(vx[flying], vy[flying])
        vx[flying] -= dt * drag * vx[flying]
        vy[flying] -= dt * (g + drag * vy[flying])
        x[flying] += dt * vx[flying]
        y[flying] += dt * vy[flying]
        t += dt

        below = slope * x - y
        landed = flying & (below >= 0)
        overshoot = dt * below[landed] / (below[landed] + clearance[landed])
        reach[landed] = x[landed] - overshoot * vx[landed]
        duration[landed] = t - overshoot
        flying &= ~landed

    table = reach.reshape(n, n)
    return table, duration.reshape(n, n), table.max(axis=0)
