"""What NumPy, matplotlib and other libraries do with our arrays."""

import ctypes

import numpy as np
import pytest
from conftest import gpu_shaped_device
from matplotlib.figure import Figure
from support import assert_close, assert_same, sample

import ha_ndarray as ha

VALUES = sample((4, 4))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.sum(x, axis=0),
        lambda x: np.concatenate([VALUES, x]),
        lambda x: np.linalg.norm(x),
        lambda x: np.fft.fftshift(x),
        lambda x: np.lib.stride_tricks.sliding_window_view(x, 2, axis=0),
        lambda x: np.ones(3, like=x),
    ],
)
def test_numpy_functions_give_our_arrays(call):
    assert_close(call(ha.asarray(VALUES)), call(VALUES))


def test_numpy_functions_stay_lazy():
    x = ha.asarray(VALUES)
    with ha.profile() as profile:
        np.mean(np.where(x > 0, x, 0), axis=1)
        assert (np.shape(x), np.ndim(x), np.size(x, 0), np.iscomplexobj(x)) == ((4, 4), 2, 4, False)
        assert np.result_type(x, 1j) == np.complex128
    assert not profile.launches


@pytest.mark.parametrize("call", [np.busday_count, lambda x, _: np.where(x, x, np.ma.array(VALUES))])
def test_what_we_lack_is_refused(call):
    x = ha.asarray(VALUES)
    with pytest.raises(TypeError, match="no implementation found"):
        call(x, x)


def test_assertions():
    x = ha.asarray(VALUES)
    for testing in (np.testing, ha.testing):
        for name in ("assert_allclose", "assert_array_equal", "assert_array_almost_equal", "assert_equal"):
            getattr(testing, name)(x, VALUES)
            with pytest.raises(AssertionError):
                getattr(testing, name)(x, VALUES + 1)
    ha.testing.assert_equal({"x": [x]}, {"x": [x]})
    assert np.array_equal(x, VALUES) is True


def test_files(tmp_path):
    x = ha.asarray(VALUES)
    np.save(tmp_path / "x.npy", x)
    assert_same(ha.load(tmp_path / "x.npy"), VALUES)
    ha.savetxt(tmp_path / "x.txt", x, delimiter=",")
    assert_same(ha.loadtxt(tmp_path / "x.txt", delimiter=","), VALUES)
    for save in (np.savez, ha.savez_compressed):
        save(tmp_path / "x.npz", x, row=x[0])
        with ha.load(tmp_path / "x.npz") as archive:
            assert sorted(archive) == ["arr_0", "row"]
            assert_same(archive["row"], VALUES[0])
    with pytest.raises(ValueError, match="mmap_mode"):
        ha.load(tmp_path / "x.npy", "r+")


def test_matplotlib(tmp_path):
    x, axes = ha.asarray(VALUES), Figure().subplots()
    (line,) = axes.plot(x[0], x[1])
    np.testing.assert_array_equal(line.get_xydata(), VALUES[:2].T)
    np.testing.assert_array_equal(axes.imshow(x).get_array(), VALUES)
    np.testing.assert_array_equal(axes.hist(x.ravel())[0], np.histogram(VALUES)[0])
    np.testing.assert_array_equal(axes.scatter(x[0], x[1], c=x[2], s=abs(x[3])).get_offsets(), VALUES[:2].T)
    axes.figure.savefig(tmp_path / "figure.png")


def test_namespace():
    x = ha.asarray(VALUES)
    assert isinstance(x, ha.ndarray)
    assert x.__array_namespace__() is x.__array_namespace__(api_version=ha.__array_api_version__) is ha
    with pytest.raises(ValueError, match="not supported"):
        x.__array_namespace__(api_version="1999.12")
    info = ha.__array_namespace_info__()
    assert info.default_device() is x.device
    assert info.dtypes() == np.__array_namespace_info__().dtypes()


def test_inspection_knows_a_device_without_float64(device_without_float64):
    assert list(ha.__array_namespace_info__().dtypes(kind="real floating")) == ["float32"]


@pytest.mark.parametrize("copy", [None, True, False])
def test_a_dlpack_capsule_says_whether_it_is_a_copy(copy):
    x = ha.asarray(VALUES)
    if copy is False and not x.device.target.host_memory:
        pytest.skip("needs a device that shares NumPy's memory")
    capsule = x.__dlpack__(max_version=(1, 0), copy=copy)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    assert ctypes.c_uint64.from_address(address + 24).value == (0 if copy is False else 2)
    assert '"dltensor"' in repr(x.__dlpack__(copy=copy))


def test_dlpack_copies_unless_asked_to_share():
    x = ha.asarray(VALUES)
    for options in ({}, {"device": "cpu"}):
        exported = np.from_dlpack(x, **options)
        np.testing.assert_array_equal(exported, VALUES)
        exported[...] = 0
    with pytest.raises(BufferError):
        np.from_dlpack(ha.broadcast_to(x, (2, 4, 4)), copy=False)
    source = VALUES.copy()
    imported = ha.from_dlpack(source)
    source[...] = 0
    assert_same(imported, VALUES)
    if x.device.target.host_memory:
        ha.from_dlpack(source, copy=False)[0] = 1
        assert source.sum() == 4
        before, column = x + 0, np.from_dlpack(x[:, 1], copy=False)
        column[0], x[1] = 5, 6
        assert (x[0, 1], column[1]) == (5, 6)
        assert_same(before, VALUES)


def test_missing_names_are_explained():
    with pytest.raises(AttributeError, match=r"does not implement numpy\.datetime64"):
        ha.datetime64  # noqa: B018
    with pytest.raises(AttributeError, match=r"does not implement numpy\.random\.zipf"):
        ha.random.zipf  # noqa: B018
    assert not hasattr(ha, "no_such_name")


def test_like_chooses_the_device():
    x = ha.asarray(VALUES, device=gpu_shaped_device())
    assert np.asarray(VALUES, like=x).device is x.device
