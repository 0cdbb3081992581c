// A custom op: the user's code for one element, and a loop that applies it to every lane.

// Integer divisions that would trap give what NumPy's do: 0 for a zero divisor, and for -1 the negation or 0.
#if defined(__x86_64__) && defined(__clang__)
#define HA_DIVISION(x, y, operation, trapped) ({ \
    __auto_type ha_x = x; \
    __auto_type ha_y = y; \
    typedef __typeof__(ha_x / ha_y) ha_type; \
    const ha_type ha_top = ha_x, ha_bottom = ha_y, ha_zero = 0, ha_one = 1; \
    const __auto_type ha_is_integer = ha_one / (ha_one + ha_one) == ha_zero; \
    const __auto_type ha_traps = ha_is_integer && ha_bottom <= ha_zero && ha_bottom + ha_one >= ha_zero; \
    (ha_type)(ha_traps ? trapped : ha_top) operation (ha_type)(ha_traps ? ha_one : ha_bottom); \
})
#define HA_QUOTIENT(x, y) HA_DIVISION(x, y, /, ha_top * ha_bottom)
#define HA_REMAINDER(x, y) HA_DIVISION(x, y, %, ha_top)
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
