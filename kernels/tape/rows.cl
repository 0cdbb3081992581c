// The rows of the tape, as `ha_ndarray/tape/rows.py` packs them. Strides and offsets count elements.

#define RANK $rank
#define HOST_ADDRESSES $host_addresses
enum { $moves };

typedef struct {
    int extent[RANK], stride[RANK];
    int size, step;  // if it is flat, `step` leads through all its elements
    short itemsize;
    char flat, immediate;
    int unused;
    long offset;     // an immediate operand's values start here
    ulong address;
} operand;

// The result is the first operand. A row ends after those that it has.
typedef struct { short code, operands; int bytes; operand operand[4]; } row_t;

// A GPU reads a row's heading and operands from a copy in local memory, as each look at the tape is a cache miss.
#if GPU_SHAPE
#define ROW_SPACE __local
#else
#define ROW_SPACE __global
#endif
typedef ROW_SPACE const operand *operand_p;
typedef ROW_SPACE const row_t *row_p;
typedef __global char *memory;

// The first element of each operand.
typedef struct { memory to, a, b, c; } pointers;

#if HOST_ADDRESSES
#define BUFFERS memory arena
#define BUFFER_COUNT 1
#define LIST_BUFFERS(table) table[0] = arena;
#else
#define BUFFERS memory arena, $buffers
#define BUFFER_COUNT $buffer_count
#define LIST_BUFFERS(table) table[0] = arena; $listing
#endif
#if GPU_SHAPE
typedef memory __local const *buffer_table;
#else
typedef memory const *buffer_table;
#endif

// `recorded` is where the row is on the tape.
INLINE memory locate(row_p row, int number, memory recorded, buffer_table buffers) {
    operand_p x = &row->operand[number];
    if (x->immediate) return (memory)&((__global row_t *)recorded)->operand[number].offset;
    const ulong address = x->address;
#if HOST_ADDRESSES
    return (memory)(size_t)(address + x->offset * x->itemsize);
#else
    return buffers[address >> $buffer_shift] + ((long)(address & ((1UL << $buffer_shift) - 1)) + x->offset * x->itemsize);
#endif
}

INLINE pointers locate_all(row_p row, memory recorded, buffer_table buffers) {
    pointers at = {locate(row, 0, recorded, buffers), locate(row, 1, recorded, buffers), recorded, recorded};
    if (row->operands > 2) at.b = locate(row, 2, recorded, buffers);
    if (row->operands > 3) at.c = locate(row, 3, recorded, buffers);
    return at;
}

// Whether one step of each operand leads through the elements of the result.
INLINE bool is_flat(row_p row) {
    const int size = row->operand[0].size;
    bool flat = true;
    KEEP_LOOP
    for (int k = 0; k < row->operands; k++) {
        operand_p x = &row->operand[k];
        flat &= x->flat & (x->size == size | x->step == 0);
    }
    return flat;
}

// How far the element with this C-order number is from the first, where only the first `rank` axes count.
INLINE int distance_of(operand_p x, int number, int rank) {
    int distance = 0;
    for (int axis = rank - 1; axis > 0; axis--) {
        const int extent = x->extent[axis];
        if (extent > 1) {
            distance += (uint)number % extent * x->stride[axis];
            number = (uint)number / extent;
        }
    }
    return distance + number * x->stride[0];
}

#if GPU_SHAPE
// A line that threads share in consecutive chunks, which takes them a pass to total and a pass to write.
typedef struct { int threads, chunk; } sharing;

INLINE sharing share_lines(int lines, int length) {
    sharing s = {1, length};
    while (2 * s.threads * lines <= GROUP_SIZE && 2 * s.threads * s.threads <= length) s.threads *= 2;
    s.chunk = (length + s.threads - 1) / s.threads;
    return s;
}
#endif

// Each step of a row gets these. It returns whether the row needs another pass, after a barrier.
#if GPU_SHAPE
#define STEP_PARAMETERS row_p row, const pointers at, const int thread, const int pass, __local uint4 *partials
#define STEP_ARGUMENTS row, at, thread, pass, partials
#else
#define STEP_PARAMETERS row_p row, const pointers at, memory staging
#define STEP_ARGUMENTS row, at, staging
#define thread 0
#endif
#define STEP __attribute__((noinline)) bool
