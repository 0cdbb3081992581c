import dataclasses
import os
from collections import defaultdict

import hypothesis
import numpy as np
import pytest

import ha_ndarray as ha
from ha_ndarray.engine import plan
from ha_ndarray.runtime.device import opened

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


QUICK_DTYPES = {"bool", "int64", "float64", "complex64"}

_reshaped = {}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The quick run keeps four dtypes of a sweep over dtypes. On a reshaped device it runs one, and no other test."""
    variants = defaultdict(list)
    for item in items:
        if hasattr(item, "callspec"):
            variants[item.function, item.callspec.params.get("device")].append(item)
    for (function, device), cases in variants.items():
        kept = [case for case in cases if _dtype_of(case) in QUICK_DTYPES | {None}] or cases[:1]
        if device not in (None, "native" if (function, "native") in variants else "fused"):
            kept = list(filter(_dtype_of, kept))[:1]
        for case in set(cases) - set(kept):
            case.add_marker(pytest.mark.exhaustive)


def _dtype_of(case):
    dtype = case.callspec.params.get("dtype", case.callspec.params.get("source"))
    return dtype if isinstance(dtype, str) else None


def reshaped_device(**traits):
    """The default device, driven as if it were another kind."""
    real = ha.default_device()
    target = dataclasses.replace(real.target, **traits)
    return _reshaped.setdefault(target, real.with_target(target))


def gpu_shaped_device(**traits):
    if ha.default_device().runtime.startswith(("Portable Computing Language 5.", "Portable Computing Language 6.")):
        pytest.skip("PoCL 5 and 6 cannot build some kernels with barriers, which only the GPU shape has")
    small_gpu = {"gpu_shape": True, "group_size": 32, "compute_units": 1, "local_bytes": 32768, "host_memory": False}
    return reshaped_device(**small_gpu | traits)


def using(device):
    before = ha.default_device()
    ha.set_default_device(device)
    yield device
    ha.set_default_device(before)


def only_on(*variants):
    """Limits the `device` fixture."""
    return pytest.mark.parametrize("device", variants, indirect=True)


without_tape, with_tape = only_on("fused", "gpu-shape"), only_on("native", "gpu-tape")


@pytest.fixture(params=["native", "fused", "gpu-shape", "gpu-tape"])
def device(request):
    """Runs a test on the default device, and again with fused programs for all sizes.

    Where that is a CPU, it also runs both ways with the GPU's kernels and transfers.
    """
    if request.param == "native":
        yield ha.default_device()
    elif request.param == "fused":
        yield from using(reshaped_device(tape_elements=0))
    elif ha.default_device().target.gpu_shape:
        pytest.skip("the default device runs the GPU shape")
    else:
        yield from using(gpu_shaped_device(**{"tape_elements": 0} if request.param == "gpu-shape" else {}))


@pytest.fixture
def fused():
    """For a test of fused programs on small arrays, which would otherwise go on the tape."""
    yield from using(reshaped_device(tape_elements=0))


@pytest.fixture
def device_without_float64():
    yield from using(gpu_shaped_device(has_float64=False))


@pytest.fixture
def own_device(device):
    """One like `device` that no other test gets, for what lasts: streams, and sharing with pyopencl."""
    yield from using(device.with_target(device.target))


def _forget_plans():
    plan.plan_for.cache_clear()
    plan.structure_of.cache_clear()


def _lasting_state():
    """What decides the path that later tests take, beyond the caches."""
    queues = [each for each in [ha.default_device(), *_reshaped.values()] if "queue" in vars(each)]
    return {
        "default device": ha.default_device(),
        "with streams": [each for each in queues if each.queue.ordering],
        "shared with pyopencl": [each for each in queues if each.queue.others],
        "with another pool": [each for each in queues if each.queue.free_idle_buffers != each.pool.trim],
        "NumPy's settings": (np.geterr(), np.get_printoptions()),
    }


@pytest.fixture(autouse=True)
def leaves_no_trace(request):
    """Plans that were made under patched thresholds must serve only the test that patched them, and all of it."""
    forget = _forget_plans if "monkeypatch" in request.fixturenames else tuple
    before = _lasting_state()
    forget()
    yield
    for each in opened:
        each.tape.flush()  # or its rows would be launched, and counted, in a later test
    forget()
    assert _lasting_state() == before
