// Sorts as many rows as fit in a tile, by radix and without leaving the group. The row is the highest digit.

$keys

$tile

KERNEL $name($arguments) {
    $offsets
    __local shared_t shared;
    const index_t first = get_group_id(0) * p.span;
    const int count = LESSER(p.span, p.size - first);
    const uint length = p.length;
    const bool several_rows = p.span > length, with_origins = WITH_POSITIONS || several_rows;
    source += first;
    result += first;
    bits_t bits[ITEMS];
    uint origins[ITEMS], places[ITEMS];
    EACH_ITEM {
        origins[i] = held(i);
        bits[i] = held(i) < count ? source[held(i)] : PADDING;
    }
    for (int shift = 0; shift < $BITS + 8 * several_rows; shift += 8) {
        if (shift < $BITS) {
            EACH_ITEM places[i] = digit_of(bits[i], shift);
        } else {
            EACH_ITEM places[i] = LESSER(origins[i] / length, DIGITS - 1);
        }
        find_places(&shared, places);
        EACH_ITEM shared.exchange.bits[places[i]] = bits[i];
        SYNC_GROUP;
        EACH_ITEM bits[i] = shared.exchange.bits[held(i)];
        SYNC_GROUP;
        if (with_origins) EACH_ITEM shared.exchange.positions[places[i]] = origins[i];
        SYNC_GROUP;
        if (with_origins) EACH_ITEM origins[i] = shared.exchange.positions[held(i)];
    }
    EACH_ITEM if (held(i) < count) result[held(i)] = WITH_POSITIONS ? origins[i] % length : bits[i];
}
