// Orders a group's tile of elements by one digit, keeping equal digits in order.
// Teams of 32 threads each take a stretch of the tile, 32 neighbouring elements at a time.

#define TEAM 32
#define TEAMS (GROUP_SIZE / TEAM)
#define OWNED (DIGITS / GROUP_SIZE)  // digits whose sums a thread keeps
#define STRIP 16
#define SYNC_GROUP barrier(CLK_LOCAL_MEM_FENCE)
#if $nvidia
#define SYNC_TEAM asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define SYNC_TEAM SYNC_GROUP
#endif

typedef struct {
    union {
        uint peers[TEAMS][DIGITS];
        bits_t bits[TILE];
        position_t positions[TILE];
    } exchange;
    uint counts[TEAMS][DIGITS];
    position_t sums[GROUP_SIZE], strip_sums[GROUP_SIZE / STRIP];
} shared_t;

// Where in the tile this thread's item `i` belongs.
INLINE int held(int i) {
    const int thread = get_local_id(0);
    return thread / TEAM * TEAM * ITEMS + thread % TEAM + i * TEAM;
}

// The sum of the values of all lower threads.
INLINE position_t sum_before(__local shared_t *shared, position_t value) {
    const int thread = get_local_id(0);
    shared->sums[thread] = value;
    SYNC_GROUP;
    if (thread < GROUP_SIZE / STRIP) {
        position_t sum = 0;
        for (int k = 0; k < STRIP; k++) {
            const position_t each = shared->sums[thread * STRIP + k];
            shared->sums[thread * STRIP + k] = sum;
            sum += each;
        }
        shared->strip_sums[thread] = sum;
    }
    SYNC_GROUP;
    position_t sum = shared->sums[thread];
    for (int strip = 0; strip < GROUP_SIZE / STRIP; strip++) sum += strip < thread / STRIP ? shared->strip_sums[strip] : 0;
    return sum;
}

// A bit for each thread of the team that has the same digit.
INLINE uint peers_of(__local uint *table, uint digit, int lane) {
#if $nvidia == 1
    uint peers = ~0u;
    #pragma unroll
    for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint agreeing;
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff;"
                     "  @!set not.b32 %0, %0; }" : "=r"(agreeing) : "r"(digit & bit));
        peers &= agreeing;
    }
    return peers;
#elif $nvidia == 2
    uint peers;
    asm volatile("match.any.sync.b32 %0, %1, 0xffffffff;" : "=r"(peers) : "r"(digit));
    return peers;
#else
    atomic_or(table + digit, 1u << lane);
    SYNC_TEAM;
    return table[digit];
#endif
}
#define TABLE ($nvidia == 0 || $nvidia == 3)

// Replaces each item's digit with its place in the ordered tile, and leaves in `counts[0]` where each digit starts.
INLINE void find_places(__local shared_t *shared, uint *places) {
    const int thread = get_local_id(0), lane = thread % TEAM;
    __local uint *counts = shared->counts[thread / TEAM], *table = shared->exchange.peers[thread / TEAM];
    SYNC_GROUP;
    for (int k = 0; k < DIGITS / TEAM; k++) {
        counts[k * TEAM + lane] = 0;
        if (TABLE) table[k * TEAM + lane] = 0;
    }
    SYNC_TEAM;
    EACH_ITEM {
        const uint digit = places[i], peers = peers_of(table, digit, lane);
        const uint rank = counts[digit] + popcount(peers & ((1u << lane) - 1));
        SYNC_TEAM;
        if (peers >> lane == 1) {
            counts[digit] = rank + 1;
            if (TABLE) table[digit] = 0;
        }
        SYNC_TEAM;
        places[i] = rank * DIGITS + digit;
    }
    SYNC_GROUP;
    uint total = 0;
    for (int k = 0; k < OWNED; k++)
        for (int team = 0; team < TEAMS; team++) total += shared->counts[team][thread * OWNED + k];
    uint start = sum_before(shared, total);
    for (int k = 0; k < OWNED; k++) {
        for (int team = 0; team < TEAMS; team++) {
            const uint count = shared->counts[team][thread * OWNED + k];
            shared->counts[team][thread * OWNED + k] = start;
            start += count;
        }
    }
    SYNC_GROUP;
    EACH_ITEM places[i] = counts[places[i] % DIGITS] + places[i] / DIGITS;
}
