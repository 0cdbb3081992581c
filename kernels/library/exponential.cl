// Exponentials. Each takes x as k ln 2 + r, with a whole k and |r| <= ln(2) / 2.

//: exp_series for float32
// (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2.
INLINE $T $exp_series($T r) {
    const $S terms[] = {0.49999997f, 0.16666546f, 0.04166744f, 0.008366259f, 0.0013870304f};
    return $polynomial(r, terms);
}

//: exp_series for float64
INLINE $T $exp_series($T r) {
    const $S terms[] = {
        0.5000000000000006, 0.16666666666666624, 0.04166666666657489, 0.008333333333371482, 0.0013888888931911565,
        0.000198412697524985, 2.480150498840675e-05, 2.7557380997980266e-06, 2.7626125599799244e-07,
        2.5061421154848648e-08,
    };
    return $polynomial(r, terms);
}

//: nearest_multiple for float
// x * scale as a whole number, where that is small.
INLINE $T $nearest_multiple($T x, $S scale) { return $fma(x, scale, $rounder) - $rounder; }

//: minus_ln2_times for float
INLINE $T $minus_ln2_times($T x, $T k) { return $fma(k, -$ln2_tail, $fma(k, -$ln2, x)); }

//: exp_domain for float
// x, limited to where k is within twice the bias.
INLINE $T $exp_domain($T x) { return $at_most($at_least(x, -$by_width(176, 1418)), $by_width(176, 1418)); }

//: exp_of_parts for float
INLINE $T $exp_of_parts($T k, $T r) { return $times_two_to($fma($fma($exp_series(r), r, 1), r, 1), k); }

//: exp for float
INLINE $T $exp($T x) {
    const $T limited = $exp_domain(x), k = $nearest_multiple(limited, $log2_e);
    return $exp_of_parts(k, $minus_ln2_times(limited, k));
}

//: exp2 for float
INLINE $T $exp2($T x) {
    const $T limited = $at_most($at_least(x, -2 * $exponent_bias), 2 * $exponent_bias);
    const $T k = $nearest_multiple(limited, 1);
    return $exp_of_parts(k, (limited - k) * $ln2);
}

//: exp_of_sum for float
// e^(head + tail). It rounds once at full size, so a result that is representable comes out exactly.
INLINE $T $exp_of_sum($T head, $T tail) {
    const $T limited = $exp_domain(head), k = $nearest_multiple(limited, $log2_e);
    const $T r_head = $fma(k, -$ln2, limited), r_tail = $fma(k, -$ln2_tail, limited == head ? tail : $zero());
    const $T r = r_head + r_tail, sum = 1 + r_head, lost = (1 - sum) + r_head;
    return $times_two_to(sum + fma(r * r, $exp_series(r), lost + r_tail), k);
}

//: scaled_expm1 for float
// (e^x - 1) * 2^shift, where k + shift is the exponent of a normal number.
INLINE $T $scaled_expm1($T x, int shift) {
    const $S offset = $rounder + ($exponent_bias + shift);
    const $T biased = $fma(x, $log2_e, offset), r = $minus_ln2_times(x, biased - offset);
    const $T scale = as_$T(as_$U(biased) << $fraction_bits);
    return fma(scale, fma(r * r, $exp_series(r), r), scale - $two_to(($T)(($S)shift)));
}

//: quarter_expm1 for float
// (e^x - 1) / 4 for x above -80. It stops growing, still finite, once e^x / 2 has overflowed.
INLINE $T $quarter_expm1($T x) { return $scaled_expm1($at_most(x, $by_width(89.6f, 710.6)), -2); }

//: is_tiny for float
// Where x^2 is lost beside x.
INLINE $I $is_tiny($T x) { return fabs(x) < $K(0x1p-56); }

//: expm1 for float
INLINE $T $expm1($T x) { return $is_tiny(x) ? x : 4 * $quarter_expm1($at_least(x, -40)); }
