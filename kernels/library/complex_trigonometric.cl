// Complex hyperbolic and trigonometric functions and their inverses, with the special values of C99's Annex G.
// Each circular function is a hyperbolic one with the axes exchanged.

//: hyperbola for float
// The hyperbolic sine and cosine, each still to be multiplied by `again`.
typedef struct { $T sine, cosine, again; } $hyperbola;

//: sinhcosh for float
INLINE $hyperbola $sinhcosh($T x) {
    const $I large = fabs(x) > $growth_limit;
    const $T part = large ? $K(0.5) * x : x, cosine = fabs(x) == INFINITY ? $highest() : $cosh(part);
    const $hyperbola both = {$sinh(part), cosine, large ? 2 * cosine : $one()};
    return both;
}

//: stretched_circle for complex
// (across * cos(y), along * sin(y)) * again. A zero factor wins over a NaN, and so does an infinite `across`.
INLINE $T $stretched_circle($T<real> across, $T<real> along, $T<real> again, $T z) {
    const $direction<real> unit = $sincos<real>(z.im);
    const $T product = $scaled($complex(across * unit.cosine, along * unit.sine), again);
    const $I lost = unit.sine != unit.sine;
    // A NaN's sign is the compiler's choice.
    const $T<real> zero = along == along ? $times_sign<real>(z.im, along) : z.im;
    return $complex(lost & ((across == 0) | (fabs(z.re) == INFINITY)) ? across : product.re,
                    z.im == 0 ? zero : lost & (along == 0) ? along : product.im);
}

//: sinh for complex
INLINE $T $sinh($T z) {
    const $hyperbola<real> h = $sinhcosh<real>(z.re);
    return $stretched_circle(h.sine, fabs(h.cosine), h.again, z);
}

//: cosh for complex
INLINE $T $cosh($T z) {
    const $hyperbola<real> h = $sinhcosh<real>(z.re);
    return $stretched_circle(h.cosine, h.sine, h.again, z);
}

//: tanh for complex
INLINE $T $tanh($T z) {
    const $hyperbola<real> h = $sinhcosh<real>(z.re);
    const $direction<real> unit = $sincos<real>(z.im);
    const $T<real> divisor = fma(h.sine, h.sine, unit.cosine * unit.cosine);
    const $T<real> im = unit.sine * unit.cosine / divisor / h.again / h.again;
    const $I lost = unit.sine != unit.sine, infinite = fabs(z.re) == INFINITY;
    const $I flat = infinite | ((fabs(z.re) > $growth_limit<real>) & ~lost);
    return $complex(flat ? $sign<real>(z.re) : z.re == 0 ? z.re : h.sine * h.cosine / divisor,
                    (z.im == 0) | (lost & infinite) ? $times_sign<real>($zero<real>(), z.im) : im);
}

//: sin for complex
INLINE $T $sin($T z) { return $swapped($sinh($swapped(z))); }

//: cos for complex
INLINE $T $cos($T z) { return $cosh($complex(-z.im, z.re)); }

//: tan for complex
INLINE $T $tan($T z) { return $swapped($tanh($swapped(z))); }

//: arcsin_parts for complex
// The real part of arcsin(z) is the angle whose sine and cosine are as z.re is to `adjacent`.
typedef struct { $T<real> adjacent, im; } $arcsin_parts;

//: split_arcsin for complex
// Kahan's formulas, in which nothing cancels. Far out, the function is a logarithm.
INLINE $arcsin_parts $split_arcsin($T z) {
    const $T minus = $sqrt($complex(1 - z.re, -z.im)), plus = $sqrt($complex(1 + z.re, z.im));
    const $T<real> near = $arcsinh<real>(fma(minus.re, plus.im, -minus.im * plus.re));
    const $I far = $dwarfs_one<real>($larger_part(z));
    const $T<real> adjacent = far ? fabs(z.im) : fma(minus.re, plus.re, -minus.im * plus.im);
    const $arcsin_parts parts = {
        z.re == 0 ? $one<real>() : fabs(adjacent), $copysign<real>(far ? $log_modulus(z) + $ln2<real> : near, z.im)};
    return parts;
}

//: arcsin for complex
INLINE $T $arcsin($T z) {
    const $arcsin_parts parts = $split_arcsin(z);
    return $complex($arctan2<real>(z.re, parts.adjacent), parts.im);
}

//: arccos for complex
INLINE $T $arccos($T z) {
    const $arcsin_parts parts = $split_arcsin(z);
    return $complex($arctan2<real>(parts.adjacent, z.re), -parts.im);
}

//: arcsinh for complex
INLINE $T $arcsinh($T z) { return $swapped($arcsin($swapped(z))); }

//: arccosh for complex
INLINE $T $arccosh($T z) {
    const $T angle = $arccos(z);
    return $complex(fabs(angle.im), $copysign<real>(angle.re, z.im));
}

//: arctanh for complex
// Far out, the real part is that of 1 / z. Beside the poles, the squared distance to them would underflow.
INLINE $T $arctanh($T z) {
    const $T<real> x = fabs(z.re), y = fabs(z.im), gap = 1 - x, larger = $larger_part(z);
    const $I far = larger > $K(0x1p56), pole = (gap == 0) & $is_tiny<real>(y);
    const $T<real> half_size = $hypot<real>($K(0.5) * x, $K(0.5) * y);
    $T<real> re = pole ? $K(0.5) * ($ln2<real> - $log<real>(y))
                       : $K(0.25) * $log1p<real>(4 * x / fma(gap, gap, y * y));
    re = (larger == INFINITY) | (x == 0) ? $zero<real>() : far ? $K(0.25) * x / half_size / half_size : re;
    const $I upright = (y == INFINITY) | (far & ~$has_nan(z)) | ((x == INFINITY) & (y == y));
    const $T<real> im = upright ? ($T<real>)($half_pi<real>)
                                : $K(0.5) * $arctan2<real>(2 * y, fma(-y, y, gap * (1 + x)));
    return $complex($copysign<real>(re, z.re), $copysign<real>(im, z.im));
}

//: arctan for complex
INLINE $T $arctan($T z) { return $swapped($arctanh($swapped(z))); }
