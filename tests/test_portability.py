"""What PoCL and NVIDIA forgive and other devices may not, checked with the Oclgrind simulator and with Clang.

Oclgrind replaces OpenCL only in the processes that it starts, so it is never among anyone's devices.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from kernel_workload import CASES

from ha_ndarray.codegen import templates

pytestmark = pytest.mark.skipif(
    not (shutil.which("oclgrind") and shutil.which("clang")), reason="needs `apt install oclgrind clang`"
)

ALL_TEMPLATES = {path.relative_to(templates.FOLDER).as_posix()[:-3] for path in templates.FOLDER.rglob("*.cl")}
INLINE_PTX = {"combine_warps", "library/nvidia", "library/tensor_cores", "routines/product/tensor_cores"}
CPU_SHAPE = {"gpu_shape": False, "group_size": 1, "vector_bytes": 32, "compute_units": 3}
CPU_ONLY = {"cpu_grid", "sweeps", "unrolled_loop", "library/x86"}
CPU_ONLY |= {"tape/cpu_case", "tape/cpu_map", "tape/cpu_product", "tape/cpu_reduce", "tape/cpu_scan"}
CPU_ONLY |= {"routines/product/cpu", "routines/product/tiny", "routines/tally/tables"}


class Run(NamedTuple):
    findings: str  # Oclgrind's; it exits with 0 all the same
    errors: str
    report: dict
    sources: list


@pytest.fixture
def simulate(tmp_path):
    """The simulator refuses a launch beyond its largest group, or its 32 KB of local memory."""

    def run(largest_group, real, cases=tuple(CASES), traits=(), **options):
        log, order = tmp_path / "log", {"folder": str(tmp_path), "real": real, "cases": cases, "traits": dict(traits)}
        command = ["oclgrind", "--data-races", "--check-api", "--max-errors", "5", "--log", log]
        command += ["--max-wgsize", str(largest_group), "--local-mem-size", "32768"]
        command += ["--build-options", "-cl-opt-disable -Dalways_inline=unused"]
        command += [sys.executable, Path(__file__).with_name("simulation.py"), json.dumps(order | options)]
        environment = os.environ | {"HA_CACHE_DIR": str(tmp_path / "cache"), "HA_DEVICE": "oclgrind"}
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
        errors = result.stderr or f"exit status {result.returncode}" if result.returncode else ""
        return Run(log.read_text(), errors, json.loads(result.stdout or "{}"), sorted(tmp_path.glob("*.cl")))

    return run


def assert_clean(run, extensions):
    """No finding, and every source is OpenCL C 1.2 with only these extensions. Without fp64, `0.1` is an error."""
    assert not run.findings, run.findings
    assert not run.errors, run.errors
    assert not run.report["faults"], "\n".join(run.report["faults"])
    command = ["clang", "-cc1", "-triple", "spir64", "-cl-std=CL1.2", f"-cl-ext=-all{extensions}", "-fsyntax-only"]
    command += ["-finclude-default-header", "-fdeclare-opencl-builtins", "-pedantic", "-Werror"]
    command += ["-Wno-parentheses", "-Wno-tautological-compare", "-Wno-constant-logical-operand"]  # style
    compiled = subprocess.run([*command, *run.sources], capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr[:4000]


@pytest.mark.exhaustive
def test_every_template_of_the_gpu_shape(simulate):
    run = simulate(256, "float64")
    assert_clean(run, ",+cl_khr_fp64")
    assert ALL_TEMPLATES - set(run.report["templates"]) - CPU_ONLY == INLINE_PTX


@pytest.mark.exhaustive
def test_the_templates_of_the_cpu_shape(simulate):
    run = simulate(256, "float64", traits=CPU_SHAPE)
    assert_clean(run, ",+cl_khr_fp64")
    assert not CPU_ONLY - set(run.report["templates"])


@pytest.mark.exhaustive
def test_every_kernel_on_a_weak_device(simulate):
    assert_clean(simulate(64, "float32", traits={"has_float64": False}), "")


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.exhaustive
def test_every_family_on_a_weak_device(simulate, dtype):
    assert_clean(simulate(64, "float32", cases=[], traits={"has_float64": False}, families=[dtype]), "")


@pytest.mark.parametrize(
    ("case", "edit", "finding"),
    [
        ("sorts", ["routines/sort/tiny_rows", "barrier(CLK_LOCAL_MEM_FENCE);", ""], "data race"),
        ("sorts", ["routines/sort/tiny_rows", "keys[thread] = key;", "if (!live) return;"], "divergence"),
        ("taped_maps", ["tape/kernel", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);", ""], "data race"),
        ("tallies", ["routines/tally/clear", "< p.size", "<= p.size"], "Invalid write"),
        ("sorts", ["routines/sort/tiny_rows", "keys[GROUP_SIZE]", "keys[8193]"], "local memory size"),
    ],
    ids=[
        "no barrier",
        "a barrier that some skip",
        "no barrier between rows",
        "one element too far",
        "too much local memory",
    ],
)
@pytest.mark.exhaustive
def test_a_planted_fault_is_found(simulate, case, edit, finding):
    run = simulate(64, "float32", cases=[case], edit=edit)
    assert finding in run.findings + run.errors


@pytest.mark.parametrize("factor", ["(1 - 0x1p-23f)", "(1 + 0x1p-23f)"])
@pytest.mark.exhaustive
def test_remainders_need_no_correctly_rounded_division(simulate, factor):
    edit = ["library/division", "(a / b)", f"(a / b * {factor})"]
    run = simulate(64, "float32", cases=["remainders"], edit=edit)
    assert_clean(run, "")
    assert any(factor in source.read_text() for source in run.sources)
