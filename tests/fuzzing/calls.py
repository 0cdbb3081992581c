"""Writes a short random program of calls, by running each line under NumPy before it writes the next.

Most of a program's time would go to compiling. So the seeds of a block share a theme of a few recipes. A recipe
fixes a pattern and the choices that its kernels depend on. Shapes, values, axes and the order of events vary freely.
"""

import random
import re
import warnings
from collections import Counter
from contextlib import suppress
from functools import cache
from operator import attrgetter

import numpy as np
from support import DTYPES

from .arguments import Arguments
from .checking import Statement, execute, namespace_of
from .patterns import COSTLY, METHODS, PATTERNS

BLOCK = 100
RECIPES = 4
_EXTENTS = [(1, 2, 3, 4), (2, 3, 5), (0, 1, 3, 3), (2, 3, 7), (1, 5, 17), (3, 16, 33, 70), (2, 3, 130, 1031)]
_EXTENTS += [(1, 4, 257, 20_011, 131_072)]
_DTYPES = [*DTYPES, "float64", "float64", "float32", "float32", "int64"]
_OPTION = re.compile(r" \| (?=[\w{])")

# Errors that NumPy runs into on the way, for arguments that have a plain meaning.
_ACCIDENTS = re.compile(
    "not enough values to unpack|Python integer -\\d out of bounds for uint|0 with size 0|object has no|has no len"
)
_NEED_CONTIGUOUS_OUT = {"isfinite", "isinf", "isnan", "signbit"}  # NumPy misplaces results in a strided `out`
_ADD_IN_HALF = {"sum", "nansum", "add.reduce", "nanmean", "var", "std", "nanvar", "nanstd"}


