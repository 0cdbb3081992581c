"""The calls that random programs make.

A row is `names: arguments | optional | optional ...`. Its holes, in braces, are expressions over the attributes of
`arguments.Arguments`, filled from left to right. Arguments that start with `=` are a whole expression instead, and
those that start with `!` a whole statement; `@@` there stands for the name.
"""

from typing import NamedTuple

import ha_ndarray as ha


class Accuracy(NamedTuple):
    """The `exact` dtype kinds match bit for bit; others within `epsilons` of each or the largest value."""

    exact: str
    epsilons: float = 0
    of_largest: bool = False


EXACT = Accuracy("biufc")
EITHER_ZERO = Accuracy("biu")
ARITHMETIC = Accuracy("biuf", 8)
ROUNDED = Accuracy("biu", 16)
SUMMED = Accuracy("biu", 64, of_largest=True)
SOLVED = Accuracy("biu", 4096, of_largest=True)

_UFUNC = "| dtype={dtype} | {out} | {out}, where={mask}"
_REDUCE = "| axis={axes} | keepdims={flag}"
_MODE = "| mode={one('raise', 'wrap' if size else 'clip', 'clip')}"  # NumPy hangs wrapping round an empty axis
_ORDER = "| order={one('C', 'F')}"
_CASTING = "| casting={one('no', 'safe', 'same_kind', 'unsafe')}"
_NORM = "| norm={one(None, 'ortho', 'forward', 'backward')}"
_DRAW = "xp.zeros_like(xp.random.default_rng(0).@@("  # the streams are not NumPy's, so only the types compare
_METHOD = """| method={one('linear', 'lower', 'higher', 'nearest', 'midpoint', 'inverted_cdf', 'hazen', 'weibull',
    'averaged_inverted_cdf', 'closest_observation', 'interpolated_inverted_cdf', 'median_unbiased',
    'normal_unbiased')}"""

