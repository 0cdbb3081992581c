// Floating-point sums. Four terms at a time are added plainly, where NumPy's pairwise sum adds sixteen,
// and those parts go into a compensated total, so the error does not grow with the length.

//: running_sum for float
typedef struct { $T part, total, error; uint terms, parts; } $running_sum;

//: start_sum for float
INLINE $running_sum $start_sum(void) {
    const $running_sum empty = {$zero(), $zero(), $zero(), 0, 0};
    return empty;
}

//: finite_or_zero for float
// Once a total is infinite its error is NaN, which must not reach the result.
INLINE $T $finite_or_zero($T error) { return fabs(error) < INFINITY ? error : $zero(); }

//: add_to_sum for float
INLINE void $add_to_sum($running_sum *sum, $T term) {
    sum->part += term;
    if (++sum->terms < 4) return;
    const $T total = sum->total + sum->part, taken = total - sum->total;
    sum->error += (sum->total - (total - taken)) + (sum->part - taken);
    sum->total = total;
    sum->part = $zero();
    sum->terms = 0;
    // The errors have errors too. Feeding them back at every part would make each wait for the last.
    if (++sum->parts % 256 == 0) {
        sum->part = $finite_or_zero(sum->error);
        sum->error = $zero();
    }
}

//: finish_sum for float
INLINE $T $finish_sum(const $running_sum *sum) { return sum->total + (sum->part + $finite_or_zero(sum->error)); }

//: running_sum for complex
typedef struct { $running_sum<real> re, im; } $running_sum;

//: start_sum for complex
INLINE $running_sum $start_sum(void) {
    const $running_sum empty = {$start_sum<real>(), $start_sum<real>()};
    return empty;
}

//: add_to_sum for complex
INLINE void $add_to_sum($running_sum *sum, $T term) {
    $add_to_sum<real>(&sum->re, term.re);
    $add_to_sum<real>(&sum->im, term.im);
}

//: finish_sum for complex
INLINE $T $finish_sum(const $running_sum *sum) {
    return $complex($finish_sum<real>(&sum->re), $finish_sum<real>(&sum->im));
}
