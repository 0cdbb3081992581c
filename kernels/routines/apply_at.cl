// target[positions[i]] = op(target[positions[i]], values[i]), for each i in turn.
//
// With `$by_runs`, equal positions are neighbours and the first thread of each run does all of it. With `$folds`
// as well, it skips through `folded`: an aligned block of 2^(n * $block_bits) values that lies within one run is
// stored there as one, at the block's first value / 2^$block_bits. Only the largest block at a place is kept.

// The element is a scalar, or LLVM turns `0 - v` into `v - 0`.
INLINE $S apply($S element, $T<$value_dtype> value) {
#if $binary
    return $first_lane($narrow($op($widen($splat(element)), value)));
#else
    return $first_lane($narrow($op($widen($splat(element)))));
#endif
}

#if $binary
#define VALUE(i) $load_one<$value_dtype>(values + (i) * p.value_stride)
#else
#define VALUE(i) $zero<$value_dtype>()
#endif

KERNEL $name($arguments) {
    $offsets
    const index_t first = get_global_id(0) * p.run;
    if (first >= p.count) return;
#if $by_runs
    const index_t position = positions[first];
    if (first && positions[first - 1] == position) return;
    $S element = $first_lane($load_one(target + position));
    for (index_t i = first, block; i < p.count && positions[i] == position; i += block) {
        block = 1;
#if $folds
        for (index_t larger = 1 << $block_bits; !(i & (larger - 1)) && i + larger <= p.count; larger <<= $block_bits) {
            if (positions[i + larger - 1] != position) break;
            block = larger;
        }
        element = apply(element, block > 1 ? $load_one<$value_dtype>(folded + (i >> $block_bits)) : VALUE(i));
#else
        element = apply(element, VALUE(i));
#endif
    }
    $store_one(target + position, $splat(element));
#else
    for (index_t i = first; i < LESSER(first + p.run, p.count); i++) {
        __global $M *element = target + positions[i];
        $store_one(element, $splat(apply($first_lane($load_one(element)), VALUE(i))));
    }
#endif
}
