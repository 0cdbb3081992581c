"""NumPy's everyday functions and methods. Each line runs under both imports."""

import numpy as np
import pytest
from support import assert_close, launches, sample

import ha_ndarray as ha

INPUTS = {
    "m": sample((4, 6)),
    "v": sample(6, seed=1),
    "t": np.sort(sample(6, seed=2)),
    "i": np.array([2, 0, 1, 1, 0, 2]),
    "special": np.array([np.nan, np.inf, -np.inf, 0, 1.5, -2.5]),
}

RESULTS = """
np.array([v, v + 1]), np.array([[v[0], 1], (2, v[1])]), np.fromiter(range(3), float), np.frombuffer(v.tobytes())
np.geomspace(-1, -50, 6)
np.select([v > 1, v < 0], [v, -v], 7), np.choose(i, [v, t, 0.5])
np.piecewise(v, [v < 0], [lambda x: -x, 3]), np.compress([0, 1, 1], m, 1)
np.nan_to_num(special), np.nan_to_num(special, nan=1, neginf=2), np.isposinf(special), np.isneginf(special)
np.fix(special), np.isreal(v), np.iscomplex(v), np.sinc(special[3:])
np.delete(m, -2, 1), np.delete(v, [0, 3]), np.delete(v, v > 0), np.resize(v, (3, 5))
np.insert(m, 1, v, 0), np.insert(m, -1, [1, 2, 3, 4], 1), np.insert(v, [4, 0, 4], [1, 2, 3])
np.trim_zeros(i - 2), np.trim_zeros(i - 2, "f"), np.trim_zeros(0 * i)
np.block([[m, m], [v, v]]), np.r_[v, 0, 1:4], np.r_[0:1:3j], np.c_[v, t], np.r_["0,2", v, t], np.c_[m, m[:, 0]]
m[np.ix_([0, 2], v > 0)], np.tril_indices(3, -1), np.triu_indices_from(m, 1), np.diag_indices(3)
np.unravel_index(i + 3, (2, 3)), np.unravel_index(m.argmax(), m.shape, "F"), np.ravel_multi_index((i, i), (3, 4))
np.gradient(m), np.gradient(m, t, axis=1, edge_order=2), np.gradient(v, 0.5, edge_order=2)
np.trapezoid(m, t), np.ediff1d(m, [1, 2], 0), np.unwrap(m)
np.interp(special, t, v), np.interp(t, t, special), np.interp(v, t, v), np.interp(v, t[1:3], v[1:3], 1, 2)
[np.convolve(a, b, mode) for a, b in ((v, t[:4]), (t[:4], v)) for mode in ("full", "same", "valid")]
[np.correlate(a, b, mode) for a, b in ((v, t[:4]), (t[:4], v)) for mode in ("full", "same", "valid")]
[window(n) for window in (np.hanning, np.hamming, np.blackman, np.bartlett) for n in (0, 6)], np.kaiser(6, 2)
np.cov(m, m[::-1], ddof=0), np.cov(m.T, rowvar=False, fweights=i), np.corrcoef(m)
np.polyval([1, 2, 3], v), np.polyfit(t, m.T, 2, w=v, cov=True), np.poly1d(t[:3])(v)
np.polyder(v, 2), np.polyint(v, 2, 1), np.polyadd(v, t[:2]), np.roots([0, 1, -3, 2, 0])
np.kron(m, v), np.vander(v, 3), np.diagflat(m[:1]), [np.rot90(m, k) for k in range(-1, 3)], np.rollaxis(m, 0, 2)
np.histogram2d(v, t, (2, 3), density=True)
np.fromfunction(lambda y, x: y - x, (2, 3)), np.apply_along_axis(lambda x: x[:2], 0, m), np.vectorize(max)(v, 0)
np.apply_over_axes(np.sum, m, [0, 1]), np.eye(N=2, M=3), np.tile(A=v, reps=2), np.sum(a=v)
m.T.flat[3:9], m.flat[7], list(m[:2, :2].flat), v[2] in m, m[1, 1] in m, m.T.tobytes("A"), {i[2]: 5}[1]
m.T.flags.f_contiguous, m[:, 1:].flags["C"], m[1:].base is m, m.base, np.broadcast_to(v, m.shape).flags.writeable
np.shares_memory(m[::2], m[1::2]), np.may_share_memory(m[::2], m[1::2]), np.shares_memory(m, m.copy())
np.isscalar(v[0]), np.isscalar(np.zeros(())), np.iterable(v[0]), np.array_equiv(m, v), np.array_equiv(m, m.T)
m.view(np.int64)[:, 1], m.view("u8").view(float), (v > 0).view(np.uint8), (i // 2).astype("i1").view(bool), m.view()
v[np.zeros(0, bool)], m[np.zeros((4, 0), bool)], m[:, np.zeros(0, bool)], np.linalg.tensordot(m, v, axes=1)
np.array_str(v, precision=2), np.array2string(m, separator=";"), v[v.argpartition(2)[2]]
"""

