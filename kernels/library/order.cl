// Comparisons, as masks of their operands' width, and the ends of each dtype's order.
// Complex numbers are ordered by real part, then by imaginary part.

//: has_nan for real
INLINE $I $has_nan($T a) { return a != a; }

//: has_nan for complex
INLINE $I $has_nan($T a) { return (a.re != a.re) | (a.im != a.im); }

//: equal for real
INLINE $I $equal($T a, $T b) { return a == b; }

//: equal for complex
INLINE $I $equal($T a, $T b) { return (a.re == b.re) & (a.im == b.im); }

//: less for real
INLINE $I $less($T a, $T b) { return a < b; }

//: less for bool
INLINE $I $less($T a, $T b) { return ~a & b; }

//: less for complex
INLINE $I $less($T a, $T b) {
    return ((a.re < b.re) & (a.im == a.im) & (b.im == b.im)) | ((a.re == b.re) & (a.im < b.im));
}

//: less_equal for real
INLINE $I $less_equal($T a, $T b) { return a <= b; }

//: less_equal for bool
INLINE $I $less_equal($T a, $T b) { return ~a | b; }

//: less_equal for complex
INLINE $I $less_equal($T a, $T b) { return $less(a, b) | $equal(a, b); }

//: maximum for complex
INLINE $T $maximum($T a, $T b) { return $choose($boolean($has_nan(a) | $less_equal(b, a)), a, b); }

//: minimum for complex
INLINE $T $minimum($T a, $T b) { return $choose($boolean($has_nan(a) | $less_equal(a, b)), a, b); }

//: fmax for complex
INLINE $T $fmax($T a, $T b) { return $choose($boolean($has_nan(b) | $less_equal(b, a)), a, b); }

//: fmin for complex
INLINE $T $fmin($T a, $T b) { return $choose($boolean($has_nan(b) | $less_equal(a, b)), a, b); }

//: highest for bool unsigned
INLINE $T $highest(void) { return ~($T)(0); }

//: highest for signed
INLINE $T $highest(void) { return as_$T(~($U)(0) >> 1); }

//: highest for float
INLINE $T $highest(void) { return ($T)(INFINITY); }

//: highest for complex
INLINE $T $highest(void) { return $complex($highest<real>(), $highest<real>()); }

//: lowest for real
INLINE $T $lowest(void) { return ~$highest(); }

//: lowest for float
INLINE $T $lowest(void) { return -$highest(); }

//: lowest for complex
INLINE $T $lowest(void) { return $complex($lowest<real>(), $lowest<real>()); }

//: nan for float
INLINE $T $nan(void) { return ($T)(NAN); }

//: nan for complex
INLINE $T $nan(void) { return $complex($nan<real>(), $nan<real>()); }

//: sorts_before for real
// The order of `sort`, in which NaN comes last.
INLINE $I $sorts_before($T a, $T b) { return (a < b) | ((b != b) & (a == a)); }

//: sorts_before for complex
// Numbers come first, then those with NaN for the imaginary part, for the real part, and for both.
INLINE $I $sorts_before($T a, $T b) {
    const $I kind_a = ((a.re != a.re) & 2) | ((a.im != a.im) & 1), kind_b = ((b.re != b.re) & 2) | ((b.im != b.im) & 1);
    return kind_a == kind_b ? (a.re < b.re) | (~(b.re < a.re) & (a.im < b.im)) : kind_a < kind_b;
}
