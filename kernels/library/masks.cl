// Stored booleans as bits. These need 16 lanes.

//: mask_bits for bool
// Bit `i` is set if element `i` of the first `count` is true. The product gathers a bit from each byte.
INLINE uint $mask_bits(__global const $M *from, index_t count) {
    if (count <= 0) return 0;
    const union { $T vector; uint word[4]; } mask = {$load_values(from, LESSER(count, 16))};
#if !GPU_SHAPE && defined(__x86_64__)
    const uint bits = __builtin_ia32_pmovmskb128(mask.vector);
#else
    uint bits = 0;
    #pragma unroll
    for (int w = 0; w < 4; w++) bits |= (mask.word[w] & 0x08040201u) * 0x01010101u >> 24 << 4 * w;
#endif
    return count < 16 ? bits & ((1u << count) - 1) : bits;  // lanes past the count hold anything
}

//: count_bits for uint64
// On a CPU, Clang's builtin is one instruction.
INLINE int $count_bits(ulong bits) {
#if !GPU_SHAPE && (defined(__x86_64__) || defined(__aarch64__))
    return __builtin_popcountl(bits);
#else
    return popcount((uint)bits) + popcount((uint)(bits >> 32));
#endif
}

//: lowest_bit for uint64
INLINE int $lowest_bit(ulong bits) { return $count_bits(~bits & (bits - 1)); }

//: list_bits for integer
// Stores `first` plus the place of each set bit, and returns how many there are.
INLINE int $list_bits(__global $S *to, $S first, ulong bits) {
    int count = 0;
#if !GPU_SHAPE && defined(__AVX512F__)
    // For a few bits, the loop below is quicker.
    if ($count_bits<uint64>(bits) > 6) {
        #pragma unroll
        for (int part = 0; part < 64; part += 16) {
            const int16 places = __builtin_ia32_compresssi512_mask($iota<int32>(part, 1), (int16)(0), bits >> part);
            const int found = $count_bits<uint64>((ushort)(bits >> part));
            $store_part(to + count, found, first + convert_$T(places));
            count += found;
        }
        return count;
    }
#endif
    for (; bits; bits &= bits - 1) to[count++] = first + $lowest_bit<uint64>(bits);
    return count;
}
