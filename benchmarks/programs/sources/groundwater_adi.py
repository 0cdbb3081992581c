"""Drawdown around two wells in an aquifer, by alternating-direction implicit steps and the Thomas algorithm."""


def solve_tridiagonal(np, lower, diagonal, upper, rhs):
    n = rhs.shape[0]
    c, d = np.zeros_like(rhs), np.zeros_like(rhs)
    c[0], d[0] = upper[0] / diagonal[0], rhs[0] / diagonal[0]
    for i in range(1, n):
        pivot = diagonal[i] - lower[i] * c[i - 1]
        c[i] = upper[i] / pivot
        d[i] = (rhs[i] - lower[i] * d[i - 1]) / pivot
    for i in range(n - 2, -1, -1):
        d[i] -= c[i] * d[i + 1]
    return d


def half_step(np, head, r, pumping):
    rhs = head - pumping
    rhs[:, 1:-1] += r[:, 1:-1] * (head[:, 2:] - 2 * head[:, 1:-1] + head[:, :-2])
    lower, diagonal, upper = -r, 1 + 2 * r, -r
    upper[0], lower[-1] = 0, 0
    diagonal[0], diagonal[-1] = 1, 1
    rhs[0], rhs[-1] = 50, 50
    new = solve_tridiagonal(np, lower, diagonal, upper, rhs)
    new[:, 0], new[:, -1] = 50, 50
    return new


def run(np, scale=1.0):
    n, steps = max(10, int(256 * scale)), max(2, int(80 * scale))
    x, y = np.meshgrid(np.linspace(0, 1, n), np.linspace(0, 1, n), indexing="ij")
    r = 2 + np.sin(5 * x) * np.cos(3 * y)
    pumping = np.zeros((n, n))
    pumping[n // 3, n // 2], pumping[2 * n // 3, n // 4] = 8.0, 5.0
    head = np.full((n, n), 50.0)
    for _ in range(steps):
        head = half_step(np, head, r, pumping)
        head = half_step(np, head.T, r.T, pumping.T).T
    return head
