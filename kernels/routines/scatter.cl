// target[positions[i]] = values[i]. One work-item going through all of them leaves the last of a repeated
// position's values, as NumPy does; many need the table of winners, unless repeats cannot differ.

KERNEL $name($arguments) {
    $offsets
    const index_t first = get_global_id(0) * p.run, stop = LESSER(first + p.run, p.count);
    for (index_t i = first; i < stop; i++) {
        const index_t position = positions[i];
#if $contested
        if (winners[position] != i) continue;
#endif
        target[position] = values[i * p.value_stride];
    }
}
