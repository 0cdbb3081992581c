// Lowers the flag that a matrix raises if it is singular or indefinite.

KERNEL $name($arguments) {
    $offsets
    if (!get_global_id(0)) *failed = $first_lane($zero());
}
