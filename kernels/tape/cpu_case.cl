// One elementwise signature on a CPU, over a block of contiguous lines.

OUTLINED $name(const block *given) {
    block k = *given;
    KEEP_LOOP
    for (; k.lines > 0; k.lines--) {
        KEEP_LOOP
        for (int i = 0; i < k.length; i += $N) {
            const int count = LESSER($N, k.length - i);
            $store((__global $stored *)k.at[0] + i, count, $function($loads), false);
        }
        #pragma unroll
        for (int x = 0; x < $operands; x++) k.at[x] += k.line_bytes[x];
    }
}
