"""Elementwise expressions. Sizes are ragged on purpose."""

import math

from .case import uniform, uniforms
from .formulas import formula

CHAIN = (
    "s, k, t: v = 0.3 * sqrt(t); d = (log(s / k) + 0.065 * t) / v; "
    "s / (1.0 + exp(-1.702 * d)) - k * exp(-0.02 * t) / (1.0 + exp(-1.702 * (d - v)))"
)
_BLACK_SCHOLES = (
    "s, k, t: v = 0.3 * sqrt(t); d = (log(s / k) + 0.065 * t) / v; "
    "0.5 * (s * (1.0 + erf(d * 0.70710678)) - k * exp(-0.02 * t) * (1.0 + erf((d - v) * 0.70710678)))"
)
_STENCIL = {
    "u[1:-1, 1:-1]": "u[i + 1, j + 1]",
    "u[:-2, 1:-1]": "u[i, j + 1]",
    "u[2:, 1:-1]": "u[i + 2, j + 1]",
    "u[1:-1, :-2]": "u[i + 1, j]",
    "u[1:-1, 2:]": "u[i + 1, j + 2]",
}


def chain(size, only=()):
    """An option price in 20 operations."""
    return formula(f"20-op chain f32 {size:.0e}", CHAIN, uniforms(3, size, "float32"), "float32", only=only)


def large(size):
    size += 3
    side = math.isqrt(size) + 1

    def flat(name, text, dtype, high=2.0):
        inputs = uniforms(text.partition(":")[0].count(",") + 1, size, dtype, 0.5, high)
        return formula(f"{name} {dtype[0]}{dtype[-2:]}", text, inputs, dtype)

    def matrices(name, text, dtype, elements, *shapes):
        def inputs():
            return [uniform(shape, dtype, seed=seed) for seed, shape in enumerate(shapes)]

        return formula(f"{name} {dtype[0]}{dtype[-2:]}", text, inputs, dtype, elements)

    centre, *neighbours = _STENCIL
    return [
        flat("a*b+c", "a, b, c: a * b + c", "float32"),
        flat("a*b+c", "a, b, c: a * b + c", "float64"),
        flat("20-op chain", CHAIN, "float32"),
        flat("Black-Scholes", _BLACK_SCHOLES, "float32"),
        flat("Black-Scholes", _BLACK_SCHOLES, "float64"),
        flat("GELU", "x: 0.5 * x * (1.0 + tanh(0.79788456 * (x + 0.044715 * x * x * x)))", "float32"),
        flat("damped wave", "x, t: exp(-0.1 * t) * (sin(7.0 * x - t) + cos(3.0 * x))", "float64", 50),
        flat("piecewise", "x, y: where(x > y, sqrt(x - y), (y - x) * (y - x) * 0.5)", "float32"),
        flat("integer mix", "a, b: (a * 31 + b) % 1009 + (a ^ (b >> 3))", "int32", 1e6),
        matrices(
            "broadcast",
            "x, m, w: (x - m) * w + 1.0",
            "float32",
            {"x": "x[i, j]", "m": "m[i, 0]", "w": "w[j]"},
            *[(side, side), (side, 1), side],
        ),
        matrices("short rows", "p, o: (p - o) * 2.5", "float64", {"p": "p[i, j]", "o": "o[j]"}, (size // 3, 3), 3),
        matrices(
            "transposed", "a, b: a + 2.0 * b.T", "float32", {"a": "a[i, j]", "b.T": "b[j, i]"}, *[(side, side)] * 2
        ),
        matrices("5-point stencil", f"u: {' + '.join(neighbours)} - 4.0 * {centre}", "float64", _STENCIL, (side, side)),
    ]


def small(kind):
    if kind == "gpu":
        return [chain(10**power, ("cupy", "torch")) for power in (3, 4, 5, 6)]
    return [chain(10**power, ("numpy",)) for power in (3, 4, 5)]
