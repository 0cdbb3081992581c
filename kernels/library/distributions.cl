// Draws that take a search or several attempts. Each element owns 128 counters (`ops.COUNTERS_PER_ELEMENT`):
// its own for a number that it needs once, then a pair for each attempt. A lane keeps the first candidate that it
// accepts, so its neighbours never change it. A NaN fails every test for rejection, and so ends the loop.

//: last_attempt for float
// The counter that the last pair starts at. All 63 attempts fail with a chance below 1e-35.
#define $last_attempt 125

//: raised_gamma for float
// A gamma number of shape alpha, or alpha + 1 if that is below 1 (Marsaglia and Tsang, 2000).
// A candidate d (1 + t)^3 is kept with chance exp(3 d r), where r is log(1 + t) less three terms of its series.
// The squeeze follows from r >= -t^4 / (4 min(1, 1 + t)).
INLINE $T $raised_gamma($T alpha, $T<uint64> counter, $T<uint64> key) {
    const $T d = (alpha < 1 ? alpha + 1 : alpha) - $K(1.0) / 3, spread = 1 / (3 * sqrt(d));
    $T kept = $one();
    $I pending = ($I)(-1);
    #pragma unroll 1
    for (ulong at = 1; at <= $last_attempt; at += 2) {
        const $T x = $normal($philox<uint64>(counter + at, key)), t = x * spread, root = 1 + t;
        const $T u = $uniform($philox<uint64>(counter + at + 1, key));
        kept = pending ? root : kept;
        pending &= 12 * (1 - u) * (t < 0 ? root : $one()) <= (x * t) * (x * t);
        if (!$any(pending)) break;
        pending &= (root <= 0) | ($log(u) >= d * (3 * $log1p(t) - t * (3 - t * ($K(1.5) - t))));
        if (!$any(pending)) break;
    }
    return d * (kept * kept * kept);
}

//: gamma_lowering for float
// The logarithm, times `scale`, of the factor that takes a raised gamma number back to its shape.
INLINE $T $gamma_lowering($T alpha, $T scale, $T<uint64> counter, $T<uint64> key) {
    const $T lowering = -$exponential($philox<uint64>(counter, key)) * (scale / alpha);
    return alpha == 0 ? $lowest() : alpha < 1 ? lowering : $zero();
}

//: gamma for float
INLINE $T $gamma($T alpha, $T<uint64> counter, $T<uint64> key) {
    const $T raised = $raised_gamma(alpha, counter, key);
    return $any(alpha < 1) ? raised * $exp($gamma_lowering(alpha, $one(), counter, key)) : raised;
}

//: scaled_log_gamma for float
// `scale` times the logarithm of a gamma number. It stays finite for the tiniest shape, given as tiny a scale.
INLINE $T $scaled_log_gamma($T alpha, $T scale, $T<uint64> counter, $T<uint64> key) {
    const $T raised = scale * $log($raised_gamma(alpha, counter, key));
    return $any(alpha < 1) ? raised + $gamma_lowering(alpha, scale, counter, key) : raised;
}

//: searched_count for float64
// The count at which the chances add up to more than u, for a mean below 30. That of 0 is `chance`, and that of
// k + 1 is (rate - k slowing) / (k + 1) of the one before. Both sides are kept times k!, which spares the divisions.
INLINE $T $searched_count($T u, $T chance, $T rate, $T slowing) {
    $T left = u * (1 - 0x1p-42) - chance, count = $zero();  // the rounded chances may add up to just under 1
    #pragma unroll 1
    for ($S k = 1; k < 100 && $any(left >= 0);) {
        #pragma unroll
        for (int step = 0; step < 4; step++, k += 1) {
            count = left >= 0 ? ($T)(k) : count;
            chance *= rate;
            rate -= slowing;
            left = $fma(left, k, -chance);
        }
    }
    return count;
}

//: log_poisson_chance for float64
// Up to a constant, by Stirling's series, arranged so that large terms do not cancel. The series is poor only
// for the first few counts, which a mean of 30 all but excludes.
INLINE $T $log_poisson_chance($T k, $T mean) {
    const $S terms[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680};
    const $T excess = (k - mean) + 1, inverse = 1 / (k + 1);
    return excess - k * $log1p(excess / mean) + 0.5 * $log(inverse) - inverse * $polynomial(inverse * inverse, terms);
}

//: log_count_chance for float64
// Up to a constant. Successes and failures are two Poisson counts whose sum is given.
INLINE $T $log_count_chance($T k, $T mean, $T n, bool limited) {
    const $T successes = $log_poisson_chance(k, mean);
    return limited ? successes + $log_poisson_chance(n - k, n - mean) : successes;
}

//: accepted_count for float64
// Transformed rejection (Hormann, 1993) for the `pending` lanes, whose mean is 30 or more.
INLINE $T $accepted_count($T mean, $T n, $T p, bool limited, $I pending, $T<uint64> counter, $T<uint64> key) {
    const $T deviation = sqrt(mean * (1 - p)), b = 1.15 + 2.53 * deviation, a = 0.0248 * b + 0.01 * p - 0.0873;
    const $T squeeze = 0.92 - 4.2 / b, hat = (2.83 + 5.1 / b) * deviation;
    const $T peak = $log_count_chance($floor(mean + p), mean, n, limited);
    $T kept = $zero();
    #pragma unroll 1
    for (ulong at = 1; at <= $last_attempt; at += 2) {
        const $T u = $uniform($philox<uint64>(counter + at, key)) - 0.5, steepness = 1 / (0.5 - fabs(u));
        const $T v = $uniform($philox<uint64>(counter + at + 1, key));
        const $T k = $floor((2 * a * steepness + b) * u + 0.5 + mean);
        kept = pending ? k : kept;
        pending &= (fabs(u) > 0.43) | (v > squeeze);
        if (!$any(pending)) break;
        const $T height = $log(v * hat / (a * steepness * steepness + b));
        pending &= (k < 0) | (k > n) | (height > $log_count_chance(k, mean, n, limited) - peak);
        if (!$any(pending)) break;
    }
    return kept;
}

//: count for float64
// The successes in n trials of chance p <= 1/2. Where the trials are not `limited`, n is infinite and p is 0.
INLINE $T $count($T mean, $T n, $T p, bool limited, $T<uint64> counter, $T<uint64> key) {
    const $I large = mean >= 30;
    $T count = $zero();
    if ($any(~large)) {
        const $T u = large ? $zero() : $uniform($philox<uint64>(counter, key)), rate = large ? $zero() : mean;
        const $T none = large ? $one() : $exp(limited ? n * $log1p(-p) : -mean);
        count = $searched_count(u, none, rate / (1 - p), large ? $zero() : p / (1 - p));
    }
    if ($any(large)) count = large ? $accepted_count(mean, n, p, limited, large, counter, key) : count;
    return count;
}

//: poisson for float64
INLINE $T $poisson($T mean, $T<uint64> counter, $T<uint64> key) {
    return $count(mean, $highest(), $zero(), false, counter, key);
}

//: binomial for float64
INLINE $T $binomial($T trials, $T p, $T<uint64> counter, $T<uint64> key) {
    const $T n = $floor(trials), rarer = p > 0.5 ? 1 - p : p, count = $count(n * rarer, n, rarer, true, counter, key);
    return p > 0.5 ? n - count : count;
}
