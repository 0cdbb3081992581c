// A reduction along the last axis on a CPU, into a contiguous result. A flat input may also be reduced whole.
// The lanes run along the reduced axis, or else across the axis before it.

STEP $name(STEP_PARAMETERS) {
    operand_p x = &row->operand[1];
    const int results = row->operand[0].size, length = x->size / results;
    const int step = results == 1 ? x->step : x->stride[RANK - 1];
    const int columns = results == 1 ? 1 : x->extent[RANK - 2], column_step = x->stride[RANK - 2];
    const bool across = columns > 1 && (step == 1 ? length < 6 : column_step == 1 || length < columns);
    const int lane_step = across ? column_step : step, taken = across ? 1 : $N;
    __global $M *to = (__global $M *)at.to;
    for (int first = 0; first < results; first += columns) {
        __global const $M *from = (__global const $M *)at.a + distance_of(x, first, RANK - 1);
        for (int column = 0; column < columns; column += across ? $N : 1) {
            const int width = LESSER($N, columns - column);
            $states
            KEEP_LOOP
            for (int i = 0; i < length; i += taken) {
                const int count = across ? width : LESSER($N, length - i);
                $T term = $load_any(from + column * column_step + i * step, lane_step, count);
                if (count < $N) term = $choose($live_lanes<bool>(count), term, $identity());
                $step
            }
            $finish
            if (across) $store_values(to + first + column, width, total, false);
            else $store_one(to + first + column, $over_lanes(total));
        }
    }
    return false;
}
