// Copies the result out of the working array.

$numbers

KERNEL $name($arguments) {
    $offsets
    const index_t at = get_global_id(0), line = at / p.columns, c = at - line * p.columns;
    const index_t matrix = line / p.size, i = line - matrix * p.size;
    if (matrix >= p.count) return;
    const number_t value = working[(matrix * p.width + (PIVOTS ? i : CHOLESKY ? c : p.size + c)) * p.size + i];
    result[at] = PIVOTS && swaps[line] != i % BLOCK ? negated(value) : CHOLESKY && c > i ? from_real(0) : value;
}
