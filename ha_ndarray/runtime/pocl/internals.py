"""What PoCL has no setting for. These rely on its private structures, and so leave other versions alone."""

import ctypes
import ctypes.util
import os
import re
import struct
import sys
import threading
from contextlib import suppress
from itertools import pairwise
from typing import Any

from . import BUNDLED_VERSION

TESTED_VERSIONS = {"3.0-rc2", "3.1", "5.0", "6.0", "7.1", BUNDLED_VERSION}

_DEVICE_STRUCT_WORDS = 160
_LIBRARY = re.compile(r"/libpocl(-\w{8})?\.so")  # a wheel adds a hash to its name
_BITCODE_FILE = b"/program.bc"
_AVX512 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
# LLVM's names for the CPUs that PoCL's builtin libraries were compiled for, and the flags that each needs.
_KNOWN_CPUS = ((b"skylake-avx512", _AVX512), (b"haswell", {"avx2", "fma", "bmi2", "f16c"}), (b"x86-64", {"sse2"}))


def is_tested(device: Any) -> bool:
    return device.driver_version.partition("+")[0] in TESTED_VERSIONS  # as in 5.0+debian


def _read(address: int, nbytes: int) -> bytes:
    """Through /proc, where a bad address is an error and not a crash."""
    try:
        with open("/proc/self/mem", "rb", buffering=0) as memory:
            return os.pread(memory.fileno(), nbytes, address)
    except OSError, OverflowError:
        return b""


def _text_at(address: int) -> bytes:
    return _read(address, 16).partition(b"\0")[0] if address else b""


def _fields(device: Any) -> list[ctypes.c_size_t]:
    """The first words of the device's struct, to read or to change. There are none where that is unsafe."""
    size = ctypes.sizeof(ctypes.c_size_t)
    if sys.platform != "linux" or not is_tested(device):
        return []
    readable = len(_read(device.int_ptr, size * _DEVICE_STRUCT_WORDS))
    return [ctypes.c_size_t.from_address(device.int_ptr + at) for at in range(0, readable, size)]


def name_the_cpu(device: Any) -> str:
    """Tell PoCL's compiler of a CPU that is newer than it. Returns the name given, if one was needed.

    LLVM 14 and 15 call such a CPU "generic" and then refuse to build for that, or take a Zen 4 for a Zen 3
    without AVX-512. The device struct holds a pointer to the name right after one to the target triple.
    """
    reported = re.search(r"HSTR: .*x86_64.*-(generic|znver3)$", device.version)
    if not reported or not (fields := _fields(device)):
        return ""
    with open("/proc/cpuinfo") as info:
        flags = set(next(line for line in info if line.startswith("flags")).split())
    if reported[1] != "generic" and not flags >= _AVX512:
        return ""
    name = next(name for name, needed in _KNOWN_CPUS if needed <= flags)
    for before, field in pairwise(fields):
        if _text_at(field.value) == reported[1].encode() and _text_at(before.value).startswith(b"x86_64-"):
            strdup = ctypes.CDLL(None).strdup
            strdup.restype = ctypes.c_void_p
            field.value = strdup(name)
            return name.decode()
    return ""


def _set_property(device: Any, name: str, value: int) -> None:
    """Of the fields that hold its present value, the right one is that whose change the device reports."""
    before = getattr(device, name)
    for field in _fields(device):
        if field.value == before:
            field.value = value
            if getattr(device, name) == value:
                return
            field.value = before


def allow_large_buffers(device: Any) -> None:
    """Before version 7 a buffer may take only about a quarter of the memory. Contexts copy the limit when made."""
    if device.max_mem_alloc_size < device.global_mem_size:
        _set_property(device, "max_mem_alloc_size", device.global_mem_size)


def hide(inline: Any) -> None:
    """PoCL lists this device first, so the user's own pyopencl code would take it. It lists none that has no type."""
    _set_property(inline, "type", 0)


def forgive_zero_divisors(inline: Any) -> None:
    """From version 5 on, PoCL's SIGFPE handler spares only its workers, and the inline device runs on other threads.

    Even when hidden, it is the device that PoCL gives to a user's `pyopencl.Context()`.
    """
    if sys.platform == "linux" and is_tested(inline):
        for path in filter(_LIBRARY.search, ctypes.util.dllist()):
            with suppress(AttributeError):
                for thread in {threading.main_thread().ident or 0, threading.get_ident()}:
                    ctypes.CDLL(path).pocl_ignore_sigfpe_for_thread(ctypes.c_ulong(thread))


def shares_binaries(device: Any, inline: Any) -> bool:
    """Whether `binary_for` can serve the inline device."""
    return device.version == inline.version or is_tested(device)


def binary_for(inline: Any, device: Any, binary: bytes) -> bytes:
    """The device's binary, labelled for its inline twin: the two differ at most in this FNV hash of a name."""
    if device.version == inline.version:
        return binary
    label = 0xCBF29CE484222325
    for byte in inline.version.partition("HSTR: ")[2].encode():
        label = (label * 0x100000001B3) % 2**64 ^ byte
    return binary[:8] + struct.pack("Q", label) + binary[16:]


def without_bitcode(device: Any, binary: bytes) -> bytes:
    """PoCL parses a binary's bitcode at each load, for 0.2 s in the tape's case, but needs only its machine code.

    The bitcode is its only loose file: the size of this record, the name's length, the name, a length and the bytes.
    """
    at = binary.find(_BITCODE_FILE, 0, 128)
    if device.driver_version != BUNDLED_VERSION or at < 0:
        return binary
    start = at - struct.calcsize("QI")
    end = at - struct.calcsize("I") + struct.unpack_from("Q", binary, start)[0]
    filler = struct.pack("=I5sIx", 5, b"/none", 1)
    return binary[:start] + struct.pack("Q", len(filler)) + filler + binary[end:]


def unpacked_folder(device: Any, binary: bytes) -> str | None:
    """Where in its cache PoCL unpacks the binary. The header names it, as a hash in the letters A to P."""
    found = re.search(rb"[A-P]{2}/[A-P]{32,}", binary[:128]) if is_tested(device) else None
    return found[0].decode() if found else None
