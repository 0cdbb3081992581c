// One thread's part of a sum of floats on a GPU, or of their products. Its terms are `threads` apart.

INLINE uint4 $name(line first, line second, int member, int threads, int length) {
    __global const $M *a = (__global const $M *)first.start, *b = (__global const $M *)second.start;
    $states
    #pragma unroll 1
    for (int i = member; i < length; i += $N * threads) {
        const int count = 1 + (i + threads < length) + (i + 2 * threads < length) + (i + 3 * threads < length);
        $T term = $load_few(a + i * first.step, threads * first.step, count);
        if ($is_product) term = $multiply(term, $load_few(b + i * second.step, threads * second.step, count));
        term = $over_lanes($choose($live_lanes<bool>(count), term, $identity()));
        $step
    }
    $finish
    return $to_words(total);
}
