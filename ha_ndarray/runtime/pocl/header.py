"""Parsing PoCL's header of builtins is up to half of a build, so we declare the few that a source uses."""

import re

SKIP_HEADER = " -D_OPENCL_H_ -D_CLANG_OPENCL_H"
_FLOAT_BUILTINS = {"fabs": 1, "sqrt": 1, "floor": 1, "ceil": 1, "trunc": 1, "rint": 1, "fma": 3}
_OTHER_BUILTINS = """
size_t get_global_id(uint) {0}; size_t get_local_id(uint) {0}; size_t get_group_id(uint) {0};
void barrier(cl_mem_fence_flags) {0} __attribute__((convergent));
uint atomic_inc(volatile __local uint *) {0}; uint atomic_or(volatile __local uint *, uint) {0};
uint atomic_add(volatile __local uint *, uint) {0}; uint atomic_add(volatile __global uint *, uint) {0};
uint atomic_max(volatile __local uint *, uint) {0}; uint atomic_max(volatile __global uint *, uint) {0};
int atomic_max(volatile __global int *, int) {0}; uint popcount(uint) {0};
ulong4 upsample(uint4, uint4) {0}; ulong8 upsample(uint8, uint8) {0};
"""


def with_declarations(source: str) -> str:
    """`source`, made to build under `SKIP_HEADER` if it needs no other builtins than these."""
    overloadable = "__attribute__((overloadable))"
    lines = [_OTHER_BUILTINS.format(overloadable)]
    types = sorted({"float", *re.findall(r"\b(?:float|double)\d*\b", source)})
    for name, arity in _FLOAT_BUILTINS.items():
        if f"{name}(" in source:
            lines += [f"{type_} {name}({', '.join([type_] * arity)}) {overloadable};" for type_ in types]
    for type_ in sorted(set(re.findall(r"\bconvert_([a-z]+\d+)\(", source))):
        lines.append(f"#undef convert_{type_}\n#define convert_{type_}(x) __builtin_convertvector(x, {type_})")
    return "\n".join([*lines, "#line 1", source])
