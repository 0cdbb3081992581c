"""Runs scripts in processes of their own."""

import os
import platform
import subprocess
import sys

import pytest

import ha_ndarray as ha
from ha_ndarray.runtime import pocl

# Too many elements for the tape, whose kernel takes far longer to build.
COMPUTE = "import ha_ndarray as ha; assert (ha.arange(50_000) * 3).tolist()[:5] == [0, 3, 6, 9, 12]\n"

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
on_pocl = pytest.mark.skipif(not pocl.is_pocl(ha.default_device().cl_device), reason="needs PoCL")
on_x86_pocl = pytest.mark.skipif(
    not pocl.is_pocl(ha.default_device().cl_device) or platform.machine() != "x86_64", reason="needs PoCL on x86"
)
on_pocl_alone = pytest.mark.skipif(
    not all(pocl.is_pocl(each.cl_device) for each in ha.devices()), reason="needs PoCL alone"
)


def python(*arguments, status=0, launcher=(), timeout=600, **variables):
    """What the process prints."""
    command = [*launcher, sys.executable, *arguments]
    variables["PYTHONDONTWRITEBYTECODE"] = ""  # compiling the package would be a third of a short process
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=timeout)
    assert result.returncode == status, (result.returncode, result.stderr)
    return (result.stdout + result.stderr).strip()
