// What NVIDIA's GPUs do better by their own instructions. Other devices take the portable functions.

//: from_thread for nvidia_any
// The value that another thread of this warp passes. All 32 must call it together.
INLINE $S $from_thread($S mine, int other) {
    union { $S value; uint word[(sizeof($S) + 3) / 4]; } passed;
    passed.word[0] = 0;
    passed.value = mine;
    #pragma unroll
    for (int w = 0; w < (sizeof($S) + 3) / 4; w++) {
        uint word = passed.word[w];
        __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(other));
        passed.word[w] = word;
    }
    return passed.value;
}

//: negated for nvidia_uint16
// The assembler widens `neg.s16` to 32 bits and leaves it so, which makes -(-32768) positive.
INLINE $T $negated($T a) {
    $L v = {a};
    #pragma unroll
    for (int l = 0; l < $N; l++) {
        ushort bits = v.lane[l];
        __asm__("not.b16 %0, %0; add.u16 %0, %0, 1;" : "+h"(bits));
        v.lane[l] = bits;
    }
    return v.vector;
}

//: exp for nvidia_float32
INLINE $T $exp($T x) { return exp(x); }

//: exp2 for nvidia_float32
INLINE $T $exp2($T x) { return exp2(x); }

//: log for nvidia_float32
INLINE $T $log($T x) { return log(x); }

//: log2 for nvidia_float32
INLINE $T $log2($T x) { return log2(x); }

//: sin for nvidia_float32
INLINE $T $sin($T x) { return sin(x); }

//: cos for nvidia_float32
INLINE $T $cos($T x) { return cos(x); }

//: tanh for nvidia_float32
INLINE $T $tanh($T x) { return tanh(x); }
