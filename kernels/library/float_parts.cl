// The sign, exponent and mantissa of floating-point numbers.

//: copysign for float
INLINE $T $copysign($T size, $T sign) { return $times_sign(fabs(size), sign); }

//: times_sign for float
INLINE $T $times_sign($T x, $T sign) { return as_$T(as_$U(x) ^ (as_$U(sign) & as_$U(($T)($K(-0.0))))); }

//: sign for float
INLINE $T $sign($T x) { return x > 0 ? ($T)(1) : x < 0 ? ($T)(-1) : fabs(x); }

//: at_most for float
// NaN stays NaN.
INLINE $T $at_most($T x, $S limit) { return x > limit ? ($T)(limit) : x; }

//: at_least for float
INLINE $T $at_least($T x, $S limit) { return x < limit ? ($T)(limit) : x; }

//: is_ordinary for float
// Whether x is positive and finite.
INLINE $I $is_ordinary($T x) { return as_$U(x) - 1 < as_$U(($T)(INFINITY)) - 1; }

//: binade for float
// The power of two at or below |x|; zero for subnormal numbers.
INLINE $T $binade($T x) { return as_$T(as_$U(x) & as_$U(($T)(INFINITY))); }

//: two_to for float
// For a whole k in the range of normal numbers.
INLINE $T $two_to($T k) { return as_$T(as_$U(k + ($rounder + $exponent_bias)) << $fraction_bits); }

//: times_two_to for float
// For a whole k within twice the bias. The lowest k gives zero without an underflow, which some CPUs are slow at.
INLINE $T $times_two_to($T x, $T k) {
#if $has_avx512
    return $avx512_scale(k == -2 * $exponent_bias ? $zero() : x, k);
#else
    const $U both = as_$U(k + ($rounder + 2 * $exponent_bias)), first = both >> 1;
    return x * as_$T(first << $fraction_bits) * as_$T((both - first) << $fraction_bits);
#endif
}

//: factored for float
typedef struct { $T mantissa, exponent; } $factored;

//: factor for float
// A positive, finite x as mantissa * 2^exponent, with the mantissa in [least, 2 * least).
INLINE $factored $factor($T x, $S least) {
#if $has_avx512
    const $factored usual = $avx512_factor(x);
    const $I high = usual.mantissa >= 2 * least;
    const $factored parts = {
        high ? usual.mantissa * $K(0.5) : usual.mantissa, high ? usual.exponent + 1 : usual.exponent};
#else
    const $I subnormal = x < $smallest_normal;
    const $U bits = as_$U(subnormal ? x * $whole_numbers : x), start = as_$U(($T)(least));
    const $U moved = bits + (as_$U(($T)(1)) - start), fraction_mask = as_$U(($T)($smallest_normal)) - 1;
    const $T biased = as_$T(moved >> $fraction_bits | as_$U(($T)($rounder)));
    const $T offset = ($T)($rounder + $exponent_bias);
    const $factored parts = {
        as_$T((moved & fraction_mask) + start), biased - (subnormal ? offset + $fraction_bits : offset)};
#endif
    return parts;
}

//: mantissa for float
INLINE $T $mantissa($T x) { return $is_ordinary(fabs(x)) ? $times_sign($factor(fabs(x), $K(0.5)).mantissa, x) : x; }

//: exponent for float
INLINE $T<int32> $exponent($T x) {
    return convert_$T<int32>($is_ordinary(fabs(x)) ? $factor(fabs(x), $K(0.5)).exponent : $zero());
}

//: ldexp for float
INLINE $T $ldexp($T x, $T k) {
    const $factored parts = $factor(fabs(x), $K(0.5));
    const $T exponent = $at_most($at_least(parts.exponent + k, -2 * $exponent_bias), 2 * $exponent_bias);
    return $is_ordinary(fabs(x)) ? $times_sign($times_two_to(parts.mantissa, exponent), x) : x;
}

//: floor for float
INLINE $T $floor($T x) { return $rounding(x, floor(x), floor); }

//: ceil for float
INLINE $T $ceil($T x) { return $rounding(x, ceil(x), ceil); }

//: trunc for float
INLINE $T $trunc($T x) { return $rounding(x, trunc(x), trunc); }

//: rint for float
INLINE $T $rint($T x) { return $rounding(x, rint(x), roundeven); }

//: fraction for float
INLINE $T $fraction($T x) { return $copysign(fabs(x) == INFINITY ? $zero() : x - $trunc(x), x); }

//: step_bits for signed
// The bits of the next floating-point number, upwards where `up` is set and else downwards.
INLINE $T $step_bits($T bits, $T up) {
    const $T one = ($T)(1), from = (bits & $highest()) == $zero() ? ~up & $lowest() : bits;
    return from + ((from < $zero()) == up ? -one : one);
}

//: nextafter for float
INLINE $T $nextafter($T x, $T goal) {
    return (x < goal) | (x > goal) ? as_$T($step_bits<signed>(as_$I(x), x < goal)) : x != x ? x : goal;
}

//: nextafter for float16
INLINE $T $nextafter($T x, $T goal) {
    const $T<int16> bits = $step_bits<int16>(as_$T<int16>($encode(x)), convert_$T<int16>(x < goal));
    return (x < goal) | (x > goal) ? $decode(as_$T<uint16>(bits)) : x != x ? x : goal;
}

//: spacing for float
INLINE $T $spacing($T x) { return $nextafter(x, x < 0 ? $lowest() : $highest()) - x; }

//: spacing for float16
// For this dtype alone, NumPy measures upwards from negative numbers too.
INLINE $T $spacing($T x) { return x == -INFINITY ? $nan() : $nextafter(x, $highest()) - x; }
