// Fills one level of the `folded` of apply_at.cl: blocks of `block` values, from the blocks of the level below.

KERNEL $name($arguments) {
    $offsets
    const index_t first = get_global_id(0) * p.block, stop = first + p.block, part = p.block >> $block_bits;
    if (stop > p.count || positions[first] != positions[stop - 1]) return;
    $T total = $zero();
    for (index_t i = first; i < stop; i += part) {
        const $T value = $load_one(part > 1 ? folded + (i >> $block_bits) : values + i * p.value_stride);
        total = i == first ? value : $combine(total, value);
    }
    $store_one(folded + (first >> $block_bits), total);
}
