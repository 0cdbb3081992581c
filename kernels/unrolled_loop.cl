// A CPU loop whose body is so light that counting trips, and lanes, would slow it.

{
    index_t $i = $first;
    while ($i + $unroll * $step <= $stop) {
        $before_trips
        #pragma unroll
        for (int trip = 0; trip < $unroll; trip++, $i += $step) {
            $all_lanes
            $body
        }
        $after_trips
    }
    KEEP_LOOP
    for (; $i < $stop; $i += $step) {
        $some_lanes
        $body
    }
}
