"""Lists the sweep's cases, and checks and times each."""

import ast
import statistics
import time
from typing import NamedTuple

import numpy as np

import ha_ndarray as ha
from ha_ndarray.engine import facts

from ..timing import agree, sample
from . import calls
from .operands import Operands

DTYPES = ("float32", "float64", "int32", "complex64")
_OPERAND_NAMES = {"xp", "n", "side", "dtype", *vars(Operands)}
_SECONDS_PER_LIBRARY, _MOST_RUNS = 0.02, 40
_SECONDS_FOR_ONE_RUN = 0.1  # a longer run varies too little to be worth repeating
_PAUSE_SECONDS = 0.01
_LARGEST_FOR_INTERFACES = 1000  # the interfaces differ only by a few microseconds of Python
_SMALL_CALLS = 10  # before one wait


class Case(NamedTuple):
    name: str
    arguments: str
    size: int
    dtype: str
    strided: bool
    interface: str  # "function", "method" or "dispatch"

    def __str__(self):
        traits = [f"{self.size:.0e}", self.dtype, *["strided"] * self.strided, *{self.interface} - {"function"}]
        return f"{self.name}({self.arguments}) {' '.join(traits)}"


def cases(size, dtype, strided, names):
    for name in names:
        for arguments in calls.argument_lists(name):
            used = _operand_names(arguments)
            has_array = bool(used & vars(Operands).keys())
            typed = bool(used & {"v", "m", "triples", "stack", "dtype"})
            if (strided and not has_array) or (dtype != "float64" and not typed):
                continue
            if size > _LARGEST_FOR_INTERFACES and name in calls.SIZELESS:
                continue
            yield Case(name, arguments, size, dtype, strided, "function")
            if size <= _LARGEST_FOR_INTERFACES and has_array and not name.startswith("random."):
                yield Case(name, arguments, size, dtype, strided, "dispatch")
                if callable(getattr(ha.Array, name, None)) and name not in ("sort", "partition", "compress"):
                    yield Case(name, arguments, size, dtype, strided, "method")


def _operand_names(arguments):
    return {node.id for node in ast.walk(ast.parse(f"f({arguments})")) if isinstance(node, ast.Name)} & _OPERAND_NAMES


def bind(case, library, operands):
    """A function that makes the call, or several on small arrays, and waits. The arguments are made beforehand."""
    scope = {name: getattr(operands, name) for name in _operand_names(case.arguments)}
    arguments, options = eval(f"(lambda *a, **k: (a, k))({case.arguments})", scope)
    changed = arguments[0].copy() if case.name in calls.IN_PLACE else None
    if changed is not None:
        arguments = changed, *arguments[1:]
    if case.interface == "method":
        function, arguments = getattr(arguments[0], case.name), arguments[1:]
    else:
        function = calls.find(np if case.interface == "dispatch" else library.namespace, case.name)
    finish = library.finish

    def run():
        for _ in range(calls_of(case)):
            result = function(*arguments, **options)
        return finish(result if changed is None else changed)

    return run


def calls_of(case):
    """Programs seldom read each small result."""
    return _SMALL_CALLS if case.size <= _LARGEST_FOR_INTERFACES else 1


def _timed(run):
    facts.ranges.clear()  # or only the first run would check its indices and count its mask
    facts.true_positions.clear()
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def _samples(library, result):
    parts = result if isinstance(result, tuple | list) else [result]
    return [(part.shape, sample(library, part)) for part in parts if hasattr(part, "shape")]


def _wait_until_idle():
    """BLAS's threads spin for a tenth of a second after a call, which would halve the next library's cores."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(_PAUSE_SECONDS)
        if time.process_time() - before < _PAUSE_SECONDS / 4:
            break


def _median_seconds(run):
    _wait_until_idle()
    seconds = [_timed(run)[0]]
    while seconds[0] < _SECONDS_FOR_ONE_RUN and len(seconds) < _MOST_RUNS:
        if len(seconds) >= 3 and sum(seconds) > _SECONDS_PER_LIBRARY:
            break
        seconds.append(_timed(run)[0])
    return statistics.median(seconds)


def measure(case, peer, ours, peer_operands, our_operands):
    """The peer's seconds, ours, and whether the results agree; None if the peer does not take such operands."""
    try:
        theirs = bind(case, peer, peer_operands)
        first, result = _timed(theirs)
    except Exception:  # CuPy refuses in many ways
        return None
    expected = _samples(peer, result)
    mine = bind(case, ours, our_operands)
    got = _samples(ours, mine())
    del result
    mine()  # the first call also stored its pending operands, with another program
    agrees = all(
        shape == other and (case.name.startswith(calls.UNDETERMINED) or agree(values, wanted))
        for (shape, values), (other, wanted) in zip(got, expected, strict=False)
    )
    slow = peer.name == "numpy" and first > _SECONDS_FOR_ONE_RUN  # it has nothing to compile or warm up
    count = calls_of(case)
    return (first if slow else _median_seconds(theirs)) / count, _median_seconds(mine) / count, agrees
