// What the approximations are written with. Each polynomial is a minimax fit for the error of the function
// that uses it, with its terms listed from the constant one up.

//: by_width for float32
#define $by_width(narrow, wide) (narrow)

//: by_width for float64
#define $by_width(narrow, wide) (wide)

//: fma for float
// The builtin takes no scalars among vectors.
#define $fma(a, b, c) fma(($T)(a), ($T)(b), ($T)(c))

//: polynomial for float
#define $polynomial(x, terms) $horner(x, terms, sizeof(terms) / sizeof($S))

//: horner for float
// The high terms go in two chains, which halves the latency. The low ones decide the rounding error.
INLINE $T $horner($T x, const $S *terms, int count) {
    const int low = count > 8 ? 2 + count % 2 : count - 1;
    $T sum = ($T)(terms[count - 1]);
    if (count > 8) {
        $T even = ($T)(terms[count - 2]);
        #pragma unroll
        for (int i = count - 4; i >= low; i -= 2) {
            even = $fma(even, x * x, terms[i]);
            sum = $fma(sum, x * x, terms[i + 1]);
        }
        sum = fma(sum, x, even);
    }
    #pragma unroll
    for (int i = low - 1; i >= 0; i--) sum = $fma(sum, x, terms[i]);
    return sum;
}

//: extended for float
// A number of twice the precision: the sum of its parts.
typedef struct { $T head, tail; } $extended;
