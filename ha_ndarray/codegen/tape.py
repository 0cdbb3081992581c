"""The source of the tape kernel: a case for each instruction, from the functions that fused programs use too."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .. import ops
from ..dtypes import INT64, UINT64
from ..schedule.ir import Accumulator, TapeKernel
from ..tape import instructions, rows
from ..tape.instructions import Action, Instruction
from . import nodes, program
from .accumulators import Accumulation
from .library import Library
from .templates import FOLDER, fill


def render(kernel: TapeKernel, chosen: Iterable[Instruction] | None = None) -> str:
    """With all the instructions of its parts, unless some are `chosen`."""
    shape = "gpu" if kernel.gpu_shape else "cpu"
    library = Library(4 if kernel.gpu_shape else 16, kernel.gpu_shape, kernel.nvidia)
    maps: dict[object, list[Instruction]] = defaultdict(list)
    steps, cases = [], []
    for each in instructions.within(kernel.parts, kernel.has_float64) if chosen is None else chosen:
        if each.action in (Action.MAP, Action.CAST):
            maps[_effect(each)].append(each)
        else:
            name = f"run_{each.action.value}_{each.op.name}_{each.result}"
            steps.append(_fold(library, each, name, shape))
            cases.append(f"case {each.code}: return {name}(STEP_ARGUMENTS);")
    case_of = _gpu_case if kernel.gpu_shape else _cpu_case
    functions, map_cases = [], []
    for alike in maps.values():
        function, statement = case_of(library, alike[0])
        functions.append(function)
        map_cases.append(" ".join([*(f"case {each.code}:" for each in alike), statement, "break;"]))
    mapping = fill(
        f"tape/{shape}_map",
        functions="".join(functions),
        cases="\n".join(map_cases),
        staged_elements=rows.STAGED_ELEMENTS,
    )
    text = fill("tape/kernel", name=kernel.name, steps="\n".join(steps), cases="\n".join(cases))
    text = "\n".join([_preamble(kernel), fill("tape/positions"), library.expand(mapping, UINT64), text])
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


def _cpu_case(library: Library, instruction: Instruction) -> tuple[str, str]:
    function, result = _function(library, instruction), instruction.result
    loads = [
        f"$load_values<{dtype}>((__global const $M<{dtype}> *)k.at[{at}] + (i & k.mask[{at}]), count)"
        for at, dtype in enumerate(instruction.operands, 1)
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
    return text, f"run_{function}(k);"


def _gpu_case(library: Library, instruction: Instruction) -> tuple[str, str]:
    operands = ", ".join(
        f"$from_bits<{dtype}>({name})" for name, dtype in zip("abc", instruction.operands, strict=False)
    )
    return "", f"a = $to_bits<{instruction.result}>({_function(library, instruction)}({operands}));"


def _fold(library: Library, instruction: Instruction, name: str, shape: str) -> str:
    """A reduction, a scan or a product."""
    dtype, reduction = instruction.result, instruction.op
    accumulation = Accumulation(library, Accumulator("total", reduction, (("term", dtype),), True), has_lanes=False)
    is_product = instruction.action is Action.PRODUCT
    template = "cpu_product" if is_product and shape == "cpu" else f"{shape}_reduce"
    combine = nodes.operation(library, reduction.combine, (dtype, dtype), dtype)
    text = fill(
        "tape/scan" if instruction.action is Action.SCAN else f"tape/{template}",
        name=name,
        states="\n".join(f"{type_} {state} = {first};" for type_, state, first in accumulation.states()),
        step=accumulation.step(),
        finish=accumulation.finish(),
        identity=f"${reduction.identity}",
        combine=combine,
        over_lanes=accumulation.lane_combiner(reduction.combine, dtype),
        multiply=nodes.operation(library, ops.multiply, (dtype, dtype), dtype),
        is_product=int(is_product),
        staging_bytes=rows.STAGING_BYTES,
    )
    return library.expand(text, dtype)
