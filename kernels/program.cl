// The frame of every program.

// A fused multiply-add rounds once where NumPy rounds twice.
#pragma OPENCL FP_CONTRACT OFF
$extensions

#define GPU_SHAPE $gpu_shape
#define GROUP_SIZE $group_size
#ifdef POCL_DEVICE_ADDRESS_BITS  // PoCL 5 can abort on the attribute
#define KERNEL __kernel void
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#endif
#define INLINE static inline __attribute__((always_inline))
// PoCL compiles a kernel three times over, but a function that it calls only once. Such a function copies the
// parameters, or they would be read again after every store. It is not static, or the compiler would move the
// addresses of local arrays into it, where PoCL leaves them shared between groups.
#define OUTLINED __attribute__((noinline)) void
// KEEP_LOOP is for rarely run loops, which would otherwise be a third of the build time.
#if !GPU_SHAPE && (defined(__x86_64__) || defined(__aarch64__))
#define KEEP_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")
#define PREFETCH(address) __builtin_prefetch((void *)(size_t)(address))
#else
#define KEEP_LOOP
#define PREFETCH(address)
#endif
// A load under an empty mask takes 300 ns if its page is not mapped, and does not map it.
#if !GPU_SHAPE && defined(__AVX512F__)
#define MAP_CONSTANTS (void)*(volatile __constant char *)""
#else
#define MAP_CONSTANTS
#endif
// For loops over private arrays, which a GPU keeps in registers only if every index is a constant.
// On a CPU such unrolling gains little, and multiplies the build time.
#if defined(__x86_64__) || defined(__aarch64__)
#define UNROLL
#else
#define UNROLL _Pragma("unroll")
#endif
// PoCL 3.0 can compute wrong values where branches that differ between threads meet at a bare barrier.
#if defined(__x86_64__) && !defined(barrier)
#define barrier(fences) do { __asm__ volatile(""); barrier(fences); } while (0)
#endif
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

typedef $index index_t;
typedef $index$lanes positions_t;

$functions

// Sizes, strides and scalars arrive at each launch.
typedef struct {
    $members
} parameters;

$kernel
