"""Prices a call option by simulation. The draws fuse into the mean, so they take no memory."""

import math
import time

import numpy as np
from matplotlib.figure import Figure

import ha_ndarray as ha

SPOT, STRIKE, RATE, VOLATILITY = 100, 105, 0.03, 0.25


def simulated_price(xp, paths):
    """The price of an option that expires in a year, and its standard error."""
    shocks = xp.random.default_rng(1).standard_normal(paths, dtype=np.float32)
    payoff = math.exp(-RATE) * xp.maximum(SPOT * xp.exp(RATE - VOLATILITY**2 / 2 + VOLATILITY * shocks) - STRIKE, 0)
    return float(payoff.mean()), float(payoff.std()) / math.sqrt(paths)


def exact_price():
    d1 = (math.log(SPOT / STRIKE) + RATE + VOLATILITY**2 / 2) / VOLATILITY
    below = [math.erfc(-d / math.sqrt(2)) / 2 for d in (d1, d1 - VOLATILITY)]
    return SPOT * below[0] - STRIKE * math.exp(-RATE) * below[1]


def main(paths=50_000_000, picture="monte_carlo.png"):
    counts = np.geomspace(1000, paths, 12).astype(int).tolist()
    prices, errors = zip(*(simulated_price(ha, count) for count in counts), strict=True)
    results = {}
    for xp in (ha, np):
        start = time.perf_counter()
        price, error = results[xp] = simulated_price(xp, paths)
        print(f"{xp.__name__:11} {price:.4f} +- {error:.4f} in {time.perf_counter() - start:.2f} s")
    figure = Figure(layout="constrained")
    axes = figure.subplots(subplot_kw={"xscale": "log", "xlabel": "paths", "ylabel": "price"})
    axes.errorbar(counts, prices, 2 * np.array(errors), fmt="o")
    axes.axhline(exact_price(), color="black")
    figure.savefig(picture)
    print(f"{'exact':11} {exact_price():.4f}; drew {picture}")
    return results[ha], results[np]


if __name__ == "__main__":
    main()
