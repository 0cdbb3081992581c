// The rows that make positions, or move elements to and from them. Positions are flat, and int or long.

INLINE void put_position(memory to, int itemsize, int number, long position) {
    if (itemsize == 4) ((__global int *)to)[number] = position;
    else ((__global long *)to)[number] = position;
}

// The result gets the positions that the input's layout selects. The input's first value is its offset.
STEP run_iota(STEP_PARAMETERS) {
    operand_p x = &row->operand[1];
    const long first = *(__global const long *)at.a;
    const int size = x->size, step = x->step, itemsize = row->operand[0].itemsize;
    if (x->flat) {
        for (int i = thread; i < size; i += GROUP_SIZE) put_position(at.to, itemsize, i, first + i * step);
    } else {
        for (int i = thread; i < size; i += GROUP_SIZE) put_position(at.to, itemsize, i, first + distance_of(x, i, RANK));
    }
    return false;
}

typedef struct { ulong low, high; } sixteen_bytes;

// Negative positions count from the end. They were checked when the row was recorded, and are clamped all the same.
#define MOVE_EACH(element, position_t) \
    KEEP_LOOP \
    for (int i = first; i < count; i += threads) { \
        long position = ((__global const position_t *)at.b)[i * position_step]; \
        position += position < 0 ? size : 0; \
        position = (ulong)position < (ulong)size ? position * indexed_step : 0; \
        ((__global element *)at.to)[GATHERED(i, position)] = ((__global const element *)at.a)[GATHERED(position, i * listed_step)]; \
    }
#define MOVE_ELEMENTS(element) if (row->operand[2].itemsize == 4) MOVE_EACH(element, int) else MOVE_EACH(element, long)
#define MOVE_BY_POSITION(indexed, listed) { \
    const int size = (indexed).size, indexed_step = (indexed).step, listed_step = (listed).step; \
    const int count = row->operand[2].size, position_step = row->operand[2].step; \
    switch (row->operand[0].itemsize) { \
        case 1: MOVE_ELEMENTS(uchar) break; \
        case 2: MOVE_ELEMENTS(ushort) break; \
        case 4: MOVE_ELEMENTS(uint) break; \
        case 8: MOVE_ELEMENTS(ulong) break; \
        default: MOVE_ELEMENTS(sixteen_bytes) \
    } \
}

#define GATHERED(yes, no) yes
STEP run_gather(STEP_PARAMETERS) {
    const int first = thread, threads = GROUP_SIZE;
    MOVE_BY_POSITION(row->operand[1], row->operand[0])
    return false;
}
#undef GATHERED

// Where a position may be repeated, one thread writes them all, so that the last value stays.
#define GATHERED(yes, no) no
STEP run_scatter(STEP_PARAMETERS) {
    const int first = thread, threads = row->code == SCATTER ? GROUP_SIZE : 1;
    if (first < threads) MOVE_BY_POSITION(row->operand[0], row->operand[1])
    return false;
}

// Lists where a flat mask is true. The result has one more element than the mask, which gets the count.
STEP run_list_true(STEP_PARAMETERS) {
    const int length = row->operand[1].size, step = row->operand[1].step;
    __global int *to = (__global int *)at.to;
    int found = 0;
#if GPU_SHAPE
    const sharing s = share_lines(1, length);
    if (thread >= s.threads) return pass == 0;
    const int first = thread * s.chunk, stop = LESSER(first + s.chunk, length);
    if (pass == 0) {
        for (int i = first; i < stop; i++) found += at.a[i * step] != 0;
        partials[thread].x = found;
        return true;
    }
    for (int other = 0; other < thread; other++) found += partials[other].x;
    for (int i = first; i < stop; i++) {
        if (at.a[i * step]) to[found++] = i;
    }
    if (thread == s.threads - 1) to[length] = found;
#else
    for (int i = 0; i < length; i++) {
        to[found] = i;  // a branch on the mask would often be mispredicted
        found += at.a[i * step] != 0;
    }
    to[length] = found;
#endif
    return false;
}
