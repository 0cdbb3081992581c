// Scans contiguous rows, each cut into chunks. With `summing` it stores only each chunk's total; otherwise
// a chunk starts from the scanned total of those before it. A last chunk, the only ragged one, is never summed.

#define READ(at, count) $widen($load_values<$source_dtype>(source + (at), count))
#define WRITE(at, count, value) $store_values<$output_dtype>(output + (at), count, $narrow(value), p.stream)
#define LAST(v) $spread_lane(v, $N - 1)

INLINE $T scan_lanes($T v) {
    v = $combine($shift_lanes(v, 1, $identity()), v);
    v = $combine($shift_lanes(v, 2, $identity()), v);
    if ($N > 4) v = $combine($shift_lanes(v, 4, $identity()), v);
    if ($N > 8) v = $combine($shift_lanes(v, 8, $identity()), v);
    return v;
}

#if GPU_SHAPE

// Scans each lane across the threads of a row, and leaves the results in `slot`, which is this thread's.
INLINE void scan_threads($T v, __local $T *slot, int thread, int threads) {
    barrier(CLK_LOCAL_MEM_FENCE);
    *slot = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < threads; distance *= 2) {
        if (thread >= distance) v = $combine(slot[-distance], v);
        barrier(CLK_LOCAL_MEM_FENCE);
        *slot = v;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// A tile is as many strips as there are lanes, and a thread holds one vector of each. The totals of a thread's
// vectors then form one vector, so one scan across threads serves all strips.
KERNEL $name($arguments) {
    $offsets
    __local $T slots[GROUP_SIZE];
    __local $T *slot = slots + get_local_id(0);
    const int threads = 1 << p.thread_bits, thread = get_local_id(0) & (threads - 1), strip = threads * $N;
    // Summing goes backwards, which leaves in cache what the scan reads first.
    const index_t number = get_global_id(0) >> p.thread_bits, pieces = p.outer * p.chunks;
    const bool live = number < pieces;
    const index_t piece = !live ? 0 : p.summing ? pieces - 1 - number : number;
    const index_t row = piece / p.chunks, chunk = piece - row * p.chunks, first = chunk * p.chunk_length + thread * $N;
    source += row * p.length + first;
    output += row * p.length + first;
    totals += row * p.summed_chunks + chunk;

    if (p.summing) {
        $T total = $identity();
        for (index_t tile = 0; tile < p.chunk_length; tile += $N * strip) {
            #pragma unroll
            for (int s = 0; s < $N; s++) total = $combine(total, READ(tile + s * strip, $N));
        }
        scan_threads(total, slot, thread, threads);
        if (live && thread == threads - 1) $store_one(totals, LAST(scan_lanes(*slot)));
        return;
    }
    $T carry = chunk ? $load_one(totals - 1) : $identity();
    for (index_t tile = 0; tile < p.chunk_length; tile += $N * strip) {
        const int left = live ? LESSER(p.length - first - tile, $N * strip) : 0;
        $T v[$N], ends = $identity();
        #pragma unroll
        for (int s = 0; s < $N; s++) {
            v[s] = left > s * strip ? READ(tile + s * strip, LESSER(left - s * strip, $N)) : $identity();
        }
        #pragma unroll
        for (int s = 0; s < $N; s++) {
            v[s] = scan_lanes(v[s]);
            ends = $choose($live_lanes<bool>(s), ends, LAST(v[s]));
        }
        scan_threads(ends, slot, thread, threads);
        const $T strips = scan_lanes(slot[threads - 1 - thread]);
        $T before = $shift_lanes(strips, 1, $identity());
        if (thread) before = $combine(before, slot[-1]);
        #pragma unroll
        for (int s = 0; s < $N; s++) {
            const $T result = $combine(carry, $combine($spread_lane(before, s), v[s]));
            if (left > s * strip) WRITE(tile + s * strip, LESSER(left - s * strip, $N), result);
        }
        carry = $combine(carry, LAST(strips));
    }
}

#else

KERNEL $name($arguments) {
    $offsets
    const index_t chunk = get_global_id(0) % p.chunks, first_row = get_global_id(0) / p.chunks * p.run;
    const index_t first = chunk * p.chunk_length, size = LESSER(p.chunk_length, p.length - first);
    for (index_t row = first_row; row < LESSER(first_row + p.run, p.outer); row++) {
        __global $S *total = totals + row * p.summed_chunks + chunk;
        index_t at = row * p.length + first;
        const index_t stop = at + size;
        $T carry = $identity();
        if (p.summing) {
            $T other = $identity();
            for (; at < stop; at += 2 * $N) {
                carry = $combine(carry, READ(at, $N));
                other = $combine(other, READ(at + $N, $N));
            }
            $store_one(total, LAST(scan_lanes($combine(carry, other))));
            continue;
        }
        if (chunk) carry = $load_one(total - 1);
        for (; !$in_order && at + $N <= stop; at += $N) {
            const $T v = scan_lanes(READ(at, $N));
            WRITE(at, $N, $combine(carry, v));
            carry = $combine(carry, LAST(v));
        }
        for (; at < stop; at++) {
            carry = $combine(carry, $widen($load_one<$source_dtype>(source + at)));
            $store_one<$output_dtype>(output + at, $narrow(carry));
        }
    }
}

#endif
