// Reduces the values of a row's threads pairwise, and gives every thread the result.

INLINE $T $name($T v, __local ulong2 *scratch, int thread, int threads) {
    __local $S *mine = (__local $S *)scratch + get_local_id(0);
    *mine = $first_lane(v);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = threads / 2; distance > 0; distance /= 2) {
        if (thread < distance) *mine = $first_lane($combine($splat(*mine), $splat(mine[distance])));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const $S total = mine[-thread];
    barrier(CLK_LOCAL_MEM_FENCE);
    return $splat(total);
}
