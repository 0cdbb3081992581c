// Jacobi's rotations, with a small matrix in each lane. They make the columns orthogonal, whose norms are then the
// singular values; for eigenvalues they turn the rows too, until only the diagonal is left.
// Only neighbours are rotated, and they then change places, so every pair meets once in SIZE steps.

$numbers

#define SIZE $size
#define LENGTH $length
#define HEIGHT (LENGTH + $vectors * SIZE)  // the right vectors start as an identity below the matrix
#define EPSILON $K($epsilon)
#define TINY $K($tiny)
#define HEADROOM $K($headroom)
#if $unrolled
#define EACH_COLUMN(c, first, stop, step) UNROLL for (int c = (first); c < (stop); c += (step))
#else
#define EACH_COLUMN(c, first, stop, step) _Pragma("unroll 1") for (int c = (first); c < (stop); c += (step))
#endif
#if WIDTH > 1
#define ANY(mask) $any<real>(mask)
#define BINADE(x) $binade<real>(x)
#else
#define ANY(mask) (mask)
#define BINADE(x) $binade<real>(($T<real>)(x)).s0
#endif

INLINE real_t square_of(number_t z) { return real_of(less_product(from_real(0), negated(z), conjugated(z))); }

INLINE real_t squared_norm(const number_t *x) {
    real_t total = 0;
    EACH(i, 0, LENGTH) total += square_of(x[i]);
    return total;
}

// cosine * x - sine * y. A cosine near one would round up, and so lengthen x.
INLINE number_t turned(number_t x, number_t y, number_t sine, real_t cosine_less_one) {
    return plus(x, less_product(times_real(x, cosine_less_one), sine, y));
}

// Returns the lanes in which columns `c` and `c + 1` needed it.
INLINE mask_t rotate_pair(number_t (*m)[HEIGHT], const int c) {
    number_t *x = m[c], *y = m[c + 1];
#if $eigenvalues
    const real_t left = real_of(x[c]), right = real_of(y[c + 1]);
    const number_t coupling = y[c];
#else
    const real_t left = squared_norm(x), right = squared_norm(y);
    number_t coupling = from_real(0);
    EACH(i, 0, LENGTH) coupling = less_product(coupling, negated(conjugated(x[i])), y[i]);
#endif
    const real_t scale = 1 / (fabs(left) + fabs(right) + size_of(coupling) + TINY / (EPSILON * EPSILON));
    // Without the first test, a column that is all rounding errors would shrink for ever.
    number_t off = either(size_of(coupling) * scale > EPSILON * EPSILON, times_real(coupling, scale), from_real(0));
    const mask_t needed = square_of(off) > 2 * EPSILON * EPSILON * fabs(left * scale * (right * scale));
    const real_t gap = needed ? (right - left) * scale * $K(0.5) : (real_t)1;
    off = either(needed, either(gap < 0, negated(off), off), from_real(0));
    const real_t radius = sqrt(gap * gap + square_of(off)), adjacent = fabs(gap) + radius;
    const real_t hypotenuse = sqrt(2 * radius * adjacent), inverse = 1 / (hypotenuse * (hypotenuse + adjacent));
    const number_t sine = times_real(off, inverse * (hypotenuse + adjacent));
    const real_t cosine_less_one = -square_of(off) * inverse;
    EACH(i, 0, HEIGHT) {
        const number_t kept = x[i];
        x[i] = turned(y[i], kept, negated(sine), cosine_less_one);
        y[i] = turned(kept, y[i], conjugated(sine), cosine_less_one);
    }
#if $eigenvalues
    EACH(i, 0, SIZE) if (i != c && i != c + 1) {
        m[i][c] = conjugated(x[i]);
        m[i][c + 1] = conjugated(y[i]);
    }
    const real_t shift = square_of(off) / ((gap < 0 ? -adjacent : adjacent) * scale);
    x[c] = from_real(right + shift);
    y[c + 1] = from_real(left - shift);
    x[c + 1] = y[c] = from_real(0);
#endif
    return needed;
}

