// Solves with a triangle of the diagonal block at `start`, for that block's rows of each column from `first` on.
// Going forward, it first swaps rows as the panel did or, for Cholesky's factor, mirrors the result below the block.
// A thread keeps its column's rows in registers; a last, smaller block is padded with the identity.

$numbers

#define BACKWARD $backward
#define SWAPS (!BACKWARD && !CHOLESKY)
#define MOVES_IN_FLIGHT 8

KERNEL $name($arguments) {
    $offsets
    __local number_t triangle[BLOCK][BLOCK];
    __local int swapped[BLOCK], comes_up[BLOCK], goes_down[BLOCK];
    const int thread = get_local_id(0), row = thread % BLOCK, block = LESSER(p.size - p.start, BLOCK);
    const index_t matrix = get_group_id(0) / p.groups;
    const index_t c = p.first + (get_group_id(0) - matrix * p.groups) * GROUP_SIZE + thread;
    working += matrix * p.width * p.size;
    if (SWAPS && thread < BLOCK) swapped[row] = row < block ? swaps[matrix * p.size + p.start + row] : row;
    EACH(trip, 0, BLOCK * BLOCK / GROUP_SIZE) {
        const int j = thread / BLOCK + trip * (GROUP_SIZE / BLOCK);
        const number_t value = working[(p.start + LESSER(j, block - 1)) * p.size + p.start + LESSER(row, block - 1)];
        triangle[j][row] = j < block && row < block ? value : from_real(j == row);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (SWAPS && thread < BLOCK) {
        comes_up[row] = origin_of(row, swapped, 0, BLOCK);
        goes_down[row] = origin_of(swapped[row], swapped, 0, BLOCK);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (c >= p.width) return;

    __global number_t *column = working + c * p.size + p.start;
    number_t x[BLOCK];
    EACH(i, 0, BLOCK) x[i] = i < block ? column[SWAPS ? comes_up[i] : i] : from_real(0);
    // What goes down always comes from the block's own rows, which are not written until the end.
    for (int first = 0; SWAPS && first < BLOCK; first += MOVES_IN_FLIGHT) {
        number_t moved[MOVES_IN_FLIGHT];
        EACH(i, 0, MOVES_IN_FLIGHT) if (swapped[first + i] >= BLOCK) moved[i] = column[goes_down[first + i]];
        EACH(i, 0, MOVES_IN_FLIGHT) if (swapped[first + i] >= BLOCK) column[swapped[first + i]] = moved[i];
    }
    EACH(step, 0, BLOCK) {
        const int j = BACKWARD ? BLOCK - 1 - step : step;
        if (!SWAPS) x[j] = BACKWARD ? over(x[j], triangle[j][j]) : over_real(x[j], real_of(triangle[j][j]));
        EACH(i, 0, BLOCK) if (BACKWARD ? i < j : i > j) x[i] = less_product(x[i], triangle[j][i], x[j]);
    }
    EACH(i, 0, BLOCK) if (i < block) {
        column[i] = x[i];
        if (CHOLESKY) working[(p.start + i) * p.size + c] = conjugated(x[i]);
    }
}
