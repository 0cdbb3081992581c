// The second step of a radix pass: for each chunk, how often each digit occurs in the chunks before it.
// A group takes `width` digits of one row, and its threads share out the chunks.

#define DIGITS $digits

KERNEL $name($arguments) {
    $offsets
    __local $S sums[GROUP_SIZE];
    const int thread = get_local_id(0), width = p.width, chunks = p.chunks, slices = GROUP_SIZE / width;
    const index_t column = get_group_id(0) * width + thread % width;
    table += column / DIGITS * (chunks + 1) * DIGITS + column % DIGITS;
    const int run = (chunks + slices - 1) / slices, first = thread / width * run, stop = LESSER(first + run, chunks);
    $S sum = 0;
    #pragma unroll 16
    for (index_t chunk = first; chunk < stop; chunk++) sum += table[chunk * DIGITS];
    sums[thread] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int other = thread % width; other < thread; other += width) sum += sums[other];
    for (index_t chunk = first; chunk < stop; chunk += 16) {
        $S batch[16];  // loaded together, as the compiler will not move a load past a store
        #pragma unroll
        for (int k = 0; k < 16; k++) batch[k] = chunk + k < stop ? table[(chunk + k) * DIGITS] : 0;
        #pragma unroll
        for (int k = 0; k < 16; k++) {
            if (chunk + k < stop) table[(chunk + k) * DIGITS] = sum;
            sum += batch[k];
        }
    }
    if (thread / width == slices - 1) table[(index_t)chunks * DIGITS] = sum;
}
