// One pass of Stockham's transform along the middle axis of an (outer, total, inner) array: it merges LENGTH
// transforms of `span` points into one. Each merge is a transform of LENGTH points, a column, which a team of
// threads computes by the same scheme, in stages of a small radix that meet in local memory.
// The first pass also pads, cuts and mirrors its source, and the last cuts and scales its output.

#define ITEMS $items
#define LENGTH ((int)$length)
#define TEAM ((int)$team)
#define STAGES ((int)$stages)
#define FIRST $first
#define LAST $last
#define RADIX(stage) ((int)((long)$radices >> 5 * (stage)) & 31)

$butterflies

// Makes the radix of a middle stage a constant.
#define CASE(radix, call) case radix: { const int R = radix; call; } break;
#define WITH_RADIX(radix, call) switch (radix) { $cases }

// A thread holds whole butterflies: item `i` is point `r` of butterfly `b`, which is `row` of the column.
// Spare butterflies repeat the last one, which saves branches; only their stores are left out.
#define EACH_ITEM(radix, member) \
    UNROLL \
    for (int i = 0; i < ITEMS / (radix) * (radix); i++) \
        for (int once = 1, r = i % (radix), b = butterfly_of(i / (radix), radix, member, p), \
                 row = b + r * (LENGTH / (radix)); once; once = 0)
// The gaps spread strided accesses over the banks.
#define SHARED(row) shared[(row) + ((row) >> 4)]
#define TABLE(at) ((__global const point_t *)table)[at]

typedef struct {
    int column, member;  // in the group, and in the team
    bool live;
    index_t outer, inner, butterfly, phase;
} place_t;

// Neighbouring threads take neighbouring elements: those of one column if `along`, or else of one row.
INLINE place_t place_of(bool along, const parameters p) {
    const int thread = get_local_id(0), width = GROUP_SIZE / TEAM;
    place_t at;
    at.column = along ? thread / TEAM : thread % width;
    at.member = along ? thread % TEAM : thread / width;
    const index_t column = get_group_id(0) * width + at.column;
    at.live = thread < width * TEAM && column < p.columns;
    const index_t line = column / p.inner;
    at.inner = column - line * p.inner;
    at.outer = line / p.hop;
    at.butterfly = line - at.outer * p.hop;
    at.phase = at.butterfly % p.span;
    return at;
}

INLINE int butterfly_of(int number, int radix, int member, const parameters p) {
    return $fixed ? member + number * TEAM : LESSER(member + number * TEAM, LENGTH / radix - 1);
}

// Exact for numbers as small as a column's length, and quicker than an integer division.
INLINE int phase_of(int b, int span) { return $fixed ? b % span : b - span * (int)((b + 0.5f) * (1.0f / span)); }

INLINE void put(__local point_t *shared, const point_t *v, const int radix, int span, int member, const parameters p) {
    EACH_ITEM(radix, member) {
        const int phase = phase_of(b, span);
        SHARED((b - phase) * radix + phase + r * span) = v[i];
    }
}

INLINE void take(__local const point_t *shared, __global const $S *table, point_t *v, const int radix, int span,
                 int member, const parameters p) {
    table += p.stage_twiddles;
    EACH_ITEM(radix, member) v[i] = r ? times(SHARED(row), TABLE(r * span + phase_of(b, span))) : SHARED(row);
}

