"""The rows that some memory waits for, as the lines of a graph."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..dtypes import DType
from ..layout import Layout, contiguous, span
from . import instructions, rows
from .instructions import MOVES, Action, Instruction
from .rows import Operand


class Row(NamedTuple):
    what: Instruction | Action
    operands: list[Operand]


def needed_rows(pieces: list[bytes], wanted: dict[int, int]) -> list[Row]:
    """Those that lead to the first bytes at some addresses. `wanted` has how many at each."""
    wanted, needed = dict(wanted), []
    for code, (result, *inputs) in reversed(list(rows.decode(pieces))):
        if result.address in wanted:
            what = list(MOVES)[code] if code < len(MOVES) else instructions.with_code(code)
            needed.append(Row(what, [result, *inputs]))
            scatters = what in (Action.SCATTER, Action.SCATTER_IN_ORDER)
            if _is_whole(result) and result.nbytes >= wanted[result.address] and not scatters:
                del wanted[result.address]
            for each in inputs:
                if each.value is None:
                    wanted[each.address] = max(wanted.get(each.address, 0), _end_of(each))
    return needed[::-1]


def _is_whole(operand: Operand) -> bool:
    strides = [stride * (extent > 1) for extent, stride in zip(*contiguous(operand.shape)[:2], strict=True)]
    return not operand.offset and list(operand.strides) == strides


def _end_of(operand: Operand) -> int:
    return span(Layout(operand.shape, operand.strides, operand.offset))[1] * operand.itemsize


def lines_of(needed: list[Row], names: dict[int, str], numbers: Iterator[int]) -> Iterator[str]:
    """`names` gets that of the last row to write each address."""
    for what, (result, *inputs) in needed:
        instruction = what if isinstance(what, Instruction) else None
        dtypes = instruction.operands if instruction else [None] * len(inputs)
        arguments = []
        for each, dtype in zip(inputs, dtypes, strict=True):
            if each.value is None and each.address not in names:
                names[each.address] = f"%{next(numbers)}"
                yield f"{names[each.address]} = buffer"
            arguments.append(_value_of(each, dtype) if each.value else names[each.address] + _part_of(each))
        if _is_whole(result) or result.address not in names:
            names[result.address] = f"%{next(numbers)}"
        spec = f"{instruction.result if instruction else f'{8 * result.itemsize}-bit'}{list(result.shape)}"
        yield f"{names[result.address]}{_part_of(result)}: {spec} = {_kind_of(what, inputs)}({', '.join(arguments)})"


def _kind_of(what: Instruction | Action, inputs: list[Operand]) -> str:
    if isinstance(what, Action):
        return what.value
    if what.action is not Action.MAP:
        return what.action.value + ("" if what.action in (Action.CAST, Action.PRODUCT) else f" {what.op.name}")
    has_scalar = len(inputs) == 2 and any(each.value for each in inputs)
    return f"{'unary' if len(inputs) == 1 else 'dual_scalar' if has_scalar else 'dual'} {what.op.name}"


def _part_of(operand: Operand) -> str:
    return "" if _is_whole(operand) else f"[strides={operand.strides}, offset={operand.offset}]"


def _value_of(immediate: Operand, dtype: DType | None) -> str:
    if dtype is None or immediate.value is None:
        return "values" if any(immediate.strides) and math.prod(immediate.shape) > 1 else "scalar"
    return str(np.frombuffer(immediate.value, dtype)[0])
