"""Runs statements under NumPy and under ha_ndarray, and finds where the two part."""

import copy
import math
import re
import warnings
import zlib
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from support import launch_tape

import ha_ndarray as ha

from .inputs import values
from .patterns import EXACT, ROUNDED, Accuracy

PREAMBLE = """\
from math import inf, nan
import numpy as np, ha_ndarray as xp
from fuzzing.inputs import values
evaluate = xp.eval"""
_VARIABLE = re.compile(r"\b(?:a|r|host)\d+\b")
_NUMPYS_OWN_FAILURES = "expected to work in the future", "division by zero"  # the last for an empty `average`
_TELLING_ERRORS = (np.exceptions.AxisError, np.linalg.LinAlgError, ValueError, IndexError, TypeError, OverflowError)


class Statement(NamedTuple):
    text: str
    function: str = ""
    accuracy: Accuracy = EXACT
    mistaken: bool = False  # whether an argument is wrong on purpose

    @property
    def variables(self):
        return list(dict.fromkeys(_VARIABLE.findall(self.text)))

    @property
    def result(self):
        return (re.match(r"(\w+) = ", self.text) or [None, None])[1]

    @property
    def writes(self):
        return not self.result or "out=" in self.text or "copy=False" in self.text


class Difference(Exception):
    """Its arguments are the kind of difference, and the particulars."""


def namespace_of(xp):
    evaluate = ha.eval if xp is ha else id
    return {"xp": xp, "np": np, "values": values, "evaluate": evaluate, "inf": math.inf, "nan": math.nan}


def leaves(value):
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list | tuple) else [value]


def execute(statement, namespace):
    """Run a statement under NumPy, and return its error. New arrays become C-ordered, as ours are."""
    try:
        exec(statement.text, namespace)
    except NameError, SyntaxError:
        raise
    except Exception as error:
        return error
    result = namespace.get(statement.result)
    if np.isscalar(result) and (out := re.search(r"out=(a\d+)", statement.text)):
        result = namespace[statement.result] = namespace[out[1]]  # a scalar's methods forget to return their `out`
    if statement.function and isinstance(result, np.ndarray) and not re.search("'F'|fortran", statement.text):
        operands = [namespace[name] for name in statement.variables[1:]]
        if result.flags.writeable and not any(x is result or np.may_share_memory(result, x) for x in operands):
            namespace[statement.result] = result.copy()
    return None