# Comparisons take no mask beside a scalar: NumPy crashes if that is an integer out of range.
# (accuracy, the family of the operands' values, rows). A line that is indented further continues a row.
_TABLES = [
    (
        EXACT,
        "any",
        f"""
    negative positive conj conjugate ceil floor trunc rint fabs isfinite isinf isnan logical_not invert bitwise_not
        bitwise_invert bitwise_count spacing: {{x}} {_UFUNC}
    equal not_equal less less_equal greater greater_equal: {{pair}} | dtype={{dtype}} | {{out}} {_CASTING}
    equal less greater_equal: {{x}}, {{like}} | {{out}}, where={{mask}}
    add subtract logical_and logical_or logical_xor bitwise_and
        bitwise_or bitwise_xor left_shift right_shift bitwise_left_shift bitwise_right_shift gcd lcm floor_divide
        remainder mod fmod heaviside: {{pair}} {_UFUNC} {_CASTING}
    {"fused " * 12}: ={{chain}}
    argmax argmin any count_nonzero: {{chain}} | axis={{axis}} | keepdims={{flag}}
    {"fused " * 4}: !{{target}}[...] = xp.asarray({{chain}})
    {"fused " * 4}: =xp.sum({{chain}}.astype("int16"), axis={{axes}}, keepdims={{flag}}) * {{small(2, 9)}}
    ldexp: {{x}}, {{array(shape, "any", "int32")}} | {{out}}
    signbit: {{x(family="moderate")}} | {{out}}
    copysign: {{x}}, {{array(shape, "moderate")}} | {{out}}
    frexp modf: {{x}}
    divmod: {{pair}}
    + - // % & | ^ << >> < <= > >= == !=: ={{pair(" @@ ")}}
    += -= //= %= &= |= ^= <<= >>=: !{{target}} @@ {{y}}
    - + ~: =@@{{x}}
    add.outer subtract.outer less.outer bitwise_xor.outer: {{x(0, 1, 2)}}, {{array(few)}}
    bitwise_and.reduce bitwise_or.reduce bitwise_xor.reduce logical_and.reduce logical_or.reduce logical_xor.reduce:
        {{x}} {_REDUCE} | where={{mask}} | initial={{small(0, 3)}} | {{same_out}}
    bitwise_or.accumulate bitwise_xor.accumulate logical_and.accumulate: {{x(1, 2, 3)}} | axis={{axis}} | {{same_out}}
    bitwise_or.at bitwise_xor.at: !xp.@@({{x(1, 2, writeable=True)}}, {{index(shape[0])}}, {{small(0, 9)}})
    negative.at: !xp.@@({{x(1, 2, writeable=True)}}, {{index(shape[0])}})
    all any: {{x}} {_REDUCE} | where={{mask}} | {{out}}
    count_nonzero: {{x}} {_REDUCE}
    argmax argmin nanargmax nanargmin: {{x}} | axis={{axis}} | keepdims={{flag}} | {{out}}
    nonzero argwhere flatnonzero where iscomplex isreal iscomplexobj isrealobj isscalar iterable ndim shape size real
        imag fliplr flipud matrix_transpose linalg.matrix_transpose atleast_1d atleast_2d atleast_3d
        real_if_close: {{x}}
    diag_indices_from: {{square}}
    isneginf isposinf fix: {{x}} | {{out}}
    T mT real imag size ndim nbytes itemsize flat[::2] flatten() flatten("F") conj() view() item(0) copy(): ={{x}}.@@
    tolist() tobytes(): ={{x(family="finite")}}.@@
    bool complex len list: =@@({{x(0, 1)}})
    int float: =@@({{x(0, 1, dtype=real_dtype)}})
    in: ={{scalar}} in {{x}}
    where: {{x}}, {{y}}, {{y}}
    array_equal: {{pair}} | equal_nan={{flag}}
    array_equiv may_share_memory shares_memory result_type: {{x}}, {{y}}
    can_cast: {{x}}, {{dtype}} {_CASTING}
    nan_to_num: {{x}} | nan={{small(-2, 2)}} | posinf=7 | neginf=-7.5 | copy={{flag}}
    astype: {{x}}, {{dtype}} | copy={{flag}}
    view: ={{x(family="finite")}}.view({{same_size_dtype}})
    array: {{y(x)}} | dtype={{dtype}}
    array asarray asanyarray: {{x}} | dtype={{dtype}} {_ORDER}
    array: [{{x}}, {{like}}] | dtype={{dtype}} | ndmin={{small(0, 4)}}
    ascontiguousarray asfortranarray: {{x}} | dtype={{dtype}}
    copy ravel: {{x}} {_ORDER}
    zeros ones: {{new_shape}} | dtype={{dtype}} {_ORDER}
    full: {{new_shape}}, {{y}} | dtype={{dtype}} {_ORDER}
    zeros_like ones_like: {{x}} | dtype={{dtype}} | shape={{few}} {_ORDER}
    full_like: {{x}}, {{y}} | dtype={{dtype}}
    empty: =xp.empty({{new_shape}}, {{dtype}}).shape
    empty_like: =xp.empty_like({{x}}).dtype
    eye tri: {{extent}} | M={{extent}} | k={{small(-4, 4)}} | dtype={{dtype}}
    identity: {{extent}} | dtype={{dtype}}
    arange: {{small(-5, 9)}}, {{small(-9, 40)}} | step={{one(1, 2, -1, -3, 0.5, -0.25, 0)}} | dtype={{dtype}}
    indices: {{new_shape}} | dtype={{dtype}} | sparse={{flag}}
    fromfunction: lambda i, j: i + j, ({{extent}}, {{extent}}) | dtype={{dtype}}
    fromiter: range({{extent}}), {{dtype}}
    frombuffer: =xp.frombuffer(bytes(range(48)), {{dtype}}).copy()
    mgrid ogrid: =xp.@@[{{small(-2, 2)}}:{{small(2, 6)}}, 0:4:{{one(1, 2, 0.5, 5j)}}]
    meshgrid: {{x(0, 1, 2)}}, {{array(few)}} | indexing={{one("xy", "ij")}} | sparse={{flag}}
    ix_: {{index(9, (extent,))}}, {{array((3,), dtype="bool")}}
    diag_indices: {{extent}} | ndim={{small(1, 3)}}
    tril_indices triu_indices: {{extent}} | k={{small(-4, 4)}} | m={{extent}}
    tril_indices_from triu_indices_from diag diagflat tril triu: {{x(1, 2, 2, 3)}} | k={{small(-4, 4)}}
    mask_indices: {{extent}}, xp.triu | k={{small(-2, 2)}}
    unravel_index: {{array(few, range(24), "int64")}}, {{one((24,), (2, 3, 4), (6, 4), (5, 4))}} {_ORDER}
    ravel_multi_index: ({{array(few, range(-1, 4), "int64")}}, {{small(0, 4)}}), (4, 5) {_MODE} {_ORDER}
    reshape: {{x}}, {{reshaped}} {_ORDER}
    resize: {{x}}, {{few}}
    transpose permute_dims: {{x}} | axes={{permutation}}
    swapaxes moveaxis rollaxis: {{x(1, 2, 3)}}, {{axis}}, {{axis}}
    squeeze flip fft.fftshift fft.ifftshift: {{x}} | {{axes}}
    expand_dims: {{x}}, {{one(0, -1, 1, (0, 1), (0, -1), 3)}}
    rot90: {{x(2, 3)}} | k={{small(-5, 5)}} | axes=({{axis}}, {{axis}})
    diagonal: {{x(2, 3)}} | offset={{small(-4, 4)}} | axis1={{axis}}, axis2={{axis}}
    linalg.diagonal: {{x(2, 3)}} | offset={{small(-4, 4)}}
    broadcast_to: {{x}}, {{(2, *shape)}}
    broadcast_arrays: =[each + each for each in xp.broadcast_arrays({{pair}})]
    broadcast_shapes: {{new_shape}}, {{few}}
    lib.stride_tricks.sliding_window_view: {{x(1, 2, 3)}}, {{small(0, 3)}} | axis={{axis}}
    roll: {{x}}, {{one(0, 1, -2, 40, (1, 2))}} | axis={{axes}}
    repeat: {{x}}, {{small(0, 3)}} | axis={{axis}}
    repeat: {{x(1, 2, 3)}}, axis={{axis}}, repeats={{array((length,), range(3), "int64")}}
    tile: {{x}}, {{one(0, 1, 2, (2, 1), (1, 2, 2), ())}}
    concatenate concat: [{{x}}, {{like}}, {{like}}] | axis={{one(None, 0, -1, 1)}} | dtype={{dtype}} | {{out}}
    stack: [{{x}}, {{like}}] | axis={{one(0, -1, 1, 3)}} | dtype={{dtype}} | {{out}} {_CASTING}
    hstack vstack: [{{x}}, {{like}}] | dtype={{dtype}}
    dstack column_stack block: [{{x}}, {{like}}]
    block: [[{{x(0, 1, 2)}}, {{like}}], [{{like}}, {{like}}]]
    r_ c_: =xp.@@[{{x(1, 2)}}, {{y}}]
    append: {{x}}, {{y}} | axis={{axis}}
    split array_split: {{x(1, 2, 3)}}, {{one(1, 2, 3, [1], [2, 1], [0, 9], [-1])}} | axis={{axis}}
    hsplit vsplit dsplit: {{x(1, 2, 3)}}, {{one(1, 2, [1], [1, 3])}}
    unstack: {{x(1, 2, 3)}} | axis={{axis}}
    delete: {{x(1, 2, 3)}}, axis={{axis}}, obj={{selector(length)}}
    insert: {{x(1, 2)}}, axis={{axis}}, obj={{selector(length, "int64")}},
        values={{array(one_of((), (1,)), "finite")}}
    trim_zeros: {{x(1, 1, 2)}} | trim={{one("f", "b", "fb")}} | axis={{axes}}
    pad: {{x(1, 2, 3)}}, {{widths}} | mode={{one("constant", "edge", "wrap", "reflect", "symmetric")}}
    pad: {{x(1, 2, 3)}}, {{widths}}, constant_values={{one(1, (1, 2), 2.5)}}
    take: {{x}}, axis={{axis}}, indices={{index(length)}} {_MODE} | {{same_out}}
    take: {{x}}, {{index(size + 1)}} {_MODE}
    take_along_axis: {{x(1, 2, 3)}}, axis={{axis}}, indices={{index(length, along(2))}}
    choose: {{x(family=range(-1, 3), dtype="int64")}}, [{{y}}, {{y}}, {{y}}] {_MODE}
    compress: a={{x}}, axis={{axis}}, condition={{array((small(0, length),))}}
    extract: {{x}}, {{like}}
    select: [{{x(dtype="bool")}}, {{mask}}], [{{like}}, {{array(broadcastable(shape))}}] | default={{scalar}}
    piecewise: {{x(family="finite")}}, [{{array(shape, dtype="bool")}}], [lambda v: v + v, {{small(0, 3)}}]
    getitem: ={{x}}[{{key}}]
    setitem: !{{target}}[{{key}}] = {{scalar}}
    setitem: !{{target}}[{{basic_key}}] = {{selected}}
    setitem: !{{target}}[{{key}}] += {{small(0, 9)}}
    fill: !{{target}}.fill({{scalar}})
    flat: !{{target}}.flat[{{selector(size)}}] = {{small(0, 9)}}
    real imag: !{{target}}.@@ = {{small(0, 9)}}
    copyto: !xp.copyto({{target}}, {{y}} | where={{mask}} {_CASTING})
    put: !xp.put({{target}}, {{index(size + 1)}}, {{array(few, dtype=own)}} {_MODE})
    put_along_axis: !xp.put_along_axis({{target(1, 2)}}, axis={{axis}}, indices={{index(length, along(1))}}, values=3)
    putmask place: !xp.@@({{target}}, {{like}}, {{array(few, dtype=own)}})
    fill_diagonal: !xp.fill_diagonal({{target(2, 2, 3)}}, {{array(one_of((), (2,)), dtype=own)}} | wrap={{flag}})
    argsort: {{x}}, stable=True | axis={{axis}}
    lexsort: ({{x(1, 2)}}, {{like}}) | axis={{axis}}
    searchsorted: {{x(1, family="sorted")}}, {{y(few)}} | side={{one("left", "right")}}
    searchsorted: {{x(1)}}, {{y(few)}}, sorter=xp.argsort({{first}}) | side="right"
    digitize: {{x}}, {{array((extent,), "rising")}}[::{{one(1, -1)}}] | right={{flag}}
    isin: {{x}}, {{y(few)}} | invert={{flag}}
    diff: {{x}} | n={{small(0, 3)}} | axis={{axis}} | prepend={{scalar}} | append={{scalar}}
    ediff1d: {{x}} | to_end={{array(few)}} | to_begin={{scalar}}
    apply_along_axis: xp.flip, arr={{x(1, 2, 3)}}, axis={{axis}}
    apply_over_axes: xp.any, {{x(1, 2, 3)}}, {{axis}}
    vectorize: =xp.vectorize(lambda a, b: a if a > b else b, otypes=[complex])({{x(family="finite")}}, 1)
    array_repr: =xp.array_repr({{x(1, 3, family="moderate")}} | precision=3)[1:]
    array2string array_str: {{x(1, 3, family="moderate")}} | precision=3
    str: =str({{x}})
    repr: =repr({{x(1, 2, 3)}})[1:]
    random standard_normal standard_exponential: ={_DRAW}{{few}}, dtype={{dtype}}))
    exponential rayleigh weibull pareto geometric standard_gamma chisquare standard_t poisson:
        ={_DRAW}{{parameter}}, {{draw_size}}))
    dirichlet: ={_DRAW}{{array((small(1, 4),), "positive", real_dtype)}}, {{draw_size}}))
    uniform normal lognormal laplace gumbel logistic gamma beta: ={_DRAW}{{parameter}}, {{parameter}}, {{draw_size}}))
    binomial: ={_DRAW}{{array(few, range(-1, 40), "int64")}}, {{parameter}}, {{draw_size}}))
    integers: ={_DRAW}{{small(-2, 3)}}, {{one(None, 1, 256)}}, {{draw_size}}, {{dtype}}, {{flag}}))
    integers: ={_DRAW}{{small(-2, 5)}}, [4, 9], {{one(None, 2, (3, 2), 3)}}, {{dtype}}))
    choice: ={_DRAW}{{x(1, 2)}}, {{draw_size}}, {{flag}}, axis={{axis}}))
    choice: ={_DRAW}{{small(0, 3)}}, {{draw_size}}, {{flag}}, {{one(None, [0.5, 0.5], [0, 1], [1, 1, -1])}}))
    permutation: ={_DRAW}{{x(1, 2, 3)}}, {{axis}}))
    """,
    ),
    (
        EITHER_ZERO,
        "any",
        f"""
    maximum minimum fmax fmin nextafter: {{pair}} {_UFUNC}
    max min amax amin maximum.reduce fmin.reduce: {{x}} {_REDUCE} | {{out}} | initial={{scalar}}
        | where={{mask}}, initial={{small(0, 3)}}
    nanmax nanmin: {{x}} {_REDUCE} | {{out}}
    nanmax nanmin: {{x(1, 2, 3)}} {_REDUCE} | {{out}} | initial={{scalar}} | where={{mask}}, initial={{small(0, 3)}}
    max min: {{chain}} {_REDUCE}
    ptp: {{x}} {_REDUCE} | {{out}}
    maximum.accumulate minimum.accumulate fmax.accumulate: {{x(1, 2, 3)}} | axis={{axis}} | {{out}}
    maximum.at minimum.at: !xp.@@({{x(1, 2, writeable=True)}}, {{index(shape[0])}}, {{scalar}})
    clip: {{x}}, {{bound}}, {{y}} {_UFUNC}
    clip: {{x}}, {{y}}, {{bound}} | {{out}} {_CASTING}
    pad: {{x(1, 2, 3)}}, {{widths}}, {{one("maximum", "minimum")}} | stat_length={{small(1, 3)}}
    """,
    ),
    (
        EITHER_ZERO,
        "real extremes",
        """
    sort: {x} | axis={axis} | kind={one("stable", "quicksort", None)}
    sort: !{target(1, 2, 3)}.sort({axis})
    partition: =xp.partition({x(1, 2, 3)}, axis={axis}, kth={kth}).take({last}, {chosen_axis})
    argpartition: =xp.take({x(1)}, xp.argpartition({first}, {kth}))[{last}]
    unique: {x} | return_index={flag} | return_inverse={flag} | return_counts={flag}
    unique: {x}, equal_nan=False | return_index={flag} | return_counts={flag}
    unique: {x(1, 2, 3, family="finite")}, axis={axis} | return_index=True | return_inverse=True | return_counts=True
    unique_all unique_counts: {x}
    unique_inverse: {x(family="finite")}
    unique_values: =xp.sort(xp.unique_values({x}))
    union1d setdiff1d setxor1d intersect1d: {x}, {array(few)}
    intersect1d: {x}, {array(few)}, return_indices=True
    round around: {x} | decimals={small(-2, 3)}
    round: {x} | decimals={small(0, 3)} | {same_out}
    """,
    ),
    (
        ARITHMETIC,
        "real extremes",
        f"""
    multiply divide true_divide: {{pair}} {_UFUNC}
    square sqrt sign: {{x}} {_UFUNC}
    reciprocal: {{x(family="positive")}} {_UFUNC}
    * /: ={{pair(" @@ ")}}
    *= /=: !{{target}} @@ {{y}}
    outer linalg.outer kron multiply.outer: {{x(1, 1, 2)}}, {{array(few)}}
    """,
    ),
    (
        ROUNDED,
        "real extremes",
        """
    abs absolute exp exp2 log log2 log10 sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh arccosh arctanh asin
        acos atan asinh acosh atanh cbrt deg2rad rad2deg degrees radians expm1 log1p: {x} | {out}
        | {out}, where={mask}
    arctan2 atan2 hypot: {pair} | {out} | {out}, where={mask}
    angle: {x} | deg={flag}
    abs: =abs({x})
    """,
    ),
    (
        SUMMED,
        "whole extremes",
        f"""
    sum nansum add.reduce: {{x}} {_REDUCE} | where={{mask}} | initial={{small(-2, 3)}} | {{same_out}}
    cumsum nancumsum add.accumulate: {{x}} | axis={{axis}} | {{same_out}}
    """,
    ),
    (
        SUMMED,
        "moderate",
        f"""
    sum prod nansum nanprod add.reduce multiply.reduce: {{x}} {_REDUCE} | dtype={{dtype}} | where={{mask}}
        | initial={{small(-2, 3)}} | {{out}}
    cumsum cumprod nancumsum nancumprod multiply.accumulate: {{x}} | axis={{axis}} | dtype={{dtype}} | {{out}}
    cumulative_sum cumulative_prod: {{x}} | axis={{axis}} | dtype={{dtype}} | include_initial={{flag}} | {{out}}
    add.at subtract.at multiply.at: !xp.@@({{x(1, 2, writeable=True)}}, {{index(shape[0])}}, {{y(shape[1:])}})
    mean nanmean: {{x}} {_REDUCE} | dtype={{inexact_dtype}} | where={{mask}} | {{same_out}}
    var std nanvar nanstd: {{x}} {_REDUCE} | ddof={{one(0, 1, 2, 0.5)}} | where={{mask}} | {{same_out}}
        | dtype={{inexact_dtype}}
    average: {{x}} {_REDUCE} | weights={{array(shape, "positive")}} | returned={{flag}}
    average: {{x(1, 2, 3)}}, axis={{axis}}, weights={{array((length,), "positive")}} | returned={{flag}}
    median nanmedian: {{x}} {_REDUCE} | {{same_out}}
    trace: {{x(2, 3)}} | offset={{small(-3, 3)}} | axis1={{axis}}, axis2={{axis}} | dtype={{dtype}}
    linalg.trace: {{x(2, 3)}} | offset={{small(-3, 3)}} | dtype={{dtype}}
    power pow float_power logaddexp logaddexp2: {{pair}} | {{out}} | {{out}}, where={{mask}}
    **: ={{pair(" @@ ")}}
    **: ={{x}} ** {{one(0, 1, 2, 3, 4, -1, 0.5, 2.0, -2)}}
    **=: !{{target}} @@ {{y}}
    isclose allclose: {{pair}} | rtol={{one(0, 0.25)}} | atol={{one(0, 0.5)}} | equal_nan={{flag}}
    bincount: {{x(1, family=range(9))}} | weights={{like}} | minlength={{small(0, 12)}}
    linalg.norm: {{x}} | ord={{norm_order}} | axis={{axes}} | keepdims={{flag}}
    linalg.vector_norm: {{x}} | ord={{one(0, 1, 2, 3, -1, inf, -inf)}} {_REDUCE}
    """,
    ),
    (
        SUMMED,
        "gaps",
        f"""
    quantile nanquantile: {{x}}, {{one(0, 1, 0.5, 0.25, [0.125, 1], 1.5)}} {_REDUCE} {_METHOD}
    percentile nanpercentile: {{x}}, {{one(0, 100, 50, 12.5, [25, 75], -1)}} {_REDUCE} {_METHOD}
    quantile nanquantile: {{x}}, {{one(0, 1, 0.5, [0.25, 0.75])}}, weights={{array(shape, "positive")}},
        method="inverted_cdf" | axis={{axis}} | keepdims={{flag}}
    interp: {{x}}, {{array((rows,), "rising")}}, {{array((rows,))}} | left=-9 | right=9
    interp: {{x(dtype=real_dtype)}}, {{array((3,), "distinct", real_dtype)}}, {{array((3,))}},
        period={{one(4, -3.5, 360)}}
    trapezoid: {{x}} | x={{like}} | dx=0.5 | axis={{axis}}
    gradient: {{x}} | {{one(2, 0.5)}} | axis={{axes}} | edge_order={{one(1, 2)}}
    gradient: {{x(1)}}, {{array(shape, "rising", real_dtype.replace("bool", "int8"))}} | edge_order=2
    unwrap: {{x}}, period={{one(3, 4, 2.5)}} | axis={{axis}} | discont=2.25
    sinc: {{x}}
    """,
    ),
    (
        SUMMED,
        "finite",
        f"""
    linalg.matmul: {{x(1, 2, 3)}}, {{array((n, extent))}}
    dot: {{x(1, 2, 3)}}, {{array(one_of((n,), (n, extent), (2, n, extent)))}}
    matmul: {{x(1, 2, 3)}}, {{array(one_of((n,), (n, extent), (*shape[:-2], n, extent)))}}
        | {{same_out}}
    @: ={{x(1, 2, 3)}} @ {{array(one_of((n,), (n, extent), (2, 1, n, extent)))}}
    @=: !{{target(2, 3)}} @= {{array((n, n))}}
    inner vecdot linalg.vecdot matvec: {{x(1, 2, 3)}}, {{array(one_of((n,), (1, n), shape))}}
    vecmat: {{x(1, 2)}}, {{array((n, extent))}} | {{out}}
    dot inner: {{pair}}
    vdot: {{x}}, {{like}}
    tensordot linalg.tensordot: {{x(1, 2, 3)}}, {{array(shape[::-1])}}, axes={{one(0, 1, ([0], [-1]), ([-1], [0]))}}
    einsum: {{one("ij,ij", "ij,kj->ik", "ij,ij->j", "ij,kl->jl", "...j,...j->...")}}, {{x(2)}}, {{like}}
        | optimize={{flag}} | {{same_out}}
    einsum: {{one("ii", "ii->i", "ij->ji", "ij->", "...i->...", "ji")}}, {{square}}
    linalg.multi_dot: [{{x(1, 2)}}, {{array((n, rows))}}, {{array((rows, 2))}}]
    cross linalg.cross: {{x(shape=(*few, 3))}}, {{array(one_of((3,), shape))}} | axis=-1
    convolve correlate: {{x(1)}}, {{array((extent,))}} | mode={{one("full", "same", "valid")}}
    vander: {{x(1)}}, {{small(0, 4)}} | increasing={{flag}}
    cov: {{x(1, 2)}} | y={{like}} | rowvar={{flag}} | bias={{flag}} | ddof={{small(0, 2)}}
    cov: {{x(shape=(3, extent))}}, dtype={{inexact_dtype}}
    cov: {{x(1, 2)}} | fweights={{array((n,), "positive", "int64")}} | aweights={{array((n,), "positive")}}
    corrcoef: {{x(1, 2, family="distinct")}} | y={{array(shape, "distinct")}} | rowvar={{flag}}
    histogram: {{x(dtype=real_dtype)}} | bins={{one(1, 4, 8, [-1, 0, 0.5, 3], 0)}}
        | range={{one((-2, 2), (0, 1), (1, 1), (2, 0))}}
        | density={{flag}} | weights={{array(shape, "positive")}}
    histogram_bin_edges: {{x}} | bins={{small(1, 7)}} | range=(-1, 2)
    histogram2d: {{x(1)}}, {{like}}, bins={{one(2, (2, 4), [0, 1, 3])}} | range=[(-2, 2), (0, 4)] | density={{flag}}
        | weights={{array(shape, "positive")}}
    histogramdd: {{x(shape=(extent, small(1, 3)))}}, bins={{one(1, 2, 4)}} | density={{flag}}
    pad: {{x(1, 2)}}, {{widths}}, {{one("mean", "median", "linear_ramp")}}
    pad: {{x(1, 2)}}, {{widths}}, {{one("reflect", "symmetric")}}, reflect_type="odd"
    linspace: {{pair}}, {{small(0, 9)}} | endpoint={{flag}} | retstep={{flag}} | dtype={{inexact_dtype}} | axis=-1
    logspace: {{pair}}, {{small(0, 9)}} | endpoint={{flag}} | base={{one(2, 0.5)}} | axis=-1
    geomspace: {{x(family="positive")}}, {{one(1, 8, 0.5, 0)}}, {{small(0, 9)}} | endpoint={{flag}} | axis=-1
    bartlett blackman hamming hanning: {{small(-1, 20)}}
    kaiser: {{small(0, 20)}}, {{one(0, 5, 8.6)}}
    polyadd polysub polymul: {{x(1)}}, {{array((extent,))}}
    polyval: {{array((small(0, 4),))}}, {{x}}
    polyder: {{x(1)}} | m={{small(0, 3)}}
    polyint: {{x(1)}} | m={{small(0, 3)}} | k={{one(1, [1, 2, 3])}}
    fft.fft fft.ifft fft.rfft fft.irfft fft.ihfft: {{x(1, 2, 3)}} | n={{extent}} | axis={{axis}} {_NORM}
        | {{same_out}}
    fft.hfft: {{x(1, 2, 3)}} | n={{extent}} | axis={{axis}} {_NORM}
    fft.fft2 fft.ifft2 fft.rfft2 fft.irfft2 fft.fftn fft.ifftn fft.rfftn fft.irfftn: {{x(2, 3)}} {_NORM}
        | axes={{permutation[:2]}} | s=({{extent}}, {{extent}}), axes={{permutation[:2]}}
    fft.fftfreq fft.rfftfreq: {{extent}} | d={{one(0.5, 3)}}
    linalg.matrix_norm: {{x(2, 3)}} | ord={{norm_order}} | keepdims={{flag}}
    linalg.matrix_rank: {{x(1, 2, 3)}} | tol=0.01
    linalg.svdvals: {{x(2, 3)}}
    linalg.svd: =xp.linalg.svd({{x(2, 3)}} | full_matrices={{flag}}).S
    """,
    ),
    (
        SOLVED,
        "dominant",
        """
    linalg.inv linalg.det linalg.slogdet linalg.pinv: {square}
    linalg.cond: {square} | p={norm_order}
    linalg.matrix_power: {square}, {small(-2, 3)}
    linalg.solve: {square}, {array(one_of((n,), (n, extent), (*shape[:-1], 2)), "finite")}
    linalg.tensorinv: {x(shape=(rows, rows))}, ind=1
    linalg.tensorsolve: {square}, {array((n,), "finite")}
    linalg.lstsq: {x(2)}, {array(one_of(shape[:1], (shape[0], 2)), "finite")}
    linalg.qr: {x(2, 3)} | mode={one("reduced", "complete", "r")}
    linalg.cholesky: {square("definite")} | upper={flag}
    linalg.eigvalsh: {square("definite")} | UPLO={one("L", "U")}
    linalg.eigh: =xp.linalg.eigh({square("definite")}).eigenvalues
    linalg.eig: =xp.sort(xp.linalg.eig({square("definite")}).eigenvalues.real)
    linalg.eigvals: =xp.sort(xp.linalg.eigvals({square("definite")}).real)
    polyfit: {x(shape=(5,), family="rising")}, {array(one_of((5,), (5, 2)), "finite")}, {small(0, 2)}
        | w={array((5,), "positive", real_dtype)} | cov={flag}
    roots: =xp.sort(abs(xp.roots({x(shape=(2,), family="finite")})))
    """,
    ),
]

