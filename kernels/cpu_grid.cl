// The CPU shape: each work-item is alone in its group, and loops over a tile with SIMD vectors.

OUTLINED run_tile(
    const index_t item,
    const parameters *given,
    $pointers
) {
    const parameters p = *given;
    const index_t top = item / p.column_tiles * p.tile_rows, bottom = LESSER(top + p.tile_rows, p.rows);
    const index_t first = item % p.column_tiles * p.tile_columns;
    const index_t stop = LESSER(first + p.tile_columns, $columns);
    for (index_t row = top; row < bottom; row++) {
        $unravel
        $body
    }
}

KERNEL $name(
    $arguments
) {
    MAP_CONSTANTS;
    run_tile(get_global_id(0), &p, $buffers);
}