class Program:
    def __init__(self, seed, block=BLOCK, patterns=PATTERNS):
        self.random, theme = random.Random(seed), seed // block
        self.namespace, self.statements, self.arrays = namespace_of(np), [], []
        with suppress(Spoiled):
            for _ in range(self.random.randint(1, 3)):
                self.recipe, self.drawn = theme * RECIPES + self.random.randrange(RECIPES), Counter()
                self.extents = self.themed(_EXTENTS, "extents")
                self.usual_dtype = self.themed(_DTYPES)
                # Successive recipes walk through all the patterns, in another order each time round.
                lap, at = divmod(self.recipe, len(patterns))
                pattern = patterns[_shuffled(len(patterns), lap)[at]]
                self.largest = self.themed([300] if pattern.name in COSTLY else [300, 3000, 3000, 40_000, 400_000])
                self.call(pattern)
                if self.arrays and self.random.random() < 0.4:
                    self.random.choice([self.write, self.write, self.evaluate, self.forget])()

    def themed(self, options, key=""):
        """The option that the recipe takes, each time that it gets this far."""
        key = f"{self.recipe} {options} {key}"
        self.drawn[key] += 1
        return random.Random(f"{key} {self.drawn[key]}").choice(options)

    def dtype(self):
        return self.themed([None] * 2 * len(_DTYPES) + _DTYPES) or self.usual_dtype

    def define(self, expression, prefix="a"):
        name = f"{prefix}{len(self.statements)}"
        self.add(Statement(f"{name} = {expression}"))
        self.arrays.append(name)
        return name

    def reusable(self, ranks, family, writeable):
        """A variable whose values suit any call of the family."""
        kinds = {"any": "biufc", "real extremes": "biuf", "whole extremes": "biu"}.get(family, "")
        found = [(name, self.namespace[name]) for name in self.arrays if not name.startswith("host")]
        found = [(name, x) for name, x in found if not writeable or (x.flags.writeable and not np.isscalar(x))]
        found = [name for name, x in found if x.dtype.kind in kinds and x.ndim in (ranks or range(5))]
        found = [name for name in found if self.namespace[name].size <= self.largest]
        return found and self.random.choice(found)

    def add(self, statement):
        """Run a statement and keep it, unless NumPy's result is deprecated or depends on the machine."""
        saved = {name: self.namespace[name].copy() for name in self.arrays if statement.writes}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            error = execute(statement, self.namespace)
        unfit = [each for each in caught if self._is_unfit(each, statement)]
        unfit = unfit or _ACCIDENTS.search(str(error)) or (not error and self._misleads_numpy(statement))
        if (error or unfit) and any(saved[name].tobytes() != self.namespace[name].tobytes() for name in saved):
            raise Spoiled
        if not unfit:
            self.statements.append(statement)
        return not unfit and not error

    def _is_unfit(self, warning, statement):
        overflow = statement.accuracy.of_largest and "overflow" in str(warning.message)
        deprecated = issubclass(warning.category, DeprecationWarning | FutureWarning)
        to_integers = "cast" in str(warning.message) or re.search("dtype='u?int", statement.text)
        return deprecated or overflow or (to_integers and "invalid value" in str(warning.message))

    def _misleads_numpy(self, statement):
        operands = [self.namespace[name] for name in statement.variables if name in self.arrays]
        if statement.function == "insert":  # among several indices, one below the range passes
            return statement.mistaken
        if statement.function == "einsum":  # optimised, it sums an operand in its own dtype
            return "optimize=True" in statement.text and len({x.dtype for x in operands}) > 1
        # Along an outer axis a total stays in float16, and stops growing after some 2,048 terms.
        return statement.function in _ADD_IN_HALF and any(
            x.dtype == "float16" and x.ndim > 1 and x.size > 4096 for x in operands
        )

    def call(self, pattern):
        arguments = Arguments(self, pattern.family)
        required, options, ending = _split(pattern.arguments.replace("@@", pattern.name))
        options = [each for each in options if self.themed([True, False, False], each)]
        parts = [arguments.fill(required)]
        for option in options:
            if not _keywords(option) & _keywords(", ".join(parts[1:])):
                parts.append(option if "out}" in option else arguments.fill(option))
        form = self.random.choice(["xp", "xp", "np", "method"])

        def spelled(parts):
            return _spell(pattern.name, ", ".join(parts) + ending, form, arguments.first)

        plain = [part for part in parts if "out}" not in part or part is parts[0]]
        result = self.trial(spelled(plain)) if pattern.arguments[0] != "!" else None
        if isinstance(result, Exception):
            # With two mistakes in a call, either one may be reported.
            shorter = [parts[:1], *[[parts[0], part] for part in plain[1:]], plain]
            parts = next(each for each in shorter if isinstance(self.trial(spelled(each)), Exception))
        elif plain != parts and isinstance(result, np.ndarray | np.generic) and result.dtype.name in DTYPES:
            parts = [
                *plain,
                *[self.with_out(pattern.name, part, result, arguments) for part in parts if part not in plain],
            ]
        else:
            parts = plain
        name = f"r{len(self.statements)}"
        text = spelled(parts) if pattern.arguments[0] == "!" else f"{name} = {spelled(parts)}"
        if self.add(Statement(text, pattern.name, pattern.accuracy, arguments.mistaken)) and _is_array(
            self.namespace.get(name)
        ):
            self.arrays.append(name)

    def trial(self, expression):
        """What NumPy makes of an expression, on copies of the arrays."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return eval(expression, self.namespace | {name: self.namespace[name].copy() for name in self.arrays})
        except NameError, SyntaxError:
            raise
        except Exception as error:
            return error

    def with_out(self, function, option, result, arguments):
        dtype = result.dtype.name
        if "same_out" not in option and self.themed([True, False, False], "wider"):
            dtype = np.promote_types(dtype, self.dtype()).name
        first = self.namespace.get(arguments.first)
        fits = isinstance(first, np.ndarray) and (first.shape, first.dtype) == (result.shape, dtype)
        reuse = fits and first.flags.writeable and self.random.random() < 0.3
        out = arguments.first if reuse else arguments.device_array(result.shape, "finite", dtype, writeable=True)
        if function in _NEED_CONTIGUOUS_OUT and not self.namespace[out].flags.c_contiguous:
            out += ".copy()"
        return arguments.fill(re.sub(r"\{\w*out\}", f"out={out}", option))

    def write(self):
        name = self.random.choice(self.arrays)
        if isinstance(self.namespace[name], np.ndarray):
            key = self.random.choice(["...", "...", "..., 1:"]) if self.namespace[name].ndim else "..."
            self.add(Statement(f"{name}[{key}] = 1"))

    def evaluate(self):
        name = self.random.choice(self.arrays)
        if not name.startswith("host"):
            self.add(Statement(f"evaluate({name})"))

    def forget(self):
        self.add(Statement(f"del {self.arrays.pop(self.random.randrange(len(self.arrays)))}"))


class Spoiled(Exception):
    """NumPy changed an array in a statement that cannot be compared."""


@cache
def _shuffled(count, seed):
    return random.Random(seed).sample(range(count), count)


def _is_array(value):
    return isinstance(value, np.ndarray | np.generic) and value.dtype.name in DTYPES


def _keywords(text):
    return set(re.findall(r"(\w+)=", re.sub(r"\{\w*out\}", "out=", text)))


def _split(arguments):
    """The required text, the optional arguments, and what closes a whole expression after them."""
    required, *options = _OPTION.split(arguments) if not arguments.startswith("={pair") else [arguments]
    if not options or arguments[0] not in "=!":
        return required, options, ""
    options[-1], closing, rest = options[-1].rpartition(")")
    return required, options, closing + rest


def _spell(name, arguments, form, first):
    if arguments[0] in "=!":
        return arguments[1:]
    head, _, rest = arguments.partition(", ")
    if head == first and form == "method" and name in METHODS:
        return f"{first}.{name}({rest})"
    function = attrgetter(name)(np)
    dispatched = hasattr(function, "_implementation") or isinstance(getattr(function, "__self__", function), np.ufunc)
    return f"{'np' if head == first and form == 'np' and dispatched else 'xp'}.{name}({arguments})"
