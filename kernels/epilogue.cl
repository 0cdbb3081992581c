// The elementwise consumers of a routine's result, fused into the kernel that computes it.

INLINE void finish($arguments, index_t row, index_t $column, int count, $product product) {
    $unravel
    $body
}

#define FINISH(row, column, count, values) finish($buffers, p, row, column, count, values)

