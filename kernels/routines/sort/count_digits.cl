// The first step of a radix pass. A group goes through a chunk of a row's tiles. For each tile it notes how often
// each digit has occurred in the chunk so far, and at the end how often in all.
// A row's table has a line of counts for each chunk, and one more for their totals.

$keys

KERNEL $name($arguments) {
    $offsets
    __local uint histogram[DIGITS];
    const int thread = get_local_id(0);
    const uint row = (uint)get_group_id(0) / (uint)p.chunks, chunk = (uint)get_group_id(0) % (uint)p.chunks;
    const index_t first = chunk * p.chunk_tiles * TILE;
    const int count = LESSER(p.chunk_tiles * TILE, p.length - first);
    source += row * p.length + first;
    in_chunk += (row * p.tiles + chunk * p.chunk_tiles) * DIGITS;
    for (int digit = thread; digit < DIGITS; digit += GROUP_SIZE) histogram[digit] = 0;
    for (int start = 0; start < count; start += TILE) {
        const int at = start + thread;
        bits_t bits[ITEMS];
        EACH_ITEM bits[i] = at + i * GROUP_SIZE < count ? source[at + i * GROUP_SIZE] : 0;
        for (int digit = thread; digit < DIGITS; digit += GROUP_SIZE)
            in_chunk[start / TILE * DIGITS + digit] = histogram[digit];
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ITEM if (at + i * GROUP_SIZE < count) atomic_inc(histogram + digit_of(bits[i], p.shift));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    table += (row * (p.chunks + 1) + chunk) * DIGITS;
    for (int digit = thread; digit < DIGITS; digit += GROUP_SIZE) table[digit] = histogram[digit];
}
