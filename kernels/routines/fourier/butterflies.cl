// Transforms of up to 16 points in registers. The radix is a constant wherever these are inlined.

typedef $S<real> real_t;
typedef ${real}2 point_t;

// exp(-2 pi i k / radix), for each radix in turn.
__constant real_t roots[][2] = {$roots};
#define ROOT(k, radix) roots[(radix) * ((radix) - 1) / 2 + (k) % (radix)]

INLINE point_t times(point_t a, point_t b) { return (point_t)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)); }

INLINE point_t times_minus_i(point_t a) { return (point_t)(a.y, -a.x); }

INLINE point_t times_root(point_t a, int k, int radix) {
    return !k ? a : 4 * k == radix ? times_minus_i(a) : times(a, (point_t)(ROOT(k, radix)[0], ROOT(k, radix)[1]));
}

INLINE point_t add_scaled(point_t sum, point_t a, real_t factor) {
    return (point_t)(fma(a.x, factor, sum.x), fma(a.y, factor, sum.y));
}

// Stockham's steps of two, which leave the points in order.
INLINE void even_butterfly(point_t *v, const int radix) {
    UNROLL
    for (int step = 0; step < 4; step++) {
        const int span = 1 << step;
        if (span >= radix) continue;
        point_t next[16];
        UNROLL
        for (int j = 0; j < 8; j++) if (2 * j < radix) {
            const int k = j % span;
            const point_t turned = times_root(v[j + radix / 2], k, 2 * span);
            next[2 * j - k] = v[j] + turned;
            next[2 * j - k + span] = v[j] - turned;
        }
        UNROLL
        for (int j = 0; j < 16; j++) if (j < radix) v[j] = next[j];
    }
}

// Opposite points share their cosines and sines.
INLINE void odd_butterfly(point_t *v, const int radix) {
    const point_t first = v[0];
    point_t sums[8], differences[8];
    UNROLL
    for (int j = 1; j < 8; j++) if (2 * j < radix) {
        sums[j] = v[j] + v[radix - j];
        differences[j] = times_minus_i(v[j] - v[radix - j]);
        v[0] += sums[j];
    }
    UNROLL
    for (int k = 1; k < 8; k++) if (2 * k < radix) {
        point_t cosines = first, sines = 0;
        UNROLL
        for (int j = 1; j < 8; j++) if (2 * j < radix) {
            cosines = add_scaled(cosines, sums[j], ROOT(j * k, radix)[0]);
            sines = add_scaled(sines, differences[j], ROOT(j * k, radix)[1]);
        }
        v[k] = cosines - sines;
        v[radix - k] = cosines + sines;
    }
}

// Not a function: a compiler may decide against unrolling its loop before it learns the radix.
#define BUTTERFLIES(v, radix) \
    UNROLL \
    for (int first = 0; first + (radix) <= ITEMS; first += (radix)) \
        if ((radix) % 2) odd_butterfly(v + first, radix); else even_butterfly(v + first, radix)
