"""Signals so long that a CPU splits them, and that a GPU makes part of their table."""

import numpy as np
import pytest
from conftest import gpu_shaped_device
from support import assert_close, sample

import ha_ndarray as ha
from ha_ndarray.lowering import fourier
from ha_ndarray.routines import fourier as routine
from ha_ndarray.routines import fourier_on_host


@pytest.mark.parametrize("points", [1 << 16, 255 * 259, 255 * 258, 254 * 255, 65537])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_one_long_signal(monkeypatch, points, dtype):
    if not ha.default_device().target.host_memory:
        pytest.skip("only the host splits a signal so")
    monkeypatch.setattr(fourier_on_host, "SPLIT_POINTS", 1 << 15)
    signal = sample(2 * points, dtype)
    spectrum = signal.view(np.result_type(dtype, 1j))
    assert_close(ha.fft.fft(spectrum), np.fft.fft(spectrum))
    assert_close(ha.fft.ifft(spectrum[:, None], axis=0), np.fft.ifft(spectrum[:, None], axis=0))
    half = ha.fft.rfft(ha.asarray(signal)[::-2], norm="ortho")
    assert_close(half, np.fft.rfft(signal[::-2], norm="ortho"))
    assert half[0].imag == 0


@pytest.mark.parametrize(("points", "dtype"), [(1021, "complex64"), (38, "complex128")])
def test_a_large_table_is_made_once_and_partly_by_kernels(monkeypatch, points, dtype):
    monkeypatch.setattr(routine, "HOST_FILTER_POINTS", 0)
    values = sample((points, 2), dtype)
    x = ha.asarray(values, device=gpu_shaped_device(compute_units=3))
    with ha.profile() as profile:
        for _ in range(3):
            assert_close(ha.fft.fft(x, axis=0), np.fft.fft(values, axis=0))
        assert_close(ha.fft.ifft(x, axis=0), np.fft.ifft(values, axis=0))
    assert [record.name for record in profile.launches if record.kind == "host"] == ["fft_table"]


def test_the_cache_takes_a_table_of_any_size():
    huge = ha.lowering.operands.as_node(ha.zeros(2 * fourier.KEPT_TABLE_BYTES, "int8"))
    fourier._table.cache["huge"] = huge
    assert fourier._table.cache.pop("huge") is huge
