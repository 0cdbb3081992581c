// Complex arithmetic, rounded as NumPy rounds it.

//: add for complex
INLINE $T $add($T a, $T b) { return $complex(a.re + b.re, a.im + b.im); }

//: subtract for complex
INLINE $T $subtract($T a, $T b) { return $complex(a.re - b.re, a.im - b.im); }

//: negative for complex
INLINE $T $negative($T a) { return $complex(-a.re, -a.im); }

//: multiply for complex
// NumPy's SIMD loop fuses the first product of each part.
INLINE $T $multiply($T a, $T b) {
    return $complex(fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re));
}

//: unfused_multiply for complex
// The product of NumPy's scalar loops.
INLINE $T $unfused_multiply($T a, $T b) { return $complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }

//: scaled for complex
INLINE $T $scaled($T z, $T<real> factor) { return $complex(z.re * factor, z.im * factor); }

//: swapped for complex
INLINE $T $swapped($T z) { return $complex(z.im, z.re); }

//: where for complex
// `choose` for the mask of a comparison.
INLINE $T $where($I mask, $T a, $T b) { return $complex(mask ? a.re : b.re, mask ? a.im : b.im); }

//: divide for complex
// Smith's method: dividing through by the divisor's larger part avoids its square.
INLINE $T $divide($T a, $T b) {
    const $I wide = fabs(b.re) >= fabs(b.im);
    const $T top = $where(wide, a, $swapped(a)), bottom = $where(wide, b, $swapped(b));
    const $T<real> ratio = bottom.im / bottom.re, scale = 1 / (bottom.re + bottom.im * ratio), cross = top.re * ratio;
    const $T quotient = $scaled($complex(top.re + top.im * ratio, wide ? top.im - cross : cross - top.im), scale);
    return $where($equal(b, $zero()), $scaled(a, $highest<real>()), quotient);
}

//: reciprocal for complex
INLINE $T $reciprocal($T z) {
    const $I wide = fabs(z.re) >= fabs(z.im);
    const $T bottom = $where(wide, z, $swapped(z));
    const $T<real> ratio = bottom.im / bottom.re, divisor = bottom.re + bottom.im * ratio;
    return $complex((wide ? $one<real>() : ratio) / divisor, -(wide ? ratio : $one<real>()) / divisor);
}

//: reciprocal_with_pole for complex
INLINE $T $reciprocal_with_pole($T z) {
    const $T inverse = $reciprocal(z);
    return $complex((z.re == 0) & (z.im == 0) ? ($T<real>)(INFINITY) : inverse.re, inverse.im);
}

//: isinf for complex
INLINE $T<bool> $isinf($T z) { return $boolean((fabs(z.re) == INFINITY) | (fabs(z.im) == INFINITY)); }

//: isfinite for complex
INLINE $T<bool> $isfinite($T z) { return $boolean((fabs(z.re) < INFINITY) & (fabs(z.im) < INFINITY)); }
