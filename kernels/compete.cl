// One step of argmax or argmin. A tie goes to the earlier position, whatever the order of the loop.

{
    const $T<bool> wins = ($beats($value, $best) | $wins_tie)$live;
    $best = $choose(wins, $value, $best);
    ${best}_at = $choose_position(wins, $position, ${best}_at);
}
