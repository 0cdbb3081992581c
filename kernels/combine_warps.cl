// `combine_threads` for NVIDIA, whose warps of 32 threads exchange values without memory or barriers.

INLINE $T $name($T v, __local ulong2 *scratch, int thread, int threads) {
    #pragma unroll
    for (int distance = 1; distance < 32; distance *= 2)
        if (distance < threads) v = $combine(v, $splat($from_thread($first_lane(v), get_local_id(0) ^ distance)));
    if (threads > 32) {
        __local $S *warps = (__local $S *)scratch + (get_local_id(0) - thread) / 32;
        if (thread % 32 == 0) warps[thread / 32] = $first_lane(v);
        barrier(CLK_LOCAL_MEM_FENCE);
        v = $splat(warps[thread & (threads / 32 - 1)]);
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int distance = 1; distance < GROUP_SIZE / 32; distance *= 2)
            if (distance < threads / 32) v = $combine(v, $splat($from_thread($first_lane(v), thread ^ distance)));
    }
    return $splat($first_lane(v));
}
