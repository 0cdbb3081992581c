// The arithmetic of elimination and rotations, for real or complex numbers, and for one matrix or one in each lane.

#define PIVOTS $pivots
#define CHOLESKY $cholesky
#define BLOCK $block
#define PARTS (1 + $is_complex)
#define EACH(i, first, stop) UNROLL for (int i = (first); i < (stop); i++)

#if $in_lanes
#define WIDTH $N
typedef $T<real> real_t;
typedef $I<real> mask_t;
typedef $T number_t;
#else
#define WIDTH 1
typedef $S<real> real_t;
typedef int mask_t;
typedef $S number_t;
#endif

#if $is_complex
INLINE number_t number(real_t re, real_t im) {
    const number_t z = {re, im};
    return z;
}
INLINE number_t from_real(real_t x) { return number(x, 0); }
INLINE real_t real_of(number_t z) { return z.re; }
INLINE real_t size_of(number_t z) { return fabs(z.re) + fabs(z.im); }
INLINE number_t conjugated(number_t z) { return number(z.re, -z.im); }
INLINE number_t plus(number_t a, number_t b) { return number(a.re + b.re, a.im + b.im); }
INLINE number_t times_real(number_t z, real_t x) { return number(z.re * x, z.im * x); }
INLINE number_t over_real(number_t z, real_t x) { return number(z.re / x, z.im / x); }
INLINE number_t either(mask_t mask, number_t a, number_t b) { return number(mask ? a.re : b.re, mask ? a.im : b.im); }
INLINE number_t negated(number_t z) { return number(-z.re, -z.im); }
INLINE number_t less_product(number_t a, number_t b, number_t c) {
    return number(fma(b.im, c.im, fma(-b.re, c.re, a.re)), fma(-b.im, c.re, fma(-b.re, c.im, a.im)));
}
// Scaling first keeps the squares in range. Equal numbers give exactly one, so equal rows cancel.
INLINE number_t over(number_t a, number_t b) {
    const real_t size = fabs(b.re) > fabs(b.im) ? fabs(b.re) : fabs(b.im);
    a = over_real(a, size);
    b = over_real(b, size);
    return over_real(number(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im), b.re * b.re + b.im * b.im);
}
#else
INLINE number_t from_real(real_t x) { return x; }
INLINE real_t real_of(number_t x) { return x; }
INLINE real_t size_of(number_t x) { return fabs(x); }
INLINE number_t conjugated(number_t x) { return x; }
INLINE number_t plus(number_t a, number_t b) { return a + b; }
INLINE number_t times_real(number_t a, real_t b) { return a * b; }
INLINE number_t over_real(number_t a, real_t b) { return a / b; }
INLINE number_t either(mask_t mask, number_t a, number_t b) { return mask ? a : b; }
INLINE number_t negated(number_t x) { return -x; }
INLINE number_t less_product(number_t a, number_t b, number_t c) { return fma(-b, c, a); }
INLINE number_t over(number_t a, number_t b) { return a / b; }
#endif

typedef union { number_t number; $S<real> part[PARTS][WIDTH]; } lanes_t;
// Mesa's rusticl gets casts from a pointer to a struct to one to its members wrong.
typedef union { $S whole; $S<real> part[PARTS]; } element_t;

// The same element of each lane's matrix.
INLINE number_t fetch(__global const $S *from, const index_t *starts) {
    lanes_t v;
    #pragma unroll
    for (int l = 0; l < WIDTH; l++) {
        const element_t element = {from[starts[l]]};
        v.part[0][l] = element.part[0];
        v.part[PARTS - 1][l] = element.part[PARTS - 1];
    }
    return v.number;
}

INLINE void deposit(__global $S *to, const index_t *starts, number_t value) {
    const lanes_t v = {value};
    #pragma unroll
    for (int l = 0; l < WIDTH; l++) {
        element_t element;
        element.part[0] = v.part[0][l];
        element.part[PARTS - 1] = v.part[PARTS - 1][l];
        to[starts[l]] = element.whole;
    }
}

// A pivot of zero has only zeros below it. Leaving those as they are gives a determinant of zero, not NaN.
INLINE number_t as_divisor(number_t pivot) { return either(size_of(pivot) == 0, from_real(1), pivot); }

INLINE mask_t fails(number_t pivot) { return CHOLESKY ? real_of(pivot) <= 0 : size_of(pivot) == 0; }

INLINE void report_failure(__global $S *failed) { *(__global $S<real> *)failed = 1; }

// The row whose element ends up in `row`, when each row `j` of a range in turn changes places with `swapped[j]`.
INLINE int origin_of(int row, __local const int *swapped, int first, int stop) {
    for (int j = stop - 1; j >= first; j--) row = row == j ? swapped[j] : row == swapped[j] ? j : row;
    return row;
}
