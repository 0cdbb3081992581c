// Binary searches, one in each lane. All take the same number of steps, so none branches and their loads overlap.

KERNEL $name($arguments) {
    $offsets
    const index_t first = get_global_id(0) * p.run, stop = LESSER(first + p.run, p.count);
    for (index_t at = first; at < stop; at += $N) {
        const int live = LESSER($N, stop - at);
        const $T wanted = $load(values + at, live);
        positions_t low = 0;
        for (index_t left = p.length; left > 0; left /= 2) {
            const $T middle = $gather(sorted, p.length, low + left / 2);
            const $I beyond = $right ? ~$sorts_before(wanted, middle) : $sorts_before(middle, wanted);
            low += convert_$T<int64>(beyond) & (left - left / 2);
        }
        $store<int64>(places + at, live, low, false);
    }
}
