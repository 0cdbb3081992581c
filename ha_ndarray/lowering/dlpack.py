"""The flag of a DLPack capsule that NumPy sets only by making another copy."""

import ctypes
from typing import Any

_VERSIONED = b"dltensor_versioned"  # earlier capsules have no flags
_IS_COPIED = 2

_is_named = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_IsValid", ctypes.pythonapi))
_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _ManagedTensorVersioned(ctypes.Structure):
    """Its first members, which every version of the standard keeps."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
    )


def marked_as_copy(capsule: Any) -> Any:
    if _is_named(capsule, _VERSIONED):
        _ManagedTensorVersioned.from_address(_address(capsule, _VERSIONED)).flags |= _IS_COPIED
    return capsule
