"""`ha.fft` against NumPy."""

import numpy as np
import pytest
from support import assert_close, assert_same, sample

import ha_ndarray as ha


def check(name, values, *arguments, **options):
    got = getattr(ha.fft, name)(ha.asarray(values), *arguments, **options)
    assert_close(got, getattr(np.fft, name)(values, *arguments, **options))


@pytest.mark.parametrize("length", [1, 17, 80, 91, 256])
def test_any_length(device, length):
    values = sample((3, length), "complex128")
    check("fft", values)
    check("ifft", values.T, axis=0)


@pytest.mark.parametrize("length", [65536, 2039])
def test_single_precision_errs_by_a_few_roundings(device, length):
    values = sample(length, "complex64")
    got, exact = ha.fft.fft(values), np.fft.fft(values.astype(complex))
    assert got.dtype == np.complex64
    assert np.linalg.norm(got.numpy() - exact) < 3 * np.finfo("float32").eps * np.linalg.norm(exact)


@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
@pytest.mark.parametrize("n", [None, 27, 729])
def test_padding_cutting_and_norms(device, n, norm):
    signal, spectrum = sample((2, 9, 5)), sample((2, 9, 5), "complex128")
    for name in ("fft", "ifft", "rfft", "ihfft"):
        check(name, signal, n, 1, norm)
    for name in ("fft", "ifft", "irfft", "hfft"):
        check(name, spectrum, n, 1, norm)


@pytest.mark.parametrize("length", [3, 53, 54, 60])
def test_a_real_signal_of_even_length(device, length):
    check("rfft", sample((length, 2)), 54, 0, "ortho")


def test_real_signals_of_prime_length(device):
    check("rfft", sample((2, 19)))
    check("irfft", sample((2, 10), "complex128"), 19)


@pytest.mark.parametrize("options", [{}, {"axes": (2, 0)}, {"s": (27, -1), "axes": (0, 1)}])
def test_several_axes(device, options):
    for suffix in "2n":
        check(f"rfft{suffix}", sample((9, 9, 9)), **options)
        for name in ("fft", "ifft", "irfft"):
            check(name + suffix, sample((9, 9, 9), "complex128"), **options)


def test_a_batch_large_enough_for_threads():
    check("fft2", sample((300, 250), "complex128"))


def test_views_and_out(device):
    values = sample((8, 9), "complex128")
    x = ha.asarray(values)
    for key in (np.s_[3], np.s_[::-2, ::3], np.s_[2:]):
        assert_close(ha.fft.fft(x[key]), np.fft.fft(values[key]))
    assert ha.fft.fft(x, out=x) is x
    assert_close(x, np.fft.fft(values))


def test_it_is_lazy_and_keeps_its_operand(device):
    x = ha.asarray(values := sample(9, "complex128"))
    with ha.profile() as profile:
        spectrum = ha.fft.fft(x)
    assert not [record for record in profile.launches if record.kind != "transfer" and record.name != "fft_table"]
    x[3] = 0
    assert_close(spectrum, np.fft.fft(values))


def test_lengths_share_programs(device):
    ha.fft.fft(sample(9, "complex128")).eval()
    before = ha.cache_info().misses
    ha.fft.ifft(sample((4, 3**7), "complex128")).eval()
    assert ha.cache_info().misses == before


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "float32", "complex64"])
def test_result_dtypes(dtype):
    for name in ("fft", "irfft", "hfft", *("rfft", "ihfft") * (dtype != "complex64")):
        assert getattr(ha.fft, name)(ha.ones(6, dtype)).dtype == getattr(np.fft, name)(np.ones(6, dtype)).dtype


def test_single_precision_needs_no_double(device_without_float64):
    check("fft", sample(16, "complex64"))
    assert_close(ha.fft.rfftfreq(6, dtype="float32"), np.fft.rfftfreq(6).astype("float32"))


def test_empty(device):
    check("fft", np.zeros((0, 4)))
    check("rfft", np.zeros((3, 0)), 4)


def test_frequencies_and_shifts():
    for n in (1, 6, 7):
        assert_same(ha.fft.fftfreq(n, 0.3), np.fft.fftfreq(n, 0.3))
        assert_same(ha.fft.rfftfreq(n, d=0.3), np.fft.rfftfreq(n, 0.3))
    for axes in (None, 1, (0, -1)):
        check("fftshift", sample((4, 5)), axes)
        check("ifftshift", sample((4, 5)), axes)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda xp: xp.fft.fft(xp.ones(4), 0)),
        (ValueError, lambda xp: xp.fft.fft(xp.ones(0))),
        (ValueError, lambda xp: xp.fft.irfft(xp.ones(1))),
        (ValueError, lambda xp: xp.fft.fft(xp.ones(4), norm="none")),
        (ValueError, lambda xp: xp.fft.fft(xp.ones(4), out=xp.ones(5, complex))),
        (ValueError, lambda xp: xp.fft.fftn(xp.ones((4, 4)), (2,), (0, 1))),
        (ValueError, lambda xp: xp.fft.fftfreq(4.0)),
        (IndexError, lambda xp: xp.fft.fft(xp.ones(4), axis=1)),
        (IndexError, lambda xp: xp.fft.fft(xp.ones(()))),
        (IndexError, lambda xp: xp.fft.fft2(xp.ones(4))),
        (TypeError, lambda xp: xp.fft.fft(xp.ones(4), 2.0)),
        (TypeError, lambda xp: xp.fft.rfft(xp.ones(4, complex))),
        (TypeError, lambda xp: xp.fft.fft(xp.ones(4), out=xp.ones(4))),
    ],
)
def test_errors(error, call):
    for xp in (np, ha):
        with pytest.raises(error):
            call(xp)


def test_frequencies_from_numpys_scalars_need_no_float64(device_without_float64):
    assert ha.fft.rfftfreq(np.int64(4), np.float64(0.5), dtype="float32").tolist() == [0, 0.5, 1]
