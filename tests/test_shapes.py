import numpy as np
import pytest
from support import DTYPES, assert_close, assert_same, launches, sample

import ha_ndarray as ha

CUBE, MATRIX, VECTOR = sample((3, 4, 5)), sample((4, 5), seed=1), sample(5, seed=2)


def agree(expression, compare=assert_same):
    def run(xp):
        return eval(
            f"({expression},)", {"xp": xp, "c": xp.asarray(CUBE), "m": xp.asarray(MATRIX), "v": xp.asarray(VECTOR)}
        )

    got, want = run(ha), run(np)
    if not isinstance(want[0], np.ndarray):
        (got,), (want,) = got, want
    for each, expected in zip(got, want, strict=True):
        compare(each, expected)


@pytest.mark.parametrize(
    "expression",
    [
        "xp.concatenate([m, m[::-1] * 2, m[:0]])",
        "xp.concat([m.T, v[:, None]], axis=-1)",
        "xp.concatenate([m, v, [1, 2]], axis=None)",
        "xp.concatenate([v, v], dtype='float32')",
        "xp.stack([m, -m, m], axis=2)",
        "xp.stack([v[0], v[1]])",
        "xp.hstack([v, 3, v]), xp.hstack([m, m]), xp.vstack([v, m]), xp.dstack([v, v]), xp.column_stack([v, m.T])",
        "*xp.atleast_1d(1.0, v), xp.atleast_2d(v)",
        "xp.atleast_3d(2.0, v, m, c)",
        "xp.append(m, v)",
        "xp.split(c, 2, axis=1) + xp.array_split(v, 3) + xp.hsplit(m, [1, 4, 9]) + xp.vsplit(m, 4) + xp.dsplit(c, [2])",
        "xp.unstack(c, axis=1)",
        "xp.roll(m, 7), xp.roll(c.T, (1, -2), (0, 2)), xp.roll(c, 1, (1, 1)), xp.roll(m[:0], 1, 0)",
        "xp.tile(v, 3), xp.tile(m, (2, 1, 3)), xp.tile(c, 2), xp.tile(v, 0)",
        "xp.repeat(m, 3), xp.repeat(c, 2, axis=1), m.repeat(0, axis=0)",
        "xp.repeat(m, [2, 0, 1, 3], axis=0), xp.repeat(v, (v > 0) * 2), xp.repeat(v, [2])",
        "xp.tril(c), xp.triu(m, 2), xp.tril(m.T, -1), xp.triu(v), xp.tri(3, 5, 1)",
        "xp.diag(v), xp.diag(v, 2), xp.diag(v, -1), xp.diag(m, 1)",
        "xp.outer(m, v)",
        "xp.meshgrid(v, m[0, :3], m[:, 0]) + xp.meshgrid(v, v[:2], indexing='ij', sparse=True)",
        "xp.mgrid[0:3, -1:1:0.3], xp.mgrid[-1:1:7j], xp.mgrid[2:9:2], xp.mgrid[:2, :3], *xp.ogrid[0:1:4j, :3]",
        "xp.indices((2, 3))",
        "xp.lib.stride_tricks.sliding_window_view(c, (2, 3), axis=(1, 2))",
        "xp.pad(m, 2), xp.pad(c, ((1, 0), (0, 0), (2, 3)), constant_values=((1, 2), (3, 4), (5, 6))), xp.pad(v[:0], 2)",
    ],
)
def test_agrees_with_numpy(expression):
    agree(expression)


@pytest.mark.parametrize(
    "options",
    [
        *(f"'{mode}'" for mode in ("edge", "wrap", "reflect", "symmetric", "maximum", "median", "linear_ramp")),
        "'mean', stat_length=(2, 3)",
        "'reflect', reflect_type='odd'",
        "'symmetric', reflect_type='odd'",
    ],
)
def test_pad_modes(options):
    agree(f"xp.pad(m, ((2, 9), (11, 1)), {options})", lambda got, want: assert_close(got, want, 32))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(device, dtype):
    a = sample((21, 37), dtype)
    x = ha.asarray(a)
    assert_same(ha.concatenate([ha.roll(x, 5, 1), x], axis=1), np.concatenate([np.roll(a, 5, 1), a], axis=1))


@pytest.mark.parametrize(
    "expression",
    [
        "xp.concatenate([])",
        "xp.concatenate([m, v])",
        "xp.concatenate([m, m.T])",
        "xp.concatenate([v, v], dtype=int)",
        "xp.concatenate([v, v], axis=1)",
        "xp.stack([m, v])",
        "xp.split(v, 2)",
        "xp.repeat(v, -1)",
        "xp.repeat(v, [1, 2])",
        "xp.repeat(v, [1, -2, 1, 1, 1])",
        "xp.repeat(v, v)",
        "xp.pad(v, -1)",
        "xp.pad(v, 1.5)",
        "xp.pad(v, 1, 'edge', constant_values=1)",
        "xp.diag(c)",
        "xp.lib.stride_tricks.sliding_window_view(v, 6)",
    ],
)
def test_errors_are_numpys(expression):
    with pytest.raises((ValueError, TypeError)) as expected:
        eval(expression, {"xp": np, "c": CUBE, "m": MATRIX, "v": VECTOR})
    with pytest.raises(expected.type):
        eval(expression, {"xp": ha, "c": ha.asarray(CUBE), "m": ha.asarray(MATRIX), "v": ha.asarray(VECTOR)})


def test_rolls_and_tiles_fuse():
    x = ha.asarray(MATRIX)
    assert launches(ha.roll(x, 1, 0) + ha.roll(x, -1, 1) - 2 * x) == 1
    assert launches(ha.tile(x, (2, 3)) * 2, ha.tile(x + 1, (2, 3))) == 1
    assert launches(ha.repeat(ha.repeat(x, 2, 0), 3, 1) + 1) == 1


def test_results_are_copies_and_splits_are_views():
    x = ha.asarray(VECTOR)
    for copy in (ha.concatenate([x]), ha.roll(x, 0), ha.tile(x, 1), ha.pad(x, 0), ha.meshgrid(x)[0]):
        copy[1] = 99
    assert_same(x, VECTOR)
    part = x * 2
    joined = ha.concatenate([part, x])
    joined[:3] = 0
    assert_same(part, VECTOR * 2)
    ha.split(x, [2])[1][0] = 7
    assert float(x[2]) == 7
