// Loads and stores of the first `count` lanes. Nothing past them is touched, the other lanes of a load are
// unspecified, and no alignment is assumed.

//: load_strided for real
INLINE $T $load_strided(__global const $S *from, index_t stride, int count) {
    if (count < $N) return $load_some(from, stride, count);
    $L v;
    #pragma unroll
    for (int l = 0; l < $N; l++) v.lane[l] = from[l * stride];
    return v.vector;
}

//: load_some for real
INLINE $T $load_some(__global const $S *from, index_t stride, int count) {
    $L v = {($T)(0)};
    KEEP_LOOP
    for (int l = 0; l < count; l++) v.lane[l] = from[l * stride];
    return v.vector;
}

//: load_some for gpu_real
// Rereading the last element needs no branch, so the loads are in flight together.
INLINE $T $load_some(__global const $S *from, index_t stride, int count) {
    const int last = count > 0 ? count - 1 : 0;
    $L v;
    #pragma unroll
    for (int l = 0; l < $N; l++) v.lane[l] = from[LESSER(l, last) * stride];
    return v.vector;
}

//: unaligned for real
typedef struct __attribute__((packed)) { $T vector; } $unaligned;

//: load for real
INLINE $T $load(__global const $S *from, int count) {
    return count == $N ? ((__global const $unaligned *)from)->vector : $load_part(from, count);
}

//: load for gpu_real
// A GPU has wide accesses only at aligned addresses.
INLINE $T $load(__global const $S *from, int count) {
    return count == $N && (size_t)from % sizeof($T) == 0 ? *(__global const $T *)from : $load_some(from, 1, count);
}

//: store_strided for real
INLINE void $store_strided(__global $S *to, index_t stride, int count, $T value) {
    if (count == $N) {
        const $L v = {value};
        #pragma unroll
        for (int l = 0; l < $N; l++) to[l * stride] = v.lane[l];
    } else {
        const $L v = {value};
        KEEP_LOOP
        for (int l = 0; l < count; l++) to[l * stride] = v.lane[l];
    }
}

//: store_strided for gpu_real
INLINE void $store_strided(__global $S *to, index_t stride, int count, $T value) {
    const $L v = {value};
    #pragma unroll
    for (int l = 0; l < $N; l++, to += stride) if (l < count) *to = v.lane[l];
}

//: store for real
// A streaming store does not read the cache line that it overwrites.
INLINE void $store(__global $S *to, int count, $T value, bool stream) {
    if (count < $N) $store_part(to, count, value);
#if defined(__x86_64__) || defined(__aarch64__)
    else if (sizeof($T) >= 32 && stream && (size_t)to % sizeof($T) == 0) {
        // The fences are for the compiler alone, which would merge the two stores and drop the hint.
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        __builtin_nontemporal_store(value, (__global $T *)to);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    }
#endif
    else ((__global $unaligned *)to)->vector = value;
}

//: store for gpu_real
INLINE void $store(__global $S *to, int count, $T value, bool stream) {
    if (count == $N && (size_t)to % sizeof($T) == 0) *(__global $T *)to = value;
    else $store_strided(to, 1, count, value);
}

//: is_run for integer
// Whether each lane's position follows the one before, as nearly all do in a roll or a pad.
INLINE bool $is_run($T positions) { return !GPU_SHAPE && !$any(as_$U(positions) != $iota<unsigned>(positions.s0, 1)); }

//: gather for real
// Positions are checked before the kernel runs; the clamp is for lanes that are out of range.
INLINE $T $gather(__global const $S *from, index_t size, positions_t positions, bool is_run) {
    if (is_run && positions.s0 >= 0 && positions.s0 <= size - $N) return $load(from + positions.s0, $N);
    const positions_t inside = (positions >= 0) & (positions < size) ? positions : 0;
    const union { positions_t vector; index_t lane[$N]; } at = {inside};
    $L v;
    #pragma unroll
    for (int l = 0; l < $N; l++) v.lane[l] = from[at.lane[l]];
    return v.vector;
}

//: load_strided for complex
INLINE $T $load_strided(__global const $S *from, index_t stride, int count) {
    return $complex($load_strided<real>(&from->re, 2 * stride, count),
                    $load_strided<real>(&from->im, 2 * stride, count));
}

//: load for complex
INLINE $T $load(__global const $S *from, int count) {
    if (count < $N) return $complex($load_some<real>(&from->re, 2, count), $load_some<real>(&from->im, 2, count));
    const $T<real> low = $load<real>(&from->re, $N), high = $load<real>(&from[$N / 2].re, $N);
    return $complex(($T<real>)(low.even, high.even), ($T<real>)(low.odd, high.odd));
}

//: store_strided for complex
INLINE void $store_strided(__global $S *to, index_t stride, int count, $T value) {
    $store_strided<real>(&to->re, 2 * stride, count, value.re);
    $store_strided<real>(&to->im, 2 * stride, count, value.im);
}

//: store for complex
INLINE void $store(__global $S *to, int count, $T value, bool stream) {
    if (count < $N) {
        $store_strided(to, 1, count, value);
        return;
    }
    $T<real> low = value.re, high = value.im;
    low.even = value.re.lo;
    low.odd = value.im.lo;
    high.even = value.re.hi;
    high.odd = value.im.hi;
    $store<real>(&to->re, $N, low, stream);
    $store<real>(&to[$N / 2].re, $N, high, stream);
}

//: gather for complex
INLINE $T $gather(__global const $S *from, index_t size, positions_t positions, bool is_run) {
    if (is_run && positions.s0 >= 0 && positions.s0 <= size - $N) return $load(from + positions.s0, $N);
    const positions_t inside = (positions >= 0) & (positions < size) ? positions : 0;
    const union { positions_t vector; index_t lane[$N]; } at = {inside};
    $L<real> re, im;
    #pragma unroll
    for (int l = 0; l < $N; l++) {
        const $S z = from[at.lane[l]];
        re.lane[l] = z.re;
        im.lane[l] = z.im;
    }
    return $complex(re.vector, im.vector);
}
