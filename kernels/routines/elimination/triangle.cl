// Solves with a triangle of the diagonal block at `start`, for that block's rows of each column from `first` on.
// Going forward, it first swaps rows as the panel did or, for Cholesky's factor, mirrors the result below the block.

$numbers

#define BACKWARD $backward
#define SWAPS (!BACKWARD && !CHOLESKY)
#define COLUMNS (GROUP_SIZE / BLOCK)

// The row whose element ends up in `row`.
INLINE int origin_of(int row, __local const int *swapped, int block) {
    for (int j = block - 1; j >= 0; j--) row = row == j ? swapped[j] : row == swapped[j] ? j : row;
    return row;
}

KERNEL $name($arguments) {
    $offsets
    __local number_t triangle[BLOCK][BLOCK], known[COLUMNS][BLOCK];
    __local int swapped[BLOCK];
    const int row = get_local_id(0) % BLOCK, lane = get_local_id(0) / BLOCK, block = LESSER(p.size - p.start, BLOCK);
    const index_t matrix = get_group_id(0) / p.groups, c = p.first + (get_group_id(0) - matrix * p.groups) * COLUMNS + lane;
    const bool live = row < block && c < p.width;
    working += matrix * p.width * p.size;
    __global number_t *column = working + c * p.size + p.start;
    if (row < block) {
        for (int j = lane; j < block; j += COLUMNS) triangle[j][row] = working[(p.start + j) * p.size + p.start + row];
        if (SWAPS && !lane) swapped[row] = swaps[matrix * p.size + p.start + row];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    number_t x = from_real(0), sent_down = x;
    const bool sends = SWAPS && live && swapped[row] >= block;
    if (live) x = column[SWAPS ? origin_of(row, swapped, block) : row];
    if (sends) sent_down = column[origin_of(swapped[row], swapped, block)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (sends) column[swapped[row]] = sent_down;

    for (int step = 0; step < block; step++) {
        const int j = BACKWARD ? block - 1 - step : step;
        if (row == j) {
            if (!SWAPS) x = BACKWARD ? over(x, triangle[j][j]) : over_real(x, real_of(triangle[j][j]));
            known[lane][j] = x;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (live && (BACKWARD ? row < j : row > j)) x = less_product(x, triangle[j][row], known[lane][j]);
    }
    if (!live) return;
    column[row] = x;
    if (CHOLESKY) working[(p.start + row) * p.size + c] = conjugated(x);
}
