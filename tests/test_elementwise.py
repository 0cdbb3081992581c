"""Every elementwise function on every dtype, against NumPy."""

import itertools
import re

import numpy as np
import pytest
from elementwise_support import NAMES, all_pairs, as_tuple, check, operands, reference, scattered, special_values
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DTYPES, assert_same

import ha_ndarray as ha

FLOATS = ["float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
INTEGERS = [dtype for dtype in DTYPES if "int" in dtype]
# Each of these exponents has a program of its own.
SIMPLE_EXPONENTS = [2, 0.5, -1, 1, 3, 4]
# With their operands exchanged, these are themselves or another function. Leaving them out saves builds.
MIRRORED = {
    *("add", "multiply", "hypot", "gcd", "lcm", "maximum", "minimum", "fmax", "fmin", "logaddexp", "logaddexp2"),
    *("equal", "not_equal", "greater", "greater_equal", "bitwise_and", "bitwise_or", "bitwise_xor"),
    *("logical_and", "logical_or", "logical_xor"),
}
few_examples = settings(max_examples=5)


def result_dtypes(function, *arguments):
    try:
        return [result.dtype for result in as_tuple(function(*arguments))]
    except TypeError:
        return TypeError


def rule_of(name):
    """SciPy's error functions have other loops than NumPy's real functions, whose rule ours follow."""
    return np.cbrt if name in ("erf", "erfc") else reference(name)


def native_names(dtype, arity):
    """The functions that compute in `dtype`. The others cast to a dtype that has its own test."""
    dtype = np.dtype(dtype)
    loops = {name: [loop[:arity] for loop in rule_of(name).types] for name in NAMES if rule_of(name).nin == arity}
    names = [name for name in loops if dtype.char * arity in loops[name]]
    return [name for name in names if result_dtypes(rule_of(name), *[np.ones(1, dtype)] * arity) is not TypeError]


def binary_calls(dtype, a, b):
    exponent = b & np.iinfo(dtype).max if np.dtype(dtype).kind == "i" else b
    return [(name, a, exponent if name == "power" else b) for name in native_names(dtype, 2)]


def all_calls(dtype, a, b):
    calls = [(name, a) for name in native_names(dtype, 1)] + binary_calls(dtype, a, b)
    if np.dtype(dtype).kind == "f":
        calls.append(("ldexp", a, scattered("int16", len(a), 0).astype("int32")))
    return calls


@pytest.mark.parametrize("name", NAMES)
def test_result_dtypes_and_refusals_are_numpys(name):
    arrays = [(x, ha.asarray(x)) for x in (np.ones(2, dtype) for dtype in DTYPES)]
    for pairs in itertools.product(arrays, repeat=rule_of(name).nin):
        host, lazy = zip(*pairs, strict=True)
        assert result_dtypes(getattr(ha, name), *lazy) == result_dtypes(rule_of(name), *host), host


@pytest.mark.parametrize("dtype", DTYPES)
def test_special_values(device, dtype):
    a, b = all_pairs(special_values(dtype))
    # At least a few vectors, so that the programs are those of the next test.
    check(all_calls(dtype, *(np.resize(x, max(len(x), 511)) for x in (a, b))))


@pytest.mark.parametrize("dtype", DTYPES)
@few_examples
@given(data=st.data())
def test_arrays_of_mixed_magnitudes(device, dtype, data):
    check(all_calls(dtype, data.draw(operands(dtype)), data.draw(operands(dtype))[::-1].copy()))


@pytest.mark.parametrize("dtype", DTYPES)
@few_examples
@given(data=st.data())
def test_a_scalar_on_either_side(dtype, data):
    array = data.draw(operands(dtype))
    choices = [x for x in (*special_values(dtype), *array[-20:]) if dtype == "bool" or x not in SIMPLE_EXPONENTS]
    for scalar in data.draw(st.lists(st.sampled_from(choices), min_size=2, max_size=4)):
        on_the_left = [call for call in binary_calls(dtype, scalar, array) if call[0] not in MIRRORED]
        check(binary_calls(dtype, array, scalar) + on_the_left)


def test_operands_of_other_dtypes_are_promoted():
    small, whole, wide, real = (scattered(dtype, 99, 0) for dtype in ("int8", "uint16", "uint64", "float32"))
    signed = scattered("int64", 99, 1)
    check([("exp", small), ("sqrt", whole), ("log", wide), ("divide", small, whole), ("floor_divide", wide, small)])
    check([("less", wide, signed), ("hypot", real, signed), ("ldexp", real, signed), ("float_power", real, small)])


@pytest.mark.parametrize("dtype", FLOATS)
def test_simple_exponents(dtype):
    x = scattered(dtype, 999, 0)
    check([("power", x[x > 0], exponent) for exponent in SIMPLE_EXPONENTS])


@pytest.mark.parametrize("dtype", FLOATS)
def test_representable_results_are_exact(dtype):
    counts = np.arange(1, 11, dtype=dtype)
    bases, exponents = (x.astype(dtype) for x in np.meshgrid(np.arange(-16, 17), np.arange(7)))
    bases, exponents = bases.ravel(), exponents.ravel()
    cases = [
        (ha.power(bases, exponents), (bases.astype(int) ** exponents.astype(int)).astype(dtype)),
        (ha.log10((10 ** np.arange(1, 11)).astype(dtype)), counts),
        (ha.log2(np.ldexp(np.ones(10, dtype), np.arange(1, 11))), counts),
        (ha.exp2(counts), (2 ** np.arange(1, 11)).astype(dtype)),
        (ha.cbrt(counts * counts * counts), counts),
        (ha.hypot(3 * counts, 4 * counts), 5 * counts),
        (ha.arctan2(counts, counts), np.full(10, np.pi / 4, dtype)),
    ]
    ha.eval(*[got for got, _ in cases])
    for got, want in cases:
        assert_same(got, want)


@pytest.mark.parametrize("dtype", FLOATS)
def test_limits_are_exact(dtype):
    limits = np.array([0, -0.0, np.inf, -np.inf], dtype)
    names = ["exp", "expm1", "cos", "cosh", "tanh", "arctan", "arccos", "erf", "erfc"]
    x = ha.asarray(limits)
    results = [getattr(ha, name)(x) for name in names]
    ha.eval(*results)
    for name, got in zip(names, results, strict=True):
        assert_same(got, reference(name)(limits.astype("float64")).astype(dtype))


@pytest.mark.parametrize("dtype", COMPLEXES)
def test_whole_complex_exponents_are_numpys_products(dtype):
    z = scattered(dtype, 1990, 0)
    exponents = np.tile(np.arange(-99, 100), 10).astype(dtype)
    assert_same(ha.power(z, exponents), np.power(z, exponents))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_quotients_beside_whole_numbers(dtype):
    """Where an estimate in floating point is most likely to be off by one."""
    divisor = scattered(dtype, 30_000, 0)
    multiple = scattered(dtype, 30_000, 1) // divisor * divisor
    check(all_calls(dtype, multiple + np.resize([-1, 0, 1], 30_000).astype(dtype), divisor))


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_result_depends_on_no_other_lane(dtype):
    a, b = scattered(dtype, 1001, 0), scattered(dtype, 1001, 1)

    def results(order):
        x, y = ha.asarray(a[order]), ha.asarray(b[order])
        lazy = [ha.sin(x), ha.tan(x), ha.power(x, y), ha.fmod(x, y)]
        ha.eval(*lazy)
        return np.array([result.numpy() for result in lazy])[:, np.argsort(order)]

    np.testing.assert_array_equal(results(np.argsort(abs(a))), results(np.arange(1001)))


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "uint64", "float16", "float32", "complex64"])
def test_narrow_dtypes_need_no_float64(device_without_float64, dtype):
    x = ha.asarray(np.ones(9, dtype))
    for arity in (1, 2):
        for name in native_names(dtype, arity):
            if name != "power" or dtype not in INTEGERS:  # that checks its exponents, and so runs a kernel
                for result in as_tuple(getattr(ha, name)(*[x] * arity)):
                    assert not re.search("double|fp64", "".join(ha.explain(result).kernels)), name
