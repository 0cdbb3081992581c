// Constants of the floating-point formats and of mathematics. A tail is what rounding took from a constant.

//: fraction_bits for float
#define $fraction_bits $by_width(23, 52)

//: exponent_bias for float
#define $exponent_bias $by_width(127, 1023)

//: smallest_normal for float
#define $smallest_normal $by_width(0x1p-126f, 0x1p-1022)

//: whole_numbers for float
// Numbers from here up have no fraction.
#define $whole_numbers $by_width(0x1p23f, 0x1p52)

//: rounder for float
// Adding this rounds a small number to an integer, and leaves that integer in the low bits of the sum.
#define $rounder $by_width(0x1.8p23f, 0x1.8p52)

//: ln2 for float
#define $ln2 $K(0.6931471805599453)

//: ln2_tail for float
#define $ln2_tail $by_width(-1.9046542e-09f, 2.3190468138462996e-17)

//: log2_e for float
#define $log2_e $K(1.4426950408889634)

//: log10_e for float
#define $log10_e $K(0.4342944819032518)

//: half_pi for float
#define $half_pi $K(1.5707963267948966)

//: half_pi_tail for float
#define $half_pi_tail $by_width(-4.371139e-08f, 6.123233995736766e-17)
