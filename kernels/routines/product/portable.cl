// A matrix product on any GPU. A group sums one tile of the result, DEPTH terms at a time: while it multiplies one
// pair of slices in local memory, the next pair is on its way from global memory.
// Vectors run down the rows of `a` and across the columns of `b`, so both operands are read in the same way.

#define DEPTH $depth
#define A_VECTORS ($tile_rows / $N)
#define B_VECTORS ($tile_columns / $N)
#define A_HELD ($item_rows / $N)
#define B_HELD ($item_columns / $N)
#define ITEMS_DOWN (A_VECTORS / A_HELD)
#define ITEMS_ACROSS (B_VECTORS / B_HELD)
#define TRIPS(vectors) (((vectors) * DEPTH + GROUP_SIZE - 1) / GROUP_SIZE)

// The vector and the term of a slice that this work-item moves on one trip. Neighbours take neighbouring addresses.
INLINE bool assigned(int trip, int vectors, bool along_sum, int *vector, int *term) {
    const uint item = get_local_id(0), run = along_sum ? DEPTH : vectors;
    const int near = (item + trip * GROUP_SIZE % run) % run, far = item / run + trip * GROUP_SIZE / run;
    *vector = along_sum ? far : near;
    *term = along_sum ? near : far;
    return vectors * DEPTH % GROUP_SIZE == 0 || item + trip * GROUP_SIZE < vectors * DEPTH;
}

INLINE void fetch($T *fetched, __global const $M *from, index_t outer, index_t inner, int vectors, bool along_sum,
                  int extent, int terms) {
    #pragma unroll
    for (int trip = 0; trip < TRIPS(vectors); trip++) {
        int vector, term;
        const bool wanted = assigned(trip, vectors, along_sum, &vector, &term) && term < terms && vector * $N < extent;
        fetched[trip] = $zero();
        if (wanted) fetched[trip] = $load_spaced_values(from + vector * $N * outer + term * inner, outer, extent - vector * $N);
    }
}

INLINE void deposit(__local $T *slice, const $T *fetched, int vectors, bool along_sum) {
    #pragma unroll
    for (int trip = 0; trip < TRIPS(vectors); trip++) {
        int vector, term;
        if (assigned(trip, vectors, along_sum, &vector, &term)) slice[term * (vectors + 1) + vector] = fetched[trip];
    }
}

KERNEL $name($arguments) {
    $offsets
    // The spare vector keeps the terms of a slice in different banks.
    __local $T a_slices[2][DEPTH * (A_VECTORS + 1)], b_slices[2][DEPTH * (B_VECTORS + 1)];
    $product_tile tile;
    $place_tile(tile, get_group_id(0), $tile_rows, $tile_columns, $batch_axes)
    a += tile.a;
    b += tile.b;
    const int down = (uint)get_local_id(0) / ITEMS_ACROSS, across = (uint)get_local_id(0) % ITEMS_ACROSS;

    $T sums[$item_rows][B_HELD], next_a[TRIPS(A_VECTORS)], next_b[TRIPS(B_VECTORS)];
    #pragma unroll
    for (int s = 0; s < $item_rows * B_HELD; s++) sums[s / B_HELD][s % B_HELD] = $zero();
#define FETCH(rows, columns, terms) { \
    fetch(next_a, a, p.a_outer, p.a_inner, A_VECTORS, $a_along_sum, rows, terms); \
    fetch(next_b, b, p.b_outer, p.b_inner, B_VECTORS, $b_along_sum, columns, terms); \
}
    FETCH(tile.rows, tile.columns, LESSER(tile.depth, DEPTH))
    const bool whole = tile.rows == $tile_rows && tile.columns == $tile_columns;
    int side = 0;
    for (int left = tile.depth - DEPTH; left > -DEPTH; left -= DEPTH, side ^= 1) {
        deposit(a_slices[side], next_a, A_VECTORS, $a_along_sum);
        deposit(b_slices[side], next_b, B_VECTORS, $b_along_sum);
        barrier(CLK_LOCAL_MEM_FENCE);
        a += DEPTH * p.a_inner;
        b += DEPTH * p.b_inner;
        if (whole && left >= DEPTH) FETCH($tile_rows, $tile_columns, DEPTH)
        else FETCH(tile.rows, tile.columns, left)
        #pragma unroll
        for (int term = 0; term < DEPTH; term++) {
            $T x[A_HELD], y[B_HELD];
            #pragma unroll
            for (int i = 0; i < A_HELD; i++) x[i] = a_slices[side][term * (A_VECTORS + 1) + i * ITEMS_DOWN + down];
            #pragma unroll
            for (int j = 0; j < B_HELD; j++) y[j] = b_slices[side][term * (B_VECTORS + 1) + j * ITEMS_ACROSS + across];
            #pragma unroll
            for (int r = 0; r < $item_rows; r++) {
                #pragma unroll
                for (int j = 0; j < B_HELD; j++) sums[r][j] = $multiply_add($spread_lane(x[r / $N], r % $N), y[j], sums[r][j]);
            }
        }
    }

    // Moving the rows up keeps them in registers, with one copy of the consumers' code for them all.
    #pragma unroll 1
    for (int r = 0; r < $item_rows; r++) {
        const int row = (r / $N * ITEMS_DOWN + down) * $N + r % $N;
        #pragma unroll
        for (int j = 0; j < B_HELD; j++) {
            const int column = (j * ITEMS_ACROSS + across) * $N;
            if (row < tile.rows && column < tile.columns)
                FINISH(tile.row + row, tile.column + column, LESSER($N, tile.columns - column), $narrow(sums[0][j]));
            #pragma unroll
            for (int above = 0; above < $item_rows - 1; above++) sums[above][j] = sums[above + 1][j];
        }
    }
}
