// Inverse trigonometric functions.

//: arctan_series for float32
// (arctan(t) - t) / t^3 in z = t^2, for |t| <= 1 / 2.
INLINE $T $arctan_series($T z) {
    const $S terms[] = {-0.33333236f, 0.19994296f, -0.1417588f, 0.10164247f, -0.051396485f};
    return $polynomial(z, terms);
}

//: arctan_series for float64
INLINE $T $arctan_series($T z) {
    const $S terms[] = {
        -0.33333333333332993, 0.1999999999990567, -0.14285714276591732, 0.11111110667893105, -0.09090896437243023,
        0.0769207673572281, -0.06663837746672642, 0.05858472321905551, -0.05122736414855349, 0.041884537714725854,
        -0.02746479981769191, 0.010136829089268568,
    };
    return $polynomial(z, terms);
}

//: arcsin_series for float32
// (arcsin(s) - s) / s^3 in z = s^2, for |s| <= 1 / 2.
INLINE $T $arcsin_series($T z) {
    const $S terms[] = {0.16666754f, 0.07495253f, 0.04547591f, 0.024152815f, 0.042210512f};
    return $polynomial(z, terms);
}

//: arcsin_series for float64
INLINE $T $arcsin_series($T z) {
    const $S terms[] = {
        0.16666666666665383, 0.07500000000342925, 0.04464285682356878, 0.030381959327991374, 0.022371753596738507,
        0.017359770053934433, 0.013884608415129436, 0.012173216734163675, 0.00651111322636146, 0.01957322164448917,
        -0.016293037410695405, 0.03195827898946742,
    };
    return $polynomial(z, terms);
}

//: plus_right_angles for float
INLINE $T $plus_right_angles($T angle, $T count) { return $fma(count, $half_pi, $fma(count, $half_pi_tail, angle)); }

//: arctan2 for float
// The angle is measured from the nearest axis or diagonal. Large sides are halved so that their sum is finite.
INLINE $T $arctan2($T y, $T x) {
    const $I steep = fabs(y) > fabs(x), left = as_$I(x) < 0;
    const $T small = steep ? fabs(x) : fabs(y), large = steep ? fabs(y) : fabs(x);
    const $I diagonal = (small + small > large) | (small == INFINITY);
    const $T scale = large > 1 ? ($T)($K(0.5)) : $one(), run = large * scale;
    const $T ratio = (diagonal ? fma(small, scale, -run) : small) / (diagonal ? fma(small, scale, run) : large);
    const $T t = small == large ? $zero() : ratio, z = t * t, angle = fma(t * z, $arctan_series(z), t);
    const $T count = diagonal ? ($T)($K(0.5)) : steep ? $one() : $zero();
    return $copysign($plus_right_angles(steep ^ left ? -angle : angle, left ? 2 - count : count), y);
}

//: arctan for float
INLINE $T $arctan($T x) { return $arctan2(x, $one()); }

//: folded_arcsin for float
// arcsin(size) up to 1 / 2; beyond, arccos(size), which is twice the arcsine of sqrt((1 - size) / 2).
INLINE $T $folded_arcsin($T size) {
    const $I folded = size > $K(0.5);
    const $T z = folded ? $fma(size, $K(-0.5), $K(0.5)) : size * size, s = folded ? 2 * sqrt(z) : size;
    return fma(s * z, $arcsin_series(z), s);
}

//: arcsin for float
INLINE $T $arcsin($T x) {
    const $T angle = $folded_arcsin(fabs(x));
    return $times_sign(fabs(x) > $K(0.5) ? $plus_right_angles(-angle, $one()) : angle, x);
}

//: arccos for float
INLINE $T $arccos($T x) {
    const $T angle = $times_sign($folded_arcsin(fabs(x)), x);
    return $plus_right_angles(fabs(x) > $K(0.5) ? angle : -angle,
                              x > $K(0.5) ? $zero() : x < $K(-0.5) ? ($T)(2) : $one());
}
