"""A function whose graph is remembered gives what a first call would."""

import numpy as np
import pytest
from support import assert_close, assert_same, sample

import ha_ndarray as ha


def test_each_call_reads_its_own_operands_as_of_its_line(device):
    results = []
    for seed in range(3):
        a = sample((6, 5), seed=seed)
        x = ha.asarray(a)
        for view in (np.s_[:], np.s_[1:4], np.s_[2:5], np.s_[::-1]):
            results += [(ha.roll(x[view], 2, 0), np.roll(a[view], 2, 0)), (x[view] @ x[0], a[view] @ a[0])]
            results.append((ha.pad(x[view] * 2, 1), np.pad(a[view] * 2, 1)))
        x[2] = 0
    for got, want in results:
        assert_close(got, want)


def test_equal_arguments_of_other_types_or_signs_are_told_apart():
    for value in (0, 0.0, -0.0, False, 1, True, 1.0):
        assert_same(ha.full(3, value), np.full(3, value))
    assert [bool(ha.signbit(ha.full(1, value))) for value in (np.nan, -np.nan)] == [False, True]


def test_results_are_separate_arrays():
    first, second = ha.zeros(4), ha.zeros(4)
    first[0] = 1
    assert_same(second, np.zeros(4))
    assert_same(ha.zeros(4), np.zeros(4))


def test_outputs_views_and_errors_come_at_every_call():
    x, out = ha.arange(4.0).reshape(2, 2).copy(), ha.zeros((2, 2))
    for step in range(3):
        assert ha.dot(x, x + step, out) is out
        assert_same(out, x.numpy() @ (x.numpy() + step))
        assert ha.shares_memory(ha.diag(x), x)
        with pytest.raises(ValueError, match="broadcast"):
            ha.isclose(x, ha.zeros(3))


def test_shared_memory_is_read_at_the_call():
    if not ha.default_device().target.host_memory:
        pytest.skip("only a CPU shares NumPy's memory")
    a = np.arange(5.0)
    x, results = ha.asarray(a, copy=False), []
    for _ in range(3):
        results += [(ha.roll(x, 1), np.roll(a, 1)), (ha.tile(x, 2), np.tile(a, 2))]
        a += 1
    for got, want in results:
        assert_same(got, want)


def test_the_default_device_is_followed(device):
    assert ha.arange(5).device is device


def test_rearranging_several_axes_runs_nothing(device):
    x = ha.ones((7, 9)).eval()
    with ha.profile() as profile:
        ha.pad(x, 2), ha.pad(x, 2, "reflect"), ha.roll(x, (1, 2), (0, 1)), ha.fft.fftshift(x)
    assert not profile.launches
