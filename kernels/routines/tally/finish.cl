// Turns the slots that atomic.cl filled back into numbers.

KERNEL $name($arguments) {
    $offsets
    const index_t bin = get_global_id(0);
    if (bin >= p.bin_count) return;
    table += bin * $slots;
    const $T<int64> first = $load_one<int64>(table), last = $load_one<int64>(table + $slots - 1);
#if $ranked
    const $T<uint64> rank = as_$T<uint64>(last) << 32 | as_$T<uint64>($slots > 1 ? first : $zero<int64>());
    $store_one(totals + bin, rank.s0 ? $from_rank(rank ^ (ulong)p.rank_flip) : $identity());
#elif $slots > 1
    const $fixed_point<$float_dtype> limbs = {first, $slots > 2 ? $load_one<int64>(table + 1) : $zero<int64>()};
    $store_one(totals + bin, $from_fixed_point<$float_dtype>(limbs, last, p.limb_bits));
#else
    $store_one(totals + bin, convert_$T(first));
#endif
}
