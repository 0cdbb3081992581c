// Has a product's kernel subtract its result from a block of each matrix of a stack.

INLINE void subtract_from(__global $S *minuend, const parameters p, index_t row, index_t column, int count, $T values) {
    const index_t matrix = row < p.minuend_rows ? 0 : row / p.minuend_rows;
    minuend += matrix * p.minuend_matrix_stride + (row - matrix * p.minuend_rows) * p.minuend_row_stride + column;
    $store(minuend, count, $difference($load(minuend, count), values), false);
}

#define FINISH(row, column, count, values) subtract_from(minuend, p, row, column, count, values)
