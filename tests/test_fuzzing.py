"""A quick slice of the random programs, and checks of the fuzzer itself."""

import os
import time
from operator import attrgetter

import numpy as np
import pytest
from fuzzing import workers
from fuzzing.__main__ import parse
from fuzzing.calls import Program
from fuzzing.checking import Statement, report
from fuzzing.patterns import NOT_FUZZED, PATTERNS
from support import quick_first

import ha_ndarray as ha


@pytest.mark.parametrize("theme", quick_first(range(6), 2))
def test_random_calls(theme):
    for seed in range(100 * theme, 100 * theme + 12):
        failure = report(Program(seed).statements)
        assert not failure, "\n".join(failure)


def test_every_function_is_fuzzed_or_excused():
    names = [*ha.__all__, *[f"{module}.{name}" for module in ("linalg", "fft") for name in getattr(ha, module).__all__]]
    functions = {name for name in names if callable(value := attrgetter(name)(ha)) and not isinstance(value, type)}
    ours = {name for name in functions if attrgetter(name)(ha) is not getattr(np, name, None)}
    excused = set(" ".join(NOT_FUZZED.values()).split())
    assert ours - {pattern.name for pattern in PATTERNS} == excused


@pytest.mark.parametrize(
    ("wrong", "kind"),
    [
        (lambda x: x, "value"),
        (lambda x: ha.flip(x).copy(), "aliasing"),
        (lambda x: x[1:], "shape"),
        (lambda x: x / 1, "dtype"),
        (lambda x: x[9], "raises IndexError"),
    ],
)
def test_a_wrong_function_is_reported_with_a_shrunk_program(wrong, kind, monkeypatch):
    monkeypatch.setattr(ha, "fliplr", wrong)
    lines = ["a0 = xp.eye(3, k=1, dtype=int)", "a1 = xp.ones(2)", "r2 = xp.fliplr(a0)", "a1[0] = 5"]
    found, program = report([Statement(line, "fliplr" * ("fliplr" in line)) for line in lines])
    assert found == f"fliplr: {kind}"
    assert program.splitlines()[:-1] == lines[::2]


def misbehave(seed, options):
    if seed == 1:
        os._exit(3)
    time.sleep(600 * (seed == 3))
    return workers.Outcome(seed)


@pytest.mark.exhaustive
def test_a_crash_and_a_hang_are_reported_by_seed(monkeypatch):
    found = {}
    for outcome in workers.outcomes(range(4), parse([]), misbehave):
        found[outcome.seed] = outcome.failure and outcome.failure[0]
        if outcome.seed == 2:  # only now, as a worker may take long to start
            monkeypatch.setattr(workers, "HANG_SECONDS", 0.1)
    assert found == {0: None, 1: "crash", 2: None, 3: "hang"}
