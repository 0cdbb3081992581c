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
