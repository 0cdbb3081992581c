"""What a benchmark case is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Case:
    name: str
    make_inputs: Callable[[], list[np.ndarray]]
    run: Callable | None  # of a NumPy-like namespace and the inputs
    # A library's own best way, where `run` is not it: makes a function of the inputs, or several to choose from.
    idioms: Mapping[str, Callable] = field(default_factory=dict)
    only: tuple[str, ...] = ()  # the peers to compare with, if not all
    on_host: bool = False  # every library is given the NumPy arrays themselves
    check: Callable[[np.ndarray], bool] | None = None  # for results that differ between libraries


def uniform(shape, dtype, low=0.5, high=2.0, seed=0):
    """Random values; a huge array repeats a block of them, as making them all would take longer than the benchmark."""
    block = np.random.default_rng(seed).uniform(low, high, min(int(np.prod(shape)), 10_000_019))
    return np.resize(block.astype(dtype), shape)


def uniforms(count, shape, dtype, low=0.5, high=2.0):
    return lambda: [uniform(shape, dtype, low, high, seed) for seed in range(count)]