// Only the lower triangle of a Hermitian matrix is read.
INLINE number_t element(__global const $S *a, const index_t *starts, int row, int column) {
    if (!$hermitian || row > column) return fetch(a + row * SIZE + column, starts);
    const number_t mirrored = fetch(a + column * SIZE + row, starts);
    return row == column ? from_real(real_of(mirrored)) : conjugated(mirrored);
}

KERNEL $name($arguments) {
    $offsets
    const index_t first = get_global_id(0) * p.run, stop = LESSER(first + p.run, p.count);
    for (index_t matrix = first; matrix < stop; matrix += WIDTH) {
        // Spare lanes repeat the last matrix.
        index_t starts[WIDTH];
        #pragma unroll
        for (int l = 0; l < WIDTH; l++) starts[l] = LESSER(matrix + l, stop - 1) * LENGTH * SIZE;
        number_t m[SIZE][HEIGHT];
        real_t largest = TINY;
        mask_t has_nan = 0;
        EACH_COLUMN(c, 0, SIZE, 1) EACH_COLUMN(i, 0, LENGTH, 1) {
            m[c][i] = element(a, starts, i, c);
            const real_t size = size_of(times_real(m[c][i], $K(0.5)));
            largest = size > largest ? size : largest;
            has_nan |= size != size;
        }
        // A power of two brings the largest element to where squares have the most room below them.
        const mask_t finite = largest < INFINITY && !has_nan;
        if (ANY($refuses_infinity ? !finite : has_nan)) report_failure(failed);
        const real_t unit = finite ? BINADE(largest < 1 / TINY ? largest : 1 / TINY) : (real_t)NAN;
        EACH_COLUMN(c, 0, SIZE, 1) EACH_COLUMN(i, 0, HEIGHT, 1)
            m[c][i] = i < LENGTH ? times_real(times_real(m[c][i], 1 / unit), HEADROOM)
                                 : from_real(($S<real>)(i - LENGTH == c));

        #pragma unroll 1
        for (int step = 0, quiet = 0; step < $most_sweeps * SIZE && quiet < SIZE; step += 2) {
            mask_t rotated = 0;
            EACH_COLUMN(odd, 0, 2, 1) EACH_COLUMN(c, odd, SIZE - 1, 2) rotated |= rotate_pair(m, c);
            quiet = ANY(rotated) ? 0 : quiet + 2;
        }

        real_t values[SIZE];
        EACH_COLUMN(c, 0, SIZE, 1) values[c] = $eigenvalues ? real_of(m[c][c]) : sqrt(squared_norm(m[c]));
        EACH_COLUMN(c, 0, SIZE, 1) {
            // Eigenvalues ascend, and singular values descend.
            real_t place = 0;
            EACH(other, 0, SIZE) {
                const mask_t earlier = $eigenvalues ? values[other] < values[c] : values[other] > values[c];
                place += earlier ? (real_t)1 : (real_t)0;
                if (other < c) place += values[other] == values[c] ? (real_t)1 : (real_t)0;
            }
            const lanes_t places = {from_real(finite ? place : (real_t)(c))};
            const lanes_t value = {from_real(values[c] * (1 / HEADROOM) * unit)};
            #pragma unroll
            for (int l = 0; l < WIDTH; l++)
                starts[l] = LESSER(matrix + l, stop - 1) * (1 + $vectors * HEIGHT) * SIZE + (int)places.part[0][l];
#if $vectors
            deposit(result, starts, value.number);
            const real_t inverse = values[c] == 0 ? (real_t)0 : 1 / values[c];
            EACH_COLUMN(i, 0, HEIGHT, 1)
                deposit(result + (1 + i) * SIZE, starts, i < LENGTH ? times_real(m[c][i], inverse) : m[c][i]);
#else
            #pragma unroll
            for (int l = 0; l < WIDTH; l++) result[starts[l]] = value.part[0][l];
#endif
        }
    }
}
