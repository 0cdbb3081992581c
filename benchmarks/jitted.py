"""Whole functions under `jit`, where Python's own cost and the copying of arguments decide the time."""

from functools import partial

import numpy as np

import ha_ndarray as ha

from . import analysis, elementwise
from .case import Case, uniform, uniforms
from .libraries import OURS

STEPS = 1000


def _jitted(case, only):
    plain = case.idioms.get(OURS) or (lambda: partial(case.run, ha))
    case.idioms, case.only = {**case.idioms, OURS: lambda: ha.jit(plain())}, only
    return case


def diffuse(u):
    u = u.copy()
    for _ in range(STEPS):
        u[1:-1, 1:-1] += 0.1 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])
    return u


def small(kind):
    powers, peers = (
        ((3, 4, 5, 6), ("torch.compile", "jax.jit")) if kind == "gpu" else ((3, 4, 5), ("numpy", "jax.jit", "numba"))
    )
    cases = [elementwise.chain(10**power) for power in powers]
    for size in (10**power for power in powers):
        rows = uniforms(1, (size // 100, 100), "float32")
        cases.append(
            Case(f"standardise rows f32 {size:.0e}", rows, analysis.standardise, analysis.numba_loop("standardise"))
        )
    return [_jitted(case, peers) for case in cases]


def whole(kind, size):
    stencil = Case(
        f"{STEPS} steps of a 256 x 256 stencil f64", lambda: [uniform((256, 256), float)], lambda _, u: diffuse(u)
    )
    cases = [_jitted(stencil, ("cupy" if kind == "gpu" else "numpy",))]
    if kind == "cpu":
        for case in elementwise.large(size)[:3]:
            case.name, case.on_host = f"NumPy in and out, {case.name}", True
            cases.append(_jitted(case, ("numexpr", "numba")))
    return cases


def transfers(kind):
    def ways(make):
        return {name: lambda name=name: make(__import__(name)) for name in (OURS, "cupy", "numpy")}

    def download(xp):
        return {np: np.copy, ha: ha.Array.numpy}.get(xp) or xp.asnumpy

    values, peers = uniforms(1, 2**27, "float32"), ("cupy" if kind == "gpu" else "numpy",)
    return [
        Case("512 MB to the device", values, None, ways(lambda xp: xp.array), peers, on_host=True),
        Case("512 MB from the device", values, None, ways(download), peers),
    ]
