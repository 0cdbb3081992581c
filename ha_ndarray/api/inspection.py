"""What the Array API standard lets a library ask about the namespace."""

from typing import Any

import numpy as np

from .. import dtypes
from ..dtypes import DType
from ..graph import MAX_RANK
from ..runtime import discovery
from ..runtime.device import Device


class Info:
    """The capabilities, devices and dtypes of ha_ndarray."""

    def capabilities(self) -> dict[str, Any]:
        """The standard's optional features."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_RANK}

    def default_device(self) -> Device:
        """Where new arrays go."""
        return discovery.default_device()

    def devices(self) -> tuple[Device, ...]:
        """Every OpenCL device, the preferred one first."""
        return tuple(discovery.devices())

    def default_dtypes(self, *, device: Any = None) -> dict[str, DType]:
        """The dtypes of Python's numbers. They are NumPy's on every device."""
        discovery.find(device)
        return {
            "real floating": dtypes.FLOAT64,
            "complex floating": dtypes.COMPLEX128,
            "integral": dtypes.INT64,
            "indexing": dtypes.INT64,
        }

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, DType]:
        """The standard's dtypes that the device has, by name. float16 works too, but is not one of the standard's."""
        has_float64 = discovery.find(device).target.has_float64
        return {
            dtype.name: dtype
            for dtype in dtypes.ALL
            if dtype != dtypes.FLOAT16
            and (has_float64 or not dtypes.needs_float64(dtype))
            and (kind is None or np.isdtype(dtype, kind))
        }


def __array_namespace_info__() -> Info:
    """An object that tells the capabilities, devices and dtypes of ha_ndarray."""
    return Info()
