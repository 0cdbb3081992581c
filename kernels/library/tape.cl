// What the tape kernel needs to move elements of any dtype.

//: copy_line for unsigned
INLINE void $copy_line(__global char *to, __global const char *from, int length) {
    KEEP_LOOP
    for (int i = 0; i < length; i += $N) {
        const int count = LESSER($N, length - i);
        $store((__global $S *)to + i, count, $load((__global const $S *)from + i, count), false);
    }
}

//: move_lines for unsigned
// The strides are in bytes.
INLINE void $move_lines(
    __global char *to, long to_line, long to_step, __global const char *from, long from_line, long from_step,
    int lines, int length
) {
    const bool across = length < 8 && lines > length;  // a short inner loop would take most of the time
    const long to_outer = across ? to_step : to_line, to_inner = across ? to_line : to_step;
    const long from_outer = across ? from_step : from_line, from_inner = across ? from_line : from_step;
    const int inner = across ? lines : length;
    KEEP_LOOP
    for (int outer = across ? length : lines; outer > 0; outer--, to += to_outer, from += from_outer) {
        if (to_inner == sizeof($S) && from_inner == sizeof($S)) {
            $copy_line(to, from, inner);
        } else if (to_inner == sizeof($S) && from_inner == 0) {
            const $T value = ($T)(*(__global const $S *)from);
            KEEP_LOOP
            for (int i = 0; i < inner; i += $N) $store((__global $S *)to + i, LESSER($N, inner - i), value, false);
        } else {
            #pragma unroll 4
            for (int i = 0; i < inner; i++) *(__global $S *)(to + i * to_inner) = *(__global const $S *)(from + i * from_inner);
        }
    }
}

//: load_any for any
// With a stride that is known only as the kernel runs. The lanes from `count` on are zero.
INLINE $T $load_any(__global const $M *from, int stride, int count) {
    return stride == 1 ? $load_values(from, count) : $load_few(from, stride, count);
}

//: load_few for real
INLINE $T $load_few(__global const $M *from, int stride, int count) { return $load_some(from, stride, count); }

//: load_few for bool
INLINE $T $load_few(__global const $M *from, int stride, int count) {
    return $decode($load_some<int8>(from, stride, count));
}

//: load_few for complex
INLINE $T $load_few(__global const $M *from, int stride, int count) {
    return $complex($load_some<real>(&from->re, 2 * (long)stride, count), $load_some<real>(&from->im, 2 * (long)stride, count));
}

//: from_words for real
// An element of any dtype as four words, and back. Every lane gets it. Words of 64 bits would not do: NVIDIA's
// assembler miscompiles the widening of a float's bits, if that float is a choice between constants.
INLINE $T $from_words(uint4 v) {
#if $BITS == 64
    return ($T)(as_$S(v.lo));
#elif $BITS == 32
    return ($T)(as_$S(v.x));
#else
    return ($T)(($S)v.x);
#endif
}

//: from_words for bool
INLINE $T $from_words(uint4 v) { return $decode($from_words<int8>(v)); }

//: from_words for complex
INLINE $T $from_words(uint4 v) { return $complex($from_words<real>(v), $from_words<real>($BITS == 64 ? v.zwzw : v.yyyy)); }

//: to_words for real
INLINE uint4 $to_words($T value) {
#if $BITS == 64
    return (uint4)(as_uint2(value.s0), 0, 0);
#elif $BITS == 32
    return (uint4)(as_uint(value.s0), 0, 0, 0);
#else
    return (uint4)((uint)value.s0, 0, 0, 0);
#endif
}

//: to_words for bool
INLINE uint4 $to_words($T value) { return $to_words<int8>($encode(value)); }

//: to_words for complex
INLINE uint4 $to_words($T value) {
    const uint4 re = $to_words<real>(value.re), im = $to_words<real>(value.im);
    return $BITS == 64 ? (uint4)(re.lo, im.lo) : (uint4)(re.x, im.x, 0, 0);
}
