// Random numbers as pure functions of a counter, so that a draw can be computed wherever it is read.

//: philox for uint64
// Philox2x32-10 of Salmon, Moraes, Dror and Shaw (2011). The low half of each lane is the first word.
// The words stay in 64-bit lanes, whose upper halves are ignored, so a round is a multiply, a shift and a xor.
INLINE $T $philox($T counter, $T key) {
    $T first = counter, second = counter >> 32;
    #pragma unroll
    for (uint turn = 0; turn < 10; turn++) {
        const $T product = (first & 0xffffffffUL) * 0xD256D193UL;
        first = (product >> 32) ^ second ^ (key + (ulong)(turn * 0x9E3779B9u));
        second = product;
    }
    return (first & 0xffffffffUL) | (second << 32);
}

//: philox for gpu_uint64
// The same numbers from 32-bit words, as a GPU pays twice for each 64-bit step.
INLINE $T $philox($T counter, $T key) {
    $T<uint32> first = convert_$T<uint32>(counter), second = convert_$T<uint32>(counter >> 32);
    #pragma unroll
    for (uint turn = 0; turn < 10; turn++) {
        const $T product = convert_$T(first) * 0xD256D193UL;
        first = convert_$T<uint32>(product >> 32) ^ second ^ (convert_$T<uint32>(key) + turn * 0x9E3779B9u);
        second = convert_$T<uint32>(product);
    }
    return upsample(second, first);
}

//: multiply_high for uint64
INLINE $T $multiply_high($T a, $T b) {
    const $T a_low = a & 0xffffffffUL, a_high = a >> 32, b_low = b & 0xffffffffUL, b_high = b >> 32;
    const $T middle = a_high * b_low + (a_low * b_low >> 32);
    return a_high * b_high + (middle >> 32) + ((a_low * b_high + (middle & 0xffffffffUL)) >> 32);
}

//: uniform for float32
INLINE $T $uniform($T<uint64> bits) { return convert_$T(convert_$I(bits >> 40)) * 0x1p-24f; }

//: uniform for float64
INLINE $T $uniform($T<uint64> bits) { return convert_$T(as_$I(bits >> 11)) * 0x1p-53; }

//: signed_fraction for float
// In [-1, 1], and never zero.
INLINE $T $signed_fraction($T<uint64> bits) { return convert_$T(as_$T<int64>(bits | 1)) * $K(0x1p-63); }

//: exponential for float
INLINE $T $exponential($T<uint64> bits) { return 0 - $log($signed_fraction(bits >> 1)); }

//: normal for float
// The z, with the sign of a fraction t, that a normal variable exceeds in size with probability |t| >= 2^-63.
// With v = 1 - |t| and w = -log(1 - v^2), z / v is fitted in w below 6.25 and in sqrt(w) above.
INLINE $T $normal($T<uint64> bits) {
    const $T t = $signed_fraction(bits), chance = fabs(t), w = -$log(chance * (2 - chance));
    $T ratio = $normal_centre(w - 3.125f);
    const $I far = w > 6.25f;
    if ($any(far)) ratio = far ? $normal_tail(sqrt(w) - 4.5f) : ratio;
    return $copysign((1 - chance) * ratio, t);
}

//: normal_centre for float32
INLINE $T $normal_centre($T x) {
    const $S terms[] = {
        2.33862089f, 3.39634957e-1f, -8.5338186e-3f, -1.047505e-3f, 2.64848967e-4f, -1.96400378e-5f,
        -2.15968964e-6f, 6.02128868e-7f, -1.20603384e-8f, -6.52433595e-9f,
    };
    return $polynomial(x, terms);
}

//: normal_centre for float64
INLINE $T $normal_centre($T x) {
    const $S terms[] = {
        2.3386207100265933, 3.3963495870113889e-1, -8.5328991772687563e-3, -1.047511569485382e-3,
        2.6408204954745657e-4, -1.9632852864329775e-5, -1.9310650405148952e-6, 5.9888948691401755e-7,
        -4.1111728859602006e-8, -5.8161807091173207e-9, 1.4866469703719082e-9, -7.6569583861144296e-11,
        -1.8352087508984784e-11, 3.7200654046083531e-12, -1.1481150597157932e-13, -5.6586046712459644e-14,
        9.3287292498480265e-15, -5.69675689717853e-17, -1.8408716141787848e-16, 2.2025414916964946e-17,
        1.6263770659029451e-18, -4.9491880555903748e-19, -1.5747038487797288e-21, 4.5830481980980262e-21,
    };
    return $polynomial(x, terms);
}

//: normal_tail for float32
INLINE $T $normal_tail($T x) {
    const $S terms[] = {
        6.14441209f, 1.42868733f, 4.34806359e-4f, -6.1435371e-4f, 2.64632327e-4f, -5.72659079e-5f, -2.24985727e-5f,
        -1.1950731e-6f, 1.27522075e-5f, -3.49333844e-6f,
    };
    return $polynomial(x, terms);
}

//: normal_tail for float64
INLINE $T $normal_tail($T x) {
    const $S terms[] = {
        6.1444097664058406, 1.4286849108942605, 4.630735730259879e-4, -6.0845640225928046e-4, 2.0922034257150705e-4,
        -5.8010604808110048e-5, 1.5690497147680133e-5, -5.0919056132781678e-6, 2.3193880847130879e-6,
        -1.2860410842204042e-6, 6.9032478314974319e-7, -3.1566289528361852e-7, 1.1196477796907126e-7,
        -2.4844744661920802e-8, -1.3541045682597727e-9, 4.5039533310706814e-9, -2.3891610933156386e-9,
        6.5573884264546335e-10, -3.2812950192242709e-11, -4.3920410521165292e-11, 2.0649165500343281e-11,
        -8.1155547594749683e-12, 1.9491832713666923e-12, 5.1069537197668023e-13, -3.9682901357181271e-13,
        3.9003276720707546e-14, 1.5789597472345339e-14, -2.9498694009310736e-15,
    };
    return $polynomial(x, terms);
}
