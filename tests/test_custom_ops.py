"""The user's own elementwise ops. Those that could end the process, or never end, run in one of their own."""

import numpy as np
import pytest
from conftest import without_tape
from processes import on_x86_pocl, python
from support import assert_close, assert_same, launches, sample

import ha_ndarray as ha

SMOOTHSTEP = "T t = clamp((x - low) / (high - low), (T)0, (T)1);\nreturn t * t * (3 - 2 * t);"


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@without_tape
def test_a_custom_op_fuses_and_is_memoized(device, dtype):
    a = sample((7, 9), dtype)
    x, misses = ha.asarray(a), []
    for high in (2, 3.5):
        result = ha.custom_op("x, low, high", SMOOTHSTEP, name="smoothstep")(x.T * 2, x[0, :7] - 20, high) + 1
        assert launches(result) == 1
        t = np.clip((a.T * 2 - (a[0, :7] - 20)) / (high - (a[0, :7] - 20)), 0, 1)
        assert_close(result, t * t * (3 - 2 * t) + 1)
        misses.append(ha.cache_info().misses)
    assert misses[0] == misses[1]


@pytest.mark.parametrize(("code", "dtype"), [("x * 0.5f", "int32"), ("x << 8 // a comment", "uint8"), ("x", "float16")])
def test_a_boolean_custom_op_tests_the_unconverted_value(device, code, dtype):
    assert_same(~ha.custom_op("x", code, dtype=bool)(np.array([0, 1, 2], dtype)), [True, False, False])


def test_custom_ops_of_one_name_and_other_dtypes():
    bits, odd = ha.custom_op("n", "popcount(n)", dtype="uint8"), ha.custom_op("n", "n & 1", dtype=bool)
    a = np.arange(20, dtype="int32")
    assert_same(ha.where(odd(a), bits(a), 0), np.where(a & 1, np.bitwise_count(a), 0))
    with pytest.raises(TypeError, match="1 operands"):
        bits(a, a)
    with pytest.raises(TypeError, match="complex128"):
        bits(a * 1j)
    with pytest.raises(ValueError, match="identifiers"):
        ha.custom_op("x y", "x")


def test_a_compile_error_shows_the_users_line():
    broken = ha.custom_op("x", "T y = x + 1;\nreturn y * missing;", name="broken")
    with pytest.raises(ValueError, match=r"> 2 \| return y \* missing;(.|\n)*undeclared"):
        broken(ha.ones(3))


def test_a_compile_error_in_a_division_shows_the_users_line():
    for code in ("T y = x;\nreturn y / missing;", "T y = x;\nreturn y / (x;", "T y = x;\nreturn y /;"):
        with pytest.raises(ValueError, match=r"> 2 \| return y /"):
            ha.custom_op("x", code)(ha.ones(3))


ONLY_REAL_ELEMENTS = """
import dataclasses, numpy as np, ha_ndarray as ha
real = ha.default_device()
ha.set_default_device(real.with_target(dataclasses.replace(real.target, **TRAITS)))
# It ends only for the powers of two.
log2 = ha.custom_op("a", "volatile T left = a; T steps = 0; for (; left != 1; steps++) left /= 2; return steps;")
for shape in [(1, 1), (1, 5), (3, 2), (7, 64), (37, 128), (2, 32768), (3, 17), (2051, 8)]:
    values = 2.0 ** (np.arange(shape[0] * shape[1]).reshape(shape) % 5)
    x, ones = ha.asarray(values), ha.asarray(np.ones(shape))
    programs = [
        lambda f, x, ones: f(x),
        lambda f, x, ones: f(x.T[::-1]) + 1,
        lambda f, x, ones: f(x).sum(),
        lambda f, x, ones: f(x).max(axis=0),
        lambda f, x, ones: f(x.max(axis=1)),
        lambda f, x, ones: f(x.min(axis=0)),
        lambda f, x, ones: f(x * x.max(axis=1, keepdims=True)) - f(x.max(axis=1, keepdims=True)),
        lambda f, x, ones: f(x[:, np.array([0, -1, 0])]),
        lambda f, x, ones: f(ones[:, :4] @ ones[:, :4].T[:, :23]),
    ]
    for program in programs:
        np.testing.assert_array_equal(program(log2, x, ones).numpy(), program(np.log2, values, np.ones(shape)))
"""


@pytest.mark.exhaustive
def test_a_custom_op_meets_only_real_elements(device):
    python("-c", f"TRAITS = {vars(device.target)}" + ONLY_REAL_ELEMENTS)


def test_the_remainder_of_a_short_array():
    assert_same(ha.custom_op("a, b", "a % b")(ha.arange(5), ha.asarray([3] * 5)), np.arange(5) % 3)


