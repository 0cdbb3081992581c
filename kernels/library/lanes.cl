// Types, constants and moves between lanes. A complex vector is a vector of each part.

//: vector for complex
typedef struct { $T<real> re, im; } $T;

//: scalar for complex
typedef struct { $S<real> re, im; } $S;

//: lanes for real
typedef union { $T vector; $S lane[$N]; } $L;

//: complex for complex
INLINE $T $complex($T<real> re, $T<real> im) {
    const $T z = {re, im};
    return z;
}

//: splat for real
INLINE $T $splat($S x) { return ($T)(x); }

//: splat for bool
INLINE $T $splat($S x) { return ($T)(x) != ($T)(0); }

//: splat for complex
INLINE $T $splat($S x) { return $complex(($T<real>)(x.re), ($T<real>)(x.im)); }

//: first_lane for real
INLINE $S $first_lane($T v) { return v.s0; }

//: first_lane for complex
INLINE $S $first_lane($T v) {
    const $S z = {v.re.s0, v.im.s0};
    return z;
}

//: spread_lane for real
INLINE $T $spread_lane($T v, int lane) {
    const $L given = {v};
    return ($T)(given.lane[lane]);
}

//: spread_lane for complex
INLINE $T $spread_lane($T v, int lane) {
    return $complex($spread_lane<real>(v.re, lane), $spread_lane<real>(v.im, lane));
}

//: swap_lanes for real
INLINE $T $swap_lanes($T v, int distance) {
    const $L given = {v};
    $L swapped;
    #pragma unroll
    for (int l = 0; l < $N; l++) swapped.lane[l] = given.lane[l ^ distance];
    return swapped.vector;
}

//: swap_lanes for complex
INLINE $T $swap_lanes($T v, int distance) {
    return $complex($swap_lanes<real>(v.re, distance), $swap_lanes<real>(v.im, distance));
}

//: iota for integer
INLINE $T $iota($S first, $S stride) {
    $L numbers;
    #pragma unroll
    for (int l = 0; l < $N; l++) numbers.lane[l] = l;
    return first + numbers.vector * stride;
}

//: live_lanes for bool
INLINE $T $live_lanes(int count) { return convert_$T($iota<int32>(0, 1) < count); }

//: first_in_padding for real
// The lanes from `count` on hold anything. This gives them the first lane's value.
INLINE $T $first_in_padding($T v, int count) { return $choose($live_lanes<bool>(count), v, ($T)(v.s0)); }

//: boolean for any
// From the mask of a comparison, which is as wide as its operands.
INLINE $T<bool> $boolean($I mask) { return convert_$T<bool>(mask); }

//: any for any
// Whether any lane of a mask is set. Narrowing it first lets compilers use one mask test.
INLINE bool $any($I mask) {
#if !GPU_SHAPE && defined(__x86_64__) && __clang_major__ >= 14
    return __builtin_reduce_or(mask) != 0;
#else
    const union { $T<bool> vector; uint word[$N / 4]; } narrow = {$boolean(mask)};
    uint bits = 0;
    #pragma unroll
    for (int w = 0; w < $N / 4; w++) bits |= narrow.word[w];
    return bits != 0;
#endif
}

//: choose for real
INLINE $T $choose($T<bool> condition, $T a, $T b) { return convert_$I(condition) ? a : b; }

//: choose for complex
INLINE $T $choose($T<bool> condition, $T a, $T b) {
    return $complex($choose<real>(condition, a.re, b.re), $choose<real>(condition, a.im, b.im));
}

//: zero for real
INLINE $T $zero(void) { return ($T)(0); }

//: zero for complex
INLINE $T $zero(void) { return $complex($zero<real>(), $zero<real>()); }

//: all_bits for bool integer
INLINE $T $all_bits(void) { return ~$zero(); }

//: one for real
INLINE $T $one(void) { return $splat(1); }

//: one for complex
INLINE $T $one(void) { return $complex($one<real>(), $zero<real>()); }
