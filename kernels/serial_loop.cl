// A loop that every lane runs whole.

for (index_t $i = $first; $i < $stop; $i++) {
    $body
}
