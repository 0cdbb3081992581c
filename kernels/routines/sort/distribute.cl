// The last step of a radix pass: each group moves its chunk to where the table says, a tile at a time.
// Ordering the tile first makes neighbouring threads write neighbouring elements.

$keys

$tile

KERNEL $name($arguments) {
    $offsets
    __local shared_t shared;
    __local position_t distances[DIGITS];  // from a digit's places in the tile to those in the row
    const int thread = get_local_id(0), shift = p.shift;
    const uint row = (uint)get_group_id(0) / (uint)p.chunks, chunk = (uint)get_group_id(0) % (uint)p.chunks;
    source += row * p.length;
    moved += row * p.length;
#if WITH_POSITIONS
    positions += row * p.length;
    moved_positions += row * p.length;
#endif
    table += row * (p.chunks + 1) * DIGITS + thread * OWNED;
    position_t next[OWNED], total = 0;
    for (int k = 0; k < OWNED; k++) {
        next[k] = total + table[chunk * DIGITS + k];
        total += table[p.chunks * DIGITS + k];
    }
    const position_t lower_digits = sum_before(&shared, total);

    const index_t stop = LESSER((chunk + 1) * p.span, p.length);
    for (index_t first = chunk * p.span; first < stop; first += TILE) {
        const int count = LESSER(TILE, stop - first);
        __global const bits_t *mine = source + first + held(0);
        bits_t bits[ITEMS];
        uint places[ITEMS];
        EACH_ITEM bits[i] = held(i) < count ? mine[i * TEAM] : PADDING;
        EACH_ITEM places[i] = digit_of(bits[i], shift);
        find_places(&shared, places);
        EACH_ITEM shared.exchange.bits[places[i]] = bits[i];
        for (int k = 0; k < OWNED; k++) {
            const int digit = thread * OWNED + k, start = shared.counts[0][digit];
            distances[digit] = lower_digits + next[k] - start;
            if (first + TILE < stop) next[k] += (digit + 1 < DIGITS ? shared.counts[0][digit + 1] : TILE) - start;
        }
#if WITH_POSITIONS
        position_t origins[ITEMS];
        EACH_ITEM origins[i] = shift && held(i) < count ? positions[first + held(0) + i * TEAM] : first + held(i);
#endif
        SYNC_GROUP;
        position_t targets[ITEMS];
        EACH_ITEM {
            const int place = thread + i * GROUP_SIZE;
            const bits_t element = shared.exchange.bits[place];
            targets[i] = distances[digit_of(element, shift)] + place;
            if (place < count && !(WITH_POSITIONS && shift == $BITS - 8)) moved[targets[i]] = element;
        }
#if WITH_POSITIONS
        SYNC_GROUP;
        EACH_ITEM shared.exchange.positions[places[i]] = origins[i];
        SYNC_GROUP;
        EACH_ITEM {
            const int place = thread + i * GROUP_SIZE;
            if (place < count) moved_positions[targets[i]] = shared.exchange.positions[place];
        }
#endif
    }
}