@on_x86_pocl
def test_divisions_that_trap_give_numpys_results():
    """With a handler of the user's in the place of PoCL's, on the calling thread and on the workers."""
    script = """
import faulthandler, numpy as np, ha_ndarray as ha
ha.devices()
faulthandler.enable()
for dtype in ("int32", "int64", "uint32"):
    least = np.iinfo(dtype).min
    for repeats in (1, 200_000):
        a = np.tile(np.array([7, least, 0, 8, least], dtype), repeats)
        b = np.tile(np.array([0, -1, 0, 2, 0]).astype(dtype), repeats)
        want = a // b + a % b
        for code in ["a / b + a % b", "T c = a; a /= b; c %= b; return a + c + c / 0;"]:
            np.testing.assert_array_equal(ha.custom_op("a, b", code)(a, b).numpy(), want)
print(ha.custom_op("a", "((int2)(a, 1) / (int2)(0, a)).y + (int)a % (int)a")(ha.asarray([0.0, 1])).tolist())
"""
    assert python("-W", "ignore", "-c", script) == "[0.0, 1.0]"


@on_x86_pocl
def test_a_division_that_cannot_be_guarded_ends_no_process_on_any_thread():
    script = """
import ha_ndarray as ha
from concurrent.futures import ThreadPoolExecutor
def second(code):
    return ha.custom_op("a, b", code)(ha.asarray([7, 7]), ha.asarray([0, 4])).tolist()[1]
codes = ["#define MOD(x, y) ((x) % (y))\\nreturn MOD(a, b);", "T i = 0, t[1] = {a}; t[i++] /= b; return t[0];"]
print(list(ThreadPoolExecutor(1).map(second, codes)))
"""
    assert python("-c", script) == "[3, 1]"


@pytest.mark.parametrize(
    ("code", "want"),
    [
        ("a / b / 2 * b % 7 - -a / b", lambda a, b: a // b // 2 * b % 7 + a // b),
        ("a * 3 / b + (a + 1) % (b + 1) << 1", lambda a, b: a * 3 // b + (a + 1) % (b + 1) << 1),
        ("(a) - a / b & a % b | 1", lambda a, b: a - a // b & a % b | 1),
        ("(T)((uchar)-a / (float)b * 4) + (T)(a / 0.5f)", lambda a, b: (256 - a) * 4 // b + 2 * a),
        ("a / (a / (a / b + 1) + 1) /* a / 0 */ // a % 0", lambda a, b: a // (a // (a // b + 1) + 1)),
        ("a > 50 ? a / max(b, (T)2) : 100 / b", lambda a, b: np.where(a > 50, a // np.maximum(b, 2), 100 // b)),
        (
            "if (b > 1) a /= b + 1; else a %= b ? 7 : 9; return(a)/b;",
            lambda a, b: np.where(b > 1, a // (b + 1), a % 7) // b,
        ),
        (
            "T t[2] = {a, b}, *q = t, i = 0; t[i] /= t[1]; return *q++ / t[++i] + i++ / b;",
            lambda a, b: a // b // b + 1 // b,
        ),
        ("T t[2] = {a, b}, i = 0; t[i++] /= b; return t[0] + i;", lambda a, b: a // b + 1),
        ("typedef int whole; long2 v = (long2)(a, b); v.x /= v.y; return v.x / (whole)v.y;", lambda a, b: a // b // b),
        ("enum {N = 6, M = 3}; T t[N / M] = {a}; return t[0] * (sizeof(t) / sizeof(T));", lambda a, b: 2 * a),
        ("#define M (3)\nconst int K = 1; T t[6 / M / K] = {a, b}; return t[0] / t[1];", lambda a, b: a // b),
        ("#define SQUARE(x) (x) * (x)\nreturn a / SQUARE(b);", lambda a, b: a // b * b),
        ("typedef uchar byte; return (byte)-a / b;", lambda a, b: (256 - a) // b),
        ("T i = 0, t[2] = {a, b}; t[i += 1] /= b; return t[1] + 9 * i + (T){8} / b;", lambda a, b: 10 + 8 // b),
        ("T i = 0, t[2] = {a, b}, ha_x = 3; t[i += 1] /= b; return t[1] + 9 * i + a / ha_x;", lambda a, b: 10 + a // 3),
        ("enum {N = 6, M = 3}; switch (b) { case N / M: return 1; } return 0;", lambda a, b: (b == 2) * 1),
        (
            "#define HALF(x) x / 2\nT s = 0; for (; a; a /= b + 1) s++; return HALF(s) + '/';",
            lambda a, b: np.array([len(np.base_repr(x, y + 1)) for x, y in zip(a, b, strict=True)]) // 2 + 47,
        ),
    ],
)
def test_guarded_divisions_mean_what_they_say(code, want):
    a, b = np.arange(1, 100, 7), 2 ** (np.arange(15) % 4)
    assert_same(ha.custom_op("a, b", code)(a, b), want(a, b))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_custom_op_divides_floats_exactly(dtype):
    a, b = sample(8, dtype), np.array([0, -0.0, -1, -0.5, 3, np.inf, np.nan, 1e-30], dtype)
    assert_same(ha.custom_op("a, b", "a / b")(a, b), a / b)
