// Products of many tiny matrices on a CPU, with a flat result. A row of `b` is one vector. Each row of a product
// is stored as a whole vector too, whose spare lanes the next row overwrites.

#define AT(results) ((__local $unaligned *)(results))->vector

INLINE void multiply(__local $S *results, __global const $M *a, __global const $M *b, int count, const parameters *p,
                     int depth) {
    for (int matrix = 0; matrix < count; matrix++, a += p->a_batch, b += p->b_batch) {
        $T y[$deepest];
        #pragma unroll
        for (int term = 0; term < depth; term++) y[term] = $load_values(b + term * p->b_inner, $N);
        KEEP_LOOP
        for (int row = 0; row < p->rows; row++, results += p->columns) {
            $T sum = $zero();
            #pragma unroll
            for (int term = 0; term < depth; term++)
                sum = $multiply_add($load_one(a + row * p->a_outer + term * p->a_inner), y[term], sum);
            AT(results) = sum;
        }
    }
}

// For the last matrices, where a whole vector would reach past the end of `b`.
INLINE void multiply_carefully(__local $S *results, __global const $M *a, __global const $M *b, const parameters *p) {
    KEEP_LOOP
    for (int row = 0; row < p->rows; row++, results += p->columns) {
        $T sum = $zero();
        KEEP_LOOP
        for (int term = 0; term < p->depth; term++) {
            const $T y = $load_values(b + term * p->b_inner, p->columns);
            sum = $multiply_add($load_one(a + row * p->a_outer + term * p->a_inner), y, sum);
        }
        AT(results) = sum;
    }
}

KERNEL $name($arguments) {
    $offsets
    __local $S results[$capacity + $N];
    const int size = p.rows * p.columns;
    const index_t stop = LESSER((get_global_id(0) + 1) * p.run, p.count);
    for (index_t first = get_global_id(0) * p.run, count; first < stop; first += count) {
        __global const $M *x = a + first * p.a_batch, *y = b + first * p.b_batch;
        count = first < p.roomy ? LESSER(p.block, LESSER(stop, p.roomy) - first) : 1;
        if (first >= p.roomy) multiply_carefully(results, x, y, &p);
        // Each depth gets its own unrolled copy.
        #pragma unroll
        for (int depth = 2; depth <= $deepest; depth++)
            if (depth == p.depth && first < p.roomy) multiply(results, x, y, count, &p, depth);
        int at = 0;
        KEEP_LOOP
        for (; at + $N <= count * size; at += $N) FINISH(0, first * size + at, $N, AT(results + at));
        if (at < count * size) FINISH(0, first * size + at, count * size - at, AT(results + at));
    }
}
