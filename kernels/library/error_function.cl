// The error function and its complement, each in one piece so that lanes never diverge.

//: erf_series for float32
// -log(erfc(x)) / x - 1 on [0, 4], closest where erfc is largest.
INLINE $T $erf_series($T x) {
    const $S terms[] = {
        0.12837921f, 0.6366164f, 0.10281498f, -0.019323273f, 0.00020781426f, 0.0012502884f, -0.00038050255f,
        4.0642095e-05f,
    };
    return $polynomial(x, terms);
}

//: erf_series for float64
// On [0, 6].
INLINE $T $erf_series($T x) {
    const $S terms[] = {
        0.12837916709551248, 0.6366197723676154, 0.10277260329987516, -0.019128446959194453, -0.00020919527422534205,
        0.0016962108372196173, -0.000590148247706788, 2.595992239102461e-05, 6.427868415482075e-05,
        -2.930311216269109e-05, 2.767665380315622e-06, 3.5948971142899428e-06, -2.4551525800429286e-06,
        8.704707321926805e-07, -1.8282497038353368e-07, 1.1949688844179403e-08, 6.637248760717376e-09,
        -2.8706611567889476e-09, 6.285469774265144e-10, -8.836238512181976e-11, 8.058918278061682e-12,
        -4.3774194430315833e-13, 1.0806745372307403e-14,
    };
    return $polynomial(x, terms);
}

//: erf for float
INLINE $T $erf($T x) {
    const $T size = $at_most(fabs(x), $by_width(4, 6));
    return $copysign($scaled_expm1(-fma(size, $erf_series(size), size), 0), x);
}

//: erfc_series for float32
// The P for which e^(-x^2) / erfc(x) = sqrt(pi) x + 1 + u P(u - 1 / 2), with u = x / (x + 2) and x in [0, 10.1].
INLINE $T $erfc_series($T v) {
    const $S terms[] = {
        -1.2588295f, 0.35528633f, 0.5679398f, -0.3338755f, -0.5757624f, 0.3041288f, 0.7405806f, -0.108771816f,
        -0.7852969f, -0.37753907f,
    };
    return $polynomial(v, terms);
}

//: erfc_series for float64
// With u = x / (x + 3) and x in [0, 27.3].
INLINE $T $erfc_series($T v) {
    const $S terms[] = {
        -1.4616106041994619, 1.1108184654409667, -0.17115639760062362, -0.7858323150337811, 0.848161421589739,
        0.1993593764287895, -1.1775695203311518, 0.6113157150662659, 1.0751137312679775, -1.4779572559398686,
        -0.4688721946193369, 2.144391149126961, -0.5943223822229114, -2.3314046309882963, 1.9061412904420576,
        1.8438974979698393, -3.1078424820249895, -0.7569966406639228, 3.7437967580682145, -0.3327789321959311,
        -3.318363780747174, 0.5264653747648363, 1.6536309248602032,
    };
    return $polynomial(v, terms);
}

//: erfc for float
INLINE $T $erfc($T x) {
    const $T size = $at_most(fabs(x), 40), square = size * size, u = size / (size + $by_width(2, 3));
    const $T divisor = $fma(size, $K(1.772453850905516), $fma(u, $erfc_series(u - $K(0.5)), 1));
    const $T upper_tail = $exp_of_sum(-square, fma(-size, size, square)) / divisor;
    return x < 0 ? 2 - upper_tail : upper_tail;
}
