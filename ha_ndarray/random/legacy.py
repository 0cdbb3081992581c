"""NumPy's older interface, which the functions of `random` itself belong to."""

from typing import Any

from ..ndarray import Array
from .generator import Generator


class RandomState(Generator):
    """A generator with the older names too."""

    def seed(self, seed: Any = None) -> None:
        """Start the stream of this seed."""
        self.set_state(vars(Generator(seed, device=self._device)))

    def get_state(self) -> dict[str, Any]:
        """Where the stream has got to, for `set_state`."""
        return dict(vars(self))

    def set_state(self, state: dict[str, Any]) -> None:
        """Go back to where `get_state` was called."""
        if not isinstance(state, dict) or state.keys() != vars(self).keys():
            raise ValueError("the state must come from ha_ndarray's get_state")
        vars(self).update(state)

    def _width(self, width: Any) -> Any:
        return width  # the older `uniform` allows low > high

    def rand(self, *shape: int) -> Array:
        """Uniform numbers in [0, 1)."""
        return self.random(shape)

    def randn(self, *shape: int) -> Array:
        """Normal numbers of mean 0 and deviation 1."""
        return self.standard_normal(shape)

    def random_sample(self, size: Any = None) -> Array:
        """Uniform numbers in [0, 1)."""
        return self.random(size)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Array:
        """Integers from `low` up to `high`, or from 0 up to `low`."""
        return self.integers(low, high, size, dtype)
