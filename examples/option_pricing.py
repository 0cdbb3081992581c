"""Prices ten million European call options with the Black-Scholes formula, as one fused kernel."""

import math
import sys
import timeit

import numpy as np

import ha_ndarray as ha

RATE, VOLATILITY = 0.02, 0.30


def normal_cdf(xp, d):
    """Formula 26.2.17 of Abramowitz and Stegun. NumPy has no erf, and both libraries must run the same code."""
    k = 1 / (1 + 0.2316419 * xp.abs(d))
    series = k * (0.319381530 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = xp.exp(-0.5 * d * d) * series / math.sqrt(2 * math.pi)
    return xp.where(d > 0, 1 - tail, tail)


def call_price(xp, spot, strike, years):
    spread = VOLATILITY * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + (RATE + VOLATILITY**2 / 2) * years) / spread
    return spot * normal_cdf(xp, d1) - strike * xp.exp(-RATE * years) * normal_cdf(xp, d1 - spread)


def main(count=10_000_000):
    rng = np.random.default_rng(0)
    dtype = np.float64 if ha.default_device().target.has_float64 else np.float32
    options = [rng.uniform(low, high, count).astype(dtype) for low, high in ((5, 30), (1, 100), (0.25, 10))]
    on_device = [ha.asarray(values) for values in options]

    def price():
        prices = call_price(ha, *on_device).eval()
        ha.synchronize()
        return prices

    with ha.profile() as profile:
        prices = price()
    error = np.abs(prices.numpy() - call_price(np, *options)).max()
    ours, numpys = (min(timeit.repeat(run, number=1, repeat=3)) for run in (price, lambda: call_price(np, *options)))
    print(f"{count:,} options in {prices.dtype}")
    print(f"device:      {prices.device.name}")
    print(f"kernels:     {len(profile.kernels)} ({', '.join(kernel.name for kernel in profile.kernels)})")
    print(f"max error:   {error:.1e} against NumPy")
    print(f"ha_ndarray:  {ours * 1e3:.1f} ms")
    print(f"NumPy:       {numpys * 1e3:.1f} ms ({numpys / ours:.1f} times as long)")
    return error, len(profile.kernels)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
