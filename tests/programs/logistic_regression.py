"""Logistic regression by Newton's method, and a polynomial fit to its predictions."""

import numpy as np

ARGUMENTS = (200, 1)


def run(size, steps):
    features = np.sin(np.outer(np.arange(size), np.sqrt(np.arange(2, 14))))
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    design = np.c_[np.ones(size), features]
    labels = features @ np.linspace(-1, 1, 12) + 3 * np.cos(0.7 * np.arange(size)) > 0.2
    weights = np.zeros(design.shape[1])
    for _ in range(steps):
        chances = 1 / (1 + np.exp(-design @ weights))
        hessian = (design.T * (chances * (1 - chances))) @ design + 1e-3 * np.eye(len(weights))
        weights -= np.linalg.solve(hessian, design.T @ (chances - labels) + 1e-3 * weights)
    loss = -np.mean(np.where(labels, np.log(chances), np.log1p(-chances)))
    return weights, loss, np.polyfit(design @ weights, chances, 3)