class Comparison:
    """An inexact result is compared before its next use. NumPy's then takes our values, so that errors never add up."""

    def __init__(self, repeated=False, unread=False):
        self.reference, self.subject = namespace_of(np), namespace_of(ha)
        self.repeated, self.unread, self.unsettled = repeated, unread, {}

    def run(self, statements):
        with warnings.catch_warnings(action="ignore"):
            for statement in statements:
                self.step(statement)
            names = [name for name in self.reference if _VARIABLE.fullmatch(name)]
            for name in sorted(names, key=lambda name: name not in self.unsettled):
                self.settle(name)

    def step(self, statement):
        for name in self.unsettled.keys() & statement.variables:
            self.settle(name)
        expected = execute(statement, self.reference)
        if isinstance(expected, MemoryError) or any(text in str(expected) for text in _NUMPYS_OWN_FAILURES):
            return
        try:
            self.run_ours(statement)
        except Exception as error:
            if not expected:
                raise Difference(f"raises {type(error).__name__}", repr(error)) from error
            if not _is_alike(error, expected, statement):
                raise Difference("another exception", f"{error!r}, not {expected!r}") from error
            return
        if expected:
            raise Difference(f"no {type(expected).__name__}", repr(expected))
        if statement.function:
            self.compare_results(statement)

    def run_ours(self, statement):
        if self.repeated and statement.function:
            self.run_on_other_values(statement)
        exec(statement.text, self.subject)
        if zlib.crc32(statement.text.encode()) % 4 == 0:
            launch_tape()

    def run_on_other_values(self, statement):
        """Twice, so that the call that counts takes what the library remembers of those."""
        arrays = [self.subject[name] for name in statement.variables if isinstance(self.subject.get(name), ha.Array)]
        saved = [(array, array.copy()) for array in arrays if not ha.isscalar(array) and array.flags.writeable]
        for array, before in saved:
            array[...] = ha.flip(before)
        for _ in range(2):
            with suppress(Exception):
                exec(
                    statement.text,
                    {name: copy.copy(x) if type(x) is np.ndarray else x for name, x in self.subject.items()},
                )
        for array, before in saved:
            array[...] = before

    def compare_results(self, statement):
        """All that is known without evaluating."""
        variables = [name for name in statement.variables if name in self.reference]
        if name := statement.result:
            got, want = leaves(self.subject[name]), leaves(self.reference[name])
            if len(got) != len(want) or isinstance(self.subject[name], list) != isinstance(self.reference[name], list):
                raise Difference("type", f"{self.subject[name]!r}, not {self.reference[name]!r}")
            # In these cases NumPy gives a scalar or a 0-d array by accident.
            from_scalar = any(np.isscalar(self.reference[operand]) for operand in variables[1:])
            accidental = from_scalar or re.search(
                "[.]T[.]|keepdims=True|weights=|optimize=True|out=|copy=False", statement.text
            )
            for ours, theirs in zip(got, want, strict=True):
                _compare_types(ours, theirs, scalars_matter=not accidental)
                for operand in variables[1:]:
                    self.compare_aliasing(ours, theirs, operand)
        if statement.accuracy != EXACT:
            dtypes = [x.dtype for name in variables for x in leaves(self.reference[name]) if hasattr(x, "dtype")]
            dtypes += map(np.dtype, re.findall(r"float\d+|complex\d+", statement.text))
            # An elementwise function of small integers computes in a narrow float, whatever its `out`.
            dtypes = [np.result_type(x, "float16") if statement.accuracy == ROUNDED else x for x in dtypes]
            precision = max([np.finfo(dtype).eps for dtype in dtypes if dtype.kind in "fc"], default=0)
            for name in variables if statement.writes else variables[:1]:
                self.unsettled[name] = statement.accuracy, float(precision)
                if statement.writes:
                    self.settle(name)

    def compare_aliasing(self, ours, theirs, operand):
        if isinstance(theirs, np.ndarray) and theirs.size and isinstance(self.subject[operand], ha.Array):
            shared = np.shares_memory(theirs, self.reference[operand])
            if ha.shares_memory(ours, self.subject[operand]) != shared:
                raise Difference("aliasing", f"NumPy's result is {'a' if shared else 'no'} view of {operand}")
            if ours.flags.writeable != theirs.flags.writeable:
                raise Difference("writeable", f"NumPy's is {theirs.flags.writeable}")

    def settle(self, name):
        accuracy, precision = self.unsettled.pop(name, (EXACT, 0))
        if self.unread:
            return
        for ours, theirs in zip(leaves(self.subject[name]), leaves(self.reference[name]), strict=True):
            if isinstance(theirs, np.ndarray | np.generic | float | complex):
                try:
                    got = np.asarray(ours)
                except Exception as error:
                    raise Difference(f"evaluation raises {type(error).__name__}", repr(error)) from error
                _compare_values(name, got, np.asarray(theirs), accuracy, precision)
                if accuracy != EXACT and isinstance(theirs, np.ndarray) and theirs.flags.writeable:
                    theirs[...] = got
                elif accuracy != EXACT and theirs is self.reference[name] and isinstance(theirs, np.generic):
                    self.reference[name] = got[()]
            elif ours != theirs:
                raise Difference("value", f"{name} is {ours!r}, not {theirs!r}")


