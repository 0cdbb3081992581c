// Sorts rows no longer than a group. Each thread counts the elements of its row that go before its own.

$keys

KERNEL $name($arguments) {
    $offsets
    __local bits_t keys[GROUP_SIZE];
    const int thread = get_local_id(0), length = p.length, column = thread % length;
    const index_t at = get_group_id(0) * p.span + thread;
    const bool live = thread < p.span && at < p.size;
    const bits_t bits = live ? source[at] : 0, key = key_of(bits);
    keys[thread] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!live) return;
    __local const bits_t *row = keys + thread - column;
    int place = 0;
    for (int other = 0; other < length; other++) place += (row[other] < key) | ((row[other] == key) & (other < column));
    result[at - column + place] = WITH_POSITIONS ? column : bits;
}
