// Orders a group's tile of elements by one digit, keeping equal digits in order.
// Teams of 32 threads each take a stretch of the tile, 32 neighbouring elements at a time.

#define TEAM 32
#define TEAMS (GROUP_SIZE / TEAM)
#define OWNED (DIGITS / GROUP_SIZE)  // digits whose sums a thread keeps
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
    position_t sums[GROUP_SIZE];
} shared_t;

// Where in the tile this thread's item `i` belongs.
INLINE int held(int i) {
    const uint thread = get_local_id(0);
    return thread / TEAM * TEAM * ITEMS + thread % TEAM + i * TEAM;
}

// The sum of the values of all lower threads.
INLINE position_t sum_before(__local shared_t *shared, position_t value) {
    const uint thread = get_local_id(0);
    position_t sum = value;
    shared->sums[thread] = sum;
    for (uint distance = 1; distance < TEAM; distance *= 2) {
        SYNC_TEAM;
        if (thread % TEAM >= distance) sum += shared->sums[thread - distance];
        SYNC_TEAM;
        shared->sums[thread] = sum;
    }
    SYNC_GROUP;
    for (int team = 1; team < TEAMS; team++) sum += team <= thread / TEAM ? shared->sums[team * TEAM - 1] : 0;
    return sum - value;
}

// These two give a bit for each thread of the team that has the same digit.
INLINE uint peers_by_table(__local uint *table, uint digit, int lane) {
    atomic_or(table + digit, 1u << lane);
    SYNC_TEAM;
    return table[digit];
}

INLINE uint peers_by_vote(uint digit) {
    uint peers = ~0u;
#if $nvidia
    #pragma unroll
    for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint agreeing;
        asm volatile("{ .reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
                     "  vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
                     : "=r"(agreeing) : "r"(digit), "r"(bit));
        peers &= agreeing;
    }
#endif
    return peers;
}

// Replaces each item's digit with its place in the ordered tile, and leaves in `counts[0]` where each digit starts.
INLINE void find_places(__local shared_t *shared, uint *places) {
    const uint thread = get_local_id(0), lane = thread % TEAM;
    __local uint *counts = shared->counts[thread / TEAM], *table = shared->exchange.peers[thread / TEAM];
    SYNC_GROUP;
    for (int k = 0; k < DIGITS / TEAM; k++) {
        counts[k * TEAM + lane] = 0;
        table[k * TEAM + lane] = 0;
    }
    SYNC_TEAM;
    EACH_ITEM {
        const bool voting = $nvidia && i % 4 < $votes;
        const uint digit = places[i], peers = voting ? peers_by_vote(digit) : peers_by_table(table, digit, lane);
        const uint rank = counts[digit] + popcount(peers & ((1u << lane) - 1));
        SYNC_TEAM;
        if (peers >> lane == 1) {
            counts[digit] = rank + 1;
            if (!voting) table[digit] = 0;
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
