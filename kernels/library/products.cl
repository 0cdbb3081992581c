// What the kernels of matrix products share.

//: multiply_add for float
INLINE $T $multiply_add($T a, $T b, $T sum) { return fma(a, b, sum); }

//: multiply_add for integer
INLINE $T $multiply_add($T a, $T b, $T sum) { return as_$T(as_$U(a) * as_$U(b) + as_$U(sum)); }

//: multiply_add for bool
INLINE $T $multiply_add($T a, $T b, $T sum) { return (a & b) | sum; }

//: multiply_add for complex
INLINE $T $multiply_add($T a, $T b, $T sum) {
    return $complex(fma(-a.im, b.im, fma(a.re, b.re, sum.re)), fma(a.im, b.re, fma(a.re, b.im, sum.im)));
}

//: product_tile for any
// A group's share of a product. `row` counts through all the matrices of the result, as FINISH does.
typedef struct { index_t a, b, row, column, depth; int rows, columns; } $product_tile;

//: place_tile for any
// Fills in the tile with this number. `batch_axes` is BATCH_AXIS(0) BATCH_AXIS(1) ..., the fastest first; a chunk
// of the summed axis is the slowest. Numbers run down a band of tiles first, so that groups that run together
// find their operands in cache.
#define BATCH_AXIS(n) \
    a_at += rest % (uint)p.batch##n * p.a_batch##n; \
    b_at += rest % (uint)p.batch##n * p.b_batch##n; \
    rest /= (uint)p.batch##n;
#define $place_tile(tile, number, height, width, batch_axes) { \
    const uint down = p.row_tiles, across = p.column_tiles, band = p.band; \
    const uint matrix = (uint)(number) / (down * across), within = (uint)(number) % (down * across); \
    const uint top = within / (band * across) * band, tall = LESSER(band, down - top), place = within - top * across; \
    const index_t first_row = (index_t)(top + place % tall) * (height); \
    tile.column = (index_t)(place / tall) * (width); \
    index_t a_at = first_row * p.a_outer, b_at = tile.column * p.b_outer; \
    uint rest = matrix; \
    batch_axes \
    const index_t skipped = rest * p.chunk_length; \
    tile.a = a_at + skipped * p.a_inner; \
    tile.b = b_at + skipped * p.b_inner; \
    tile.depth = LESSER(p.chunk_length, p.depth - skipped); \
    tile.row = matrix * p.rows + first_row; \
    tile.rows = LESSER(height, p.rows - first_row); \
    tile.columns = LESSER(width, p.columns - tile.column); \
}
