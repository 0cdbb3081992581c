// Eliminates in local memory, with a matrix and its right-hand sides for each group.
// For Cholesky's factor `a` and `result` may be one block of a larger matrix, which is why they have strides.

$numbers

#define ACROSS (GROUP_SIZE > 32 ? 16 : 8)
#define SEARCHERS 8
#define EACH_ROW(i, first, stop) for (int i = (first) + thread / ACROSS; i < (stop); i += GROUP_SIZE / ACROSS)
#define EACH_COLUMN(c, first, stop) for (int c = (first) + thread % ACROSS; c < (stop); c += ACROSS)
#define SHARED_OUT(i, first, stop) for (int i = (first) + thread; i < (stop); i += GROUP_SIZE)
#define M(i, c) tile[(i) * pitch + (c)]
#define CONSIDER(row) if (size_of(M(row, j)) > largest) { largest = size_of(M(row, j)); best = row; }

KERNEL $name($arguments) {
    $offsets
    __local number_t tile[$capacity], factors[$most_rows], pivots[$most_rows];
    __local int candidates[SEARCHERS];
    const int thread = get_local_id(0), size = p.size, columns = p.columns, width = size + columns, pitch = width | 1;
    a += get_group_id(0) * p.matrix_stride;
    b += get_group_id(0) * size * columns;
    result += get_group_id(0) * (CHOLESKY ? p.matrix_stride : PIVOTS ? size : size * columns);
    EACH_ROW(i, 0, size) {
        EACH_COLUMN(c, 0, size) M(i, c) = a[i * p.row_stride + c * p.column_stride];
        EACH_COLUMN(c, 0, columns) M(i, size + c) = p.inverts ? from_real(i == c) : b[i * columns + c];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int j = 0; j < size; j++) {
#if CHOLESKY
        const number_t pivot = M(j, j);
        const real_t root = sqrt(real_of(pivot));
        SHARED_OUT(i, j + 1, size) M(i, j) = factors[i] = over_real(M(i, j), root);
        if (!thread) pivots[j] = from_real(root);
        if (!thread && fails(pivot)) report_failure(failed);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ROW(i, j + 1, size) EACH_COLUMN(c, j + 1, i + 1)
            M(i, c) = less_product(M(i, c), factors[i], conjugated(factors[c]));
#else
        int best = j;
        real_t largest = size_of(M(j, j));
        if (thread < SEARCHERS) {
            for (int i = j + 1 + thread; i < size; i += SEARCHERS) CONSIDER(i)
            candidates[thread] = best;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        // Column `j` stays as it is, so that every thread can read it while the rest of the rows change places.
        if (thread < width - j) {
            best = j;
            largest = size_of(M(j, j));
            #pragma unroll
            for (int s = 0; s < SEARCHERS; s++) CONSIDER(candidates[s])
            const number_t pivot = M(best, j);
            SHARED_OUT(c, j + 1, width) {
                const number_t kept = M(j, c);
                M(j, c) = M(best, c);
                M(best, c) = kept;
            }
            SHARED_OUT(i, j + 1, size) factors[i] = over(M(i == best ? j : i, j), as_divisor(pivot));
            if (!thread) pivots[j] = PIVOTS && best != j ? negated(pivot) : pivot;
            if (!thread && fails(pivot)) report_failure(failed);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_COLUMN(c, j + 1, width) {
            const number_t above = M(j, c);
            EACH_ROW(i, j + 1, size) M(i, c) = less_product(M(i, c), factors[i], above);
        }
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#if CHOLESKY
    EACH_ROW(i, 0, size) EACH_COLUMN(c, 0, size)
        result[i * p.row_stride + c * p.column_stride] = c < i ? M(i, c) : c == i ? pivots[i] : from_real(0);
#elif PIVOTS
    SHARED_OUT(i, 0, size) result[i] = pivots[i];
#else
    for (int j = size - 1; j >= 0; j--) {
        SHARED_OUT(c, 0, columns) result[j * columns + c] = M(j, size + c) = over(M(j, size + c), pivots[j]);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_COLUMN(c, size, width) {
            const number_t known = M(j, c);
            EACH_ROW(i, 0, j) M(i, c) = less_product(M(i, c), M(i, j), known);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
}
