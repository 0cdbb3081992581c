// The product of `a` and the transpose of `b` on a CPU, for each of a stack, into a contiguous result.
// The lanes run along the summed axis, or else across the columns. Rows are taken `height` at a time.

INLINE void ${name}_rows(
    __global $M *to, __global const $M *a, __global const $M *b, const int height, const bool across,
    const int columns, const int depth, const int a_row, const int a_step, const int b_column, const int b_step
) {
    for (int column = 0; column < columns; column += across ? $N : 1) {
        const int width = LESSER($N, columns - column);
        $T sums[4] = {$zero(), $zero(), $zero(), $zero()};
        KEEP_LOOP
        for (int i = 0; i < depth; i += across ? 1 : $N) {
            const int count = across ? width : LESSER($N, depth - i);
            $T right = $load_any(b + column * b_column + i * b_step, across ? b_column : b_step, count);
            #pragma unroll
            for (int r = 0; r < height; r++) {
                __global const $M *from = a + r * a_row + i * a_step;
                sums[r] = $multiply_add(across ? $load_one(from) : $load_any(from, a_step, count), right, sums[r]);
            }
        }
        #pragma unroll
        for (int r = 0; r < height; r++) {
            if (across) $store_values(to + r * columns + column, width, sums[r], false);
            else $store_one(to + r * columns + column, $over_lanes(sums[r]));
        }
    }
}

STEP $name(STEP_PARAMETERS) {
    operand_p result = &row->operand[0], x = &row->operand[1], y = &row->operand[2];
    const int rows = x->extent[2], columns = y->extent[2], depth = x->extent[3];
    const int a_row = x->stride[2], a_step = x->stride[3];
    __global $M *to = (__global $M *)at.to;
    for (int matrix = 0; matrix < result->extent[0] * result->extent[1]; matrix++) {
        const int outer = matrix / result->extent[1], inner = matrix % result->extent[1];
        __global const $M *a = (__global const $M *)at.a + outer * x->stride[0] + inner * x->stride[1];
        __global const $M *b = (__global const $M *)at.b + outer * y->stride[0] + inner * y->stride[1];
        int b_column = y->stride[2], b_step = y->stride[3], r = 0;
        if (rows >= 4 && columns > 2 && b_column != 1 && columns * depth * sizeof($M) <= $staging_bytes) {
            const long size = sizeof($M);
            move_lines(staging, columns * size, size, (memory)b, b_step * size, b_column * size, depth, columns, size);
            b = (__global const $M *)staging;
            b_column = 1;
            b_step = columns;
        }
        const bool across = columns > 1 && (b_column == 1 ? 4 * columns >= LESSER(depth, 4 * $N) : depth < 6 || b_step != 1);
        if (across) {
            for (; r + 4 <= rows; r += 4) {
                ${name}_rows(to + r * columns, a + r * a_row, b, 4, true, columns, depth, a_row, a_step, b_column, b_step);
            }
            for (; r < rows; r++) {
                ${name}_rows(to + r * columns, a + r * a_row, b, 1, true, columns, depth, a_row, a_step, b_column, b_step);
            }
        }
        for (; r < rows; r++) {
            ${name}_rows(to + r * columns, a + r * a_row, b, 1, false, columns, depth, a_row, a_step, b_column, b_step);
        }
        to += rows * columns;
    }
    return false;
}
