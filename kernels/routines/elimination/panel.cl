// Factors up to BLOCK columns from the diagonal down, with a group for each matrix, and records the rows it swaps.
// It takes a STRIP of columns at a time: applies the earlier strips to it in one sweep, and eliminates within it.
// Meanwhile each thread keeps ROWS rows of the strip in registers, unless the panel is too tall for that.

$numbers

#define STRIP $strip
#define ROWS $rows
#define TOO_TALL $too_tall
#define P(i, c) panel[(c) * p.size + (i)]
#define HELD_ROWS(first) \
    UNROLL for (int k = 0, i = chunk + thread; k < ROWS; k++, i += GROUP_SIZE) if (i >= (first) && i < height)
#if TOO_TALL
#define OWN_ROWS(first) _Pragma("unroll 4") for (int i = thread; i < height; i += GROUP_SIZE) if (i >= (first))
#define V(c) P(i, strip + (c))
#else
#define OWN_ROWS(first) HELD_ROWS(first)
#define V(c) v[k][c]
#endif
#define STRIP_COLUMNS(c, first) EACH(c, first, STRIP) if (!TOO_TALL || strip + c < block)
#define STRIP_ROWS_ACROSS(j, c) \
    for (int j = strip + thread / BLOCK, c = thread % BLOCK; j < stop && c < block; j += GROUP_SIZE / BLOCK)

// The leading bits of a size, above the number of its thread, so that one atomic finds the pivot.
// It is the largest candidate to within a thousandth, and is zero only if all are.
INLINE uint bid_of(real_t size, int thread) {
    const union { real_t size; $S<unsigned> bits; } given = {size};
    const uint leading = given.bits >> ($BITS - 32);
    return (leading / GROUP_SIZE + 1 + (size != 0)) * GROUP_SIZE + (GROUP_SIZE - 1 - thread);
}

KERNEL $name($arguments) {
    $offsets
    // The rows that are done, both their L and their U, and those that make way for the strip's pivots.
    __local number_t top[BLOCK][BLOCK + 1], displaced[STRIP][BLOCK];
    __local uint bids[BLOCK];
    __local int swapped[BLOCK];
    const int thread = get_local_id(0), height = p.size - p.start, block = LESSER(height, BLOCK);
    __global number_t *panel = working + (get_group_id(0) * p.width + p.start) * p.size + p.start;
    if (thread < BLOCK) bids[thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int strip = 0; strip < block; strip += STRIP) {
        const int stop = LESSER(strip + STRIP, block);
        number_t v[ROWS][STRIP];
        for (int chunk = 0; chunk < (TOO_TALL ? height : 1); chunk += ROWS * GROUP_SIZE) {
            // Rereading the last row needs no branch, so the loads are in flight together.
#define ROW(k) LESSER(chunk + thread + (k) * GROUP_SIZE, height - 1)
            EACH(k, 0, ROWS) EACH(c, 0, STRIP) v[k][c] = P(ROW(k), LESSER(strip + c, block - 1));
            #pragma unroll 2
            for (int t = 0; t < strip; t++) EACH(k, 0, ROWS) {
                const number_t left = P(ROW(k), t);
                EACH(c, 0, STRIP) v[k][c] = less_product(v[k][c], left, top[t][LESSER(strip + c, block - 1)]);
            }
            if (TOO_TALL) HELD_ROWS(strip) STRIP_COLUMNS(c, 0) P(i, strip + c) = v[k][c];
        }

        const int chunk = 0;
        EACH(step, 0, STRIP) {
            const int j = strip + step;
            if (j >= block) break;
            real_t largest = 0;
            int best = -1;
            OWN_ROWS(j) if (best < 0 || size_of(V(step)) > largest) largest = size_of(V(step)), best = i;
            const uint bid = best < 0 ? 0 : bid_of(largest == largest ? largest : INFINITY, thread);
            atomic_max(bids + j, bid);
            barrier(CLK_LOCAL_MEM_FENCE);
            const int won = bid == bids[j] ? best : -1;
            if (won >= 0) swapped[j] = won;
            if (won >= 0 || thread == j) OWN_ROWS(j) {
                if (i == won) STRIP_COLUMNS(c, 0) top[j][strip + c] = V(c);
                if (i == j) STRIP_COLUMNS(c, 0) displaced[step][strip + c] = V(c);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (won >= 0) OWN_ROWS(j) if (i == won) STRIP_COLUMNS(c, 0) V(c) = displaced[step][strip + c];
            const number_t divisor = as_divisor(top[j][j]);
            OWN_ROWS(j + 1) {
                const number_t factor = V(step) = over(V(step), divisor);
                STRIP_COLUMNS(c, step + 1) V(c) = less_product(V(c), factor, top[j][strip + c]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (!TOO_TALL) HELD_ROWS(stop) EACH(c, 0, STRIP) P(i, strip + c) = v[k][c];

        // The other columns follow the swaps, and those to the right get their rows of U.
        STRIP_ROWS_ACROSS(j, c) if (c < strip || c >= stop) {
            top[j][c] = P(origin_of(j, swapped, strip, stop), c);
            displaced[j - strip][c] = P(origin_of(swapped[j], swapped, strip, stop), c);
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        STRIP_ROWS_ACROSS(j, c) if (c < strip || c >= stop) {
            if (swapped[j] >= stop) P(swapped[j], c) = displaced[j - strip][c];
            if (c < strip) continue;
            number_t value = top[j][c];
            for (int t = 0; t < strip; t++) value = less_product(value, top[j][t], top[t][c]);
            top[j][c] = value;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread >= stop && thread < block) {
            number_t u[STRIP];
            EACH(j, 0, STRIP) {
                u[j] = top[strip + j][thread];
                EACH(t, 0, j) u[j] = less_product(u[j], top[strip + j][strip + t], u[t]);
            }
            EACH(j, 1, STRIP) top[strip + j][thread] = u[j];
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }

    const int row = thread % BLOCK;
    if (row >= block) return;
    for (int c = thread / BLOCK; c < block; c += GROUP_SIZE / BLOCK) P(row, c) = top[row][c];
    if (thread >= BLOCK) return;
    swaps[get_group_id(0) * p.size + p.start + row] = swapped[row];
    if (fails(top[row][row])) report_failure(failed);
}
