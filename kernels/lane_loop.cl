// A loop whose trips are spread over the lanes of a row's threads. The first `count` lanes are in range.

for (index_t $i = $first + thread; live && $i < $stop; $i += threads * $step) {
    const int count = LESSER((($stop - 1 - $i) >> thread_bits) + 1, $step);
    $body
}
