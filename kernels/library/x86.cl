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

//: masked for int8
#if defined(__clang__) && defined(__AVX512BW__)
#define HAS_MASKED_MOVES
typedef char $masked __attribute__((vector_size(64)));
INLINE ulong first_bytes(int bytes) { return bytes >= 64 ? ~0UL : bytes > 0 ? (1UL << bytes) - 1 : 0; }
#endif

//: load_part for real
INLINE $T $load_part(__global const $S *from, int count) {
#ifdef HAS_MASKED_MOVES
    union { $T vector; $masked<int8> part[(sizeof($T) + 63) / 64]; } v = {($T)(0)};
    #pragma unroll
    for (int at = 0; at < sizeof($T); at += 64) {
        v.part[at / 64] = __builtin_ia32_loaddquqi512_mask(
            (void *)((size_t)from + at), v.part[at / 64], first_bytes(count * (int)sizeof($S) - at));
    }
    return v.vector;
#else
    return $load_some(from, 1, count);
#endif
}

//: store_part for real
INLINE void $store_part(__global $S *to, int count, $T value) {
#ifdef HAS_MASKED_MOVES
    const union { $T vector; $masked<int8> part[(sizeof($T) + 63) / 64]; } v = {value};
    #pragma unroll
    for (int at = 0; at < sizeof($T); at += 64) {
        __builtin_ia32_storedquqi512_mask(
            (void *)((size_t)to + at), v.part[at / 64], first_bytes(count * (int)sizeof($S) - at));
    }
#else
    $store_strided(to, 1, count, value);
#endif
}
