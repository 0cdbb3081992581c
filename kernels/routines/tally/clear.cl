// Zero is where both the sums and the greatest ranks of atomic.cl start.

KERNEL $name($arguments) {
    $offsets
    if (get_global_id(0) < p.size) table[get_global_id(0)] = 0;
}
