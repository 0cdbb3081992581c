"""Turns each (op, dtype) signature into a function, by the template of its node kind."""

import re
import zlib
from collections.abc import Sequence
from string import ascii_lowercase

from ..dtypes import BOOL, FLOAT16, FLOAT64, DType, real_part
from ..ops import Op
from . import templates
from .library import Library


def cast(library: Library, source: DType, result: DType) -> str:
    name = f"cast_{source}_to_{result}"
    body = _converted("a", source, result)
    return library.define(name, templates.fill("cast", name=name, result=f"$T<{result}>", body=body), source)


def _converted(value: str, source: DType, result: DType) -> str:
    if source == result:
        return value
    if result == BOOL:
        return f"$boolean<{source}>(~$equal<{source}>({value}, $zero<{source}>()))"
    if source.kind == "c" and result.kind != "c":
        return _converted(f"{value}.re", real_part(source), result)
    if result.kind == "c":
        part = real_part(result)
        if source.kind != "c":
            return f"$complex<{result}>({_converted(value, source, part)}, $zero<{part}>())"
        parts = (_converted(f"{value}.{name}", real_part(source), part) for name in ("re", "im"))
        return f"$complex<{result}>({', '.join(parts)})"
    if source == BOOL:
        return f"convert_$T<{result}>(-{value})"
    if result == FLOAT16:
        # Rounding a double to float first would round twice.
        if source == FLOAT64:
            return f"convert_$T<float32>($round_to_half<float64>({value}))"
        return f"$round_to_half<float32>(convert_$T<float32>({value}))"
    if source.kind == "f" and result.kind in "iu":
        through = {"uint64": "uint64", "int64": "int64", "uint32": "int64"}.get(result.name, "int32")
        value = f"$to_{through}<{source}>({value})"
    return f"convert_$T<{result}>({value})"


def operation(library: Library, op: Op, operands: Sequence[DType], result: DType) -> str:
    """The function of a unary or dual node."""
    others = ", ".join(f"$T<{dtype}> {name}" for name, dtype in zip(ascii_lowercase[1:], operands[1:], strict=False))
    return _define(library, "unary" if op.arity == 1 else "dual", op.name, op, operands, result, others=others)


def _custom(library: Library, op: Op, name: str, dtype: DType, result: DType) -> str:
    """Define the user's scalar code, and return the call that applies it to each lane."""
    assert op.source
    (parameters, code), vectors = op.source, ascii_lowercase[: op.arity]
    text = templates.fill(
        "custom",
        name=name,
        label=op.name,
        scalars=", ".join(f"T {parameter}" for parameter in parameters),
        vectors=", ".join(f"$T {vector}" for vector in vectors),
        unions=", ".join(f"{vector}_lanes = {{{vector}}}" for vector in vectors),
        lanes=", ".join(f"{vector}_lanes.lane[l]" for vector in vectors),
        result="bool" if result.kind == "b" else f"$S<{result}>",
        sign="-" if result.kind == "b" else "",  # kernels hold true as -1
        results=f"$L<{result}>",
        result_vector=f"$T<{result}>",
        code=code if re.search(r"\breturn\b", code) else f"return {code}\n;",
    )
    return f"{library.define(f'{name}_each', text, dtype)}({', '.join(vectors)})"


def with_scalar(library: Library, op: Op, array: DType, scalar: DType, scalar_first: bool, result: DType) -> str:
    """The function of a dual_scalar node."""
    return _define(
        library,
        "dual_scalar",
        f"scalar_{op.name}" if scalar_first else f"{op.name}_scalar",
        op,
        (scalar, array) if scalar_first else (array, scalar),
        result,
        array_type=f"$T<{array}>",
        array="b" if scalar_first else "a",
        scalar_type=f"$S<{scalar}>",
        spread_type=f"$T<{scalar}>",
        spread="a" if scalar_first else "b",
        splat=f"$splat<{scalar}>",
    )


def _define(
    library: Library, template: str, stem: str, op: Op, operands: Sequence[DType], result: DType, **values: str
) -> str:
    name = "_".join([stem, *dict.fromkeys(dtype.name for dtype in operands)])
    if op.source:
        name = f"custom_{name}_to_{result}_{zlib.crc32(repr(op.source).encode()):x}"
    body = _custom(library, op, name, operands[0], result) if op.source else op.body(operands[0])
    if result == FLOAT16:
        body = f"$round_to_half<float32>({body})"
    text = templates.fill(template, name=name, result=f"$T<{result}>", body=body, **values)
    return library.define(name, text, operands[0])
