// The rows that sort and search. They compare keys: integers in the order of the elements, whatever their real dtype.

// Both zeros have one key. So have all NaNs, and it is the greatest. `kind` is NumPy's character for the dtype's kind.
INLINE long key_of(memory elements, int position, int itemsize, char kind) {
    const int unused = 64 - 8 * itemsize;
    const ulong bits = itemsize == 8 ? ((__global const ulong *)elements)[position]
                     : itemsize == 4 ? ((__global const uint *)elements)[position]
                     : itemsize == 2 ? ((__global const ushort *)elements)[position]
                                     : ((__global const uchar *)elements)[position];
    const long leading = as_long(bits << unused), magnitude = leading & LONG_MAX;
    if (kind != 'f') return kind == 'i' ? leading : leading ^ LONG_MIN;
    const long infinity = itemsize == 8 ? 0x7ff0000000000000L : 0x7f80000000000000L;
    return magnitude > infinity ? LONG_MAX : leading < 0 ? -magnitude : magnitude;
}

// The first input is flat, and the second is its kind.
STEP run_keys(STEP_PARAMETERS) {
    const int size = row->operand[1].size, step = row->operand[1].step, itemsize = row->operand[1].itemsize;
    const char kind = *at.b;
    KEEP_LOOP
    for (int i = thread; i < size; i += GROUP_SIZE) ((__global long *)at.to)[i] = key_of(at.a, i * step, itemsize, kind);
    return false;
}

INLINE long8 eight_keys(__global const long *k) { return (long8)(k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]); }

// The stable order of each line of packed keys. A key's rank is the count of those that go before it, which for
// short lines is sooner found than by a sort, as nothing branches and no thread waits for another.
STEP run_order(STEP_PARAMETERS) {
    const int size = row->operand[1].size, length = row->operand[1].extent[RANK - 1];
    for (int number = thread; number < size; number += GROUP_SIZE) {
        const int i = (uint)number % length;
        __global const long *keys = (__global const long *)at.a + (number - i);
        const long key = keys[i];
        long8 counts = 0;
        int j = 0, rank = 0;
        KEEP_LOOP
        for (; j + 8 <= i; j += 8) counts -= eight_keys(keys + j) <= key;
        if (j + 8 <= length) {
            const long8 others = eight_keys(keys + j);
            counts -= (others < key) | ((others == key) & ((long8)(0, 1, 2, 3, 4, 5, 6, 7) < i - j));
            j += 8;
        }
        KEEP_LOOP
        for (; j + 8 <= length; j += 8) counts -= eight_keys(keys + j) < key;
        KEEP_LOOP
        for (; j < length; j++) rank += (keys[j] < key) | ((keys[j] == key) & (j < i));
        const long4 halves = counts.lo + counts.hi;
        ((__global int *)at.to)[number - i + rank + halves.x + halves.y + halves.z + halves.w] = i;
    }
    return false;
}

// Where the second input's elements belong in the first. The third has their kind, and whether ties go to the right.
STEP run_search(STEP_PARAMETERS) {
    operand_p sorted = &row->operand[1], values = &row->operand[2];
    const int length = sorted->size, step = sorted->step, itemsize = sorted->itemsize;
    const char kind = at.c[0], right = at.c[1];
    for (int i = thread; i < values->size; i += GROUP_SIZE) {
        const long wanted = key_of(at.b, i * values->step, itemsize, kind);
        int low = 0;
        KEEP_LOOP
        for (int left = length; left > 0; left /= 2) {
            const long middle = key_of(at.a, (low + left / 2) * step, itemsize, kind);
            low += -((middle < wanted) | (right & (middle == wanted))) & (left - left / 2);
        }
        ((__global long *)at.to)[i] = low;
    }
    return false;
}
