// Instructions of x86 CPUs that OpenCL C has no name for. Each caller has a portable branch with the same values.

//: has_avx512 for float
#if !GPU_SHAPE && defined(__clang__) && defined(__AVX512DQ__) && $N * $BITS >= 512
#define $has_avx512 1
#else
#define $has_avx512 0
#endif

//: registers for float
#if $has_avx512
typedef union { $T vector; $S __attribute__((vector_size(64))) part[$N * $BITS / 512]; } $registers;
#endif

//: avx512_scale for float
// x * 2^k. The builtins' last arguments ask for all lanes and the current rounding.
#if $has_avx512
INLINE $T $avx512_scale($T x, $T k) {
    $registers v = {x}, exponents = {k};
    #pragma unroll
    for (int i = 0; i < $N * $BITS / 512; i++) {
        v.part[i] = $by_width(__builtin_ia32_scalefps512_mask, __builtin_ia32_scalefpd512_mask)(
            v.part[i], exponents.part[i], v.part[i], -1, 4);
    }
    return v.vector;
}
#endif

//: avx512_factor for float
// The mantissa of |x| in [1, 2). For zero and infinity it is 1, and the exponent is infinite.
#if $has_avx512
INLINE $factored $avx512_factor($T x) {
    $registers m = {x}, e = {x};
    #pragma unroll
    for (int i = 0; i < $N * $BITS / 512; i++) {
        m.part[i] = $by_width(__builtin_ia32_getmantps512_mask, __builtin_ia32_getmantpd512_mask)(
            m.part[i], 4, m.part[i], -1, 4);
        e.part[i] = $by_width(__builtin_ia32_getexpps512_mask, __builtin_ia32_getexppd512_mask)(
            e.part[i], e.part[i], -1, 4);
    }
    const $factored parts = {m.vector, e.vector};
    return parts;
}
#endif

//: rounding for float
// PoCL's rounding functions take a dozen instructions where the CPU has one.
#if !GPU_SHAPE && defined(__clang__) && defined(__SSE4_1__) && __clang_major__ >= 14
#define $rounding(x, portable, native) __builtin_elementwise_##native(x)
#else
#define $rounding(x, portable, native) portable
#endif
