// The start of every sorting kernel. Elements move as their bits, so that -0.0 and each NaN stay what they are.

typedef $S bits_t;
typedef $S<$position> position_t;

#define WITH_POSITIONS $with_positions
#define ITEMS $items
#define TILE (GROUP_SIZE * ITEMS)
#define DIGITS $digits
#define SIGN ((bits_t)1 << ($BITS - 1))
#define PADDING ((bits_t)($signed ? ~SIGN : ~(bits_t)0))  // has the greatest key

// Unrolling keeps a GPU's arrays in registers; on a CPU it only slows the build.
#if defined(__x86_64__) || defined(__aarch64__)
#define EACH_ITEM _Pragma("nounroll") for (int i = 0; i < ITEMS; i++)
#else
#define EACH_ITEM _Pragma("unroll") for (int i = 0; i < ITEMS; i++)
#endif

// An unsigned number in the element's order. Both zeros have one key, and all NaNs the greatest.
INLINE bits_t key_of(bits_t bits) {
#if $infinity
    return (bits_t)(bits & ~SIGN) > $infinity ? ~(bits_t)0 : bits & SIGN ? -bits : bits | SIGN;
#else
    return $signed ? bits ^ SIGN : bits;
#endif
}

INLINE uint digit_of(bits_t bits, int shift) { return (uint)(key_of(bits) >> shift) % DIGITS; }
