"""Reductions and what is built from them, scans, sorts, gathers and random numbers."""

import math
from functools import partial

import numpy as np

import ha_ndarray as ha

from .case import Case, uniform, uniforms


def numba_loop(name):
    def make():
        from . import numba_loops

        return getattr(numba_loops, name)

    return {"numba": make}


def _torch(make):
    def imported():
        import torch

        return make(torch)

    return {"torch": imported}


def softmax(xp, x):
    e = xp.exp(x - xp.amax(x, axis=1, keepdims=True))
    return e / xp.sum(e, axis=1, keepdims=True)


def standardise(xp, x):
    centred = x - xp.mean(x, axis=1, keepdims=True)
    return centred / xp.sqrt(xp.mean(centred * centred, axis=1, keepdims=True) + 1e-5)


def nearest_centre(xp, points, centres):
    return xp.amin(xp.sum((points[:, None] - centres) ** 2, axis=-1), axis=1)


def log_likelihood(xp, x, mean, deviation):
    return xp.sum(-0.5 * ((x - mean) / deviation) ** 2 - xp.log(deviation))


def _drawing(name, compute, draws, method, size, check, loop=None):
    """A case on `draws` float32 arrays of random numbers. Its one input only tells each library the device."""

    def from_generator(module):
        def make():
            rng = __import__(module).random.default_rng(1)
            return lambda _: compute(*[getattr(rng, method)(size, dtype=np.float32) for _ in range(draws)])

        return make

    def jax_way():
        import jax

        draw = jax.random.uniform if method == "random" else jax.random.normal
        keys = lambda seed: jax.random.split(jax.random.key(seed[0]), draws)  # noqa: E731
        return lambda seed: compute(*[draw(key, (size,), np.float32) for key in keys(seed)])

    def torch_way(torch):
        draw = torch.rand if method == "random" else torch.randn
        return lambda seed: compute(*[draw(size, device=seed.device) for _ in range(draws)])

    idioms = {module: from_generator(module) for module in (ha.__name__, "numpy", "cupy")}
    idioms |= {"jax": jax_way} | _torch(torch_way)
    if loop:
        idioms["numba"] = lambda: partial(lambda run, _: run(size), numba_loop(loop)["numba"]())
    return Case(name, lambda: [np.array([1])], None, idioms, check=check)


def composites(size):
    rows = uniforms(1, (size // 4001, 4001), "float32", -4, 4)
    short_rows = uniforms(1, (size // 100, 100), "float32", -4, 4)

    def clusters(count, dimensions):
        return lambda: [
            uniform((size // count, dimensions), "float32"),
            uniform((count, dimensions), "float32", seed=1),
        ]

    fused_softmax = _torch(lambda torch: [lambda x: torch.softmax(x, 1)])
    return [
        Case("softmax, rows of 4001 f32", rows, softmax, numba_loop("softmax") | fused_softmax),
        Case("standardise, rows of 100 f32", short_rows, standardise, numba_loop("standardise")),
        Case("nearest of 100 centres, 3-d f32", clusters(100, 3), nearest_centre, numba_loop("nearest_centre")),
        Case("nearest of 100 centres, 16-d f32", clusters(100, 16), nearest_centre, numba_loop("nearest_centre")),
        _drawing(
            "Monte Carlo mean f32",
            lambda x, y: (x * x + y * y < 1).sum() * (4 / size),
            *(2, "random", size),
            check=lambda estimate: abs(estimate - math.pi) < 0.01,
            loop="monte_carlo",
        ),
        Case("log-likelihood f64", uniforms(3, size, "float64"), log_likelihood, numba_loop("log_likelihood")),
    ]


def lone(size):
    side = math.isqrt(size) + 1
    flat, square = uniforms(1, size + 3, "float32"), uniforms(1, (side, side), "float32")

    def indexed(shape):
        return lambda: [uniform(shape, "float32"), np.random.default_rng(0).integers(0, shape[0], shape[0])]

    def along(axis):
        return lambda xp, x: xp.sum(x, axis=axis)

    return [
        Case("sum f32", flat, lambda xp, x: xp.sum(x), numba_loop("total")),
        Case("max f64", uniforms(1, size + 3, "float64"), lambda xp, x: xp.amax(x), numba_loop("greatest")),
        Case("argmax f32", flat, lambda xp, x: xp.argmax(x), numba_loop("position_of_greatest")),
        Case("row sums f32", square, along(1), numba_loop("row_sums")),
        Case("column sums f32", square, along(0), numba_loop("column_sums")),
        Case("sums of rows of 5 f32", uniforms(1, (size // 5, 5), "float32"), along(1), numba_loop("row_sums")),
        Case("middle-axis sums f32", uniforms(1, (size // 30_000, 300, 100), "float32"), along(1)),
        Case(
            "cumsum f64",
            uniforms(1, size + 3, "float64"),
            lambda xp, x: xp.cumsum(x, axis=0),
            numba_loop("running_total"),
        ),
        Case("sort f32", flat, lambda xp, x: xp.sort(x), _torch(lambda torch: lambda x: torch.sort(x).values)),
        Case("gather f32", indexed((size,)), lambda xp, x, at: x[at], numba_loop("gather")),
        Case("gather rows of 64 f32", indexed((size // 64, 64)), lambda xp, x, at: x[at]),
        _drawing("uniform draws f32", lambda x: x, 1, "random", size, lambda x: abs(x.mean() - 0.5) < 0.01),
        _drawing("normal draws f32", lambda x: x, 1, "standard_normal", size, lambda x: abs(x.std() - 1) < 0.01),
    ]
