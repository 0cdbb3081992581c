"""From a kernel spec to OpenCL C 1.2, by filling the templates in `kernels/`. Pure."""

from ..schedule.ir import Template
from ..schedule.steps import Launch
from . import fused, routine, tape

__all__ = ["render", "tape"]


def render(launch: Launch) -> str:
    if isinstance(launch.signature, Template):
        return routine.render(launch.signature)
    return fused.render(launch.signature)
