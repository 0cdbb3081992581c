"""Turns one elementwise formula into each library's best idiom, so that all compute the same thing."""

import math
import re
from importlib import import_module

import numpy as np

from .case import Case

_FUNCTIONS = ("abs", "cos", "erf", "exp", "log", "maximum", "sin", "sqrt", "tanh", "where")
_FLOAT = re.compile(r"(?<![\w.])\d+\.\d+(?:e-?\d+)?")
_SLICED = re.compile(r"\w+\[[^]]*\]|\w+\.T\b")


def formula(name, text, make_inputs, dtype, elements=None, only=()):
    """`text` is `arguments: statement; ...; result`.

    For operands of more than one dimension, `elements` gives each array or view in it as the element at
    row `i` and column `j` of the result.
    """
    arguments, body = text.split(": ", 1)
    *steps, result = body.split("; ")

    def for_namespace(module):
        def make():
            xp = import_module(module)
            names = {each: getattr(xp, each, None) for each in _FUNCTIONS} | {"erf": _erf_of(module)}
            return _define(arguments, [*steps, f"return {result}"], names)

        return make

    idioms = {
        each.partition(".")[0]: for_namespace(each) for each in ("ha_ndarray", "numpy", "cupy", "torch", "jax.numpy")
    }
    idioms["numba"] = lambda: _numba(arguments, steps, result, dtype, elements)
    if "erf" not in text:
        idioms["numexpr"] = lambda: [
            _numexpr(arguments, *way, dtype) for way in ((steps, result), _inlined(steps, result))
        ]
    return Case(name, make_inputs, None, idioms, only)


def _erf_of(module):
    special = {"numpy": "scipy.special", "cupy": "cupyx.scipy.special", "jax.numpy": "jax.scipy.special"}
    return import_module(special.get(module, module)).erf


def _define(arguments, lines, names):
    exec("\n    ".join([f"def function({arguments}):", *lines]), names)
    return names["function"]


def _typed(lines, dtype, names):
    """Give float literals the dtype: numexpr and Numba would otherwise compute in double precision."""

    def constant(match):
        names[f"constant{len(names)}"] = np.dtype(dtype).type(match[0])
        return f"constant{len(names) - 1}"

    return [_FLOAT.sub(constant, line) for line in lines]


def _inlined(steps, result):
    for step in reversed(steps):
        name, value = step.split(" = ")
        result = re.sub(rf"\b{name}\b", f"({value})", result)
    return [], result


def _numexpr(arguments, steps, result, dtype):
    import numexpr

    names = {"evaluate": numexpr.evaluate}
    lines = _typed([*steps, f"result = {result}"], dtype, names)
    views = {view: f"view{number}" for number, view in enumerate(dict.fromkeys(_SLICED.findall(" ".join(lines))))}
    lines = [_SLICED.sub(lambda match: views[match[0]], line).split(" = ") for line in lines]
    body = [f"{name} = {view}" for view, name in views.items()] + [
        f"{name} = evaluate({value!r})" for name, value in lines
    ]
    return _define(arguments, [*body, "return result"], names)


def _numba(arguments, steps, result, dtype, elements):
    import numba

    names = {each: getattr(np, each) for each in _FUNCTIONS if each not in ("erf", "where")}
    names |= {"erf": math.erf, "where": numba.njit(lambda c, a, b: a if c else b, inline="always")}
    names |= {"prange": numba.prange, "empty": np.empty, "dtype": np.dtype(dtype).type}
    elements = elements or {each: f"{each}[i]" for each in arguments.split(", ")}
    operand = re.compile(
        "|".join(rf"\b{re.escape(each)}(?![\w\[.])" for each in sorted(elements, key=len, reverse=True))
    )
    shaped = next(iter(elements))
    position, loops = ("i, j", ["    for j in range(out.shape[1]):"]) if "j" in elements[shaped] else ("i", [])
    lines = _typed([*steps, f"out[{position}] = {result}"], dtype, names)
    margin = "    " * (1 + len(loops))
    body = [f"out = empty({shaped}.shape, dtype)", "for i in prange(out.shape[0]):", *loops]
    body += [margin + operand.sub(lambda match: elements[match[0]], line) for line in lines]
    return numba.njit(_define(arguments, [*body, "return out"], names), parallel=True, error_model="numpy")
