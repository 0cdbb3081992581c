// The first step of a radix pass: how often each digit occurs in each chunk of each row.
// A row's table has a line of counts for each chunk, and one more for their totals.

$keys

KERNEL $name($arguments) {
    $offsets
    __local uint histogram[DIGITS];
    const int thread = get_local_id(0);
    const uint row = (uint)get_group_id(0) / (uint)p.chunks, chunk = (uint)get_group_id(0) % (uint)p.chunks;
    const int count = LESSER(p.span, p.length - chunk * p.span);
    source += row * p.length + chunk * p.span;
    for (int digit = thread; digit < DIGITS; digit += GROUP_SIZE) histogram[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int at = thread; at < count; at += TILE) {
        bits_t bits[ITEMS];
        EACH_ITEM bits[i] = at + i * GROUP_SIZE < count ? source[at + i * GROUP_SIZE] : 0;
        EACH_ITEM if (at + i * GROUP_SIZE < count) atomic_inc(histogram + digit_of(bits[i], p.shift));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    table += (row * (p.chunks + 1) + chunk) * DIGITS;
    for (int digit = thread; digit < DIGITS; digit += GROUP_SIZE) table[digit] = histogram[digit];
}
