"""Classifies a batch with a small neural network. Each layer's bias and activation run inside its product."""

import itertools
import sys
import timeit

import numpy as np

import ha_ndarray as ha

WIDTHS = (64, 128, 128, 10)


def predict(xp, x, layers):
    """The probability of each class."""
    for weights, bias in layers[:-1]:
        x = xp.tanh(x @ weights + bias)
    weights, bias = layers[-1]
    scores = x @ weights + bias
    odds = xp.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def main(count=100_000):
    rng = np.random.default_rng(0)
    samples = rng.standard_normal((count, WIDTHS[0]), np.float32)
    layers = [
        (rng.standard_normal((inputs, outputs), np.float32) / inputs**0.5, rng.standard_normal(outputs, np.float32))
        for inputs, outputs in itertools.pairwise(WIDTHS)
    ]
    on_device = ha.asarray(samples), [tuple(map(ha.asarray, layer)) for layer in layers]

    def classify():
        probabilities = predict(ha, *on_device).eval()
        ha.synchronize()
        return probabilities

    with ha.profile() as profile:
        probabilities = classify()
    error = np.abs(probabilities.numpy() - predict(np, samples, layers)).max()
    runs = classify, lambda: predict(np, samples, layers)
    ours, numpys = (min(timeit.repeat(run, number=1, repeat=3)) for run in runs)
    print(f"{count:,} samples through layers of {', '.join(map(str, WIDTHS))}")
    print(f"device:      {probabilities.device.name}")
    print(f"kernels:     {len(profile.kernels)} ({', '.join(kernel.name for kernel in profile.kernels)})")
    print(f"max error:   {error:.1e} against NumPy")
    print(f"ha_ndarray:  {ours * 1e3:.1f} ms")
    print(f"NumPy:       {numpys * 1e3:.1f} ms ({numpys / ours:.1f} times as long)")
    return error, len(profile.kernels)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
