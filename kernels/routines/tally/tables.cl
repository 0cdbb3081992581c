// Each work-item folds a run of weights into a table of its own. Bins out of range go to a spare entry.

KERNEL $name($arguments) {
    $offsets
    __global $S *table = tables + get_global_id(0) * p.table_stride;
    const ulong spare = p.bin_count;
    for (index_t bin = 0; bin <= spare; bin++) $store_one(table + bin, $identity());
    const index_t first = get_global_id(0) * p.run, stop = LESSER(first + p.run, p.count);
#if !$weighted
    #pragma unroll 4
#endif
    for (index_t i = first; i < stop; i++) {
        __global $S *entry = table + LESSER((ulong)bins[i], spare);
#if $weighted
        $store_one(entry, $combine($load_one(entry), $widen($load_one<$weight_dtype>(weights + i))));
#else
        ++*entry;
#endif
    }
}
