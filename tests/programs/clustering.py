"""Principal components of a table, and k-means clusters of its rows in those components."""

import numpy as np

ARGUMENTS = (150, 1)


def run(size, steps):
    rows, columns = np.arange(size)[:, None], np.arange(1, 21)
    table = np.cos(rows % 5 * columns) * 3 + np.sin(rows * np.sqrt(columns))
    variances, directions = np.linalg.eigh(np.cov(table, rowvar=False))
    leading = directions[:, np.argsort(variances)[::-1][:4]]
    points = (table - table.mean(0)) @ (leading * np.sign(leading[0]))
    centres = points[:5].copy()
    for _ in range(steps):
        labels = np.argmin(((points[:, None] - centres) ** 2).sum(axis=2), axis=1)
        centres = np.array([points[labels == cluster].mean(axis=0) for cluster in range(5)])
    return variances, centres, np.unique(labels, return_counts=True)[1]
