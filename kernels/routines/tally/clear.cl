KERNEL $name($arguments) {
    $offsets
    if (get_global_id(0) < p.size) table[get_global_id(0)] = 0;
}
