"""Finds the public functions, and says how the sweep calls each. The operands' names are those of `Operands`."""

import inspect

import numpy as np

import ha_ndarray as ha

# A function that is not listed takes the vector `v`, or as a binary ufunc `v, w`.
_ARGUMENTS = {
    "m": """fliplr flipud rot90 transpose permute_dims matrix_transpose diagonal trace tril triu ravel argwhere nonzero
        array asarray asanyarray ascontiguousarray asfortranarray copy diag_indices_from tril_indices_from
        triu_indices_from fft.fft2 fft.ifft2 fft.fftn fft.ifftn fft.rfft2 fft.irfft2 fft.rfftn fft.irfftn
        fft.fftshift fft.ifftshift linalg.diagonal linalg.trace linalg.matrix_transpose linalg.matrix_norm""",
    "m | m, axis=0 | m, axis=1": "sum mean max argmax std cumsum any sort median",
    "m, axis=0": "min prod var nansum nanmax cumulative_sum diff flip ptp argmin count_nonzero",
    "m, axis=1": "nanmean nanstd nanmin cumulative_prod nancumsum all nanargmax nanmedian linalg.norm fft.fft fft.rfft",
    "m | v": "gradient argsort",
    "v, w": """allclose isclose array_equal array_equiv append dot vdot inner vecdot may_share_memory shares_memory
        broadcast_arrays polyadd polysub trapezoid linalg.vecdot""",
    "[v, w]": "concat concatenate stack hstack vstack dstack column_stack block",
    "(keys, v)": "lexsort",
    "keys": "bincount unique unique_all unique_counts unique_inverse unique_values",
    "keys, keys[: n // 10]": "isin intersect1d union1d setdiff1d setxor1d",
    "n": "arange bartlett blackman hamming hanning fft.fftfreq fft.rfftfreq",
    "n, dtype": "ones zeros empty",
    "n, 3, dtype": "full",
    "v, 3": "full_like partition argpartition array_split linalg.vector_norm",
    "n, 5": "kaiser",
    "1, 2, n": "linspace logspace geomspace",
    "side": "eye identity tri diag_indices tril_indices triu_indices",
    "side, xp.triu": "mask_indices",
    "(side, side)": "indices",
    "lambda i, j: i * j, (side, side)": "fromfunction",
    "m, k": "cov corrcoef",
    "v, 'float32' if dtype == 'float64' else 'complex128'": "astype",
    "v, 1, 1.5": "clip",
    "v, 2": "round around repeat tile",
    "v, 7 | m, 7, 1": "roll",
    "m, 2 | m, 2, 'reflect'": "pad",
    "v, 0.3": "quantile nanquantile",
    "v, 30": "percentile nanpercentile",
    "v, weights=w": "average",
    "v, 100": "histogram histogram_bin_edges",
    "v, w, 30": "histogram2d",
    "triples, 10": "histogramdd",
    "v, grid": "digitize",
    "grid, v": "searchsorted polyval",
    "v, grid, grid": "interp",
    "v, w[:9] | v, grid": "convolve",
    "v, w[:9]": "correlate polymul",
    "v, w, 3": "polyfit",
    "mask, v, w": "where",
    "mask, v": "compress extract",
    "[mask, ~mask], [v, w]": "select",
    "v, [mask], [xp.negative, 3]": "piecewise",
    "bits, [v, w]": "choose",
    "v, w, where=mask": "copyto",
    "v, mask, w": "place putmask",
    "m, 1": "fill_diagonal expand_dims rollaxis",
    "v, keys": "take",
    "v, keys, w": "put",
    "m, columns, 1": "take_along_axis",
    "m, columns, k, 1": "put_along_axis",
    "v, 5": "delete",
    "v, 5, 1": "insert",
    "v, n + 5": "resize",
    "keys, (side, n)": "unravel_index",
    "(keys, bits), (n, 2)": "ravel_multi_index",
    "m[0], k[0]": "outer meshgrid linalg.outer",
    "keys[:side], keys[:side]": "ix_",
    "m[0]": "diag diagflat",
    "v[: n // 8], 8": "vander",
    "m[: side // 3, : side // 3], k[:3, :3]": "kron",
    "triples, triples[::-1]": "cross linalg.cross",
    "m, k[0]": "matvec",
    "k[0], m": "vecmat",
    "'ij,ij->i', m, k": "einsum",
    "m, k, 2": "tensordot",
    "m, k[:, :16]": "matmul linalg.matmul",
    "m, k, axes=2": "linalg.tensordot",
    "[m, k, m[:, :4]]": "linalg.multi_dot",
    "xp.sum, 1, m": "apply_along_axis",
    "xp.sum, m, [0, 1]": "apply_over_axes",
    "v, -1": "reshape",
    "m, 0, 1": "swapaxes moveaxis",
    "m, (2, side, side)": "broadcast_to",
    "v, 4": "sliding_window_view",
    "v, [3, 50]": "split hsplit",
    "m, [3]": "vsplit",
    "m[None], [3]": "dsplit",
    "m[:4]": "unstack",
    "v, bits": "ldexp left_shift right_shift",
    "stack": """linalg.cholesky linalg.det linalg.slogdet linalg.inv linalg.cond linalg.eig linalg.eigh linalg.eigvals
        linalg.eigvalsh linalg.qr linalg.svd linalg.svdvals linalg.pinv linalg.matrix_rank""",
    "stack, stack": "linalg.solve",
    "stack, 3": "linalg.matrix_power",
    "stack[0], 1": "linalg.tensorinv",
    "stack[0], stack[0, 0]": "linalg.tensorsolve",
    "triples, v[: n // 3]": "linalg.lstsq",
    "size=n": """random.random random.random_sample random.normal random.standard_normal random.uniform
        random.exponential random.standard_exponential random.gumbel random.laplace random.logistic random.lognormal
        random.rayleigh random.standard_cauchy""",
    "3.0, size=n": """random.chisquare random.gamma random.standard_gamma random.pareto random.poisson
        random.standard_t random.weibull""",
    "2.0, 3.0, n": "random.beta",
    "20, 0.3, n": "random.binomial",
    "0.3, n": "random.geometric",
    "0, 100, n": "random.randint",
    "v, n": "random.choice",
    "[1.0, 2.0, 3.0], n // 3": "random.dirichlet",
    "[0.0, 1.0], [[2.0, 1.0], [1.0, 2.0]], n // 2": "random.multivariate_normal",
    "n ": "random.rand random.randn",
}
ARGUMENTS = {name: text for text, names in _ARGUMENTS.items() for name in names.split()}

