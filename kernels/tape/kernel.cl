// The tape kernel: it runs the rows in order, as one work-item on a CPU and as one group on a GPU.

$steps

INLINE bool run_step(STEP_PARAMETERS) {
    switch (row->code) {
        case IOTA: return run_iota(STEP_ARGUMENTS);
        case GATHER: return run_gather(STEP_ARGUMENTS);
        case SCATTER: case SCATTER_IN_ORDER: return run_scatter(STEP_ARGUMENTS);
        case LIST_TRUE: return run_list_true(STEP_ARGUMENTS);
        $cases
        default: return run_map(STEP_ARGUMENTS);
    }
}

INLINE row_p next_row(row_p row) { return (row_p)((__global const char *)row + row->bytes); }

#if GPU_SHAPE
#if defined(POCL_DEVICE_ADDRESS_BITS)  // which would compile it three times over
STEP
#else
INLINE bool
#endif
run_pass(row_p row, int thread, int pass, __local ulong2 *partials, BUFFERS) {
    const pointers at = locate_all(row, BUFFER_NAMES);
    return run_step(STEP_ARGUMENTS);
}

KERNEL $name(row_p row, BUFFERS) {
    __local ulong2 partials[GROUP_SIZE];
    int pass = 0;
    do {
        const bool more = run_pass(row, get_local_id(0), pass, partials, BUFFER_NAMES);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        pass = more ? pass + 1 : 0;
        row = more ? row : next_row(row);
    } while (row->code != END);
}
#else
OUTLINED run_rows(row_p row, BUFFERS) {
    const memory staging = arena;
    for (; row->code != END; row = next_row(row)) {
        const pointers at = locate_all(row, BUFFER_NAMES);
        run_step(STEP_ARGUMENTS);
    }
}

KERNEL $name(row_p row, BUFFERS) {
    MAP_CONSTANTS;
    run_rows(row, BUFFER_NAMES);
}
#endif
