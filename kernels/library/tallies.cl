// Numbers as integers that atomics can add or compare, in any order, with one result.

//: rank for integer
// Ranks have the order of the numbers, and fill the top bits.
INLINE $T<uint64> $rank($T v) { return convert_$T<uint64>(as_$U(v ^ $lowest())) << (64 - $BITS); }

//: rank for float
INLINE $T<uint64> $rank($T v) { return $rank<signed>($mirror_negatives(as_$I(v))); }

//: from_rank for integer
INLINE $T $from_rank($T<uint64> rank) { return as_$T(convert_$U(rank >> (64 - $BITS))) ^ $lowest(); }

//: from_rank for float
INLINE $T $from_rank($T<uint64> rank) { return as_$T($mirror_negatives($from_rank<signed>(rank))); }

//: mirror_negatives for float
INLINE $I $mirror_negatives($I bits) { return bits < 0 ? bits ^ $highest<signed>() : bits; }

//: exponent_field for float
INLINE $T<int64> $exponent_field($T v) { return convert_$T<int64>(as_$U(fabs(v)) >> $fraction_bits); }

//: fixed_point_shift for float
// The power of two that brings every number whose exponent field is at most `peak` below 2^bits.
INLINE $T $fixed_point_shift($T<int64> peak, int bits) { return convert_$T(bits + $exponent_bias - 1 - peak); }

//: fixed_point for float
// Two limbs of `bits` bits each. Where some term is not finite, the halves of `high` count infinities of each
// sign instead, and NaN is both.
typedef struct { $T<int64> high, low; } $fixed_point;

//: to_fixed_point for float
INLINE $fixed_point $to_fixed_point($T v, $T<int64> peak, int bits) {
    const $T<int64> finite = peak <= 2 * $exponent_bias;
    const $T scaled = $ldexp(convert_$I(finite) ? v : $zero(), $fixed_point_shift(peak, bits)), whole = rint(scaled);
    const $T<int64> up = convert_$T<int64>(~(v < INFINITY)), down = convert_$T<int64>(~(v > -INFINITY));
    const $fixed_point limbs = {
        finite ? convert_$T<int64>(whole) : (up & 1) | (down & 1L << 32),
        convert_$T<int64>(rint((scaled - whole) * $two_to(($T)(bits))))
    };
    return limbs;
}

//: from_fixed_point for float
INLINE $T $from_fixed_point($fixed_point limbs, $T<int64> peak, int bits) {
    const $T sum = convert_$T(limbs.high) + convert_$T(limbs.low) * $two_to(($T)(-bits));
    const $I up = convert_$I((limbs.high & 0xffffffffL) != 0), down = convert_$I(limbs.high >> 32 != 0);
    const $T special = up & down ? $nan() : up ? $highest() : $lowest();
    return convert_$I(peak <= 2 * $exponent_bias) ? $ldexp(sum, -$fixed_point_shift(peak, bits)) : special;
}
