// Reduces the values of a row's threads pairwise, and gives every thread the result.

INLINE $T $name($T v, __local ulong2 *scratch, int thread, int threads) {
    __local $S *mine = (__local $S *)scratch + get_local_id(0);
    *mine = $first_lane(v);
    barrier(CLK_LOCAL_MEM_FENCE);
    // PoCL copies all later code for each loop of barriers that may be skipped, so this one always runs.
    int distance = threads;
    do {
        distance /= 2;
        if (thread < distance) *mine = $first_lane($combine($splat(*mine), $splat(mine[distance])));
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (distance > 1);
    const $S total = mine[-thread];
    barrier(CLK_LOCAL_MEM_FENCE);
    return $splat(total);
}
