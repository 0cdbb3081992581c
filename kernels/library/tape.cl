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

//: bits for uint64
// An element of any dtype in each lane. Only a complex128 reaches `high`.
typedef struct { $T low, high; } $bits;

//: from_bits for real
INLINE $T $from_bits($bits<uint64> v) { return as_$T(convert_$U(v.low)); }

//: from_bits for bool
INLINE $T $from_bits($bits<uint64> v) { return $decode(as_$T(convert_$U(v.low))); }

//: from_bits for complex64
INLINE $T $from_bits($bits<uint64> v) {
    return $complex(as_$T<real>(convert_$U(v.low)), as_$T<real>(convert_$U(v.low >> 32)));
}

//: from_bits for complex128
INLINE $T $from_bits($bits<uint64> v) { return $complex(as_$T<real>(v.low), as_$T<real>(v.high)); }

//: to_bits for real
INLINE $bits<uint64> $to_bits($T value) {
    const $bits<uint64> v = {convert_$T<uint64>(as_$U(value)), $zero<uint64>()};
    return v;
}

//: to_bits for bool
INLINE $bits<uint64> $to_bits($T value) { return $to_bits<int8>($encode(value)); }

//: to_bits for complex64
INLINE $bits<uint64> $to_bits($T value) {
    const $bits<uint64> v = {$to_bits<real>(value.re).low | $to_bits<real>(value.im).low << 32, $zero<uint64>()};
    return v;
}

//: to_bits for complex128
INLINE $bits<uint64> $to_bits($T value) {
    const $bits<uint64> v = {as_$T<uint64>(value.re), as_$T<uint64>(value.im)};
    return v;
}
