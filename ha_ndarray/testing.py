"""NumPy's assertions, on host copies of the arrays."""

from typing import Any

import numpy as np

from .lowering.operands import on_host

__all__ = [
    "assert_allclose",
    "assert_almost_equal",
    "assert_array_almost_equal",
    "assert_array_equal",
    "assert_array_less",
    "assert_array_max_ulp",
    "assert_equal",
]


def _fetched(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_fetched, value))
    return {key: _fetched(item) for key, item in value.items()} if type(value) is dict else on_host(value)


def assert_allclose(actual: Any, desired: Any, *args: Any, **options: Any) -> None:
    """Fail unless the values agree within `rtol` and `atol`."""
    np.testing.assert_allclose(*_fetched((actual, desired, *args)), **_fetched(options))


def assert_almost_equal(actual: Any, desired: Any, *args: Any, **options: Any) -> None:
    """Fail unless the values agree to `decimal` places."""
    np.testing.assert_almost_equal(*_fetched((actual, desired)), *args, **options)


def assert_array_almost_equal(actual: Any, desired: Any, *args: Any, **options: Any) -> None:
    """Fail unless the arrays agree to `decimal` places."""
    np.testing.assert_array_almost_equal(*_fetched((actual, desired)), *args, **options)


def assert_array_equal(actual: Any, desired: Any, *args: Any, **options: Any) -> None:
    """Fail unless the arrays are equal."""
    np.testing.assert_array_equal(*_fetched((actual, desired)), *args, **options)


def assert_array_less(x: Any, y: Any, *args: Any, **options: Any) -> None:
    """Fail unless each element of `x` is less than that of `y`."""
    np.testing.assert_array_less(*_fetched((x, y)), *args, **options)


def assert_array_max_ulp(a: Any, b: Any, maxulp: int = 1, dtype: Any = None) -> Any:
    """Fail unless the arrays agree within `maxulp` units in the last place."""
    return np.testing.assert_array_max_ulp(_fetched(a), _fetched(b), maxulp, dtype)


def assert_equal(actual: Any, desired: Any, *args: Any, **options: Any) -> None:
    """Fail unless the values, or the lists, tuples or dicts of values, are equal."""
    np.testing.assert_equal(*_fetched((actual, desired)), *args, **options)
