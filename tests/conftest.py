import dataclasses
import functools
import os

import hypothesis
import pytest

import ha_ndarray as ha

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it once, when it is first imported

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@functools.cache
def reshaped_device(**traits):
    """The default device, driven as if it were another kind."""
    real = ha.default_device()
    return real.with_target(dataclasses.replace(real.target, **traits))


def gpu_shaped_device(**traits):
    if "Portable Computing Language 5." in ha.default_device().runtime:
        pytest.skip("PoCL 5 aborts on kernels with barriers, which only the GPU shape has")
    small_gpu = {"gpu_shape": True, "group_size": 32, "compute_units": 1, "local_bytes": 32768, "host_memory": False}
    return reshaped_device(**small_gpu | traits)


def using(device):
    before = ha.default_device()
    ha.set_default_device(device)
    yield device
    ha.set_default_device(before)


@pytest.fixture(params=["native", "gpu-shape"])
def device(request):
    """Runs a test on the default device and, where that is a CPU, again with the GPU's kernels and transfers."""
    if request.param == "native":
        yield ha.default_device()
    elif ha.default_device().target.gpu_shape:
        pytest.skip("the default device runs the GPU shape")
    else:
        yield from using(gpu_shaped_device())


@pytest.fixture
def device_without_float64():
    yield from using(gpu_shaped_device(has_float64=False))
