// Conversions that OpenCL C leaves undefined or lacks.

//: decode for bool
INLINE $T $decode($T stored) { return stored != ($T)(0); }

//: encode for bool
INLINE $T $encode($T mask) { return -mask; }

//: decode for float16
INLINE $T $decode($T<uint16> stored) {
    const $U bits = convert_$U(stored), magnitude = (bits & 0x7fffu) << 13;
    const $T normal = as_$T(magnitude + (magnitude >= 0x0f800000u ? ($U)(224u << 23) : ($U)(112u << 23)));
    const $T subnormal = as_$T(magnitude + (113u << 23)) - 0x1p-14f;
    return as_$T(as_$U(magnitude < 0x00800000u ? subnormal : normal) | (bits & 0x8000u) << 16);
}

//: encode for float16
// The value is already rounded to half precision.
INLINE $T<uint16> $encode($T value) {
    const $T size = fabs(value);
    const $U normal = (as_$U(size) - (112u << 23)) >> 13;
    const $U subnormal = as_$U(size + 0.5f) - as_$U(($T)(0.5f));
    const $U beyond = size != size ? ($U)(0x7e00u) : ($U)(0x7c00u);
    const $U magnitude = size < 0x1p-14f ? subnormal : size < 65536.0f ? normal : beyond;
    return convert_$T<uint16>(magnitude | (as_$U(value) >> 16 & 0x8000u));
}

//: round_to_half for float
// Adding a number whose last place is half precision's does the rounding.
INLINE $T $round_to_half($T x) {
    const $T size = fabs(x), binade = $binade(x);
    const $T scale = binade < $K(0x1p-14) ? ($T)($K(0x1p-14)) : binade > 65536 ? ($T)(65536) : binade;
    const $T shifter = scale * ($BITS == 32 ? $K(0x1p13) : $K(0x1p42));
    const $T rounded = (size + shifter) - shifter;
    return $copysign(rounded > 65504 ? ($T)(INFINITY) : rounded, x);
}

//: to_int32 for float
// Out of range and NaN give the lowest integer, as they do in NumPy on x86.
INLINE $T<int32> $to_int32($T x) { return convert_$T<int32>(fabs(x) < $K(0x1p31) ? x : ($T)($K(-0x1p31))); }

//: to_int64 for float
INLINE $T<int64> $to_int64($T x) { return convert_$T<int64>(fabs(x) < $K(0x1p63) ? x : ($T)($K(-0x1p63))); }

//: to_uint64 for float
INLINE $T<uint64> $to_uint64($T x) {
    const $I high = x >= $K(0x1p63);
    return as_$T<uint64>($to_int64(high ? x - $K(0x1p63) : x) ^ (convert_$T<int64>(high) & LONG_MIN));
}
