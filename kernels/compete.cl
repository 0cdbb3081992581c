// One step of argmax or argmin. A tie goes to the earlier position, whatever the order of the loop.
// Positions start at 0, which is the answer if no element beats the starting value.

{
    const $T rival = $value;
    ${best}_at = $choose_position($wins, $position, ${best}_at);
    $best = $combine(rival, $best);
}
