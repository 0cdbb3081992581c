// Bessel functions.

//: i0 for float64
// Up to 20, the sum of (x^2 / 4)^k / k!^2. Beyond, e^x / sqrt(2 pi x) times the sum of (2k - 1)!!^2 / (k! (8x)^k).
// Every term is positive, and the first that is left out is below 1e-16 of its sum.
INLINE $T $i0($T signed_x) {
    const $T x = fabs(signed_x), quarter_square = 0.25 * x * x;
    $T near = $one(), far = $one();
    #pragma unroll
    for (int k = 35; k > 0; k--) near = $fma(near, quarter_square * (1.0 / (k * k)), 1);
    if (!$any(x > 20)) return near;
    const $T inverse = 1 / x;
    #pragma unroll
    for (int k = 24; k > 0; k--) far = $fma(far, inverse * ((2 * k - 1) * (2 * k - 1) / (8.0 * k)), 1);
    return x > 20 ? $exp(x) * (far * sqrt(inverse * (0.25 / $half_pi))) : near;
}
