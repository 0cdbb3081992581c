// Powers and roots of real numbers.

//: atanh_series for float32
// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5 in z = s^2, for |s| <= 3 - sqrt(8).
INLINE $T $atanh_series($T z) {
    const $S terms[] = {0.40000153f, 0.28547087f, 0.23419763f};
    return $polynomial(z, terms);
}

//: atanh_series for float64
INLINE $T $atanh_series($T z) {
    const $S terms[] = {
        0.4000000000000227, 0.2857142857009136, 0.22222222521436547, 0.18181784230611878, 0.15386763799501696,
        0.13256663128239055, 0.13197799122686646,
    };
    return $polynomial(z, terms);
}

//: extended_log for float
// With ten more bits, which an exponent as large as the format's range uses up.
// The mantissa's logarithm is 2 atanh(s), where s = (mantissa - 1) / (mantissa + 1).
INLINE $extended $extended_log($T x) {
    const $factored parts = $factor_near_one(x);
    const $T f = parts.mantissa - 1, k = parts.exponent, inverse = 1 / (2 + f);
    const $T s = f * inverse, s_tail = fma(-s, f, $fma(s, -2, f)) * inverse;
    const $T z = s * s, cube = z * s, cube_tail = fma(fma(s, s, -z), s, fma(z, s, -cube));
    const $T third = ($T)($K(0.3333333333333333));
    const $T third_tail = $fma(z * $K(0.5), $atanh_series(z), $by_width(-9.934108e-09f, 1.850371707708594e-17));
    const $T atanh_head = fma(cube, third, s);
    $T atanh_tail = fma(s_tail, $fma(z, z + 1, 1), fma(cube, third, s - atanh_head));
    atanh_tail = fma(cube, third_tail, fma(cube_tail, third + third_tail, atanh_tail));
    const $T sum = $fma(k, $ln2, 2 * atanh_head), lost = $fma(atanh_head, 2, $fma(k, $ln2, -sum));
    const $T rest = $fma(atanh_tail, 2, $fma(k, $ln2_tail, lost)), head = sum + rest;
    const $extended logarithm = {$is_ordinary(x) ? head : k, (sum - head) + rest};
    return logarithm;
}

//: power for float
INLINE $T $power($T x, $T y) {
    const $extended logarithm = $extended_log(fabs(x));
    const $T head = y * logarithm.head;
    const $T size = $exp_of_sum(head, fma(y, logarithm.tail, fma(y, logarithm.head, -head)));
    if (!$any(~($is_ordinary(x) & (fabs(y) < INFINITY)))) return size;
    const $I whole = $trunc(y) == y, odd = whole & ($trunc(y * $K(0.5)) != y * $K(0.5));
    const $I unit = (y == 0) | (x == 1) | ((x == -1) & whole);
    return $is_ordinary(-x) & ~whole ? $nan() : $times_sign(unit ? $one() : size, odd ? x : $zero());
}

//: cbrt for float
// The fit is of the cube root of 1 + f, to 19 bits. Each of Newton's steps makes that twice as many.
INLINE $T $cbrt($T x) {
    const $S terms[] = {0.9999991f, 0.33331886f, -0.11097382f, 0.062338945f, -0.04466846f, 0.02654635f};
    const $factored parts = $factor_near_one(fabs(x));
    const $T k = $nearest_multiple(parts.exponent, $K(0.3333333333333333)), left = $fma(k, -3, parts.exponent);
    const $T cube = parts.mantissa * $two_to(left);
    $T root = $polynomial(parts.mantissa - 1, terms) * $fma($fma(left, 0.02681079f, 0.23311026f), left, 1);
    #pragma unroll
    for (int step = 0; step < $BITS / 32; step++) {
        const $T square = root * root;
        root -= fma(fma(root, root, -square), root, fma(square, root, -cube)) / (3 * square);
    }
    return $is_ordinary(fabs(x)) ? $times_sign(root * $two_to(k), x) : x;
}

//: hypot for float
// In units of the larger side's binade, no square overflows and none that matters underflows.
INLINE $T $hypot($T a, $T b) {
    const $T larger = fabs(a) > fabs(b) ? a : b;
    const $T unit = $at_most($at_least($binade(larger), $smallest_normal), 1 / $smallest_normal);
    const $T inverse = as_$T(2 * as_$U($one()) - as_$U(unit));
    const $T x = larger * inverse, y = (fabs(a) > fabs(b) ? b : a) * inverse;
    return (fabs(a) == INFINITY) | (fabs(b) == INFINITY) ? $highest() : sqrt(fma(x, x, y * y)) * unit;
}
