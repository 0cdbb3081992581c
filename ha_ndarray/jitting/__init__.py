"""`jit`: records a function's launches in a dry run, and replays them while all that it read stays the same."""

from .function import Jitted, jit

__all__ = ["Jitted", "jit"]
