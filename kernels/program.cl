// The frame of every program.

// A fused multiply-add rounds once where NumPy rounds twice.
#pragma OPENCL FP_CONTRACT OFF
$extensions

#define GPU_SHAPE $gpu_shape
#define GROUP_SIZE $group_size
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

typedef $index index_t;
typedef $index$lanes positions_t;

$functions

typedef struct {
    $members
} parameters;

$kernel
