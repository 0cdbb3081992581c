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

// Where the n-th vector to be moved lies in a slice. Neighbouring work-items take neighbouring addresses.
INLINE int vector_of(uint n, int vectors, bool along_sum) { return along_sum ? n / DEPTH : n % vectors; }
INLINE int term_of(uint n, int vectors, bool along_sum) { return along_sum ? n % DEPTH : n / vectors; }
INLINE index_t offset_of(uint n, index_t outer, index_t inner, int vectors, bool along_sum) {
    return vector_of(n, vectors, along_sum) * $N * outer + term_of(n, vectors, along_sum) * inner;
}

#define EACH_TRIP \
    _Pragma("unroll") \
    for (int trip = 0; trip < TRIPS(vectors); trip++) \
        if (vectors * DEPTH % GROUP_SIZE == 0 || (uint)get_local_id(0) + trip * GROUP_SIZE < vectors * DEPTH)
#define ON_THIS_TRIP(of) (of(get_local_id(0), vectors, along_sum) + of(trip * GROUP_SIZE, vectors, along_sum))

INLINE void fetch($T *fetched, __global const $M *from, index_t outer, index_t inner, int vectors, bool along_sum,
                  bool whole, int extent, int terms) {
    EACH_TRIP {
        const int count = whole ? $N : ON_THIS_TRIP(term_of) < terms ? extent - ON_THIS_TRIP(vector_of) * $N : 0;
        const index_t at = offset_of(trip * GROUP_SIZE, outer, inner, vectors, along_sum);
        fetched[trip] = $zero();
        if (whole && !along_sum && outer == 1) fetched[trip] = $load_values(from + at, $N);
        else if (count > 0) fetched[trip] = $load_spaced_values(from + at, outer, count);
    }
}

INLINE void deposit(__local $T *slice, const $T *fetched, int vectors, bool along_sum) {
    EACH_TRIP slice[ON_THIS_TRIP(term_of) * (vectors + 1) + ON_THIS_TRIP(vector_of)] = fetched[trip];
}

KERNEL $name($arguments) {
    $offsets
    // The spare vector keeps the terms of a slice in different banks.
    __local $T a_slices[2][DEPTH * (A_VECTORS + 1)], b_slices[2][DEPTH * (B_VECTORS + 1)];
    $product_tile tile;
    $place_tile(tile, get_group_id(0), $tile_rows, $tile_columns, $batch_axes)
    a += tile.a + offset_of(get_local_id(0), p.a_outer, p.a_inner, A_VECTORS, $a_along_sum);
    b += tile.b + offset_of(get_local_id(0), p.b_outer, p.b_inner, B_VECTORS, $b_along_sum);
    const int down = (uint)get_local_id(0) / ITEMS_ACROSS, across = (uint)get_local_id(0) % ITEMS_ACROSS;

    $T sums[$item_rows][B_HELD], next_a[TRIPS(A_VECTORS)], next_b[TRIPS(B_VECTORS)];
    #pragma unroll
    for (int s = 0; s < $item_rows * B_HELD; s++) sums[s / B_HELD][s % B_HELD] = $zero();
#define FETCH(whole, terms) { \
    fetch(next_a, a, p.a_outer, p.a_inner, A_VECTORS, $a_along_sum, whole, tile.rows, terms); \
    fetch(next_b, b, p.b_outer, p.b_inner, B_VECTORS, $b_along_sum, whole, tile.columns, terms); \
}
    FETCH(false, LESSER(tile.depth, DEPTH))
    const bool whole = tile.rows == $tile_rows && tile.columns == $tile_columns;
    int side = 0;
    for (int left = tile.depth - DEPTH; left > -DEPTH; left -= DEPTH, side ^= 1) {
        deposit(a_slices[side], next_a, A_VECTORS, $a_along_sum);
        deposit(b_slices[side], next_b, B_VECTORS, $b_along_sum);
        barrier(CLK_LOCAL_MEM_FENCE);
        a += DEPTH * p.a_inner;
        b += DEPTH * p.b_inner;
        if (whole && left >= DEPTH) FETCH(true, DEPTH)
        else FETCH(false, left)
        #pragma unroll
        for (int term = 0; term < DEPTH; term++) {
            $T x[A_HELD], y[B_HELD];
            #pragma unroll
            for (int i = 0; i < A_HELD; i++) x[i] = a_slices[side][term * (A_VECTORS + 1) + i * ITEMS_DOWN + down];
            #pragma unroll
            for (int j = 0; j < B_HELD; j++) y[j] = b_slices[side][term * (B_VECTORS + 1) + j * ITEMS_ACROSS + across];
            #pragma unroll
            for (int j = 0; j < B_HELD; j++) {
                #pragma unroll
                for (int r = 0; r < $item_rows; r++)
                    sums[r][j] = $multiply_add($spread_lane(x[r / $N], r % $N), y[j], sums[r][j]);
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
