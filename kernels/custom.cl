// A custom op: the user's code for one element, and a loop that applies it to every lane.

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
