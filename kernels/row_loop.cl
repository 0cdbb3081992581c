// Cuts a flat range over several axes into runs along the last, so that only each run's start takes a division.

for (index_t row_$i = $begin / $columns; row_$i * $columns < $end; row_$i++) {
    $unravel
    const index_t first_$i = $begin - LESSER($begin, row_$i * $columns);
    const index_t stop_$i = LESSER($end - row_$i * $columns, $columns);
    $body
}
