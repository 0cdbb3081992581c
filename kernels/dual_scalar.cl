// A dual_scalar node: an op of an array and, on either side, a scalar that is a kernel argument.

INLINE $result $name($array_type $array, $scalar_type scalar) {
    const $spread_type $spread = $splat(scalar);
    return $body;
}
