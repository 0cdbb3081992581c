// A custom op: the user's code for one element, and a loop that applies it to every lane.

// Integer divisions that would trap give what NumPy's do: 0 for a zero divisor, and for -1 the negation or 0.
#if defined(__x86_64__) && defined(__clang__)
#define HA_DIVISION(x, y, operation) ({ \
    __auto_type ha__x = x; \
    __auto_type ha__y = y; \
    typedef __typeof__(ha__x / ha__y) ha__type; \
    const ha__type ha__top = ha__x, ha__bottom = ha__y, ha__zero = 0, ha__one = 1; \
    const __auto_type ha__is_integer = ha__one / (ha__one + ha__one) == ha__zero; \
    const __auto_type ha__traps = ha__is_integer && ha__bottom <= ha__zero && ha__bottom + ha__one >= ha__zero; \
    (ha__type)(ha__traps ? ha__top * ha__bottom : ha__top) operation (ha__type)(ha__traps ? ha__one : ha__bottom); \
})
#define HA_QUOTIENT(x, y) HA_DIVISION(x, y, /)
#define HA_REMAINDER(x, y) HA_DIVISION(x, y, %)
#else
#define HA_QUOTIENT(x, y) (x / y)
#define HA_REMAINDER(x, y) (x % y)
#endif

#define T $S
INLINE $result ${name}_one($scalars) {
#line 1 "$label"
$code
#line 1 "generated"
}
#undef T

INLINE $result_vector ${name}_each($vectors) {
    const $L $unions;
    $results results;
    #pragma unroll
    for (int l = 0; l < $N; l++) results.lane[l] = $sign${name}_one($lanes);
    return results.vector;
}
