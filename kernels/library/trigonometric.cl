// Sine, cosine and tangent. Each takes |x| as a number of quarter turns and a rest of about pi / 4 at most.

//: sin_series for float32
// (sin(r) - r) / r^3 in z = r^2, for |r| <= 0.83: the count of turns is imprecise for large arguments.
INLINE $T $sin_series($T z) {
    const $S terms[] = {-0.16666651f, 0.008331911f, -0.00019481334f};
    return $polynomial(z, terms);
}

//: sin_series for float64
// For |r| <= 0.786.
INLINE $T $sin_series($T z) {
    const $S terms[] = {
        -0.16666666666666632, 0.008333333333322465, -0.0001984126982982624, 2.755731369303232e-06,
        -2.5050757684206476e-08, 1.5896743298487227e-10,
    };
    return $polynomial(z, terms);
}

//: cos_series for float32
// (cos(r) - 1) / r^2, on the same intervals.
INLINE $T $cos_series($T z) {
    const $S terms[] = {-0.5f, 0.041666638f, -0.0013886951f, 2.4392235e-05f};
    return $polynomial(z, terms);
}

//: cos_series for float64
INLINE $T $cos_series($T z) {
    const $S terms[] = {
        -0.5, 0.041666666666666595, -0.0013888888888873316, 2.4801587288974385e-05, -2.7557314206529373e-07,
        2.0875703694727607e-09, -1.135864941231099e-11,
    };
    return $polynomial(z, terms);
}

//: tan_series for float32
// (tan(r) - r) / r^3, on the same intervals.
INLINE $T $tan_series($T z) {
    const $S terms[] = {
        0.33333376f, 0.13331792f, 0.05415532f, 0.020805813f, 0.012030255f, -0.0013752236f, 0.0050752005f,
    };
    return $polynomial(z, terms);
}

//: tan_series for float64
INLINE $T $tan_series($T z) {
    const $S terms[] = {
        0.33333333333332765, 0.133333333334163, 0.05396825392587747, 0.021869489627801313, 0.008863218900597119,
        0.003592291451874724, 0.001454743562677892, 0.0005951253659652188, 0.0002222008804020078,
        0.00013689466509616443, -2.6907381259237937e-05, 8.993230990389671e-05, -4.513622143981707e-05,
        2.0925847826512447e-05,
    };
    return $polynomial(z, terms);
}

//: two_over_pi for uint32
// The binary digits of 2 / pi, after 64 zeros.
__constant uint $two_over_pi[] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b,
    0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea,
    0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
};

//: turns for float
// Only the last two bits of the count are meant.
typedef struct { $T rest; $U count; } $turns;

//: is_huge_angle for float
INLINE $I $is_huge_angle($T size) { return size > $by_width(0x1p20f, 0x1p40); }

//: huge_turns for float
// Payne and Hanek's reduction: the mantissa times those digits of 2 / pi that give less than a full turn.
static __attribute__((noinline)) $turns $huge_turns($T size, $T rest, $U count) {
    const $L<unsigned> given = {as_$U(size)}, huge = {as_$U($is_huge_angle(size))};
    $L rests = {rest};
    $L<unsigned> counts = {count};
    #pragma nounroll
    for (int l = 0; l < $N; l++) {
        if (!huge.lane[l]) continue;
        const ulong leading = 1ul << $fraction_bits, mantissa = (given.lane[l] & (leading - 1)) | leading;
        const int first = (int)(given.lane[l] >> $fraction_bits) - $exponent_bias - $fraction_bits + 62;
        ulong high = 0, low = 0, carry = 0;
        #pragma nounroll
        for (int w = first / 32 + $by_width(3, 5); w >= first / 32; w--) {
            const ulong pair = (ulong)$two_over_pi<uint32>[w] << 32 | $two_over_pi<uint32>[w + 1];
            const ulong digits = pair << first % 32 >> 32;
            const ulong product = (mantissa & 0xffffffff) * digits + (carry & 0xffffffff);
            carry = (mantissa >> 32) * digits + (carry >> 32) + (product >> 32);
            low = low >> 32 | high << 32;
            high = high >> 32 | product << 32;
        }
        const ulong nearest = (high + (1ul << 61)) >> 62;
        const long excess = (long)(high - (nearest << 62));
        const $S head = ($S)excess, tail = ($S)(excess - (long)head) + ($S)low * $K(0x1p-64);
        rests.lane[l] = fma(head, $half_pi, tail * $half_pi + head * $half_pi_tail) * $K(0x1p-62);
        counts.lane[l] = nearest;
    }
    const $turns reduced = {size == INFINITY ? $nan() : rests.vector, counts.vector};
    return reduced;
}

//: quarter_turns for float
INLINE $turns $quarter_turns($T size) {
    const $T rounded = $fma(size, $K(0.6366197723675814), $rounder), n = rounded - $rounder;
    const $T near = $fma(n, -$half_pi_tail, $fma(n, -$half_pi, size));
    $turns reduced = {$fma(n, $by_width(1.7151245e-15f, 1.4973849048591698e-33), near), as_$U(rounded)};
    if ($any($is_huge_angle(size))) {
        // Only this copy lives in memory, where the call returns it.
        const $turns exact = $huge_turns(size, reduced.rest, reduced.count);
        reduced.rest = exact.rest;
        reduced.count = exact.count;
    }
    return reduced;
}

//: is_odd for float
INLINE $I $is_odd($U count) { return (count & 1) != 0; }

//: sine_of_turns for float
INLINE $T $sine_of_turns($T r, $U count) {
    const $T z = r * r, sine = fma(r * z, $sin_series(z), r), cosine = $fma(z, $cos_series(z), 1);
    return $times_sign($is_odd(count) ? cosine : sine, as_$T(count << ($BITS - 2)));
}

//: direction for float
typedef struct { $T cosine, sine; } $direction;

//: sincos for float
// The compiler drops the half that a caller does not read.
INLINE $direction $sincos($T x) {
    const $turns angle = $quarter_turns(fabs(x));
    const $direction both = {
        $sine_of_turns(angle.rest, angle.count + 1), $times_sign($sine_of_turns(angle.rest, angle.count), x)};
    return both;
}

//: sin for float
INLINE $T $sin($T x) { return $sincos(x).sine; }

//: cos for float
INLINE $T $cos($T x) { return $sincos(x).cosine; }

//: tan for float
INLINE $T $tan($T x) {
    const $turns angle = $quarter_turns(fabs(x));
    const $T r = angle.rest, z = r * r, tangent = fma(r * z, $tan_series(z), r);
    return $times_sign($is_odd(angle.count) ? -1 / tangent : tangent, x);
}
