"""Random programs of views, writes and evaluation points, run line by line under NumPy and ha_ndarray.

Values are integers, so that every result is exact.
"""

import contextlib
import math
import random
import re

import numpy as np
import pytest
from support import launch_tape

import ha_ndarray as ha

LARGEST = 40_000
# Thresholds at which small arrays take the paths of large ones.
STRESS = {
    "INLINE_SECONDS": 0,
    "GPU_SERIAL_STEPS": 2,
    "GPU_IDLE_SHARE": 2,
    "KERNEL_VALUES": 14,
    "LAUNCH_ELEMENTS": 8,
    "COSTLY": 4,
    "PACKED_TRIPS": 1,
    "PACKED_REUSE": 2,
    "SWEEP_ROWS": 3,
    "STRIDED_TILE": (4, 16),
    "PENDING_READERS": 2,
}


class Program:
    """Writes each line by looking at the NumPy arrays that the lines before it made."""

    def __init__(self, seed, analysis=True):
        self.random = random.Random(seed)
        self.analysis = analysis
        self.reference = {"xp": np, "np": np}
        self.subject = {"xp": ha, "np": np}
        self.names = []
        self.lines = []
        self.succeeded = []
        self.extents = self.random.choice([(2, 3, 4, 6), (1, 5, 5, 17), (0, 3, 33), (6, 6, 6), (12, 70)])

    def run(self, length=25):
        try:
            for _ in range(length):
                self.step()
            self.random.shuffle(self.names)
            for name in self.names:
                self.compare(name)
        except (Exception, pytest.fail.Exception) as error:
            error.add_note("\n".join(self.lines))
            raise

    def step(self):
        steps = [self.create] if len(self.names) < 2 else [self.create, self.forget, self.evaluate, self.read]
        if len(self.names) >= 2:
            steps += [self.compute, self.view, self.write, self.write_overlapping, self.update] * 3
            steps += [self.element, self.element, self.iterate, self.repeat] * 2
            steps += [self.reduce, self.reduce, self.gather, self.scatter, self.rearrange] * 2 * self.analysis
            steps += [self.through_mask, self.through_mask, self.through_equal_masks] * 2 * self.analysis
        self.random.choice(steps)()
        if self.random.random() < 0.1:
            self.lines.append("launch_tape()")
            launch_tape()

    def execute(self, line):
        self.lines.append(line)
        try:
            exec(line, self.reference)
        except (ValueError, IndexError, TypeError) as expected:
            with pytest.raises(next(kind for kind in type(expected).__mro__ if kind.__module__ == "builtins")):
                exec(line, self.subject)
            return False
        exec(line, self.subject)
        self.succeeded.append(line)
        return True

    def bind(self, expression, copy=False):
        """`copy` marks a new array, which is C-ordered here but takes its operands' order in NumPy."""
        name = self.pick() if self.random.random() < 0.2 and self.names else f"a{len(self.lines)}"
        if self.execute(f"{name} = {expression}"):
            if copy and isinstance(self.reference[name], np.ndarray):
                self.reference[name] = self.reference[name].copy()
                self.succeeded.append(f"{name} = {name}.copy()")
            if name not in self.names:
                self.names.append(name)
            if not isinstance(self.reference[name], np.ndarray) or self.reference[name].size > LARGEST:
                # A NumPy scalar cannot be written; it stays in the program as an operand only.
                self.execute(
                    f"{name} = xp.array({name})" if not np.ndim(self.reference[name]) else f"{name} = xp.ones(3, int)"
                )

    def compare(self, name):
        self.lines.append(f"print({name})")
        np.testing.assert_array_equal(self.subject[name].numpy(), self.reference[name], strict=True)

    def pick(self):
        return self.random.choice(self.names)

    def shape_of(self, expression):
        return np.shape(eval(expression, self.reference))

    def axis_of(self, shape):
        return self.random.randrange(-len(shape), len(shape)) if shape else None

    def slice_of(self, extent, length=None):
        step = self.random.choice([1, 1, 1, -1, 2, -2, 3])
        if length is None:
            length = self.random.randint(min(1, extent), extent)
        if not length:
            return "0:0"
        step = step if (length - 1) * abs(step) < extent else 1
        reach = (length - 1) * abs(step)
        low = self.random.randint(0, extent - 1 - reach)
        return f"{low}:{low + reach + 1}:{step}" if step > 0 else f"{low + reach}:{low - 1 if low else ''}:{step}"

    def viewed(self, name):
        shape, choose = self.shape_of(name), self.random.choice
        items = [
            choose([":", self.slice_of(n), self.slice_of(n), str(self.random.randrange(-n, n)) if n else ":"])
            for n in shape
        ]
        if len(shape) < 4 and self.random.random() < 0.2:
            items.insert(self.random.randint(0, len(items)), "None")
        size = math.prod(shape)
        factor = choose([n for n in range(1, 40) if size % n == 0])
        return choose(
            [f"{name}[{', '.join([*items, '...'])}]"] * 4
            + [name, f"{name}.T", f"{name}.transpose({self.random.sample(range(len(shape)), len(shape))})"]
            + [
                f"{name}.reshape({factor}, {size // factor})",
                f"{name}.reshape({size})",
                f"xp.flip({name})[...]" if shape else name,
            ]
        )

    def fitting(self, shape):
        """An operand that broadcasts to `shape`."""
        for _ in range(12):
            operand = self.viewed(self.pick())
            given = self.shape_of(operand)
            wanted = shape[len(shape) - len(given) :]
            if given and len(given) <= len(shape) and all(n == 1 or n >= m for n, m in zip(given, wanted, strict=True)):
                parts = [":" if n in (1, m) else self.slice_of(n, m) for n, m in zip(given, wanted, strict=True)]
                return f"{operand}[{', '.join(parts)}]"
        return str(self.random.randint(-9, 9))

    def combined(self, first, shape):
        other = self.fitting(shape)
        forms = ["({} + {})", "({} - {})", "({1} - {0})", "({} * {})", "({} ^ {})", "xp.maximum({}, {})"]
        return self.random.choice([*forms, "xp.where({0} > {1}, {0} * 3, {1})"]).format(first, other)

    def create(self):
        shape = tuple(self.random.choice(self.extents) for _ in range(self.random.randint(1, 3)))
        size = math.prod(shape)
        values = f"(np.arange({size}) * {self.random.randint(1, 50)} % 101).reshape({shape})"
        self.bind(
            self.random.choice(
                [f"xp.asarray({values})"] * 3 + [f"xp.full({shape}, 7)", f"xp.arange({size}).reshape({shape})"]
            )
        )

    def forget(self):
        self.execute(f"del {self.names.pop(self.random.randrange(len(self.names)))}")

    def evaluate(self):
        self.lines.append(f"xp.eval({self.pick()}, {self.pick()})")
        exec(self.lines[-1], self.subject)

    def read(self):
        self.compare(self.pick())

    def compute(self):
        operand = self.viewed(self.pick())
        self.bind(
            self.random.choice([self.combined(operand, self.shape_of(operand))] * 4 + [f"{operand}.copy()"]), copy=True
        )

    def view(self):
        name = self.pick()
        shape = self.shape_of(name)
        others = [f"xp.broadcast_to({name}, {(2, *shape)})"] * (len(shape) < 4) + [f"{name}.diagonal()"]
        self.bind(self.random.choice([self.viewed(name)] * 8 + others))

    def write(self):
        target = self.viewed(self.pick())
        shape = self.shape_of(target)
        value = self.fitting(shape)
        ends = [np.asarray(eval(each, self.reference)) for each in (target, value)]
        if len(shape) == 1 and np.shares_memory(*ends) and ends[0].strides != ends[1].strides:
            value += ".copy()"  # NumPy itself may read what it has just written
        self.execute(
            f"{target}[...] = {self.random.choice([value, self.combined(value, shape), self.combined(target, shape)])}"
        )

    def write_overlapping(self):
        name = self.pick()
        shape = self.shape_of(name)
        lengths = [self.random.randint(min(1, n), n) for n in shape]
        target, *sources = (
            f"{name}[{', '.join([*map(self.slice_of, shape, lengths, strict=True), '...'])}]" for _ in range(3)
        )
        self.bind(f"{self.random.choice([target, *sources])} * 2 + {sources[1]}", copy=True)
        if self.names and self.shape_of(self.names[-1]) == tuple(lengths) and self.shape_of(name) == shape:
            self.execute(
                f"{target} = {self.random.choice([self.names[-1], f'{self.names[-1]} + 1', f'{sources[0]} + 0'])}"
            )

    def update(self):
        target = self.viewed(self.pick())
        operand = self.fitting(self.shape_of(target))
        self.execute(
            self.random.choice([f"{target}[...] += {operand}", f"xp.subtract({operand}, {target}, out={target})"])
        )

    def element_of(self, name):
        indices = [
            str(self.random.randrange(-n, n + (self.random.random() < 0.02)) if n else 0) for n in self.shape_of(name)
        ]
        return f"{name}[{', '.join(indices) or '()'}]"

    def element(self):
        target, source = self.element_of(self.pick()), self.element_of(self.pick())
        forms = [
            f"{target} = {source}",
            f"{target} += {source} % 5",
            f"{target} = 3",
            f"{self.pick()}[...] -= {source}",
        ]
        forms += [
            f"kept = {source}; {source} = 8; {target} = kept",
            f"{target} = int({source}) % 7 + int({target}) % 5",
        ]
        with np.errstate(over="ignore"):
            self.execute(self.random.choice(forms))

    def iterate(self):
        """A loop sees the writes that it makes ahead of itself."""
        name = self.pick()
        shape = self.shape_of(name)
        if shape and 0 < shape[-1] < 40 and all(shape):
            vector = f"{name}[{'0, ' * (len(shape) - 1)}:]"
            body = self.random.choice(
                [f"{vector}[-1] = int(each) % 9 + 1", f"{vector}[each % {shape[-1]}] += 1", "pass"]
            )
            if not self.execute(f"for each in {vector}: {body}"):
                self.reference.pop("each", None)  # the lines that succeeded may not define it
            self.execute(f"{self.element_of(self.pick())} = int(each) % 11" if "each" in self.reference else "pass")

    def repeat(self):
        """A statement that comes again takes the ways that the library has found for it."""
        line = self.succeeded[-1]
        if not re.match(r"\w+ = |del ", line) or not re.search(rf"=.*\b{line.split()[0]}\b|^del ", line):
            with np.errstate(over="ignore"):
                done = self.execute(line) and self.execute(line)
            if done and (name := line.split()[0]) in self.names and isinstance(self.reference[name], np.ndarray):
                self.execute(f"{name} = {name}.copy()")

    def through_equal_masks(self):
        """Each mask is computed anew, and a write between them may make them differ."""
        name = self.pick()
        shape = self.shape_of(name)
        alike = [each for each in self.names if self.shape_of(each) == shape]
        if shape and self.reference[name].flags.writeable:
            x, y = self.random.choice(alike), self.random.choice(alike)
            mask = self.random.choice([f"{x} % 3 == 0", f"({x} > 20) & ({y} < 80)", f"{x}[::-1] > {y}"])
            between = self.random.choice(
                ["pass", f"{x}[...] += 0", f"{x}[...] = {x}[::-1]", f"{self.element_of(x)} += 1"]
            )
            self.execute(f"picked = {y}[{mask}] * 2; {between}; {name}[{mask}] = picked")

    def reduce(self):
        operand = self.viewed(self.pick())
        shape = self.shape_of(operand)
        operand = self.random.choice([operand, self.combined(operand, shape)])
        axes = tuple(self.random.sample(range(len(shape)), self.random.randint(0, len(shape))))
        name, axis = self.random.choice(["sum", "sum", "max", "min"]), self.axis_of(shape)
        forms = [
            f"xp.{name}({operand}, axis={axes})",
            f"{operand} - xp.{name}({operand}, axis={axes}, keepdims=True)",
            f"xp.argmax({operand}, axis={axis})",
            f"xp.cumsum({operand}, axis={axis})",
            f"xp.sort({operand}, axis={axis})",
            f"xp.argsort({operand}, axis={axis}, stable=True)",
        ]
        self.bind(self.random.choice(forms[:2] * 2 + forms), copy=True)

    def advanced_key(self, shape):
        count, items = self.random.randint(1, 5), []
        for extent in shape:
            listed = [self.random.randrange(-extent, extent) for _ in range(count)] if extent else []
            mask = [self.random.random() < 0.5 for _ in range(extent)]
            arrays = [
                f"{listed}",
                f"xp.asarray({listed}, int)",
                f"xp.asarray({mask}, bool)",
                f"xp.asarray({listed}, int) + 1",
            ]
            items.append(self.random.choice([":", self.slice_of(extent), "0", *arrays]))
        return ", ".join([*items, "..."])

    def gather(self):
        operand = self.viewed(self.pick())
        key = self.random.choice([self.advanced_key(self.shape_of(operand))] * 3 + [f"{operand} % 3 == 0"])
        self.bind(f"{operand}[{key}] + 0", copy=True)

    def scatter(self):
        target = self.viewed(self.pick())
        key = self.random.choice([self.advanced_key(self.shape_of(target))] * 2 + [f"{target} % 3 == 0"])
        if eval(target, self.reference).flags.writeable and self.shape_of(target):
            forms = [
                "{0}[{1}] = 5",
                "{0}[{1}] += 1",
                "{0}[{1}] = xp.flip({0}[{1}]) + 0",
                "xp.add.at({0}, np.s_[{1}], 2)",
            ]
            self.execute(self.random.choice(forms).format(target, key))

    def through_mask(self):
        """A read or a write through a mask that lasts for several statements."""
        choose, name = self.random.choice, self.pick()
        shape, known = self.shape_of(name), self.reference.get("mask")
        if not shape or not self.reference[name].flags.writeable:
            return
        if known is None or known.shape != shape[: known.ndim] or self.random.random() < 0.2:
            rank = self.random.randint(1, len(shape))
            axes = tuple(range(rank, len(shape)))
            self.execute(f"mask = xp.sum({name}, axis={axes}) % 3 != {self.random.randint(0, 3)}")
        rank = self.reference["mask"].ndim
        alike = [each for each in self.names if self.shape_of(each)[:rank] == shape[:rank]]
        first, second = (f"{choose(alike)}{choose(['', '', '[::-1]'])}[mask]" for _ in range(2))
        kept = choose(self.names[-2:])
        value = choose([f"{first} * 2", f"{first} - {second}", f"xp.maximum({first}, {kept})", f"{first}[..., None]"])
        if self.random.random() < 0.3:
            self.bind(f"{value} + 0", copy=True)
        else:
            updates = [f"{name}[mask] = {value}", f"{name}[mask] += {value}", f"{name}[mask] ^= {kept}"]
            self.execute(choose([*updates * 2, f"mask[mask] = {first} % 2 == 0"]))

    def rearrange(self):
        operand = self.viewed(self.pick())
        axis = self.axis_of(self.shape_of(operand))
        forms = [
            "xp.roll({0}, 2, {1})",
            "xp.concatenate([{0}, {0} * 2], {1})",
            "xp.repeat({0}, 2, {1})",
            "xp.tile({0}, 2)",
        ]
        if axis is not None:
            self.bind(
                self.random.choice([*forms, "xp.pad({0}, 1, 'wrap')", "xp.tril({0})"]).format(operand, axis), copy=True
            )


