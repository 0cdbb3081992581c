"""From a kernel spec to OpenCL C 1.2, by filling the templates in `kernels/`. Pure."""

from ..schedule.ir import Kernel
from ..schedule.steps import Launch
from . import fused


def render(launch: Launch) -> str:
    assert isinstance(launch.signature, Kernel)
    return fused.render(launch.signature)
