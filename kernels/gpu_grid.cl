// The GPU shape: a group covers a tile, with 2^thread_bits threads to each of its rows.
// A thread's lanes lie `threads` elements apart, so that reads coalesce at any alignment.
// Rows past the end stay for the barriers, but run no lane loop and store nothing.

KERNEL $name(
    $arguments
) {
    $scratch
    const int thread_bits = $thread_bits, threads = 1 << thread_bits, thread = get_local_id(0) & (threads - 1);
    const index_t group = get_group_id(0), tile_row = $tile_row;
    const index_t my_row = tile_row * (GROUP_SIZE >> thread_bits) + ((int)get_local_id(0) >> thread_bits);
    const bool live = my_row < p.rows;
    const index_t row = live ? my_row : 0;
    const index_t first = (group - tile_row * p.column_tiles) * p.tile_columns;
    const index_t stop = LESSER(first + p.tile_columns, $columns);
    $unravel
    $body
}
