"""The (op, dtype) signatures that the tape kernel has a case for, and the code of each."""

from collections.abc import Iterator
from enum import Enum, Flag
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .. import dtypes, ops
from ..dtypes import BOOL, FLOAT16, FLOAT64, INT32, UINT64, DType
from ..ops import Op


class Action(Enum):
    # These have one code for all dtypes.
    END = "end"
    COPY = "copy"
    IOTA = "iota"
    GATHER = "gather"
    SCATTER = "scatter"
    SCATTER_IN_ORDER = "scatter_in_order"
    LIST_TRUE = "list_true"
    KEYS = "keys"
    ORDER = "order"
    SEARCH = "search"
    # These have a code for each op and dtype.
    CAST = "cast"
    MAP = "map"
    REDUCE = "reduce"
    SCAN = "scan"
    PRODUCT = "product"

    __hash__ = object.__hash__  # Enum's own is written in Python


class Part(Flag):
    """The kernel is built with only the parts that a process has used, as each takes a while to compile."""

    COMMON = 0
    COMPLEX = 1
    NARROW_INTEGERS = 2


class Instruction(NamedTuple):
    action: Action
    op: Any  # an `Op` or a `Reduction`; for a cast, the result's dtype
    operands: tuple[DType, ...]
    result: DType
    code: int

    @property
    def parts(self) -> Part:
        parts = Part.COMMON
        for dtype in (*self.operands, self.result):
            if dtype.kind == "c":
                parts |= Part.COMPLEX
            elif dtype.kind in "iu" and dtype.itemsize < 8 and dtype != INT32:
                parts |= Part.NARROW_INTEGERS
        return parts


DTYPES = tuple(dtype for dtype in dtypes.ALL if dtype != FLOAT16)
MOVES = {action: code for code, action in enumerate(list(Action)[: list(Action).index(Action.CAST)])}

_REAL_FLOATS = tuple(dtype for dtype in DTYPES if dtype.kind == "f")
_COMPLEX = tuple(dtype for dtype in DTYPES if dtype.kind == "c")
_INTEGERS = tuple(dtype for dtype in DTYPES if dtype.kind in "biu")
_FROM_BITS = [op for by_dtype in (ops.UNIFORM, ops.NORMAL, ops.EXPONENTIAL) for op in by_dtype.values()]

# The dtypes that each op may take first. Its dtype rule narrows them further.
_MAPS: dict[Op, tuple[DType, ...]] = {
    **{op: DTYPES for results in ops.BY_UFUNC.values() for op in results},
    **dict.fromkeys((ops.where, ops.beats_max, ops.beats_min), DTYPES),
    **dict.fromkeys((ops.cube, ops.erf, ops.erfc), _REAL_FLOATS),
    **dict.fromkeys((ops.real, ops.imag, ops.with_real, ops.with_imag), _COMPLEX),
    **dict.fromkeys((ops.philox, ops.multiply_high, *_FROM_BITS), (UINT64,)),
    ops.i0: (FLOAT64,),
}
_FOLDS = {
    **dict.fromkeys((ops.SUM, ops.PROD, ops.MAX, ops.MIN), DTYPES),
    **dict.fromkeys((ops.NANMAX, ops.NANMIN), _REAL_FLOATS),
    **dict.fromkeys((ops.BIT_AND, ops.BIT_OR, ops.BIT_XOR), _INTEGERS),
}
_DOMAINS: dict[tuple[Action, Any], tuple[DType, ...]] = {
    **{(Action.MAP, op): domain for op, domain in _MAPS.items()},
    **{(Action.CAST, result): tuple(dtype for dtype in DTYPES if dtype != result) for result in DTYPES},
    **{(Action.REDUCE, reduction): domain for reduction, domain in _FOLDS.items()},
    **{(Action.SCAN, reduction): DTYPES for reduction in (ops.SUM, ops.PROD, ops.MAX, ops.MIN)},
    (Action.PRODUCT, ops.SUM): _REAL_FLOATS + _COMPLEX,
}
_FIRST_CODES = {family: len(MOVES) + number * len(DTYPES) for number, family in enumerate(_DOMAINS)}


def _operands_of(op: Op, first: DType) -> tuple[DType, ...]:
    if op is ops.where:
        return first, first, BOOL
    if op is ops.ldexp:
        return first, INT32
    return (first, dtypes.real_part(first)) if op in (ops.with_real, ops.with_imag) else (first,) * op.arity


@cache
def find(action: Action, op: Any, first: DType) -> Instruction | None:
    """The instruction whose first operand has this dtype, if there is one."""
    if first not in _DOMAINS.get((action, op), ()):
        return None
    operands, result = (first,) * (1 + (action is Action.PRODUCT)), op if action is Action.CAST else first
    if action is Action.MAP:
        operands = _operands_of(op, first)
        try:
            *loop, result = op.rule(*operands)
        except TypeError:
            return None
        if tuple(loop) != operands or result == FLOAT16:
            return None
    return Instruction(action, op, operands, np.dtype(result), _FIRST_CODES[action, op] + DTYPES.index(first))


def with_code(code: int) -> Instruction:
    family, first = divmod(code - len(MOVES), len(DTYPES))
    instruction = find(*list(_DOMAINS)[family], DTYPES[first])
    assert instruction
    return instruction


def within(parts: Part, has_float64: bool) -> Iterator[Instruction]:
    for family, domain in _DOMAINS.items():
        for instruction in filter(None, (find(*family, first) for first in domain)):
            needs_float64 = any(map(dtypes.needs_float64, (*instruction.operands, instruction.result)))
            if instruction.parts in parts and (has_float64 or not needs_float64):
                yield instruction
