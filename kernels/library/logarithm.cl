// Logarithms. Each takes x as (1 + f) * 2^k, with 1 + f within a factor of sqrt(2) of 1.

//: log_beyond_linear for float32
// log(1 + f) - f + addend. Adding minus zero costs nothing.
INLINE $T $log_beyond_linear($T f, $T addend) {
    const $S terms[] = {
        -0.4999999f, 0.3333395f, -0.25001794f, 0.19962054f, -0.16569696f, 0.14917451f, -0.14312801f, 0.08742492f,
    };
    return fma(f * f, $polynomial(f, terms), addend);
}

//: log_beyond_linear for float64
// With s = f / (2 + f), the logarithm is 2 atanh(s), and 2 s = f - s f. The fit is of (2 atanh(s) - 2 s) / s^3.
INLINE $T $log_beyond_linear($T f, $T addend) {
    const $S terms[] = {
        0.6666666666666735, 0.3999999999940986, 0.2857142874349598, 0.22222198454845685, 0.18183570733992296,
        0.1531387984176843, 0.1479772582349125,
    };
    const $T s = f / (2 + f), z = s * s;
    return fma(s, fma(z, $polynomial(z, terms), -f), addend);
}

//: factor_near_one for float
// Where the logarithm is not finite, it stands in for the exponent; AVX-512's instruction sees to most of that.
INLINE $factored $factor_near_one($T x) {
    $factored parts = $factor(x, $K(0.7071067811865476));
    if (!$has_avx512) parts.exponent = $is_ordinary(x) ? parts.exponent : x == 0 ? $lowest() : x;
    parts.exponent = x < 0 ? $nan() : parts.exponent;
    return parts;
}

//: log for float
INLINE $T $log($T x) {
    const $factored parts = $factor_near_one(x);
    const $T f = parts.mantissa - 1;
    return $fma(parts.exponent, $ln2, $log_beyond_linear(f, f));
}

//: log1p for float
// What rounding takes from 1 + x comes back as a first-order term.
INLINE $T $log1p($T x) {
    const $T sum = 1 + x, lost = $is_ordinary(sum) ? (x - (sum - 1)) / sum : $zero();
    const $factored parts = $factor_near_one(sum);
    const $T f = parts.mantissa - 1;
    return $is_tiny(x) ? x : $fma(parts.exponent, $ln2, f + $log_beyond_linear(f, lost));
}

//: log2 for float
INLINE $T $log2($T x) {
    const $factored parts = $factor_near_one(x);
    const $T f = parts.mantissa - 1;
    return parts.exponent + $fma(f, $log2_e, $log_beyond_linear(f, -$zero()) * $log2_e);
}

//: log10 for float
// The tails make powers of ten exact. That of log10(2) is positive, so that infinities do not cancel.
INLINE $T $log10($T x) {
    const $factored parts = $factor_near_one(x);
    const $T f = parts.mantissa - 1, k = parts.exponent;
    const $T tails = $fma(f, $by_width(-1.010305e-08f, 1.098319650216765e-17),
                          k * $by_width(1.5481334e-08f, 5.270742310347266e-17));
    const $T rest = $fma(f, $log10_e, $fma($log_beyond_linear(f, -$zero()), $log10_e, tails));
    return $fma(k, $by_width(0.30102998f, 0.30102999566398114), rest);
}

//: gap_below for float
// -|a - b|, which is zero for equal infinities too. The exponential would magnify what rounding takes from it.
INLINE $extended $gap_below($T a, $T b) {
    const $T larger = a > b ? a : b, smaller = a > b ? b : a, head = smaller - larger, taken = head - smaller;
    const $extended gap = {a == b ? $zero() : head, $finite_or_zero((smaller - (head - taken)) - (larger + taken))};
    return gap;
}

//: logaddexp for float
INLINE $T $logaddexp($T a, $T b) {
    const $extended gap = $gap_below(a, b);
    const $T excess = $log1p($exp(gap.head));
    return fma(excess, gap.tail, a > b ? a : b) + excess;
}

//: logaddexp2 for float
INLINE $T $logaddexp2($T a, $T b) {
    const $extended gap = $gap_below(a, b);
    const $T excess = $log1p($exp2(gap.head)), tails = gap.tail + $by_width(1.925963e-08f, 2.0355273740931033e-17);
    return a == b ? a + 1 : $fma(excess, $log2_e, fma(excess, tails, a > b ? a : b));
}