WRITES = """
np.copyto(m, v, where=m > 0); np.copyto(t, 1); np.copyto(v, m[:1])
np.putmask(m, m > 0, [1, 2, 3, 4, 5]); np.place(v, v < 0, [7, 8])
np.put(m, [0, -1, 5], [1, 2]); v.put([7, 9], 0, mode="wrap"); m.T.flat[1::5] = t; t.flat = [1, 2]
np.fill_diagonal(m, [1, 2]); np.fill_diagonal(m.reshape(8, 3), 9, wrap=True); np.fill_diagonal(m[:, 1:].T, 0)
m[1:].view(np.uint64)[::2] ^= 1 << 63; v.view(int)[[1, 2]] = 0; t.view()[0] = 1
np.nan_to_num(special, copy=False); v.partition(range(6)); m[np.zeros(0, bool)] = 1
"""

ERRORS = """
np.choose(i, [v, t])
np.copyto(i, v)
np.delete(v, 6)
np.insert(v, 7, 0)
np.put(v, [6], 0)
np.unravel_index(6, (2, 3))
np.ravel_multi_index((i, i), (2, 3))
np.gradient(v[:1])
np.convolve(v, [])
np.block([[v], v])
np.array([v, v[1:]])
np.geomspace(0, 1)
hash(v)
"""


def lines(text):
    return pytest.mark.parametrize("line", text.strip().splitlines(), ids=lambda line: line[:30])


def scope(library):
    return {"np": library, **{name: library.array(values) for name, values in INPUTS.items()}}


def leaves(value):
    return [leaf for each in value for leaf in leaves(each)] if isinstance(value, list | tuple) else [value]


def assert_matches(ours, theirs):
    ha.eval(*[each for each in leaves(ours) if isinstance(each, ha.Array)])  # together they take fewer programs
    for got, want in zip(leaves(ours), leaves(theirs), strict=True):
        if isinstance(want, np.ndarray | np.generic):
            assert_close(got, want, epsilons=64)
        else:
            assert got == want


@lines(RESULTS)
def test_results(line):
    assert_matches(eval(line, scope(ha)), eval(line, scope(np)))


@lines(WRITES)
def test_writes(line):
    ours, theirs = scope(ha), scope(np)
    exec(line, ours)
    exec(line, theirs)
    assert_matches([ours[name] for name in INPUTS], [theirs[name] for name in INPUTS])


@lines(ERRORS)
def test_errors(line):
    with pytest.raises((IndexError, TypeError, ValueError)) as expected:
        eval(line, scope(np))
    with pytest.raises(expected.type):
        eval(line, scope(ha))


def test_compositions_fuse():
    v = ha.asarray(INPUTS["v"])
    result = ha.polyval([1, 2, 3], ha.nan_to_num(v)) * ha.hanning(6)
    assert launches(result) == 1


def test_floating_point_errors_cannot_be_raised():
    with ha.errstate(divide="ignore"):
        assert ha.geterr()["divide"] == "ignore"
    for setter in (ha.errstate, ha.seterr):
        with pytest.raises(ValueError, match="not supported"):
            setter(all="raise")
