// A matrix product on a CPU. A work-item sums a run of tiles, each in blocks of `$depth` terms. It packs a block
// of `b` into panels two vectors wide, and sums ROWS rows of a panel at a time in registers. `a` is read in place.

#define ROWS $item_rows
#define PANEL (2 * $N)
#define PANELS ($tile_columns / PANEL)

// Brings in a later row while others are summed. It does not fault on an address past the end.
INLINE void prefetch_row(__global const $M *row, index_t stride, int terms) {
    KEEP_LOOP
    for (int term = 0; term < terms && stride == 1; term += 64 / sizeof($M)) PREFETCH(row + term);
}

INLINE void pack(__local $T (*panels)[$depth][2], __global const $M *from, index_t outer, index_t inner,
                 int columns, int terms) {
    const int vectors = (columns + PANEL - 1) / PANEL * 2, adjacent = outer == 1 ? columns / $N : 0;
    for (int term = 0; term < terms; term++) {
        KEEP_LOOP
        for (int v = 0; v < adjacent; v++) panels[v / 2][term][v % 2] = $load_values(from + term * inner + v * $N, $N);
    }
    for (int v = adjacent; v < vectors; v++) {
        KEEP_LOOP
        for (int term = 0; term < terms; term++)
            panels[v / 2][term][v % 2] =
                $load_spaced_values(from + term * inner + v * $N * outer, outer, columns - v * $N);
    }
}

OUTLINED sum_tiles(index_t first, __local $T (*partial)[2 * PANELS], __local $T (*panels)[$depth][2],
                   const parameters *given, $pointers) {
    const parameters p = *given;
    index_t packed = 0;
    int packed_columns = 0;
    for (index_t number = first; number < LESSER(first + p.run, p.tiles); number++) {
        $product_tile tile;
        $place_tile(tile, number, $tile_rows, $tile_columns, $batch_axes)
        const int panel_count = (tile.columns + PANEL - 1) / PANEL;
        for (index_t done = 0; done < tile.depth; done += $depth) {
            const int terms = LESSER($depth, tile.depth - done);
            const bool last = done + terms == tile.depth;
            // Tiles down one column share their panels, if those are the whole of the sum.
            if (done || !last || packed != tile.b || tile.columns != packed_columns)
                pack(panels, b + tile.b + done * p.b_inner, p.b_outer, p.b_inner, tile.columns, terms);
            packed = tile.b;
            packed_columns = tile.columns;
            for (int top = 0; top < tile.rows; top += ROWS) {
                const int rows = LESSER(ROWS, tile.rows - top);
                __global const $M *lines[ROWS];
                #pragma unroll
                for (int r = 0; r < ROWS; r++)
                    lines[r] = a + tile.a + done * p.a_inner + (top + LESSER(r, rows - 1)) * p.a_outer;
                for (int panel = 0; panel < panel_count; panel++) {
                    KEEP_LOOP
                    for (int r = panel; r < ROWS; r += panel_count)
                        prefetch_row(lines[0] + (ROWS + r) * p.a_outer, p.a_inner, terms);
                    $T sums[ROWS][2];
                    #pragma unroll
                    for (int s = 0; s < 2 * ROWS; s++) sums[s / 2][s % 2] = $zero();
                    #pragma unroll 2
                    for (index_t term = 0, at = 0; term < terms; term++, at += p.a_inner) {
                        const $T low = panels[panel][term][0], high = panels[panel][term][1];
                        #pragma unroll
                        for (int r = 0; r < ROWS; r++) {
                            const $T x = $load_one(lines[r] + at);
                            sums[r][0] = $multiply_add(x, low, sums[r][0]);
                            sums[r][1] = $multiply_add(x, high, sums[r][1]);
                        }
                    }
                    __local $T (*totals)[2 * PANELS] = partial + (done || !last ? top : 0);
                    #pragma unroll
                    for (int s = 0; s < 2 * ROWS; s++) {
                        __local $T *total = &totals[s / 2][2 * panel + s % 2];
                        *total = done ? $add(*total, sums[s / 2][s % 2]) : sums[s / 2][s % 2];
                    }
                }
                if (!last) continue;
                for (int r = 0; r < rows; r++) {
                    __local const $T *totals = partial[(done ? top : 0) + r];
                    int column = 0;
                    KEEP_LOOP
                    for (; column + $N <= tile.columns; column += $N)
                        FINISH(tile.row + top + r, tile.column + column, $N, $narrow(*totals++));
                    if (column < tile.columns)
                        FINISH(tile.row + top + r, tile.column + column, tile.columns - column, $narrow(*totals));
                }
            }
        }
    }
}

KERNEL $name($arguments) {
    $offsets
    __local $T partial[$tile_rows][2 * PANELS], panels[PANELS][$depth][2];
    sum_tiles(get_global_id(0) * p.run, partial, panels, &p, $buffers);
}
