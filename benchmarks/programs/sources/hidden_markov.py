"""Fits the levels of a hidden Markov model to noisy recordings, by forward and backward sweeps (Baum and Welch)."""


def run(np, scale=1.0):
    recordings, length = max(4, int(200 * scale)), max(12, int(400 * scale))
    states, rounds = 8, max(2, int(20 * scale))
    t, k = np.arange(length), np.arange(recordings)[:, None]
    signal = 1 + (t // 23 + 3 * k) % states + 0.4 * np.sin(0.7 * t**2 + 1.3 * k)
    means, variances = np.linspace(1.3, states - 0.3, states), np.full(states, 0.5)
    transition = 0.8 * np.eye(states) + 0.2 / states
    history = np.zeros(rounds)

    for round_ in range(rounds):
        emission = np.exp(-((signal[:, :, None] - means) ** 2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
        alpha, beta = np.zeros_like(emission), np.ones_like(emission)
        norms = np.zeros((recordings, length))
        for i in range(length):
            prior = alpha[:, i - 1] @ transition if i else 1 / states
            alpha[:, i] = prior * emission[:, i]
            norms[:, i] = alpha[:, i].sum(axis=1)
            alpha[:, i] /= norms[:, i, None]

        counts = np.zeros((states, states))
        for i in range(length - 2, -1, -1):
            ahead = emission[:, i + 1] * beta[:, i + 1] / norms[:, i + 1, None]
            beta[:, i] = ahead @ transition.T
            counts += transition * (alpha[:, i].T @ ahead)

        posterior = alpha * beta
        weight = posterior.sum(axis=(0, 1))
        means = (posterior * signal[:, :, None]).sum(axis=(0, 1)) / weight
        variances = (posterior * (signal[:, :, None] - means) ** 2).sum(axis=(0, 1)) / weight + 0.01
        transition = (counts + 0.1) / (counts + 0.1).sum(axis=1, keepdims=True)
        history[round_] = np.log(norms).sum()

    return means, variances, transition, history
