// The frame of every program.

// A fused multiply-add rounds once where NumPy rounds twice.
#pragma OPENCL FP_CONTRACT OFF
$extensions

#define GPU_SHAPE $gpu_shape
#define GROUP_SIZE $group_size
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
// For rarely run loops, which would otherwise be a third of the build time.
#if !GPU_SHAPE && defined(__clang__)
#define KEEP_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define KEEP_LOOP
#endif
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

typedef $index index_t;
typedef $index$lanes positions_t;

$functions

typedef struct {
    $members
} parameters;

$kernel