def check_jitted(seed):
    """Turn the end of a random program into a function of the arrays so far, and call it on NumPy's."""
    program = Program(seed, analysis=seed % 2)
    for _ in range(5):
        program.step()
    prologue, parameters = list(program.succeeded), ", ".join(program.names)
    for name in ("mask", "each"):
        program.reference.pop(name, None)  # it is no parameter, so the function makes its own
    program.succeeded.append("pass")
    for _ in range(10):
        program.step()
    lines = [*program.succeeded[len(prologue) :], f"return [{', '.join(program.names)}]"]
    text, namespace = "\n    ".join([f"def function({parameters}):", *lines]), {"xp": np, "np": np}
    exec(text, namespace)
    outcomes = []
    for function in (namespace["function"], ha.jit(namespace["function"])):
        arrays = {"xp": np, "np": np}
        with np.errstate(over="ignore"):
            exec("\n".join(prologue), arrays)
            inputs = eval(f"[{parameters}]", arrays)
            try:
                results = function(*inputs)
            except (IndexError, ValueError) as error:  # a line that failed halfway is not among them
                results = [np.array(type(error).__name__)]
        assert all(isinstance(each, np.ndarray | np.generic) for each in results), "\n".join([*prologue, text])
        outcomes.append([each.tolist() for each in results + inputs])
        for each in results[:2]:
            with contextlib.suppress(ValueError, TypeError):
                each[...] = -5  # shows what is a view of what
        outcomes[-1] += [each.tolist() for each in results + inputs]
    assert outcomes[0] == outcomes[1], "\n".join([*prologue, text])
    return lines
