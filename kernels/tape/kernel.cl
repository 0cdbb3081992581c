// The tape kernel: it runs the rows in order, as one work-item on a CPU and as one group on a GPU.

INLINE bool run_step(STEP_PARAMETERS) {
    switch (row->code) {
        case IOTA: return run_iota(STEP_ARGUMENTS);
        case GATHER: return run_gather(STEP_ARGUMENTS);
        case SCATTER: case SCATTER_IN_ORDER: return run_scatter(STEP_ARGUMENTS);
        case LIST_TRUE: return run_list_true(STEP_ARGUMENTS);
        case KEYS: return run_keys(STEP_ARGUMENTS);
        case ORDER: return run_order(STEP_ARGUMENTS);
        case SEARCH: return run_search(STEP_ARGUMENTS);
        $cases
        default: return run_map(STEP_ARGUMENTS);
    }
}

#if GPU_SHAPE
#if defined(POCL_DEVICE_ADDRESS_BITS)  // which would compile it three times over
STEP
#else
INLINE bool
#endif
run_pass(row_p row, memory recorded, buffer_table buffers, int thread, int pass, __local uint4 *partials) {
    const pointers at = locate_all(row, recorded, buffers);
    return run_step(STEP_ARGUMENTS);
}

#define ROW_WORDS (int)(sizeof(row_t) / sizeof(ulong))

// The last threads do it, which a short row leaves idle.
INLINE void fetch_row(__local row_t *to, memory recorded, int thread) {
    for (int word = GROUP_SIZE - 1 - thread; word < ROW_WORDS; word += GROUP_SIZE) {
        ((__local ulong *)to)[word] = ((__global const ulong *)recorded)[word];
    }
}

KERNEL $name(memory recorded, BUFFERS) {
    __local uint4 partials[GROUP_SIZE];
    __local row_t fetched[2];  // the row that runs and the next, by turns
    memory __local buffers[BUFFER_COUNT];
    const int thread = get_local_id(0);
    if (thread == 0) { LIST_BUFFERS(buffers) }
    fetch_row(&fetched[0], recorded, thread);
    barrier(CLK_LOCAL_MEM_FENCE);
    int pass = 0, turn = 0;
    do {
        const memory next = recorded + fetched[turn].bytes;
        fetch_row(&fetched[1 - turn], next, thread);
        const bool more = run_pass(&fetched[turn], recorded, buffers, thread, pass, partials);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        pass = more ? pass + 1 : 0;
        turn = more ? turn : 1 - turn;
        recorded = more ? recorded : next;
    } while (fetched[turn].code != END);
}
#else
OUTLINED run_rows(memory recorded, buffer_table buffers) {
    const memory staging = buffers[0];
    for (row_p row; (row = (row_p)recorded)->code != END; recorded += row->bytes) {
        const pointers at = locate_all(row, recorded, buffers);
        run_step(STEP_ARGUMENTS);
    }
}

KERNEL $name(memory recorded, BUFFERS) {
    MAP_CONSTANTS;
    memory buffers[BUFFER_COUNT];
    LIST_BUFFERS(buffers)
    run_rows(recorded, buffers);
}
#endif
