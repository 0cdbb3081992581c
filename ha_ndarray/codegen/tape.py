"""The source of the tape kernel: a case for each instruction, from the functions that fused programs use too."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from .. import ops
from ..dtypes import INT64, UINT64, DType
from ..schedule.ir import Accumulator, TapeKernel
from ..tape import instructions, rows
from ..tape.instructions import Action, Instruction
from . import nodes, program
from .accumulators import Accumulation
from .library import Library
from .templates import FOLDER, fill


def render(kernel: TapeKernel, chosen: Iterable[Instruction] | None = None) -> str:
    """With all the instructions of its parts, unless some are `chosen`."""
    library = Library(4 if kernel.gpu_shape else 16, kernel.gpu_shape, kernel.nvidia)
    maps: dict[object, list[Instruction]] = defaultdict(list)
    folds: list[Instruction] = []
    for each in instructions.within(kernel.parts, kernel.has_float64) if chosen is None else chosen:
        (maps[_effect(each)] if each.action in (Action.MAP, Action.CAST) else folds).append(each)
    map_text, fold_text = (_gpu_maps, _gpu_folds) if kernel.gpu_shape else (_cpu_maps, _cpu_folds)
    steps, cases = fold_text(library, folds)
    moves = fill("tape/positions"), fill("tape/order")
    pieces = _preamble(kernel), *moves, map_text(library, list(maps.values())), steps
    text = "\n".join([*pieces, fill("tape/kernel", name=kernel.name, cases="\n".join(cases))])
    return program.assemble(library, text, kernel.gpu_shape, kernel.group_size, INT64, (), ("unused",))


def fingerprint() -> str:
    """Changes with all that the source depends on, and takes a fiftieth of the time that rendering does."""
    package = Path(__file__).parent.parent
    paths = [*package.glob("*.py"), *package.glob("tape/*.py"), *package.glob("codegen/*.py")]
    paths += [*FOLDER.glob("*.cl"), *FOLDER.glob("library/*.cl"), *FOLDER.glob("tape/*.cl")]
    return hashlib.sha256(b"".join([np.__version__.encode(), *map(Path.read_bytes, sorted(paths))])).hexdigest()


def _preamble(kernel: TapeKernel) -> str:
    numbers = range(1, rows.BOUND_BUFFERS + 1)
    return fill(
        "tape/rows",
        rank=rows.RANK,
        host_addresses=int(kernel.host_addresses),
        moves=", ".join(action.name for action in instructions.MOVES),
        buffers=", ".join(f"memory buffer{number}" for number in numbers),
        buffer_count=1 + rows.BOUND_BUFFERS,
        listing=" ".join(f"table[{number}] = buffer{number};" for number in numbers),
        buffer_shift=rows.BUFFER_SHIFT,
    )


def _effect(instruction: Instruction) -> object:
    """Equal for instructions that can share a case."""
    body = instruction.op.body(instruction.operands[0]) if instruction.action is Action.MAP else None
    return body, instruction.operands, instruction.result


def _function(library: Library, instruction: Instruction) -> str:
    if instruction.action is Action.CAST:
        return nodes.cast(library, instruction.operands[0], instruction.result)
    return nodes.operation(library, instruction.op, instruction.operands, instruction.result)


def _labels(alike: Iterable[Instruction]) -> str:
    return " ".join(f"case {each.code}:" for each in alike)


def _cpu_maps(library: Library, groups: list[list[Instruction]]) -> str:
    functions, cases = [], []
    for alike in groups:
        function, result = _function(library, alike[0]), alike[0].result
        loads = [
            f"$load_values<{dtype}>((__global const $M<{dtype}> *)k.at[{at}] + (i & k.mask[{at}]), count)"
            for at, dtype in enumerate(alike[0].operands, 1)
        ]
        text = fill(
            "tape/cpu_case",
            name=f"run_{function}",
            function=function,
            loads=", ".join(loads),
            operands=1 + len(loads),
            store=f"$store_values<{result}>",
            stored=f"$M<{result}>",
        )
        functions.append(text)
        cases.append(f"{_labels(alike)} run_{function}(k); break;")
    text = fill(
        "tape/cpu_map", functions="".join(functions), cases="\n".join(cases), staged_elements=rows.STAGED_ELEMENTS
    )
    return library.expand(text, UINT64)


def _on_words(function: str, operands: Sequence[DType], result: DType, lane: str = "") -> str:
    arguments = ", ".join(f"$from_words<{dtype}>({name}{lane})" for name, dtype in zip("abc", operands, strict=False))
    return f"$to_words<{result}>({function}({arguments}))"


def _gpu_maps(library: Library, groups: list[list[Instruction]]) -> str:
    cases, wide_cases, wide = [], [], []
    for alike in groups:
        action, op, operands, result, _ = alike[0]
        call = partial(_on_words, _function(library, alike[0]), operands, result)
        cases.append(f"{_labels(alike)} return {call()};")
        if action is Action.MAP and operands[0].kind == "f" and op.cost <= ops.divide.cost:
            wide_cases.append(f"{_labels(alike)} EACH_LANE a[l] = {call('[l]')}; break;")
            wide += alike
    text = fill("tape/gpu_map", cases="\n".join(cases), wide_cases="\n".join(wide_cases), wide_labels=_labels(wide))
    return library.expand(text, UINT64)


def _name_of_fold(instruction: Instruction) -> str:
    return f"run_{instruction.action.value}_{instruction.op.name}_{instruction.result}"


def _cpu_folds(library: Library, folds: list[Instruction]) -> tuple[str, list[str]]:
    """The functions for reductions, scans and products, and the kernel's cases that call them."""
    functions = [_fold(library, each, f"tape/cpu_{each.action.value}") for each in folds]
    return "\n".join(functions), [f"case {each.code}: return {_name_of_fold(each)}(STEP_ARGUMENTS);" for each in folds]


