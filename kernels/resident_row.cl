// A row that its threads hold whole, so each pass over it is straight-line code.

const index_t $i = thread < $stop ? thread : 0;
const int count = live && thread < $stop ? (($stop - 1 - $i) >> thread_bits) + 1 : 0;
$body
