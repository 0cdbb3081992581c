// One pass of Stockham's transform along the middle axis of an (outer, total, inner) array: it merges LENGTH
// transforms of `span` points into one. Each merge is a transform of LENGTH points, a column, which a team of
// threads computes by the same scheme, in stages of a small radix that meet in local memory.
// The first pass also pads, cuts and mirrors its source, and the last cuts and scales its output.

#define ITEMS $items
#define LENGTH ((int)$length)
#define TEAM ((int)$team)
#define STAGES ((int)$stages)
#define RADIX(stage) ((int)((long)$radices >> 5 * (stage)) & 31)

$butterflies

// Makes the radix a constant.
#if $fixed
#define WITH_RADIX(radix, call) { const int R = radix; call; }
#else
#define CASE(radix, call) case radix: { const int R = radix; call; } break;
#define WITH_RADIX(radix, call) switch (radix) { $cases }
#endif

// A thread holds the points of whole butterflies: item `i` is point `r` of butterfly `b`.
#define EACH_ITEM(radix, member) \
    UNROLL \
    for (int i = 0, r = 0, b = (member); i < ITEMS; i++, r++, b += r == (radix) ? TEAM : 0, r = r == (radix) ? 0 : r) \
        if (i - r + (radix) <= ITEMS && ($fixed || b < LENGTH / (radix)))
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
    EACH_ITEM(radix, member) {
        v[i] = SHARED(b + r * (LENGTH / radix));
        if (r) v[i] = times(v[i], TABLE(p.stage_twiddles + r * span + phase_of(b, span)));
    }
}

KERNEL $name($arguments) {
    $offsets
    __local point_t tile[$capacity];
    point_t v[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) v[i] = 0;

    place_t at = place_of(p.reads_along, p);
    int radix = RADIX(0), rows = LENGTH / radix;
    if (at.live) {
        source += at.outer * p.source_length * p.inner + at.inner;
        EACH_ITEM(radix, at.member) {
            const index_t position = at.butterfly + (b + r * rows) * p.hop;
            const index_t from = $hermitian && 2 * position > p.points ? p.points - position : position;
            if (position >= p.points || from >= p.source_length) continue;
#if $real_source
            v[i].x = source[from * p.inner];
#else
            v[i] = ((__global const point_t *)source)[from * p.inner];
#endif
            if ($hermitian) v[i].y = !from || 2 * from == p.points ? 0 : from == position ? v[i].y : -v[i].y;
        }
        UNROLL
        for (int i = 0; i < ITEMS; i++) v[i].y *= (real_t)p.source_sign;
        if (p.source_factors) EACH_ITEM(radix, at.member) {
            v[i] = times(v[i], TABLE(p.source_factors + LESSER(at.butterfly + (b + r * rows) * p.hop, p.points)));
        }
        // A twiddle for each butterfly times one for each of its points keeps the table small.
        if (p.span > 1) EACH_ITEM(radix, at.member) {
            const index_t first = p.pass_twiddles + at.phase;
            v[i] = times(v[i], times(TABLE(first + b * p.span), TABLE(first + (rows + r) * p.span)));
        }
    }

    const place_t last = STAGES > 1 && p.writes_along != p.reads_along ? place_of(p.writes_along, p) : at;
    int span = 1;
#if $fixed
    UNROLL
#endif
    for (int stage = 1; stage <= STAGES; stage++) {
        WITH_RADIX(radix, butterflies(v, R))
        if (stage == STAGES) break;
        if (at.live) WITH_RADIX(radix, put(tile + at.column * (int)p.pitch, v, R, span, at.member, p))
        barrier(CLK_LOCAL_MEM_FENCE);
        at = last;
        span *= radix;
        radix = RADIX(stage);
        if (at.live) WITH_RADIX(radix, take(tile + at.column * (int)p.pitch, table, v, R, span, at.member, p))
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (!at.live) return;
    const real_t scale = TABLE(p.scale).x;
    const index_t first = (at.butterfly - at.phase) * LENGTH + at.phase;
    rows = LENGTH / radix;
    if (p.output_factors) EACH_ITEM(radix, at.member) {
        v[i] = times(v[i], TABLE(p.output_factors + LESSER(first + (b + r * rows) * p.span, p.output_length)));
    }
    output += at.outer * p.output_length * p.inner + at.inner;
    EACH_ITEM(radix, at.member) {
        const index_t position = first + (b + r * rows) * p.span;
        if (position >= p.output_length) continue;
#if $real_output
        output[position * p.inner] = v[i].x * scale;
#else
        ((__global point_t *)output)[position * p.inner] = v[i] * (point_t)(scale, scale * (real_t)p.output_sign);
#endif
    }
}
