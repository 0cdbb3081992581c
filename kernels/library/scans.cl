// The moves between lanes and the identities that scans need.

//: shift_lanes for real
// Each lane takes the one `distance` before it, or else its own of `fill`.
INLINE $T $shift_lanes($T v, int distance, $T fill) {
    const $L given = {v};
    $L shifted = {fill};
    #pragma unroll
    for (int l = 0; l < $N; l++) if (l >= distance) shifted.lane[l] = given.lane[l - distance];
    return shifted.vector;
}

//: shift_lanes for complex
INLINE $T $shift_lanes($T v, int distance, $T fill) {
    return $complex($shift_lanes<real>(v.re, distance, fill.re), $shift_lanes<real>(v.im, distance, fill.im));
}

//: negative_zero for float
// Adding it changes no number, whereas 0.0 + -0.0 is 0.0.
INLINE $T $negative_zero(void) { return ($T)($K(-0.0)); }

//: negative_zero for complex
INLINE $T $negative_zero(void) { return $complex($negative_zero<real>(), $negative_zero<real>()); }
