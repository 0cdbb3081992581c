// Eliminates in private memory, with a small matrix in each lane. Rows change places by selection, not by indexing.

$numbers

#define SIZE ((int)$size)

KERNEL $name($arguments) {
    $offsets
    const index_t first = get_global_id(0) * p.run, stop = LESSER(first + p.run, p.count);
    const int columns = CHOLESKY ? SIZE : PIVOTS ? 1 : p.columns;
    mask_t failure = 0;
    for (index_t matrix = first; matrix < stop; matrix += WIDTH) {
        // Spare lanes repeat the last matrix.
        index_t in_a[WIDTH], in_result[WIDTH];
        #pragma unroll
        for (int l = 0; l < WIDTH; l++) {
            in_a[l] = LESSER(matrix + l, stop - 1) * SIZE * SIZE;
            in_result[l] = LESSER(matrix + l, stop - 1) * SIZE * columns;
        }
        number_t m[$capacity][$capacity];
        EACH(i, 0, SIZE) EACH(c, 0, CHOLESKY ? i + 1 : SIZE) m[i][c] = fetch(a + i * SIZE + c, in_a);
#if CHOLESKY
        EACH(j, 0, SIZE) {
            failure |= fails(m[j][j]);
            const real_t root = sqrt(real_of(m[j][j]));
            m[j][j] = from_real(root);
            EACH(i, j + 1, SIZE) {
                m[i][j] = over_real(m[i][j], root);
                EACH(c, j + 1, i + 1) m[i][c] = less_product(m[i][c], m[i][j], conjugated(m[c][j]));
            }
        }
        EACH(i, 0, SIZE) EACH(c, 0, SIZE) deposit(result + i * SIZE + c, in_result, c <= i ? m[i][c] : from_real(0));
#else
        real_t swaps[$capacity];
#define SWAP(mask, x, y) { const number_t kept = x; x = either(mask, y, x); y = either(mask, kept, y); }
        EACH(j, 0, SIZE) {
            real_t largest = size_of(m[j][j]);
            swaps[j] = j;
            EACH(i, j + 1, SIZE) {
                const mask_t larger = size_of(m[i][j]) > largest;
                largest = larger ? size_of(m[i][j]) : largest;
                swaps[j] = larger ? (real_t)(i) : swaps[j];
            }
            EACH(i, j + 1, SIZE) {
                const mask_t chosen = swaps[j] == (real_t)(i);
                EACH(c, j, SIZE) SWAP(chosen, m[j][c], m[i][c])
            }
            failure |= fails(m[j][j]);
            if (PIVOTS) deposit(result + j, in_result, either(swaps[j] == (real_t)(j), m[j][j], negated(m[j][j])));
            const number_t divisor = as_divisor(m[j][j]);
            EACH(i, j + 1, SIZE) {
                m[i][j] = over(m[i][j], divisor);
                EACH(c, j + 1, SIZE) m[i][c] = less_product(m[i][c], m[i][j], m[j][c]);
            }
        }
        #pragma unroll 1
        for (int c = 0; c < (PIVOTS ? 0 : columns); c++) {
            number_t x[$capacity];
            if (p.inverts) EACH(i, 0, SIZE) x[i] = from_real(($S<real>)(i == c));
            else EACH(i, 0, SIZE) x[i] = fetch(b + i * columns + c, in_result);
            EACH(j, 0, SIZE) {
                EACH(i, j + 1, SIZE) SWAP(swaps[j] == (real_t)(i), x[j], x[i])
                EACH(i, j + 1, SIZE) x[i] = less_product(x[i], m[i][j], x[j]);
            }
            EACH(back, 0, SIZE) {
                const int j = SIZE - 1 - back;
                x[j] = over(x[j], m[j][j]);
                deposit(result + j * columns + c, in_result, x[j]);
                EACH(i, 0, j) x[i] = less_product(x[i], m[i][j], x[j]);
            }
        }
#endif
    }
#if WIDTH > 1
    if ($any<real>(failure)) report_failure(failed);
#else
    if (failure) report_failure(failed);
#endif
}
