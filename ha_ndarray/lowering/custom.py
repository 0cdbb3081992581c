"""Applies the user's own elementwise ops."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from .. import ops
from ..dtypes import DType
from ..engine.evaluate import find_plan, lock
from ..graph import Node
from ..ops import Op
from ..runtime.opencl import BuildError
from . import divisions, nodes
from .elementwise import promoted


def apply(op: Op, dtype: DType | None, values: Sequence[Any]) -> Node:
    if len(values) != op.arity:
        raise TypeError(f"{op.name}() takes {op.arity} operands, not {len(values)}")
    operands = promoted(*values)
    common = operands[0].dtype
    result = common if dtype is None else dtype
    if common.kind not in "iuf" or result.kind == "c":
        raise TypeError(
            f"a custom op takes integers or real floats and gives no complex numbers, not {common} to {result}"
        )
    return nodes.combine(_guarded(op, common, result, operands[0].device), result, *operands)


@lru_cache(1024)
def _guarded(op: Op, operand: DType, result: DType, device: Any) -> Op:
    """The op with divisions that cannot trap. If that does not compile, as in the size of an array, the op itself."""
    assert op.source
    names, code = op.source
    if (rewritten := ops.custom(op.name, names, divisions.guarded(code))) is not op:
        with suppress(ValueError):
            _check_code(rewritten, operand, result, device)
            return rewritten
    _check_code(op, operand, result, device)
    return op


def _check_code(op: Op, operand: DType, result: DType, device: Any) -> None:
    """Build the op alone, so that a mistake is reported where it is used and spoils no array."""
    assert op.source
    probe = nodes.combine(op, result, *[nodes.full((2,), 0, operand, device)] * op.arity)
    try:
        with lock:
            find_plan([probe])[0].build()
    except BuildError as error:
        log = error.log
        # Some compilers honour `#line`, and the others quote the line.
        blamed = {int(number) for number in re.findall(rf"{op.name}[:(]+(\d+)", log)}
        blamed |= {at for at, line in enumerate(op.source[1].splitlines(), 1) if line.strip() and line in log}
        lines = [
            f"{'>' if at in blamed else ' '} {at} | {line}" for at, line in enumerate(op.source[1].splitlines(), 1)
        ]
        raise ValueError("\n".join([f"custom op {op.name!r} does not compile for {operand}:", *lines, log])) from None
