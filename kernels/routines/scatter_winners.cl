// Finds the last write to each position. The first pass clears just those entries that the second one uses.

KERNEL $name($arguments) {
    $offsets
    const index_t i = get_global_id(0);
    if (i >= p.count) return;
    if (p.clearing) winners[positions[i]] = 0;
    else atomic_max(winners + positions[i], (int)i);
}