NOT_FUZZED = {
    "NumPy has no such function": "erf erfc logn cumulative_max cumulative_min sliding_window_view",
    "it reads or writes files, or shares memory": "fromfile genfromtxt load loadtxt save savetxt savez "
    "savez_compressed from_dlpack",
    "it takes no array": "errstate seterr finfo iinfo",
    "it is about devices and evaluation": "cache_info custom_op default_device device_from_queue devices explain "
    "from_pyopencl jit profile set_default_device synchronize to_pyopencl __array_namespace_info__",
}
# Their time or memory grows faster than their input, or they loop in Python.
COSTLY = {
    *["diag", "diagflat", "tril", "triu", "tril_indices_from", "triu_indices_from", "cov", "corrcoef", "einsum", "@="],
    *["tensordot", "linalg.tensordot", "inner", "dot", "linalg.svd", "linalg.qr", "vectorize", "apply_along_axis"],
    *["unstack", "list", "tolist()", "unique", "pad", "polyder", "nanmedian", "nanquantile", "nanpercentile"],
}
# Methods that take the arguments of the function, less the first.
METHODS = {name for name in vars(ha.Array) if hasattr(ha, name) and callable(getattr(ha.Array, name))}
METHODS -= {"sort", "partition", "compress", "transpose", "copy"}


class Pattern(NamedTuple):
    name: str
    arguments: str
    accuracy: Accuracy
    family: str


def _parse(accuracy, family, table):
    for row in table.replace("\n        ", " ").replace(",\n    '", ", '").strip().splitlines():
        names, arguments = row.split(": ", 1)
        yield [Pattern(name, arguments.strip(), accuracy, family) for name in names.split()]


ROWS = [row for table in _TABLES for row in _parse(*table)]
PATTERNS = [pattern for row in ROWS for pattern in row]
