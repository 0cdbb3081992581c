// Copies and elementwise rows on a GPU. A thread's lanes are a group apart, and it loads and stores them as bits,
// so that a case is nothing but its op.

#define EACH_LANE(action) { action(s0) action(s1) action(s2) action(s3) }

INLINE $bits load_bits(memory from, int itemsize, int4 at) {
    $bits v = {(ulong4)(0), (ulong4)(0)};
#define LOAD_1(l) v.low.l = ((__global const uchar *)from)[at.l];
#define LOAD_2(l) v.low.l = ((__global const ushort *)from)[at.l];
#define LOAD_4(l) v.low.l = ((__global const uint *)from)[at.l];
#define LOAD_8(l) v.low.l = ((__global const ulong *)from)[at.l];
#define LOAD_16(l) v.low.l = ((__global const two_words *)from)[at.l].low; v.high.l = ((__global const two_words *)from)[at.l].high;
    if (itemsize == 8) EACH_LANE(LOAD_8)
    else if (itemsize == 4) EACH_LANE(LOAD_4)
    else if (itemsize == 1) EACH_LANE(LOAD_1)
    else if (itemsize == 2) EACH_LANE(LOAD_2)
    else EACH_LANE(LOAD_16)
    return v;
}

INLINE void store_bits(memory to, int itemsize, int4 at, int4 live, $bits v) {
#define STORE_1(l) if (live.l) ((__global uchar *)to)[at.l] = v.low.l;
#define STORE_2(l) if (live.l) ((__global ushort *)to)[at.l] = v.low.l;
#define STORE_4(l) if (live.l) ((__global uint *)to)[at.l] = v.low.l;
#define STORE_8(l) if (live.l) ((__global ulong *)to)[at.l] = v.low.l;
#define STORE_16(l) if (live.l) { const two_words words = {v.low.l, v.high.l}; ((__global two_words *)to)[at.l] = words; }
    if (itemsize == 8) EACH_LANE(STORE_8)
    else if (itemsize == 4) EACH_LANE(STORE_4)
    else if (itemsize == 1) EACH_LANE(STORE_1)
    else if (itemsize == 2) EACH_LANE(STORE_2)
    else EACH_LANE(STORE_16)
}

typedef struct { int4 along[RANK]; } coordinates;

// A division of floats is several times quicker than one of integers, and exact for numbers below 2^21.
INLINE coordinates unravel(operand_p result, int4 numbers) {
    coordinates c;
    #pragma unroll
    for (int axis = RANK - 1; axis > 0; axis--) {
        const int extent = result->extent[axis];
        const int4 rest = extent == 1 ? numbers : convert_int4((convert_float4(numbers) + 0.5f) * (1.0f / extent));
        c.along[axis] = numbers - rest * extent;
        numbers = rest;
    }
    c.along[0] = numbers;
    return c;
}

INLINE int4 distances(operand_p x, bool flat, const coordinates c) {
    if (flat) return c.along[0] * x->step;
    return c.along[0] * x->stride[0] + c.along[1] * x->stride[1] + c.along[2] * x->stride[2] + c.along[3] * x->stride[3];
}

$functions

INLINE bool run_map(STEP_PARAMETERS) {
    operand_p x = row->operand;
    const int size = x[0].size, operands = row->operands, code = row->code;
    if (thread >= size) return false;
    const bool flat = is_flat(row);
    for (int first = thread; first < size; first += 4 * GROUP_SIZE) {
        const int4 numbers = first + (int4)(0, 1, 2, 3) * GROUP_SIZE, live = numbers < size;
        coordinates places = {{live ? numbers : (int4)(first)}};
        if (!flat) places = unravel(&x[0], places.along[0]);
        $bits a = load_bits(at.a, x[1].itemsize, distances(&x[1], flat, places)), b = a, c = a;
        if (operands > 2) b = load_bits(at.b, x[2].itemsize, distances(&x[2], flat, places));
        if (operands > 3) c = load_bits(at.c, x[3].itemsize, distances(&x[3], flat, places));
        const int4 targets = distances(&x[0], flat, places);
        switch (code) {
            $cases
        }
        store_bits(at.to, x[0].itemsize, targets, live, a);
    }
    return false;
}
