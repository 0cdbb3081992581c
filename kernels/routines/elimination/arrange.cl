// Copies each matrix, and then its right-hand sides, into the working array, which holds them column by column.
// For Cholesky's factor it mirrors the lower triangle.

$numbers

KERNEL $name($arguments) {
    $offsets
    const index_t at = get_global_id(0), line = at / p.size, i = at - line * p.size;
    const index_t matrix = line / p.width, c = line - matrix * p.width;
    if (matrix >= p.count) return;
    a += matrix * p.size * p.size;
    b += (matrix * p.size + i) * (p.width - p.size);
    if (c >= p.size) working[at] = p.inverts ? from_real(i == c - p.size) : b[c - p.size];
    else working[at] = CHOLESKY && i < c ? conjugated(a[c * p.size + i]) : a[i * p.size + c];
}
