// Reductions, products and scans on a GPU, along the last axis. Only the step that joins two values knows their dtype.

typedef struct { memory start; int step; } line;

$functions

__attribute__((noinline)) uint4 join(int code, uint4 a, uint4 b) {
    switch (code) {
        $joins
        default: return a;
    }
}

INLINE uint4 fold_part(int code, int itemsize, line first, line second, int member, int threads, int length) {
    switch (code) {
        $sums
    }
    const int lanes = 4;
    uint4 total = (uint4)(0), terms[4];
    #pragma unroll 1
    for (int i = member; i < length; i += lanes * threads) {
        int at[4];
        EACH_LANE at[l] = (i + l * threads < length ? i + l * threads : i) * first.step;
        load_words(terms, lanes, first.start, itemsize, at);
        total = i == member ? terms[0] : join(code, terms[0], total);
        EACH_LANE if (l > 0 && i + l * threads < length) total = join(code, terms[l], total);
    }
    return total;
}

// The result is contiguous. A flat input may also be reduced whole. A product sums `a` times the transpose of `b`.
// Where threads share a result, later passes join their parts.
STEP run_reduce(STEP_PARAMETERS) {
    operand_p result = &row->operand[0], x = &row->operand[1], y = &row->operand[2];
    const int results = result->size, itemsize = result->itemsize, code = row->code;
    const bool is_product = row->operands > 2, whole = !is_product && results == 1;
    const int length = whole ? x->size : x->extent[RANK - 1];
    int shift = 0;
    while (2 * results << shift <= GROUP_SIZE && 8 << shift <= length) shift++;
    const int threads = 1 << shift, member = thread & (threads - 1);
    const int joined = 1 << 3 * pass;  // the threads whose parts one holds after this pass
    #pragma unroll 1
    for (int number = thread >> shift; number < results && !(member & (joined - 1)); number += GROUP_SIZE >> shift) {
        uint4 part;
        if (pass == 0) {
            line a = {at.a, whole ? x->step : x->stride[RANK - 1]}, b = a;
            if (is_product) {
                const uint columns = y->extent[2], rows = x->extent[2], stacked = number / columns, matrix = stacked / rows;
                const int outer = matrix / result->extent[1], inner = matrix % result->extent[1];
                a.start += (long)itemsize * (outer * x->stride[0] + inner * x->stride[1] + (int)(stacked % rows) * x->stride[2]);
                b.start = at.b + (long)itemsize * (outer * y->stride[0] + inner * y->stride[1] + (int)(number % columns) * y->stride[2]);
                b.step = y->stride[RANK - 1];
            } else if (!whole) {
                a.start += (long)itemsize * distance_of(x, number, RANK - 1);
            }
            part = fold_part(code, itemsize, a, b, member, threads, length);
        } else {
            part = partials[thread];
            #pragma unroll 1
            for (int other = joined / 8; other < LESSER(joined, threads); other += joined / 8) {
                part = join(code, part, partials[thread + other]);
            }
        }
        if (joined >= threads) store_element(at.to, itemsize, number, part);
        else partials[thread] = part;
    }
    return joined < threads;
}

// The result has the input's extents, and any strides.
STEP run_scan(STEP_PARAMETERS) {
    operand_p result = &row->operand[0], x = &row->operand[1];
    const int length = x->extent[RANK - 1], lines = x->size / length, itemsize = x->itemsize, code = row->code;
    const int to_step = result->stride[RANK - 1], step = x->stride[RANK - 1];
    const sharing s = share_lines(lines, length);
    const int member = thread % s.threads, first = member * s.chunk, stop = LESSER(first + s.chunk, length);
    const bool writes = s.threads == 1 || pass == 1;
    #pragma unroll 1
    for (int number = thread / s.threads; number < lines && first < stop; number += GROUP_SIZE / s.threads) {
        const int to = distance_of(result, number, RANK - 1), from = distance_of(x, number, RANK - 1);
        uint4 total = load_element(at.a, itemsize, from + first * step);
        #pragma unroll 1
        for (int other = 1; writes && other <= member; other++) total = join(code, partials[thread - other], total);
        #pragma unroll 1
        for (int i = first;;) {
            if (writes) store_element(at.to, itemsize, to + i * to_step, total);
            if (++i == stop) break;
            total = join(code, total, load_element(at.a, itemsize, from + i * step));
        }
        if (!writes) partials[thread] = total;
    }
    return !writes;
}
