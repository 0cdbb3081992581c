// Factors up to BLOCK columns from the diagonal down, with a group for each matrix, and records the rows it swaps.
// In Crout's order a column gets all its updates just before its pivot is sought, so the tall part is mostly read.
// To read less still, each STRIP of columns first takes the updates of all earlier strips in one sweep.

$numbers

#define STRIP 8
#define SEARCHERS 32
#define P(i, c) panel[(c) * p.size + (i)]
#define EACH_ROW(i, first) for (int i = (first) + thread; i < height; i += GROUP_SIZE)
#define CONSIDER(size, row) if ((size) > largest) largest = (size), best = (row)

KERNEL $name($arguments) {
    $offsets
    __local number_t upper[BLOCK][BLOCK], pivot_row[BLOCK];
    __local real_t sizes[GROUP_SIZE];
    __local int rows[GROUP_SIZE];
    const int thread = get_local_id(0), height = p.size - p.start, block = LESSER(height, BLOCK);
    __global number_t *panel = working + (get_group_id(0) * p.width + p.start) * p.size + p.start;
    swaps += get_group_id(0) * p.size + p.start;

    for (int j = 0; j < block; j++) {
        const int strip = j / STRIP * STRIP;
        // The last column is divided by its pivot here, where it is read anyway.
        const number_t divisor = j ? as_divisor(pivot_row[j - 1]) : from_real(1);
        real_t largest = -1;
        int best = j;
        EACH_ROW(i, j) {
            number_t v[STRIP], last = from_real(0);
            if (j && j == strip) {
                UNROLL
                for (int c = 0; c < STRIP; c++) v[c] = P(i, LESSER(j + c, block - 1));
                for (int earlier = 0; earlier < j; earlier += STRIP) {
                    number_t left[STRIP];
                    UNROLL
                    for (int t = 0; t < STRIP; t++) left[t] = P(i, earlier + t);
                    if (earlier + STRIP == j) last = left[STRIP - 1] = over(left[STRIP - 1], divisor);
                    UNROLL
                    for (int s = 0; s < STRIP * STRIP; s++)
                        v[s % STRIP] = less_product(v[s % STRIP], left[s / STRIP], upper[earlier + s / STRIP][j + s % STRIP]);
                }
                UNROLL
                for (int c = 1; c < STRIP; c++) if (j + c < block) P(i, j + c) = v[c];
            } else {
                // `v[t]` is the element `t` columns to the left.
                UNROLL
                for (int t = 0; t < STRIP; t++) if (j - t >= strip) v[t] = P(i, j - t);
                if (j) last = v[1] = over(v[1], divisor);
                UNROLL
                for (int t = STRIP - 1; t > 0; t--) if (j - t >= strip) v[0] = less_product(v[0], v[t], upper[j - t][j]);
            }
            if (j) P(i, j - 1) = last;
            P(i, j) = v[0];
            CONSIDER(size_of(v[0]), i);
        }
        sizes[thread] = largest;
        rows[thread] = best;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (thread < SEARCHERS) {
            #pragma unroll 8
            for (int other = SEARCHERS; other < GROUP_SIZE; other += SEARCHERS) CONSIDER(sizes[thread + other], rows[thread + other]);
            sizes[thread] = largest;
            rows[thread] = best;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread < block) {
            const number_t displaced = P(j, thread);
            largest = -1;
            best = j;
            #pragma unroll 8
            for (int other = 0; other < SEARCHERS; other++) CONSIDER(sizes[other], rows[other]);
            pivot_row[thread] = P(best, thread);
            P(best, thread) = displaced;
            if (!thread) swaps[j] = best;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread < BLOCK) {
            number_t value = thread < block ? pivot_row[thread] : from_real(0);
            if (thread > j)
                for (int t = thread < strip + STRIP ? strip : 0; t < j; t++) value = less_product(value, pivot_row[t], upper[t][thread]);
            upper[j][thread] = value;
            if (thread < block) P(j, thread) = value;
            if (thread == j && fails(value)) report_failure(failed);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    EACH_ROW(i, block) P(i, block - 1) = over(P(i, block - 1), as_divisor(pivot_row[block - 1]));
}
