"""NumPy's floating-point error settings. Kernels report no such errors, so only those that let work go on exist."""

from typing import Any

import numpy as np


def _checked(**settings: Any) -> dict[str, Any]:
    for kind, action in settings.items():
        if action in ("raise", "call", "print", "log"):
            raise ValueError(
                f"{kind}={action!r} is not supported: kernels report no floating-point errors; use isfinite"
            )
    return settings


def errstate(*, all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None) -> Any:
    """A context in which `seterr` holds."""
    return np.errstate(**_checked(all=all, divide=divide, over=over, under=under, invalid=invalid))


def seterr(all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None) -> Any:
    """Choose 'ignore' or 'warn' for NumPy's own scalars, and return the old settings. Our arrays never warn."""
    return np.seterr(**_checked(all=all, divide=divide, over=over, under=under, invalid=invalid))