def _gpu_folds(library: Library, folds: list[Instruction]) -> tuple[str, list[str]]:
    joins: dict[str, list[Instruction]] = defaultdict(list)
    for each in folds:
        pair = each.result, each.result
        joins[_on_words(nodes.operation(library, each.op.combine, pair, each.result), pair, each.result)].append(each)
    scans = [each for each in folds if each.action is Action.SCAN]
    reductions = [each for each in folds if each.action is not Action.SCAN]
    sums = [each for each in reductions if each.op is ops.SUM and each.result.kind in "fc"]
    text = fill(
        "tape/gpu_folds",
        functions="\n".join(_fold(library, each, "tape/gpu_sum") for each in sums),
        joins="\n".join(f"{_labels(alike)} return {call};" for call, alike in joins.items()),
        sums="\n".join(
            f"case {each.code}: return {_name_of_fold(each)}(first, second, member, threads, length);" for each in sums
        ),
    )
    steps = {"run_scan": scans, "run_reduce": reductions}
    cases = [f"{_labels(alike)} return {step}(STEP_ARGUMENTS);" for step, alike in steps.items() if alike]
    return library.expand(text, UINT64), cases


def _fold(library: Library, instruction: Instruction, template: str) -> str:
    dtype, reduction = instruction.result, instruction.op
    accumulation = Accumulation(library, Accumulator("total", reduction, (("term", dtype),), True), has_lanes=False)
    text = fill(
        template,
        name=_name_of_fold(instruction),
        states="\n".join(f"{type_} {state} = {first};" for type_, state, first in accumulation.states()),
        step=accumulation.step(),
        finish=accumulation.finish(),
        identity=f"${reduction.identity}",
        combine=nodes.operation(library, reduction.combine, (dtype, dtype), dtype),
        over_lanes=accumulation.lane_combiner(reduction.combine, dtype),
        multiply=nodes.operation(library, ops.multiply, (dtype, dtype), dtype),
        is_product=int(instruction.action is Action.PRODUCT),
        staging_bytes=rows.STAGING_BYTES,
    )
    return library.expand(text, dtype)
