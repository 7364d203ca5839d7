/* Python's arithmetic where C's differs, for launch plans. None of it needs libm. */
#pragma once

#include "runtime/stub/common.h"

PYK_COLD int64_t pyk_floor_divide(int64_t x, int64_t y, int64_t lowest) {
    if (y == 0 || (y == -1 && x == lowest)) return 0;
    return x / y - (x % y != 0 && (x < 0) != (y < 0));
}

PYK_COLD int64_t pyk_floor_modulo(int64_t x, int64_t y) {
    if (y == 0 || y == -1) return 0;
    return x % y + (x % y != 0 && (x < 0) != (y < 0) ? y : 0);
}

PYK_HELPER int pyk_add_overflows(int64_t x, int64_t y) {
    return y < 0 ? x < INT64_MIN - y : x > INT64_MAX - y;
}

PYK_HELPER int pyk_sub_overflows(int64_t x, int64_t y) {
    return y < 0 ? x > INT64_MAX + y : x < INT64_MIN + y;
}

PYK_HELPER int pyk_mul_overflows(int64_t x, int64_t y) {
    if (y == 0 || y == -1) return y && x == INT64_MIN;
    return (int64_t)((uint64_t)x * (uint64_t)y) / y != x;
}

/* Of a `range`. */
PYK_HELPER uint64_t pyk_iterations(int64_t start, int64_t stop, int64_t step) {
    if (step > 0)
        return start < stop ? ((uint64_t)stop - (uint64_t)start - 1) / (uint64_t)step + 1 : 0;
    return stop < start ? ((uint64_t)start - (uint64_t)stop - 1) / (0 - (uint64_t)step) + 1 : 0;
}

/* As a GPU converts. */
PYK_HELPER int64_t pyk_truncate(double x) {
    if (x >= 9223372036854775808.0) return INT64_MAX;
    return x > -9223372036854775808.0 ? (int64_t)x : INT64_MIN;
}

PYK_HELPER double pyk_floor(double x) {
    if (!(x > -4503599627370496.0 && x < 4503599627370496.0) || (double)(int64_t)x == x) return x;
    return (double)((int64_t)x - (x < 0));
}

PYK_HELPER double pyk_ceil(double x) {
    return -pyk_floor(-x);
}

PYK_HELPER double pyk_double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PYK_HELPER float pyk_float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Correctly rounded, a bit at a time. */
PYK_HELPER double pyk_sqrt(double x) {
    const uint64_t one = UINT64_C(1) << 52;
    uint64_t bits, root = 0, rest = 0;
    if (x < 0) return pyk_double_of(UINT64_C(0x7FF8) << 48);
    memcpy(&bits, &x, sizeof bits);
    if (x == 0 || (bits >> 52 & 0x7FF) == 0x7FF) return x;
    if (bits < one) return pyk_sqrt(x * 18014398509481984.0) / 134217728.0; /* by 2^54 and 2^27 */
    uint64_t exponent = bits >> 52, digits = (bits % one + one) << (exponent % 2 ? 10 : 11);
    for (int i = 0; i < 54; i++, digits <<= 2) {
        rest = rest << 2 | digits >> 62;
        uint64_t fits = rest > 4 * root;
        rest -= fits * (4 * root + 1);
        root = 2 * root + fits;
    }
    return pyk_double_of((((exponent + 1023) / 2 - 1) << 52) + (root + 1) / 2);
}
