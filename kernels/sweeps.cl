// Reduces down columns on a CPU. Walking each column to its end would defeat the prefetcher, so the tile is
// swept a few rows at a time, and each vector of columns keeps its running state in between.

$saved
for (index_t sweep = $begin; sweep < $end; sweep += p.sweep_rows) {
    const index_t sweep_end = LESSER(sweep + p.sweep_rows, $end);
    const bool resumes = sweep > $begin, pauses = sweep_end < $end;
    int slot = -1;
    $body
}
