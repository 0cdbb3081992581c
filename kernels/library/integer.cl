// Integer functions other than division. Narrow vectors do not mix with int scalars, hence the typed constants.

//: negated for unsigned
INLINE $T $negated($T a) { return -a; }

//: magnitude for integer
INLINE $U $magnitude($T a) { return a < $zero() ? $negated<unsigned>(as_$U(a)) : as_$U(a); }

//: absolute for signed
INLINE $T $absolute($T a) { return as_$T($magnitude(a)); }

//: sign for integer
INLINE $T $sign($T a) { return as_$T((a < $zero()) - (a > $zero())); }

//: reciprocal for integer
// NumPy divides in floating point and casts, so zero gives what infinity is cast to.
INLINE $T $reciprocal($T a) {
    const $T of_zero = $BITS >= 32 ? $lowest() : $zero();
    return a == $zero() ? of_zero : $magnitude(a) == $one<unsigned>() ? a : $zero();
}

//: power for integer
INLINE $T $power($T a, $T b) {
    const $U one = $one<unsigned>();
    $U product = one, square = as_$U(a);
    for ($U bits = as_$U(b); $any(bits >= one); bits >>= one) {
        product *= (bits & one) == one ? square : one;
        square *= square;
    }
    return as_$T(product);
}

//: gcd for integer
INLINE $T $gcd($T a, $T b) {
    $U divisor = $magnitude(a), rest = $magnitude(b);
    while ($any(rest != $zero<unsigned>())) {
        const $U next = $remainder<unsigned>(divisor, rest);
        divisor = rest != $zero<unsigned>() ? rest : divisor;
        rest = next;
    }
    return as_$T(divisor);
}

//: lcm for integer
INLINE $T $lcm($T a, $T b) {
    return as_$T($floor_divide<unsigned>($magnitude(a), as_$U($gcd(a, b))) * $magnitude(b));
}

//: left_shift for integer
// OpenCL takes the count modulo the width.
INLINE $T $left_shift($T a, $T count) { return as_$U(count) < ($U)($BITS) ? as_$T(as_$U(a) << as_$U(count)) : $zero(); }

//: right_shift for integer
INLINE $T $right_shift($T a, $T count) { return as_$U(count) < ($U)($BITS) ? a >> count : as_$T(a < $zero()); }

//: bitwise_count for integer
// Sums of two, four and eight bits side by side; the product adds up the bytes.
INLINE $T<uint8> $bitwise_count($T a) {
    const $U all = $highest<unsigned>(), bits = $magnitude(a);
    const $U twos = bits - (bits >> 1 & all / ($U)(3));
    const $U fours = (twos & all / ($U)(5)) + (twos >> 2 & all / ($U)(5));
    const $U bytes = (fours + (fours >> 4)) & all / ($U)(17);
    return convert_$T<uint8>(bytes * (all / ($U)(255)) >> ($BITS - 8));
}
