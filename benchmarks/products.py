"""Matrix products. Every peer multiplies float32 in full precision."""

import dataclasses
import math

import ha_ndarray as ha

from .analysis import numba_loop
from .case import Case, uniform
from .libraries import OURS

_BLAS_PEERS = ("numpy", "cupy", "torch", "jax.jit")


def _inputs(dtype, *shapes):
    return lambda: [uniform(shape, dtype, -1, 1, seed) for seed, shape in enumerate(shapes)]


def _product(label, left, right, dtype="float32", run=lambda xp, a, b: a @ b, only=_BLAS_PEERS, idioms=None):
    shapes = " @ ".join("x".join(map(str, shape)) for shape in (left, right))
    return Case(f"{label}, {shapes} f{dtype[-2:]}", _inputs(dtype, left, right), run, idioms or {}, only)


def _portable_product():
    """On the same GPU, taken for another vendor's. The first call, which is not timed, moves the operands."""
    device, moved = ha.default_device(), []
    plain = device.with_target(dataclasses.replace(device.target, nvidia=False))

    def run(*operands):
        moved[:] = moved or [each.to_device(plain) for each in operands]
        return moved[0] @ moved[1]

    return run


def _layer(rows, inputs, outputs):
    return Case(
        f"tanh(x @ w + b), {rows}x{inputs} @ {inputs}x{outputs} f32",
        _inputs("float32", (rows, inputs), (inputs, outputs), (outputs,)),
        lambda xp, x, w, b: xp.tanh(x @ w + b),
        numba_loop("layer"),
    )


def _tiny(size, side):
    shape = (size // (4 * side * side), side, side)
    return _product("tiny", shape, shape, only=(), idioms=numba_loop("stacked_products"))


def cases(size):
    target, side, wide = ha.default_device().target, 4096 if size >= 1e8 else 2048, math.isqrt(2 * size) | 1
    square, stack = (side, side), (side // 64, 512, 512)
    on_gpu = [
        _product("portable kernel", square, square, idioms={OURS: _portable_product}),
        _product("square", square, square, "float16"),
    ]
    return [
        _product("square", square, square),
        _product("square", square, square, "float64"),
        *on_gpu * target.gpu_shape,
        _product("ragged", (side - 95, side * 3 // 4 + 1), (side * 3 // 4 + 1, side - 93)),
        _product("left transposed", square, square, run=lambda xp, a, b: a.T @ b),
        _product("right transposed", square, square, run=lambda xp, a, b: a @ b.T),
        _product("batched", stack, stack),
        _product("medium", (1000, 1000), (1000, 1000)),
        _product("long sum", (64, size // 100), (size // 100, 64)),
        _product("skinny", (wide, wide), (wide, 4)),
        _product("matrix-vector", (wide, wide), (wide,)),
        _product("vector-matrix", (wide,), (wide, wide)),
        _layer(size // 100, 64, 64),
        _layer(size // 1000, 256, 256),
        *[_tiny(size, n) for n in (3, 4, 8)],
    ]
