// Running totals along the last axis on a CPU. The result has the input's extents, and any strides.

STEP $name(STEP_PARAMETERS) {
    operand_p result = &row->operand[0], x = &row->operand[1];
    const int length = x->extent[RANK - 1], lines = x->size / length;
    const int to_step = result->stride[RANK - 1], step = x->stride[RANK - 1];
    for (int line = 0; line < lines; line++) {
        __global $M *to = (__global $M *)at.to + distance_of(result, line, RANK - 1);
        __global const $M *from = (__global const $M *)at.a + distance_of(x, line, RANK - 1);
        $S total = $first_lane($load_one(from));
        KEEP_LOOP
        for (int i = 0;;) {
            $store_one(to + i * to_step, $splat(total));
            if (++i == length) break;
            total = $first_lane($combine($splat(total), $load_one(from + i * step)));
        }
    }
    return false;
}