INLINE void load(__global const $S<$source_dtype> *source, __global const $S *table, point_t *v, place_t at,
                 const parameters p) {
    // A twiddle is the product of three, which keeps their table small and their loads few.
    point_t by_butterfly[ITEMS / FIRST], coarse[4], fine[4];
    if ($merges) {
        const index_t by_row = p.pass_twiddles + at.phase, by_point = by_row + LENGTH / FIRST * p.span;
        EACH_ITEM(FIRST, at.member) {
            if (!r) by_butterfly[i / FIRST] = TABLE(by_row + b * p.span);
            else if (i < FIRST && r < 4) fine[r] = TABLE(by_point + r * p.span);
            else if (i < FIRST && r % 4 == 0) coarse[r / 4] = TABLE(by_point + r * p.span);
        }
    }
    const int given = p.source_rows + (at.butterfly < p.source_rest);
    const index_t step = p.hop * p.inner;
    source += (at.outer * p.source_length + at.butterfly) * p.inner + at.inner;
    EACH_ITEM(FIRST, at.member) {
        v[i] = 0;
#if $mirrored
        const index_t position = at.butterfly + row * p.hop, from = LESSER(position, p.points - position);
        if (position < p.points && from < p.source_length)
            v[i] = ((__global const point_t *)source)[(from - at.butterfly) * p.inner];
#elif $paired
        if (2 * row < given) v[i].x = source[2 * row * step];
        if (2 * row + 1 < given) v[i].y = source[(2 * row + 1) * step];
#elif $real_source
        if (row < given) v[i].x = source[row * step];
#else
        if (row < given) v[i] = ((__global const point_t *)source)[row * step];
#endif
    }
    if ($merges) {
        EACH_ITEM(FIRST, at.member) {
            const point_t partial = r < 4 ? by_butterfly[i / FIRST] : times(by_butterfly[i / FIRST], coarse[r / 4]);
            v[i] = times(v[i], r % 4 ? times(partial, fine[r % 4]) : partial);
        }
        return;
    }
    EACH_ITEM(FIRST, at.member) {
        const index_t position = at.butterfly + row * p.hop;
        if ($hermitian) v[i].y = !position || 2 * position == p.points ? 0 : 2 * position < p.points ? v[i].y : -v[i].y;
        v[i].y *= (real_t)p.source_sign;
    }
    if ($convolves && p.source_factors) EACH_ITEM(FIRST, at.member)
        v[i] = times(v[i], TABLE(p.source_factors + LESSER(at.butterfly + row * p.hop, p.points)));
}

INLINE void store(__global $S<$output_dtype> *output, __global const $S *table, point_t *v, place_t at,
                  const parameters p) {
    const index_t first = (at.butterfly - at.phase) * LENGTH + at.phase, step = p.span * p.inner;
    const int wanted = p.output_rows + (first < p.output_rest);
    const real_t scale = TABLE(p.scale).x;
    if ($convolves && p.output_factors) EACH_ITEM(LAST, at.member)
        v[i] = times(v[i], TABLE(p.output_factors + LESSER(first + row * p.span, p.output_length)));
    output += (at.outer * p.output_length + first) * p.inner + at.inner;
    EACH_ITEM(LAST, at.member) if (row < wanted && b == at.member + i / LAST * TEAM) {
#if $real_output
        output[row * step] = v[i].x * scale;
#else
        ((__global point_t *)output)[row * step] = v[i] * (point_t)(scale, scale * (real_t)p.output_sign);
#endif
    }
}

KERNEL $name($arguments) {
    $offsets
    __local point_t tile[$capacity];
    point_t v[ITEMS];
    place_t at = place_of(p.reads_along, p);
    if (at.live) {
        load(source, table, v, at, p);
        BUTTERFLIES(v, FIRST);
        if (STAGES > 1) put(tile + at.column * (int)p.pitch, v, FIRST, 1, at.member, p);
    }
#if defined(POCL_DEVICE_ADDRESS_BITS)  // version 7.2 miscompiles the choice between the two places
    at = place_of(STAGES > 1 ? p.writes_along : p.reads_along, p);
#else
    if (STAGES > 1 && p.writes_along != p.reads_along) at = place_of(p.writes_along, p);
#endif
    __local point_t *shared = tile + at.column * (int)p.pitch;
    int span = FIRST;
#if $fixed
    UNROLL
#endif
    for (int number = 1; number < STAGES - 1; number++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (at.live) WITH_RADIX(RADIX(number), take(shared, table, v, R, span, at.member, p); BUTTERFLIES(v, R))
        barrier(CLK_LOCAL_MEM_FENCE);
        if (at.live) WITH_RADIX(RADIX(number), put(shared, v, R, span, at.member, p))
        span *= RADIX(number);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (at.live && STAGES > 1) {
        take(shared, table, v, LAST, span, at.member, p);
        BUTTERFLIES(v, LAST);
    }

#if $paired
    // The even and odd points went in as the two parts. Their spectra are this one's Hermitian part and the rest.
    barrier(CLK_LOCAL_MEM_FENCE);
    if (at.live) EACH_ITEM(LAST, at.member) SHARED(row) = v[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (at.live && !at.member)
        ((__global point_t *)output)[(at.outer * p.output_length + LENGTH) * p.inner + at.inner] =
            (point_t)((v[0].x - v[0].y) * TABLE(p.scale).x, 0);
    if (at.live) EACH_ITEM(LAST, at.member) {
        const point_t mirrored = SHARED(row ? LENGTH - row : 0) * (point_t)(1, -1);
        v[i] = (v[i] + mirrored + times(times_minus_i(v[i] - mirrored), TABLE(p.halves + row))) * $K(0.5);
    }
#endif
    if (at.live) store(output, table, v, at, p);
}
