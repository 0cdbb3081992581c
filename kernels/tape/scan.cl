// Running totals along the last axis. The result has the input's extents, and any strides.

STEP $name(STEP_PARAMETERS) {
    operand_p result = &row->operand[0], x = &row->operand[1];
    const int length = x->extent[RANK - 1], lines = x->size / length;
    const int to_step = result->stride[RANK - 1], step = x->stride[RANK - 1];
    const sharing s = share_lines(lines, length);
    const int member = thread % s.threads, first = member * s.chunk, stop = LESSER(first + s.chunk, length);
    for (int line = thread / s.threads; line < lines && first < stop; line += GROUP_SIZE / s.threads) {
        __global $M *to = (__global $M *)at.to + distance_of(result, line, RANK - 1);
        __global const $M *from = (__global const $M *)at.a + distance_of(x, line, RANK - 1);
        $S total = $first_lane($load_one(from + first * step));
        bool writes = true;
#if GPU_SHAPE
        writes = s.threads == 1 || pass == 1;
        for (int other = 1; writes && other <= member; other++) {
            total = $first_lane($combine($splat(*(__local $S *)(partials + thread - other)), $splat(total)));
        }
#endif
        KEEP_LOOP
        for (int i = first;;) {
            if (writes) $store_one(to + i * to_step, $splat(total));
            if (++i == stop) break;
            total = $first_lane($combine($splat(total), $load_one(from + i * step)));
        }
#if GPU_SHAPE
        if (!writes) *(__local $S *)(partials + thread) = total;
#endif
    }
#if GPU_SHAPE
    return s.threads > 1 && pass == 0;
#else
    return false;
#endif
}
