// Binary searches, one in each lane. All take the same number of steps, so none branches and their loads overlap.
// A GPU takes the first steps in local memory, where scattered loads cost far less.

#define LEVELS $levels

// Whether `wanted` belongs after `middle`.
INLINE $I is_beyond($T middle, $T wanted) {
    return $right ? ~$sorts_before(wanted, middle) : $sorts_before(middle, wanted);
}

KERNEL $name($arguments) {
    $offsets
#if LEVELS
    // The bits of a node's number, after the leading one, are the outcomes of the steps that lead to it.
    __local $S tree[1 << LEVELS];
    for (int level = 0; level < LEVELS; level++) {
        for (int path = get_local_id(0); path < 1 << level; path += GROUP_SIZE) {
            index_t low = 0, left = p.length;
            for (int bit = level - 1; bit >= 0; bit--, left /= 2) low += path >> bit & 1 ? left - left / 2 : 0;
            tree[(1 << level) + path] = sorted[LESSER(low + left / 2, p.length - 1)];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    const index_t first = get_group_id(0) * p.span, stop = LESSER(first + p.span, p.count);
    for (index_t at = first + get_local_id(0) * $N; at < stop; at += GROUP_SIZE * $N) {
        const int live = LESSER($N, stop - at);
        const $T wanted = $load(values + at, live);
        positions_t low = 0;
        index_t left = p.length;
#if LEVELS
        $L<int32> node = {($T<int32>)(1)};
        for (int level = 0; level < LEVELS && left > 0; level++, left /= 2) {
            $L<real> middle;
            #pragma unroll
            for (int l = 0; l < $N; l++) middle.lane[l] = tree[node.lane[l]];
            const $I beyond = is_beyond(middle.vector, wanted);
            node.vector = 2 * node.vector - convert_$T<int32>(beyond);
            low += convert_$T<int64>(beyond) & (left - left / 2);
        }
#endif
        for (; left > 0; left /= 2) {
            const $T middle = $gather(sorted, p.length, low + left / 2, false);
            low += convert_$T<int64>(is_beyond(middle, wanted)) & (left - left / 2);
        }
        $store<int64>(places + at, live, low, false);
    }
}
