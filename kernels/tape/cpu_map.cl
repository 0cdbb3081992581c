// Copies and elementwise rows on a CPU. The cases take contiguous lines, so other operands are staged in blocks.

typedef struct {
    memory at[4];
    long line_bytes[4];
    int mask[4];  // of the position in a line: 0 where one vector stands for the whole line
    int lines, length;
} block;

$functions

INLINE void run_case(int code, const block *k) {
    switch (code) {
        $cases
    }
}

// The strides are in bytes.
OUTLINED move_lines(
    memory to, long to_line, long to_step, memory from, long from_line, long from_step, int lines, int length, int itemsize
) {
    const bool contiguous = to_step == itemsize && from_step == itemsize;
    if (contiguous && length * itemsize >= 32 && (((size_t)to | (size_t)from | to_line | from_line | length * itemsize) & 3) == 0) {
        for (; lines > 0; lines--, to += to_line, from += from_line) $copy_line<uint32>(to, from, length * itemsize / 4);
    } else if (itemsize == 1) {
        $move_lines<uint8>(to, to_line, to_step, from, from_line, from_step, lines, length);
    } else if (itemsize == 2) {
        $move_lines<uint16>(to, to_line, to_step, from, from_line, from_step, lines, length);
    } else if (itemsize == 4) {
        $move_lines<uint32>(to, to_line, to_step, from, from_line, from_step, lines, length);
    } else {
        KEEP_LOOP
        for (int word = 0; word < itemsize; word += 8) {
            $move_lines<uint64>(to + word, to_line, to_step, from + word, from_line, from_step, lines, length);
        }
    }
}

#define STAGED $staged_elements
#define SHORT_LINE 8  // lines of fewer elements are joined, to fill the vectors

// A plane of `lines` by `length` elements. The strides are in bytes.
typedef struct { memory at[4]; long line[4], step[4]; int lines, length; } plane;

OUTLINED map_plane(row_p row, const plane *p, memory staging) {
    const int operands = row->operands;
    const bool joins = p->length < SHORT_LINE && p->lines > 1;
    int staged = 0, repeated = 0;  // a bit for each operand
    block k;
    KEEP_LOOP
    for (int x = 0; x < operands; x++) {
        const int itemsize = row->operand[x].itemsize;
        const bool constant_line = x > 0 && p->step[x] == 0 && p->length > 1 && (!joins || p->line[x] == 0);
        const bool in_place = (p->step[x] == itemsize || p->length == 1) && (!joins || p->line[x] == p->length * itemsize);
        k.mask[x] = constant_line ? 0 : -1;
        if (constant_line && p->line[x] == 0) {
            k.at[x] = staging + x * STAGED * 16;
            k.line_bytes[x] = 0;
            move_lines(k.at[x], 0, itemsize, p->at[x], 0, 0, 1, $N, itemsize);
            repeated |= 1 << x;
        } else if (!in_place) {
            staged |= 1 << x;
        }
    }
    const int length = staged ? LESSER(p->length, STAGED) : p->length;
    const int lines = !staged ? p->lines : STAGED / (joins || length > $N ? length : $N);
    for (int top = 0; top < p->lines; top += lines) {
        for (int left = 0; left < p->length; left += length) {
            const int height = LESSER(lines, p->lines - top), width = LESSER(length, p->length - left);
            KEEP_LOOP
            for (int x = 0; x < operands; x++) {
                if (repeated >> x & 1) continue;
                const int itemsize = row->operand[x].itemsize, staged_width = k.mask[x] ? width : $N;
                const memory from = p->at[x] + top * p->line[x] + left * p->step[x];
                k.at[x] = staged >> x & 1 ? staging + x * STAGED * 16 : from;
                k.line_bytes[x] = staged >> x & 1 ? staged_width * itemsize : p->line[x];
                if (x > 0 && staged >> x & 1) {
                    move_lines(k.at[x], k.line_bytes[x], itemsize, from, p->line[x], p->step[x], height, staged_width, itemsize);
                }
            }
            k.lines = joins ? 1 : height;
            k.length = joins ? height * width : width;
            run_case(row->code, &k);
            if (staged & 1) {
                const int itemsize = row->operand[0].itemsize;
                const memory to = p->at[0] + top * p->line[0] + left * p->step[0];
                move_lines(to, p->line[0], p->step[0], k.at[0], k.line_bytes[0], itemsize, height, width, itemsize);
            }
        }
    }
}

INLINE void run_plane(row_p row, const plane *p, memory staging) {
    if (row->code != COPY) map_plane(row, p, staging);
    else move_lines(p->at[0], p->line[0], p->step[0], p->at[1], p->line[1], p->step[1], p->lines, p->length, row->operand[0].itemsize);
}

STEP run_map(STEP_PARAMETERS) {
    const int operands = row->operands;
    plane p = {{at.to, at.a, at.b, at.c}};
    if (is_flat(row)) {
        KEEP_LOOP
        for (int x = 0; x < operands; x++) p.step[x] = (long)row->operand[x].step * row->operand[x].itemsize;
        p.lines = 1;
        p.length = row->operand[0].size;
        run_plane(row, &p, staging);
        return false;
    }
    // From the last axis back, join those that continue each other in every operand.
    int extent[RANK] = {1, 1, 1, 1}, rank = 0;
    long stride[RANK][4] = {{0}};
    KEEP_LOOP
    for (int axis = RANK - 1; axis >= 0; axis--) {
        const int length = row->operand[0].extent[axis];
        if (length == 1) continue;
        bool continues = rank > 0;
        KEEP_LOOP
        for (int x = 0; x < operands; x++) {
            stride[rank][x] = (long)row->operand[x].stride[axis] * row->operand[x].itemsize;
            continues = continues && stride[rank][x] == stride[rank - 1][x] * extent[rank - 1];
        }
        if (continues) extent[rank - 1] *= length;
        else extent[rank++] = length;
    }
    const memory first[4] = {at.to, at.a, at.b, at.c};
    p.length = extent[0];
    p.lines = extent[1];
    for (int outer = 0; outer < extent[3]; outer++) {
        for (int inner = 0; inner < extent[2]; inner++) {
            KEEP_LOOP
            for (int x = 0; x < operands; x++) {
                p.at[x] = first[x] + outer * stride[3][x] + inner * stride[2][x];
                p.step[x] = stride[0][x];
                p.line[x] = rank > 1 ? stride[1][x] : 0;
            }
            run_plane(row, &p, staging);
        }
    }
    return false;
}
