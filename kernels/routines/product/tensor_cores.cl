// A matrix product on NVIDIA's tensor cores. A group sums one tile of the result, and each warp a part of it.
// Slices of DEPTH terms pass through a ring in local memory, each lying the way its operand does in global memory.
//
// Tensor cores take 11 bits of a float32, so each is split into a head and a tail, and a product is three of theirs.
// They also truncate their sums, so short totals are added up outside them. A tile whose sums come out infinite or
// NaN, as the split of a huge or special value makes them, is summed again with plain multiply-adds.

#define DEPTH $depth
#define BYTES $itemsize
#define SPLITS (BYTES == 4)
#define STEP (BYTES == 2 ? 16 : 8)  // terms of one mma
#define PIECE (16 / BYTES)
#define A_BLOCKS ($item_rows / 16)
#define B_BLOCKS ($item_columns / 8)
#define WARPS_ACROSS ($tile_columns / $item_columns)

// The padding puts what a warp reads together in different banks.
#define LINES(side, along_sum) ((along_sum) ? (side) : DEPTH)
#define WIDTH(side, along_sum) ((along_sum) ? DEPTH : (side))
#define PITCH(side, along_sum) ((along_sum) ? DEPTH + STEP / 2 : (side) + (BYTES == 8 ? 4 : 8))
#define A_SLICE $tile_rows, $a_along_sum
#define B_SLICE $tile_columns, $b_along_sum
#define A_SIZE (LINES($tile_rows, $a_along_sum) * PITCH($tile_rows, $a_along_sum))
#define B_SIZE (LINES($tile_columns, $b_along_sum) * PITCH($tile_columns, $b_along_sum))
#define STAGE_BYTES ((A_SIZE + B_SIZE) * BYTES)
#define STAGES LESSER(4, ($local_bytes - 64) / STAGE_BYTES)
#define RESULT_PITCH ($item_columns + 8)

#define REPEAT(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

INLINE int position(int outer, int term, int side, bool along_sum) {
    return along_sum ? outer * PITCH(side, true) + term : term * PITCH(side, false) + outer;
}

// A thread's view of an operand: it copies the same place in every so many lines of a slice.
typedef struct {
    __global const $M *from;
    index_t line_stride, advance;
    uint to;
    int line, place, extent;
    bool aligned;
} source;

INLINE source open_source(__local const $M *slice, __global const $M *first, index_t outer, index_t inner, int extent,
                          int side, bool along_sum) {
    const index_t near = along_sum ? inner : outer, far = along_sum ? outer : inner;
    const bool aligned = near == 1 && far % PIECE == 0 && (size_t)first % 16 == 0;
    const uint thread = get_local_id(0), width = WIDTH(side, along_sum);
    const int line = aligned ? thread / (width / PIECE) : thread / width;
    const int place = aligned ? thread % (width / PIECE) * PIECE : thread % width;
    const uint to = $local_address(slice + line * PITCH(side, along_sum) + place);
    const source opened = {first + line * far + place * near, far, DEPTH * inner, to, line, place, extent, aligned};
    return opened;
}

INLINE void copy_lines(const source *s, uint stage, int terms, int room, bool whole, int side, bool along_sum) {
    const int gap = GROUP_SIZE * room / WIDTH(side, along_sum), lines = (along_sum ? s->extent : terms) - s->line;
    const int rest = (along_sum ? terms : s->extent) - s->place;
    const int count = room == 1 ? rest > 0 : rest < 0 ? 0 : LESSER(rest, room);
    __global const $M *from = s->from;
    REPEAT(trip, (LINES(side, along_sum) + gap - 1) / gap) {
        const uint to = s->to + stage + trip * gap * PITCH(side, along_sum) * BYTES;
        if (LINES(side, along_sum) % gap == 0 || s->line + trip * gap < LINES(side, along_sum))
            $start_copy(to, from, room, whole ? room : trip * gap < lines ? count : 0);
        from += gap * s->line_stride;
        __asm__ volatile("" : "+l"(from));  // or every line's offset gets registers of its own
    }
}

INLINE void copy_any_slice(const source *s, uint stage, int terms, int side, bool along_sum) {
    if (s->aligned) copy_lines(s, stage, terms, PIECE, false, side, along_sum);
    else if (terms >= DEPTH && s->extent == side) copy_lines(s, stage, terms, 1, true, side, along_sum);
    else copy_lines(s, stage, terms, 1, false, side, along_sum);
}

// A block is STEP terms of 16 rows of `a`, or of 16 columns of `b`. An mma takes their quarters in different orders.
#define QUARTER(q) position((of_b ? (q) / 2 : (q) % 2) * 8, (of_b ? (q) % 2 : (q) / 2) * STEP / 2, side, along_sum)
#define BY_LINES (BYTES == 2 || (BYTES == 4 && along_sum))