def _is_alike(error, expected, statement):
    """A dtype may be wrong by chance beside another mistake, and then either error may come first."""
    of_dtype = [isinstance(each, TypeError | OverflowError) for each in (error, expected)]
    if all(of_dtype) or (
        any(of_dtype)
        and (statement.mistaken or re.search("complex|negative|on empty|indexing arrays", f"{error} {expected}"))
    ):
        return isinstance(error, _TELLING_ERRORS)
    return isinstance(error, next((each for each in _TELLING_ERRORS if isinstance(expected, each)), Exception))


def _compare_types(ours, theirs, scalars_matter):
    if not isinstance(theirs, np.ndarray | np.generic):
        if type(ours) is not type(theirs) and not (isinstance(theirs, int | float) and ha.isscalar(ours)):
            raise Difference("type", f"{type(ours)}, not {type(theirs)}")
    elif isinstance(ours, np.generic):
        if type(ours) is not type(theirs):
            raise Difference("type", f"{type(ours)}, not {type(theirs)}")
    elif not isinstance(ours, ha.Array):
        raise Difference("type", f"{type(ours)}, not an Array")
    elif ours.shape != theirs.shape:
        raise Difference("shape", f"{ours.shape}, not {theirs.shape}")
    elif ours.dtype != theirs.dtype:
        raise Difference("dtype", f"{ours.dtype}, not {theirs.dtype}")
    elif scalars_matter and ha.isscalar(ours) != np.isscalar(theirs):
        raise Difference("scalar or 0-d", f"NumPy's is a {type(theirs).__name__}")


def _compare_values(name, got, want, accuracy, precision):
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        raise Difference("shape or dtype", f"{name} is {got.shape} {got.dtype}, not {want.shape} {want.dtype}")
    if got.tobytes() == want.tobytes():
        return
    agree = got == want
    if want.dtype.kind in "fc" and want.dtype.kind in accuracy.exact:
        agree = _identical(got.real, want.real) & _identical(got.imag, want.imag)
    elif want.dtype.kind in "fc":
        wide = want.astype(np.result_type(want, np.float64))
        scale = np.abs(wide[np.isfinite(wide)]).max(initial=1) if accuracy.of_largest else np.abs(wide)
        limits = np.finfo(want.dtype)
        tolerance = accuracy.epsilons * (max(precision, float(limits.eps)) * scale + float(limits.smallest_subnormal))
        agree |= (np.abs(got - wide) <= tolerance) & np.isfinite(want) | np.isnan(got) & np.isnan(want)
        if want.dtype.kind == "c" and accuracy.epsilons:
            agree |= ~np.isfinite(got) & ~np.isfinite(want)
    if not agree.all():
        at = tuple(map(int, np.argwhere(~agree)[0]))
        kind = "sign of zero" if got[at] == want[at] else "value"
        raise Difference(
            kind, f"{name}{list(at)} is {got[at]!r}, not {want[at]!r}; {np.sum(~agree)} of {want.size} differ"
        )


def _identical(got, want):
    return (got == want) & (np.signbit(got) == np.signbit(want)) | np.isnan(got) & np.isnan(want)


def difference(statements, **modes):
    try:
        Comparison(**modes).run(statements)
    except Difference as found:
        return found.args
    return None


def report(statements, **modes):
    """None if the two agree; else the kind of difference, and the shortest program found that shows it."""
    if not (found := difference(statements, **modes)):
        return None
    for at in reversed(range(len(statements))):
        shorter = statements[:at] + statements[at + 1 :]
        defined = {statement.result for statement in shorter}
        if all(name in defined for statement in shorter for name in statement.variables):
            with suppress(NameError, KeyError):
                if again := difference(shorter, **modes):
                    statements, found = shorter, again
    functions = " ".join(dict.fromkeys(statement.function for statement in statements if statement.function))
    return f"{functions}: {found[0]}", "\n".join([*[statement.text for statement in statements], f"# {found[1]}"])
