// Loads and stores that convert between a dtype's form in memory and in registers.
// The forms that end in `_one` move a single element, which every lane holds.

//: load_values for any
INLINE $T $load_values(__global const $M *from, int count) { return $load(from, count); }

//: load_values for bool
INLINE $T $load_values(__global const $M *from, int count) { return $decode($load<int8>(from, count)); }

//: load_values for float16
INLINE $T $load_values(__global const $M *from, int count) { return $decode($load<uint16>(from, count)); }

//: store_values for any
INLINE void $store_values(__global $M *to, int count, $T value, bool stream) { $store(to, count, value, stream); }

//: store_values for bool
INLINE void $store_values(__global $M *to, int count, $T value, bool stream) {
    $store<int8>(to, count, $encode(value), stream);
}

//: store_values for float16
INLINE void $store_values(__global $M *to, int count, $T value, bool stream) {
    $store<uint16>(to, count, $encode(value), stream);
}

//: load_spaced_values for any
INLINE $T $load_spaced_values(__global const $M *from, index_t stride, int count) {
    return $load_strided(from, stride, count);
}

//: load_spaced_values for bool
INLINE $T $load_spaced_values(__global const $M *from, index_t stride, int count) {
    return $decode($load_strided<int8>(from, stride, count));
}

//: load_spaced_values for float16
INLINE $T $load_spaced_values(__global const $M *from, index_t stride, int count) {
    return $decode($load_strided<uint16>(from, stride, count));
}

//: load_one for any
INLINE $T $load_one(__global const $M *from) { return $splat(*from); }

//: load_one for float16
INLINE $T $load_one(__global const $M *from) { return $decode($splat<uint16>(*from)); }

//: store_one for any
INLINE void $store_one(__global $M *to, $T value) { *to = $first_lane(value); }

//: store_one for bool float16
INLINE void $store_one(__global $M *to, $T value) { *to = $encode(value).s0; }