# At least one library returns a view, or memory that it has not touched, so the size makes no difference.
_SIZELESS = """array array2string array_repr array_split array_str asanyarray asarray ascontiguousarray asfortranarray
    atleast_1d atleast_2d atleast_3d broadcast_arrays broadcast_to copy diag diag_indices diag_indices_from
    diagflat diagonal dsplit empty empty_like expand_dims eye fill_diagonal flip fliplr flipud hsplit identity
    imag iscomplexobj isrealobj isscalar iterable ix_ linalg.diagonal linalg.matrix_transpose linalg.tensorinv
    linalg.tensorsolve linalg.trace matrix_transpose may_share_memory moveaxis ndim permute_dims ravel real
    reshape rollaxis rot90 shape shares_memory size sliding_window_view split squeeze swapaxes trace transpose
    unstack vsplit zeros"""
SIZELESS = _SIZELESS.split()

# These do no work on an array's elements, or spend their time in files or in the user's Python.
_UNTIMED = """broadcast_shapes cache_info can_cast custom_op default_device device_from_queue devices eval explain finfo
    from_dlpack from_pyopencl frombuffer fromfile fromiter genfromtxt iinfo jit load loadtxt profile
    random.default_rng random.get_state random.seed random.set_state result_type roots save savetxt savez
    savez_compressed set_default_device seterr synchronize to_pyopencl vectorize"""
UNTIMED = _UNTIMED.split()

# Results that are not determined, so that only their shapes are compared.
UNDETERMINED = (
    "unique_values",
    "random.",
    "empty",
    "partition",
    "argpartition",
    "argsort",
    "linalg.eig",
    "linalg.svd",
    "linalg.qr",
)
IN_PLACE = ("copyto", "fill_diagonal", "place", "put", "put_along_axis", "putmask", "random.shuffle")


def find(namespace, name):
    for part in name.split("."):
        namespace = getattr(namespace, part, None)
    return namespace


def functions():
    """The name of each function of ours that NumPy has too; of two names for one function, the first."""
    names = [
        *ha.__all__,
        *(f"{part}.{name}" for part in ("linalg", "fft", "random") for name in find(ha, part).__all__),
    ]
    found = {}
    for name in sorted(names, key=lambda name: name not in ARGUMENTS):
        ours, theirs = find(ha, name), find(np, name)
        if callable(ours) and not inspect.isclass(ours) and theirs not in (None, ours) and name not in UNTIMED:
            found.setdefault(theirs, name)
    return sorted(found.values())


def argument_lists(name):
    default = "v, w" if getattr(find(ha, name), "nin", 1) == 2 else "v"
    return [text.strip() for text in ARGUMENTS.get(name, default).split(" | ")]
