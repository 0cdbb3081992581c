// NVIDIA's matrix instructions, and the moves that feed them. All 32 threads of a warp call each together.

//: fragment for nvidia_float16 nvidia_float32
// A thread's register of an operand: one float32, or two float16.
typedef uint $fragment;

//: fragment for nvidia_float64
typedef double $fragment;

//: mma for nvidia_float16
// Adds the product of a 16 x 16 and a 16 x 8 block. A thread has two neighbours in each of two rows of `sums`.
INLINE void $mma($S *sums, const $fragment *a, const $fragment *b) {
    __asm__("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

//: mma for nvidia_float32
// The same for 16 x 8 and 8 x 8 blocks. It ignores the low 13 bits of each operand, and rounds toward zero.
INLINE void $mma($S *sums, const $fragment *a, const $fragment *b) {
    __asm__("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

//: mma for nvidia_float64
INLINE void $mma($S *sums, const $fragment *a, const $fragment *b) {
    __asm__("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
            : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

//: local_address for nvidia_any
// The address that the functions below take. Hiding its origin keeps the compiler from working it out at each use.
INLINE uint $local_address(__local const void *pointer) {
    uint address = (size_t)pointer;
    __asm__ volatile("" : "+r"(address));
    return address;
}

//: load_local for nvidia_float16 nvidia_float32
INLINE $fragment $load_local(uint address) {
    $fragment word;
    __asm__ volatile("ld.shared.b32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
    return word;
}

//: load_local for nvidia_float64
INLINE $fragment $load_local(uint address) {
    $fragment word;
    __asm__ volatile("ld.shared.f64 %0, [%1];" : "=d"(word) : "r"(address) : "memory");
    return word;
}

//: load_quarters for nvidia_any
// A word of each of four matrices of 8 lines of 16 bytes. Each thread points at one of the 32 lines.
#define LDMATRIX(form) \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : "r"(line) : "memory")
INLINE void $load_quarters(uint *words, uint line, bool transposed) {
    if (transposed) LDMATRIX(".trans");
    else LDMATRIX("");
}

//: start_copy for nvidia_float16 nvidia_float32 nvidia_float64
// Begins to move `count` elements to local memory, and fills the rest of the `room` with zeros.
// The room is one element, or 16 bytes with both addresses aligned to that.
#define CP_ASYNC(level, size) \
    __asm__ volatile("cp.async." level ".shared.global [%0], [%1], " size ", %2;" \
                     :: "r"(to), "l"(from), "r"(count * (int)sizeof($M)) : "memory")
INLINE void $start_copy(uint to, __global const $M *from, int room, int count) {
    if (room > 1) CP_ASYNC("cg", "16");
    else if (sizeof($M) == 8) CP_ASYNC("ca", "8");
    else if (sizeof($M) == 4) CP_ASYNC("ca", "4");
    else __asm__ volatile("{ .reg .b16 h; .reg .pred p; setp.ne.s32 p, %2, 0; mov.b16 h, 0;"
                          "@p ld.global.nc.b16 h, [%1]; st.shared.b16 [%0], h; }"
                          :: "r"(to), "l"(from), "r"(count) : "memory");
}
