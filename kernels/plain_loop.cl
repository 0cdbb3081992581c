// A loop that one work-item runs whole, a vector or an element at a time.

for (index_t $i = $first; $i < $stop; $i += $step) {
    $some_lanes
    $body
}
