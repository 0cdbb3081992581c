"""Where the supported versions of NumPy differ from each other. We agree with the one that is installed."""

import numpy as np

_installed = np.lib.NumpyVersion(np.__version__)
_VERSION = _installed.major, _installed.minor, _installed.bugfix

SVD_REFUSES_INFINITY = _VERSION >= (2, 5, 4)  # before, the singular values were NaN
COND_TAKES_ANY_MATRIX = _VERSION >= (2, 5, 4)  # before, it raised what its SVD did
DIGITIZE_REFUSES_NAN_BINS = _VERSION >= (2, 6)  # before, NaN could end rising bins
EMPTY_PINV_IS_INEXACT = _VERSION >= (2, 6)  # before, it kept an integer dtype
JOINED_INTEGERS_MUST_FIT = _VERSION >= (2, 6)  # before, `concatenate` let a Python int wrap
UFUNC_METHODS_ADAPT_NUMBERS = _VERSION >= (2, 6)  # before, `at` and `outer` took Python's numbers as 64-bit ones
COMPLEX_RECIPROCAL_HAS_POLE = _VERSION >= (2, 6)  # that of zero is inf + nan j; before, both parts were NaN
UNWRAP_CONVERTS_FIRST = _VERSION >= (2, 6)  # before, the differences of narrow integers wrapped around
