// A reduction along the last axis on a GPU, into a contiguous result. A flat input may also be reduced whole.
// As a product, it sums `a` times the transpose of `b`. Where threads share a result, later passes join their parts.

STEP $name(STEP_PARAMETERS) {
    operand_p result = &row->operand[0], x = &row->operand[1], y = &row->operand[2];
    const int results = result->size;
    const bool whole = !$is_product && results == 1;
    const int length = whole ? x->size : x->extent[RANK - 1], step = whole ? x->step : x->stride[RANK - 1];
    int threads = 1;
    while (2 * threads * results <= GROUP_SIZE && 2 * threads * $N <= length) threads *= 2;
    const int member = thread % threads, joined = 1 << 3 * pass;  // the threads whose parts one holds after this pass
    for (int number = thread / threads; number < results && member % joined == 0; number += GROUP_SIZE / threads) {
        $T part;
        if (pass == 0) {
            __global const $M *a = (__global const $M *)at.a, *b = (__global const $M *)at.b;
            if ($is_product) {
                const int columns = y->extent[2], rows = x->extent[2], matrix = number / (rows * columns);
                const int outer = matrix / result->extent[1], inner = matrix % result->extent[1];
                a += outer * x->stride[0] + inner * x->stride[1] + number / columns % rows * x->stride[2];
                b += outer * y->stride[0] + inner * y->stride[1] + number % columns * y->stride[2];
            } else if (!whole) {
                a += distance_of(x, number, RANK - 1);
            }
            $states
            for (int i = member; i < length; i += $N * threads) {
                const int count = i + ($N - 1) * threads < length ? $N : (length - i + threads - 1) / threads;
                $T term = $load_spaced_values(a + i * step, threads * step, count);
                if ($is_product) {
                    term = $multiply(term, $load_spaced_values(b + i * y->stride[3], threads * y->stride[3], count));
                }
                term = $over_lanes($choose($live_lanes<bool>(count), term, $identity()));
                $step
            }
            $finish
            part = total;
        } else {
            part = $splat(*(__local $S *)(partials + thread));
            for (int other = joined / 8; other < LESSER(joined, threads); other += joined / 8) {
                part = $combine(part, $splat(*(__local $S *)(partials + thread + other)));
            }
        }
        if (joined >= threads) $store_one((__global $M *)at.to + number, part);
        else *(__local $S *)(partials + thread) = $first_lane(part);
    }
    return joined < threads;
}
