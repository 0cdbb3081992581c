// Copies and elementwise rows on a GPU. Elements of any dtype are loaded and stored as four words, so that a case is
// nothing but its op. That keeps the build short.

#define EACH_LANE _Pragma("unroll") for (int l = 0; l < lanes; l++)

// A thread's lanes are a group apart. Their loads are in flight together.
INLINE void load_words(uint4 *v, const int lanes, memory from, int itemsize, const int *at) {
    EACH_LANE v[l] = (uint4)(0);
    if (itemsize == 8) EACH_LANE v[l].lo = as_uint2(((__global const ulong *)from)[at[l]]);
    else if (itemsize == 4) EACH_LANE v[l].x = ((__global const uint *)from)[at[l]];
    else if (itemsize == 1) EACH_LANE v[l].x = ((__global const uchar *)from)[at[l]];
    else if (itemsize == 2) EACH_LANE v[l].x = ((__global const ushort *)from)[at[l]];
    else EACH_LANE {
        const sixteen_bytes wide = ((__global const sixteen_bytes *)from)[at[l]];
        v[l] = (uint4)(as_uint2(wide.low), as_uint2(wide.high));
    }
}

INLINE uint4 load_element(memory from, int itemsize, int at) {
    uint4 v;
    load_words(&v, 1, from, itemsize, &at);
    return v;
}

INLINE void store_element(memory to, int itemsize, int at, uint4 v) {
    if (itemsize == 8) ((__global ulong *)to)[at] = as_ulong(v.lo);
    else if (itemsize == 4) ((__global uint *)to)[at] = v.x;
    else if (itemsize == 1) ((__global uchar *)to)[at] = v.x;
    else if (itemsize == 2) ((__global ushort *)to)[at] = v.x;
    else ((__global sixteen_bytes *)to)[at] = (sixteen_bytes){as_ulong(v.lo), as_ulong(v.hi)};
}

// A division of floats is several times quicker than one of integers, and exact for numbers below 2^21.
INLINE int4 unravel(operand_p result, int number) {
    int along[RANK];
    #pragma unroll
    for (int axis = RANK - 1; axis > 0; axis--) {
        const int extent = result->extent[axis], rest = extent == 1 ? number : (int)((number + 0.5f) * (1.0f / extent));
        along[axis] = number - rest * extent;
        number = rest;
    }
    return (int4)(number, along[1], along[2], along[3]);
}

INLINE int distance_at(operand_p x, bool flat, int4 place) {
    if (flat) return place.x * x->step;
    return place.x * x->stride[0] + place.y * x->stride[1] + place.z * x->stride[2] + place.w * x->stride[3];
}

INLINE void load_operand(uint4 *v, const int lanes, memory from, operand_p x, bool flat, const int4 *places) {
    int at[4];
    EACH_LANE at[l] = distance_at(x, flat, places[l]);
    load_words(v, lanes, from, x->itemsize, at);
}

// Those of cheap ops on floats, which would wait for memory with one element to a thread.
INLINE bool has_wide_case(int code) {
    switch (code) {
        case COPY: $wide_labels return true;
        default: return false;
    }
}

INLINE void run_wide_case(int code, uint4 *a, const uint4 *b, const uint4 *c) {
    const int lanes = 4;
    switch (code) {
        $wide_cases
    }
}

INLINE uint4 run_case(int code, uint4 a, uint4 b, uint4 c) {
    switch (code) {
        $cases
        default: return a;
    }
}

INLINE void map_elements(row_p row, const pointers at, int thread, const int lanes) {
    operand_p x = row->operand;
    const int size = x[0].size, operands = row->operands, code = row->code;
    const bool flat = is_flat(row);
    #pragma unroll 1
    for (int first = thread; first < size; first += lanes * GROUP_SIZE) {
        int4 places[4];
        uint4 a[4], b[4], c[4];
        EACH_LANE places[l] = (int4)(first + l * GROUP_SIZE < size ? first + l * GROUP_SIZE : first);
        if (!flat) EACH_LANE places[l] = unravel(&x[0], places[l].x);
        load_operand(a, lanes, at.a, &x[1], flat, places);
        EACH_LANE b[l] = c[l] = (uint4)(0);
        if (operands > 2) load_operand(b, lanes, at.b, &x[2], flat, places);
        if (operands > 3) load_operand(c, lanes, at.c, &x[3], flat, places);
        if (lanes == 1) a[0] = run_case(code, a[0], b[0], c[0]);
        else run_wide_case(code, a, b, c);
        EACH_LANE {
            if (first + l * GROUP_SIZE < size) store_element(at.to, x[0].itemsize, distance_at(&x[0], flat, places[l]), a[l]);
        }
    }
}

INLINE bool run_map(STEP_PARAMETERS) {
    const int size = row->operand[0].size;
    if (size > GROUP_SIZE && has_wide_case(row->code)) map_elements(row, at, thread, 4);
    else if (thread < size) map_elements(row, at, thread, 1);
    return false;
}