// Where this thread reads the first of its warp's blocks.
INLINE uint first_block(__local const $M *slice, int outer, bool of_b, int side, bool along_sum) {
    const int lane = (uint)get_local_id(0) % 32;
    const int own = BY_LINES ? QUARTER(lane / 8) + lane % 8 * PITCH(side, along_sum)
                             : position(lane / 4, lane % 4, side, along_sum);
    return $local_address(slice + position(outer, 0, side, along_sum) + own);
}

INLINE void load_block($fragment *words, uint first, int block, int step, bool of_b, int side, bool along_sum) {
    const uint at = first + position(16 * block, step * STEP, side, along_sum) * BYTES;
    if (BY_LINES) $load_quarters((uint *)words, at, !along_sum);
    else REPEAT(q, 4) words[q] = $load_local(at + QUARTER(q) * BYTES);
}

#if SPLITS
#define SCALE 0x1p23f  // makes every head and tail a normal number, at no cost
#define SPAN 2  // steps whose total the tensor cores add up
#define CHAINS LESSER(4, B_BLOCKS)  // totals in flight, as an mma takes as long as starting four

// Veltkamp's split: the sum of a number and 2^13 times itself loses just the bits of its tail.
INLINE void split(uint *words, uint *tails) {
    REPEAT(q, 4) {
        const float x = as_float(words[q]), head = fma(x, -8192 * SCALE, x * (8193 * SCALE));
        words[q] = as_uint(head);
        tails[q] = as_uint(fma(x, SCALE, -head));
    }
}

INLINE void add_slice($S sums[A_BLOCKS][B_BLOCKS][4], uint a_at, uint b_at, int rows) {
    REPEAT(span, DEPTH / STEP / SPAN) {
        uint y[SPAN][2 * B_BLOCKS], y_tail[SPAN][2 * B_BLOCKS];
        REPEAT(j, B_BLOCKS / 2) REPEAT(k, SPAN) {
            load_block(y[k] + 4 * j, b_at, j, span * SPAN + k, true, B_SLICE);
            split(y[k] + 4 * j, y_tail[k] + 4 * j);
        }
        // The test also keeps the compiler from spending all its registers on loading later blocks early.
        REPEAT(i, A_BLOCKS) if (16 * i < rows) {
            uint x[SPAN][4], x_tail[SPAN][4];
            REPEAT(k, SPAN) {
                load_block(x[k], a_at, i, span * SPAN + k, false, A_SLICE);
                split(x[k], x_tail[k]);
            }
            REPEAT(batch, B_BLOCKS / CHAINS) {
                const int first = batch * CHAINS;
                float totals[CHAINS][4] = {{0}};
                // The small terms come first, while there is little to truncate.
                REPEAT(k, SPAN) REPEAT(j, CHAINS) $mma(totals[j], x_tail[k], y[k] + 2 * (first + j));
                REPEAT(k, SPAN) REPEAT(j, CHAINS) $mma(totals[j], x[k], y_tail[k] + 2 * (first + j));
                REPEAT(k, SPAN) REPEAT(j, CHAINS) $mma(totals[j], x[k], y[k] + 2 * (first + j));
                REPEAT(j, CHAINS) REPEAT(q, 4) sums[i][first + j][q] += totals[j][q];
            }
        }
    }
}

INLINE void add_slice_plainly($S sums[A_BLOCKS][B_BLOCKS][4], __local const $M *slice, int top, int left) {
    const int lane = get_local_id(0) % 32;
    #pragma unroll 1
    for (int term = 0; term < DEPTH; term++) {
        REPEAT(i, A_BLOCKS) REPEAT(j, B_BLOCKS) REPEAT(q, 4) {
            const float x = slice[position(top + 16 * i + q / 2 * 8 + lane / 4, term, A_SLICE)];
            const float y = slice[A_SIZE + position(left + 8 * j + lane % 4 * 2 + q % 2, term, B_SLICE)];
            sums[i][j][q] = fma(x, y, sums[i][j][q]);
        }
    }
}
#else
INLINE void add_slice($S sums[A_BLOCKS][B_BLOCKS][4], uint a_at, uint b_at, int rows) {
    REPEAT(k, DEPTH / STEP) {
        $fragment x[4], y[2 * B_BLOCKS];
        REPEAT(j, B_BLOCKS / 2) load_block(y + 4 * j, b_at, j, k, true, B_SLICE);
        REPEAT(i, A_BLOCKS) {
            load_block(x, a_at, i, k, false, A_SLICE);
            REPEAT(j, B_BLOCKS) $mma(sums[i][j], x, y + 2 * j);
        }
    }
}
#endif

