"""Clusters points by Lloyd's algorithm. The table of distances from every point to every centre is never stored."""

import timeit

import numpy as np
from matplotlib.figure import Figure

import ha_ndarray as ha


def cluster(xp, points, count, rounds=10):
    centres = points[:count].copy()
    for _ in range(rounds):
        labels = ((points[:, None] - centres) ** 2).sum(-1).argmin(1)
        sums = xp.zeros_like(centres)
        xp.add.at(sums, labels, points)
        centres = sums / xp.maximum(xp.bincount(labels, minlength=count), 1)[:, None]
    return np.asarray(centres), labels


def main(size=500_000, count=12, picture="k_means.png"):
    rng = np.random.default_rng(0)
    points = rng.uniform(-10, 10, (count, 2))[rng.integers(count, size=size)] + rng.normal(size=(size, 2))
    inputs = {ha: ha.asarray(points), np: points}
    centres, labels = cluster(ha, inputs[ha], count)
    error = np.abs(centres - cluster(np, points, count)[0]).max()
    for xp in (ha, np):
        print(f"{xp.__name__:11} {timeit.timeit(lambda xp=xp: cluster(xp, inputs[xp], count), number=1):.2f} s")
    figure, shown = Figure(layout="constrained"), slice(20_000)
    axes = figure.subplots()
    axes.scatter(*points[shown].T, c=labels[shown].numpy(), s=2, cmap="tab20")
    axes.scatter(*centres.T, c="black", marker="x")
    figure.savefig(picture)
    print(f"largest difference from NumPy's centres: {error:.1e}; drew {picture}")
    return error


if __name__ == "__main__":
    main()
