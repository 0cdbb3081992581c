// Scans the middle axis of an (outer, length, inner) array, with lanes across the last. Chunks and `summing`
// are as in scan_rows.cl. A work-item takes `$slab` columns of one chunk.

#define READ(at, count) $widen($load_values<$source_dtype>(source + (at), count))
#define WRITE(at, count, value) $store_values<$output_dtype>(output + (at), count, $narrow(value), p.stream)
#define ROWS_IN_FLIGHT 4

KERNEL $name($arguments) {
    $offsets
    const index_t piece = get_global_id(0) / p.slabs, column = (get_global_id(0) - piece * p.slabs) * $slab;
    const index_t chunk = piece % p.chunks, first_plane = piece / p.chunks * p.run;
    const index_t first_row = chunk * p.chunk_length, rows = LESSER(p.chunk_length, p.length - first_row);
    const int width = LESSER($slab, p.inner - column);
    for (index_t plane = first_plane; plane < LESSER(first_plane + p.run, p.outer); plane++) {
        __global $S *total = totals + (plane * p.summed_chunks + chunk) * p.inner + column;
        const bool continues = chunk && !p.summing;
        index_t at = (plane * p.length + first_row) * p.inner + column;
#if GPU_SHAPE
        $T carry = continues ? $load_values(total - p.inner, width) : $identity();
        for (index_t row = 0; row < rows; row += ROWS_IN_FLIGHT, at += ROWS_IN_FLIGHT * p.inner) {
            $T v[ROWS_IN_FLIGHT];
            #pragma unroll
            for (int r = 0; r < ROWS_IN_FLIGHT; r++) if (row + r < rows) v[r] = READ(at + r * p.inner, width);
            #pragma unroll
            for (int r = 0; r < ROWS_IN_FLIGHT; r++) if (row + r < rows) {
                carry = $combine(carry, v[r]);
                if (!p.summing) WRITE(at + r * p.inner, width, carry);
            }
        }
        if (p.summing) $store_values(total, width, carry, false);
#else
        // Columns past the last whole vector go one at a time, which is quicker than a partial vector.
        const int vectors = width / $N, whole = vectors * $N, singles = width - whole;
        $T carry[$slab / $N], single[$N];
        for (int v = 0; v < vectors; v++) {
            carry[v] = continues ? $load_values(total - p.inner + v * $N, $N) : $identity();
        }
        for (int s = 0; s < singles; s++) single[s] = continues ? $load_one(total - p.inner + whole + s) : $identity();
        for (index_t row = 0; row < rows; row++, at += p.inner) {
            for (int v = 0; v < vectors; v++) {
                carry[v] = $combine(carry[v], READ(at + v * $N, $N));
                if (!p.summing) WRITE(at + v * $N, $N, carry[v]);
            }
            #pragma nounroll
            for (int s = 0; s < singles; s++) {
                single[s] = $combine(single[s], $widen($load_one<$source_dtype>(source + at + whole + s)));
                if (!p.summing) $store_one<$output_dtype>(output + at + whole + s, $narrow(single[s]));
            }
        }
        if (!p.summing) continue;
        for (int v = 0; v < vectors; v++) $store_values(total + v * $N, $N, carry[v], false);
        for (int s = 0; s < singles; s++) $store_one(total + whole + s, single[s]);
#endif
    }
}
