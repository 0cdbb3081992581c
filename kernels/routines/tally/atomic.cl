// One pass of integer atomics into a table of `$slots` longs per bin, from slot `$first_slot` on. Where the bins
// fit in local memory, a group gathers there first, in several copies so that its threads seldom collide.

#define ONES 0        // adds
#define INTEGERS 1    // adds
#define FIXED_POINT 2 // adds, scaled by what EXPONENTS left in the last slot
#define EXPONENTS 3   // keeps the greatest
#define HIGH_RANKS 4  // keeps the greatest
#define LOW_RANKS 5   // keeps the greatest of those that match what HIGH_RANKS left in the last slot

#define TERMS $terms
#define ADDS (TERMS <= FIXED_POINT)
#define LIMBS (TERMS == FIXED_POINT && $BITS == 64 ? 2 : 1)
#define WIDE (TERMS == FIXED_POINT || (TERMS == INTEGERS && $BITS == 64))

// A 64-bit sum from 32-bit atomics: each carry is seen by exactly the thread that caused it.
#define ADD_IN_HALVES(low, high, term) { \
    const uint bottom = (term), top = ((term) >> 32) + (bottom && atomic_add(low, bottom) > ~bottom); \
    if (top) atomic_add(high, top); \
}

#if $nvidia
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

INLINE void merge(__global long *slot, ulong term) {
    __global uint *low = (__global uint *)slot;
    if (!term) return;
#if $nvidia
    // A stale read is too small, and costs only the atomic that it would have saved.
    if (ADDS) atom_add((volatile __global ulong *)slot, term);
    else if (*low < term) atomic_max(low, (uint)term);
#else
    if (ADDS) ADD_IN_HALVES(low, low + 1, term)
    else atomic_max(low, (uint)term);
#endif
}

KERNEL $name($arguments) {
    $offsets
    __local uint words[$local_words];
    const int entries = p.local_entries, thread = get_local_id(0), copy = thread & ((1 << p.copy_bits) - 1);
    for (int at = thread; at < entries * LIMBS * (1 + WIDE); at += GROUP_SIZE) words[at] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (index_t at = get_global_id(0) * $N; at < p.count; at += p.threads * $N) {
        const int count = LESSER(p.count - at, $N);
        const $L<int64> bin = {convert_$T<int64>($load<$bin_dtype>(bins + at, count))};
        $L<int64> terms[2] = {{$one<int64>()}, {$zero<int64>()}};
#if TERMS != ONES
        const $T weight = $widen($load_values<$weight_dtype>(weights + at, count));
#endif
#if TERMS == FIXED_POINT || TERMS == LOW_RANKS
        const $T<int64> peak = $gather<int64>(table + $slots - 1, p.bin_count * $slots, bin.vector * $slots, false);
#endif
#if TERMS == INTEGERS
        terms[0].vector = convert_$T<int64>(weight);
#elif TERMS == EXPONENTS
        terms[0].vector = $exponent_field<$float_dtype>(weight);
#elif TERMS == FIXED_POINT
        const $fixed_point<$float_dtype> limbs = $to_fixed_point<$float_dtype>(weight, peak, p.limb_bits);
        terms[0].vector = limbs.high;
        terms[1].vector = limbs.low;
#elif TERMS != ONES
        const $T<int64> missing = convert_$T<int64>($has_nan(weight));
        const $T<uint64> rank = missing ? ($T<uint64>)(p.nan_rank) : $rank(weight) ^ (ulong)p.rank_flip;
        terms[0].vector = as_$T<int64>(rank >> 32);
#if TERMS == LOW_RANKS
        terms[0].vector = terms[0].vector == peak ? as_$T<int64>(rank) & 0xffffffffL : $zero<int64>();
#endif
#endif
        #pragma unroll
        for (int l = 0; l < $N; l++) {
            if (l >= count || (ulong)bin.lane[l] >= p.bin_count) continue;
            #pragma unroll
            for (int limb = 0; limb < LIMBS; limb++) {
                const ulong term = terms[limb].lane[l];
                __local uint *word = words + limb * 2 * entries + ((int)bin.lane[l] << p.copy_bits) + copy;
                if (!entries) merge(table + bin.lane[l] * $slots + $first_slot + limb, term);
                else if (WIDE) ADD_IN_HALVES(word, word + entries, term)
                else if (ADDS) atomic_add(word, (uint)term);
                else atomic_max(word, (uint)term);
            }
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = thread; bin < entries >> p.copy_bits; bin += GROUP_SIZE) {
        for (int limb = 0; limb < LIMBS; limb++) {
            ulong total = 0;
            for (int other = 0; other < 1 << p.copy_bits; other++) {
                __local const uint *word = words + limb * 2 * entries + (bin << p.copy_bits) + (other ^ copy);
                const ulong term = WIDE ? (ulong)word[entries] << 32 | *word : *word;
                total = ADDS ? total + term : term > total ? term : total;
            }
            merge(table + (index_t)bin * $slots + $first_slot + limb, total);
        }
    }
}
