// The last step of a radix pass: each group moves one tile to where the counts say.
// Ordering the tile first makes neighbouring threads write neighbouring elements. Neighbouring groups run at
// about the same time, so that between them they fill each cache line before it is evicted.

$keys

$tile

KERNEL $name($arguments) {
    $offsets
    __local shared_t shared;
    __local position_t distances[DIGITS];  // from a digit's places in the tile to those in the row
    const int thread = get_local_id(0), shift = p.shift;
    const uint row = (uint)get_group_id(0) / (uint)p.tiles, tile = (uint)get_group_id(0) % (uint)p.tiles;
    const position_t first = (position_t)tile * TILE;
    const int count = LESSER(TILE, p.length - first);
    const index_t row_start = row * p.length;
    source += row_start + first + held(0);
    bits_t bits[ITEMS];
    EACH_ITEM bits[i] = i * TEAM < count - held(0) ? source[i * TEAM] : PADDING;

    table += row * (p.chunks + 1) * DIGITS;
    const index_t chunk = tile / (uint)p.chunk_tiles;
    position_t earlier[OWNED], total = 0;
    for (int k = 0; k < OWNED; k++) {
        const int digit = thread * OWNED + k;
        earlier[k] = total + table[chunk * DIGITS + digit] + in_chunk[get_group_id(0) * DIGITS + digit];
        total += table[p.chunks * DIGITS + digit];
    }
    const position_t lower_digits = sum_before(&shared, total);

    uint places[ITEMS];
    EACH_ITEM places[i] = digit_of(bits[i], shift);
    find_places(&shared, places);
    EACH_ITEM shared.exchange.bits[places[i]] = bits[i];
    for (int k = 0; k < OWNED; k++)
        distances[thread * OWNED + k] = lower_digits + earlier[k] - shared.counts[0][thread * OWNED + k];
    SYNC_GROUP;

    // Threads past the end write the last element again, since a branch for each would keep loads from overlapping.
#define PLACE LESSER(thread + i * GROUP_SIZE, count - 1)
    position_t targets[ITEMS];
    EACH_ITEM {
        bits[i] = shared.exchange.bits[PLACE];
        targets[i] = distances[digit_of(bits[i], shift)] + PLACE;
    }
    moved += row_start;
    if (!WITH_POSITIONS || shift < $BITS - 8) EACH_ITEM moved[targets[i]] = bits[i];
#if WITH_POSITIONS
    // Loaded only now, to leave registers for a second group on the compute unit.
    positions += row_start + first + held(0);
    moved_positions += row_start;
    position_t origins[ITEMS];
    EACH_ITEM origins[i] = shift && i * TEAM < count - held(0) ? positions[i * TEAM] : first + held(i);
    SYNC_GROUP;
    EACH_ITEM shared.exchange.positions[places[i]] = origins[i];
    SYNC_GROUP;
    EACH_ITEM moved_positions[targets[i]] = shared.exchange.positions[PLACE];
#endif
}
