// Reduces the lanes of a vector pairwise, and gives every lane the result.

INLINE $T $name($T v) {
    #pragma unroll
    for (int distance = $N / 2; distance > 0; distance /= 2) v = $combine(v, $swap_lanes(v, distance));
    return $splat($first_lane(v));
}
