// Whole quotients and remainders. For integers, a zero divisor gives zero and the lowest over -1 wraps.

//: quotient for unsigned
// For a divisor that is not zero. CPUs have no vector instruction for it, so they estimate it in floats:
// each estimate is a little low and leaves 20 bits fewer to find. Before AVX-512, 64-bit lanes convert slowly.
INLINE $T $quotient($T a, $T b) {
#if GPU_SHAPE || ($BITS == 64 && !defined(__AVX512DQ__))
    return a / b;
#else
    const $T<float32> inverse = (1 - 0x1p-21f) / convert_$T<float32>(b);
    $T whole = ($T)(0), rest = a;
    do {
        whole += convert_$T(convert_$T<float32>(rest) * inverse);
        rest = a - whole * b;
    } while ($BITS > 20 && $any(rest >> 1 >= b));
    return whole - as_$T(rest >= b);
#endif
}

//: floor_divide for unsigned
INLINE $T $floor_divide($T a, $T b) { return b == $zero() ? b : $quotient(a, b == $zero() ? $one() : b); }

//: floor_divide for signed
// A negative quotient, rounded down, is ~((|a| - 1) / |b|).
INLINE $T $floor_divide($T a, $T b) {
    const $U negative = as_$U(((a ^ b) < $zero()) & (a != $zero()) & (b != $zero()));
    return as_$T($floor_divide<unsigned>($magnitude(a) + negative, $magnitude(b)) ^ negative);
}

//: remainder for integer
INLINE $T $remainder($T a, $T b) { return b == $zero() ? b : as_$T(as_$U(a) - as_$U($floor_divide(a, b)) * as_$U(b)); }

//: fmod for integer
INLINE $T $fmod($T a, $T b) {
    const $U size = $remainder<unsigned>($magnitude(a), $magnitude(b));
    return as_$T(a < $zero() ? $negated<unsigned>(size) : size);
}

//: short_fmod for float
// Exact for positive numbers whose quotient has two bits of fraction. It is then off by at most one, even where
// a device's division is only within the 2.5 ulp that OpenCL asks for.
INLINE $T $short_fmod($T a, $T b) {
    const $T whole = $trunc(a / b), rest = fma(-whole, b, a);
    return a < b ? a : fma(-(rest < 0 ? whole - 1 : rest >= b ? whole + 1 : whole), b, a);
}

//: fmod for float
// A long quotient is taken apart from the top, with the divisor times a power of two.
INLINE $T $fmod($T a, $T b) {
    const $T divisor = fabs(b);
    $T rest = (fabs(a) < INFINITY) & (divisor > 0) ? fabs(a) : $nan();
    while ($any(rest >= divisor * ($whole_numbers / 2))) {
        const $T multiple = $factor(divisor, 1).mantissa * (4 / $whole_numbers) * $binade(rest);
        rest = $short_fmod(rest, multiple > divisor ? multiple : divisor);
    }
    return $copysign($short_fmod(rest, divisor), a);
}

//: rounded_up for float
// Whether the division that left `rest` rounded a negative quotient towards zero.
INLINE $I $rounded_up($T rest, $T b) { return (rest != 0) & ((rest < 0) ^ (b < 0)); }

//: remainder for float
INLINE $T $remainder($T a, $T b) {
    const $T rest = $fmod(a, b);
    return $copysign($rounded_up(rest, b) ? rest + b : rest, b);
}

//: floor_divide for float
// NumPy's steps, and so its roundings.
INLINE $T $floor_divide($T a, $T b) {
    const $T rest = $fmod(a, b), nearly = (a - rest) / b - ($rounded_up(rest, b) ? $one() : $zero());
    const $T below = $floor(nearly), whole = nearly - below > $K(0.5) ? below + 1 : below;
    return $times_sign($copysign(b == 0 ? a * INFINITY : whole, a), b);
}
