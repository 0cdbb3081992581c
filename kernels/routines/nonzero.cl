// With `counting`, stores how many elements of each chunk of a mask are true. Otherwise `ends` holds the
// running totals of those counts, and each chunk lists its positions from where the one before it ends.

#if GPU_SHAPE

KERNEL $name($arguments) {
    $offsets
    __local int sums[GROUP_SIZE];
    __local ushort found[GROUP_SIZE * $per_thread];
    const int thread = get_local_id(0), mine = thread * $per_thread;
    const index_t chunk = get_group_id(0), first = chunk * p.chunk_length;
    ulong bits = 0;
    #pragma unroll
    for (int at = 0; at < $per_thread; at += 16) {
        bits |= (ulong)$mask_bits<bool>(mask + first + mine + at, p.size - first - mine - at) << at;
    }
    const int count = $count_bits<uint64>(bits);
    int sum = sums[thread] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < GROUP_SIZE; distance *= 2) {
        if (thread >= distance) sum += sums[thread - distance];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[thread] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#if $counting
    if (thread == GROUP_SIZE - 1) ends[chunk] = sum;
#else
    // Positions pass through local memory so that neighbouring threads store neighbouring ones.
    for (int at = sum - count; bits; bits &= bits - 1) found[at++] = mine + $lowest_bit<uint64>(bits);
    barrier(CLK_LOCAL_MEM_FENCE);
    positions += chunk ? ends[chunk - 1] : 0;
    for (int at = thread; at < sums[GROUP_SIZE - 1]; at += GROUP_SIZE) positions[at] = first + found[at];
#endif
}

#else

KERNEL $name($arguments) {
    $offsets
    const index_t chunk = get_global_id(0), first = chunk * p.chunk_length;
    const index_t stop = LESSER(first + p.chunk_length, p.size);
    index_t count = $counting || !chunk ? 0 : ends[chunk - 1];
    for (index_t at = first; at < stop; at += 64) {
        ulong bits = 0;
        #pragma unroll
        for (int part = 0; part < 64; part += 16) {
            bits |= (ulong)$mask_bits<bool>(mask + at + part, stop - at - part) << part;
        }
#if $counting
        count += $count_bits<uint64>(bits);
#else
        count += $list_bits<$position>(positions + count, at, bits);
#endif
    }
#if $counting
    ends[chunk] = count;
#endif
}

#endif
