// Hyperbolic functions and their inverses, through expm1 and log1p so that nothing cancels near zero.

//: sinh for float
INLINE $T $sinh($T x) {
    const $T q = $quarter_expm1(fabs(x));
    return $is_tiny(x) ? x : $times_sign($fma(q / (q + $K(0.25)), $K(0.5), q + q), x);
}

//: cosh for float
INLINE $T $cosh($T x) {
    const $T quarter_exp = $quarter_expm1(fabs(x)) + $K(0.25);
    return $fma(quarter_exp, 2, $K(0.125) / quarter_exp);
}

//: tanh for float
INLINE $T $tanh($T x) {
    const $T grown = $scaled_expm1(2 * $at_most(fabs(x), 20), 0);
    return $times_sign(grown / (grown + 2), x);
}

//: dwarfs_one for float
// Where 1 is lost beside size^2.
INLINE $I $dwarfs_one($T size) { return size > $K(0x1p28); }

//: arcsinh for float
INLINE $T $arcsinh($T x) {
    const $T size = fabs(x), excess = fma(size, size / (1 + sqrt($fma(size, size, 1))), size);
    const $I far = $dwarfs_one(size);
    return $times_sign($log1p(far ? size - 1 : excess) + (far ? ($T)($ln2) : $zero()), x);
}

//: arccosh for float
INLINE $T $arccosh($T x) {
    const $T t = x < 1 ? $nan() : x - 1;
    const $I far = $dwarfs_one(x);
    return $log1p(far ? t : t + sqrt(fma(t, t, t + t))) + (far ? ($T)($ln2) : $zero());
}

//: arctanh for float
INLINE $T $arctanh($T x) {
    const $T size = fabs(x), twice = size + size;
    return $times_sign($K(0.5) * $log1p(size > 1 ? $nan() : fma(twice, size / (1 - size), twice)), x);
}