KERNEL $name($arguments) {
    $offsets
    __local union {
        $M slices[STAGES][A_SIZE + B_SIZE];
        $T results[GROUP_SIZE / 32][16 * RESULT_PITCH / $N];
    } shared;
    $product_tile tile;
    $place_tile(tile, get_group_id(0), $tile_rows, $tile_columns, $batch_axes)
    const int warp = (uint)get_local_id(0) / 32, lane = (uint)get_local_id(0) % 32;
    const int top = warp / WARPS_ACROSS * $item_rows, left = warp % WARPS_ACROSS * $item_columns;

    $S sums[A_BLOCKS][B_BLOCKS][4];
#define SUM_TILE(add) { \
    source from_a = open_source(shared.slices[0], a + tile.a, p.a_outer, p.a_inner, tile.rows, A_SLICE); \
    source from_b = open_source(shared.slices[0] + A_SIZE, b + tile.b, p.b_outer, p.b_inner, tile.columns, B_SLICE); \
    REPEAT(i, A_BLOCKS) REPEAT(j, B_BLOCKS) REPEAT(q, 4) sums[i][j][q] = 0; \
    const bool regular = from_a.aligned && from_b.aligned && tile.rows == $tile_rows && tile.columns == $tile_columns; \
    const int depth = tile.depth; \
    _Pragma("unroll 1") \
    for (int done = (1 - STAGES) * DEPTH, stage = 0; done < depth; done += DEPTH) { \
        __asm__ volatile("cp.async.wait_group %0;" :: "n"(STAGES - 2) : "memory"); \
        barrier(CLK_LOCAL_MEM_FENCE); \
        const int uncopied = depth - done - (STAGES - 1) * DEPTH; \
        if (regular && uncopied >= DEPTH) { \
            copy_lines(&from_a, stage * STAGE_BYTES, DEPTH, PIECE, true, A_SLICE); \
            copy_lines(&from_b, stage * STAGE_BYTES, DEPTH, PIECE, true, B_SLICE); \
        } else if (uncopied > 0) { \
            copy_any_slice(&from_a, stage * STAGE_BYTES, uncopied, A_SLICE); \
            copy_any_slice(&from_b, stage * STAGE_BYTES, uncopied, B_SLICE); \
        } \
        from_a.from += from_a.advance; \
        from_b.from += from_b.advance; \
        __asm__ volatile("cp.async.commit_group;" ::: "memory"); \
        stage = stage == STAGES - 1 ? 0 : stage + 1; \
        if (done >= 0) add; \
    } \
}
    const uint a_at = first_block(shared.slices[0], top, false, A_SLICE);
    const uint b_at = first_block(shared.slices[0] + A_SIZE, left, true, B_SLICE);
    SUM_TILE(add_slice(sums, a_at + stage * STAGE_BYTES, b_at + stage * STAGE_BYTES, tile.rows - top))
#if SPLITS
    __local int unsplit;
    bool failed = false;
    REPEAT(i, A_BLOCKS) REPEAT(j, B_BLOCKS) REPEAT(q, 4) {
        failed |= !(fabs(sums[i][j][q]) < INFINITY);
        sums[i][j][q] *= 1 / (SCALE * SCALE);
    }
    if (get_local_id(0) == 0) unsplit = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (failed) unsplit = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (unsplit) SUM_TILE(add_slice_plainly(sums, shared.slices[stage], top, left))
#endif

    // Local memory turns each warp's scattered pairs into runs along the rows.
    #pragma unroll 1
    for (int block = 0; block < A_BLOCKS; block++) {
        __local $S *pairs = (__local $S *)shared.results[warp] + lane / 4 * RESULT_PITCH + lane % 4 * 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        REPEAT(j, B_BLOCKS) REPEAT(q, 4) {
            pairs[q / 2 * 8 * RESULT_PITCH + 8 * j + q % 2] = sums[0][j][q];
            // An index that varies would take the sums out of registers.
            REPEAT(i, A_BLOCKS - 1) sums[i][j][q] = sums[i + 1][j][q];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll 2
        for (int at = lane * $N; at < 16 * $item_columns; at += 32 * $N) {
            const int line = (uint)at / $item_columns, place = (uint)at % $item_columns;
            const int row = top + 16 * block + line, column = left + place;
            const $T values = shared.results[warp][(line * RESULT_PITCH + place) / $N];
            if (row < tile.rows && column < tile.columns)
                FINISH(tile.row + row, tile.column + column, LESSER($N, tile.columns - column), $narrow(values));
        }
    }
}
