// Complex roots, exponentials, logarithms and powers, with the special values of C99's Annex G.

//: larger_part for complex
// The size of the larger part, or of the one that is not NaN.
INLINE $T<real> $larger_part($T z) { return (fabs(z.re) > fabs(z.im)) | (z.im != z.im) ? fabs(z.re) : fabs(z.im); }

//: range_shift for complex
// An even exponent that moves z away from overflow and from the subnormal numbers.
INLINE $T<real> $range_shift($T z) {
    const $T<real> size = $larger_part(z);
    return size > $K(0x1p100) ? ($T<real>)(-2) : size < $K(0x1p-100) ? ($T<real>)(54) : $zero<real>();
}

//: sign for complex
INLINE $T $sign($T z) {
    const $T moved = $scaled(z, $two_to<real>($range_shift(z)));
    const $T<real> size = $hypot<real>(moved.re, moved.im);
    const $I wide = fabs(z.re) == INFINITY, tall = fabs(z.im) == INFINITY;
    const $T unit = $where(wide ^ tall, $boxed(z), $complex(moved.re / size, moved.im / size));
    return $where(size == 0, $zero(), unit);
}

//: sqrt for complex
INLINE $T $sqrt($T z) {
    const $T<real> shift = $range_shift(z);
    const $T moved = $scaled(z, $two_to<real>(shift));
    const $T<real> root = sqrt($K(0.5) * (fabs(moved.re) + $hypot<real>(moved.re, moved.im)));
    const $I tall = fabs(z.im) == INFINITY;
    const $T<real> large = tall ? $highest<real>() : root * $two_to<real>($K(-0.5) * shift);
    const $T<real> small = tall | (large == 0) ? large : fabs(z.im) / (2 * large);
    return $complex(z.re < 0 ? small : large, $copysign<real>(z.re < 0 ? large : small, z.im));
}

//: growth_limit for float
// Past this, an exponential is applied as two factors, as it may overflow where its product with a sine does not.
#define $growth_limit 40

//: from_polar for complex
// The modulus is size * again.
INLINE $T $from_polar($T<real> size, $T<real> again, $T<real> angle, $I infinite, $I vanishing) {
    const $direction<real> unit = $sincos<real>(angle);
    const $T z = $scaled($scaled($complex(unit.cosine, unit.sine), size), again);
    const $I lost = unit.sine != unit.sine;
    return $complex(lost & (infinite | vanishing) ? size : z.re,
                    (angle == 0) | (lost & vanishing) ? $times_sign<real>($zero<real>(), angle) : z.im);
}

//: exp for complex
INLINE $T $exp($T z) {
    const $I large = z.re > $growth_limit<real>;
    const $T<real> size = $exp<real>(large ? $K(0.5) * z.re : z.re);
    return $from_polar(size, large ? size : $one<real>(), z.im, z.re == INFINITY, z.re == -INFINITY);
}

//: exp2 for complex
INLINE $T $exp2($T z) {
    const $I large = z.re > $growth_limit<real>;
    const $T<real> size = $exp2<real>(large ? $K(0.5) * z.re : z.re);
    return $from_polar(size, large ? size : $one<real>(), z.im * $ln2<real>, z.re == INFINITY, z.re == -INFINITY);
}

//: expm1 for complex
// Where the real part is not finite, NumPy's values are those of this formula and not Annex G's.
INLINE $T $expm1($T z) {
    const $T whole = $exp(z);
    const $direction<real> unit = $sincos<real>(z.im);
    const $T<real> versine = unit.cosine > 0 ? unit.sine * unit.sine / (1 + unit.cosine) : 1 - unit.cosine;
    const $T near = $complex(fma($expm1<real>(z.re), unit.cosine, -versine), $exp<real>(z.re) * unit.sine);
    return $where((z.re > $growth_limit<real>) & (z.re < INFINITY), whole, near);
}

//: log_modulus for complex
INLINE $T<real> $log_modulus($T z) {
    const $T<real> shift = $range_shift(z);
    const $T moved = $scaled(z, $two_to<real>(shift));
    return $fma<real>(shift, -$ln2<real>, $log<real>($hypot<real>(moved.re, moved.im)));
}

//: log_with_excess for complex
// `excess` is |z|^2 - 1, which keeps the digits that |z| loses near the unit circle.
INLINE $T $log_with_excess($T z, $T<real> excess) {
    const $I near = (excess > $K(-0.75)) & (excess < 8);
    return $complex(near ? $K(0.5) * $log1p<real>(excess) : $log_modulus(z), $arctan2<real>(z.im, z.re));
}

//: log for complex
INLINE $T $log($T z) {
    const $T sorted = $where(fabs(z.re) > fabs(z.im), z, $swapped(z));
    return $log_with_excess(z, fma(sorted.im, sorted.im, $fma<real>(sorted.re, sorted.re, -1)));
}

//: log1p for complex
INLINE $T $log1p($T z) {
    return $log_with_excess($complex(1 + z.re, z.im), fma(z.im, z.im, fma(z.re, z.re, 2 * z.re)));
}

//: log2 for complex
INLINE $T $log2($T z) { return $scaled($log(z), ($T<real>)($log2_e<real>)); }

//: log10 for complex
INLINE $T $log10($T z) { return $scaled($log(z), ($T<real>)($log10_e<real>)); }

//: whole_power for complex
// NumPy's products, in its order. Up to the cube it does not start from 1, which would make NaN of infinities.
INLINE $T $whole_power($T z, $T<real> exponent) {
    const $T z_squared = $unfused_multiply(z, z);
    $T product = $one(), square = z;
    for ($U bits = convert_$U(fabs(exponent)); $any(bits != 0); bits >>= 1) {
        product = $where((bits & 1) != 0, $unfused_multiply(product, square), product);
        square = $unfused_multiply(square, square);
    }
    product = $where(exponent < 0, $divide($one(), product), product);
    product = $where(exponent == 3, $unfused_multiply(z, z_squared), product);
    return $where(exponent == 1, z, $where(exponent == 2, z_squared, product));
}

//: boxed for complex
// The direction of an infinite number, and otherwise the number without its NaNs.
INLINE $T $boxed($T z) {
    const $I wide = fabs(z.re) == INFINITY, tall = fabs(z.im) == INFINITY;
    return $complex(wide ? $sign<real>(z.re) : tall | (z.re != z.re) ? $zero<real>() : z.re,
                    tall ? $sign<real>(z.im) : wide | (z.im != z.im) ? $zero<real>() : z.im);
}

//: product_with_infinities for complex
// C's product, in which an infinite term gives an infinity where the formula gives two NaNs.
INLINE $T $product_with_infinities($T a, $T b) {
    const $T plain = $unfused_multiply(a, b);
    const $I infinite = $larger_part(a) * $larger_part(b) == INFINITY;
    return $where(infinite & (plain.re != plain.re) & (plain.im != plain.im),
                  $scaled($unfused_multiply($boxed(a), $boxed(b)), $highest<real>()), plain);
}

//: power for complex
INLINE $T $power($T a, $T b) {
    const $I whole = (b.im == 0) & (fabs(b.re) < 100) & ($trunc<real>(b.re) == b.re);
    $T result = $whole_power(a, whole ? b.re : $zero<real>());
    if ($any(~whole)) result = $where(whole, result, $exp($product_with_infinities(b, $log(a))));
    return $where($equal(a, $zero()) & ~$equal(b, $zero()), $where(b.re > 0, $zero(), $nan()), result);
}
