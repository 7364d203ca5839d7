/* What stubs compute without libm, against libm and the compiler's own integers. */
#include "runtime/stub/plan_arithmetic.h"

#include <math.h>

#include "compiler/types/number.h"
#include "tests/unit/unit.h"

static void assert_same_bits(double found, double expected) {
    if (!isnan(found) || !isnan(expected)) assert_memory_equal(&found, &expected, sizeof found);
}

static void check_roundings(double x) {
    assert_same_bits(pyk_sqrt(x), sqrt(x));
    assert_same_bits(pyk_floor(x), floor(x));
    assert_same_bits(pyk_ceil(x), ceil(x));
}

TEST(roots_and_roundings_are_exact) {
    static const double edges[] = {0.0,      -0.0,      0.5, -0.5, 5e-324, 1.7976931348623157e308,
                                   INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < COUNT_OF(edges); i++) check_roundings(edges[i]);
    for (int i = 0; i < 100000; i++) {
        check_roundings(pyk_double_of(next_random()));
        check_roundings((double)random_between(-1000, 100000) / 4);
    }
}

TEST(division_floors_and_never_traps) {
    for (int i = 0; i < 10000; i++) {
        int64_t x = random_between(-99, 99), y = random_between(-9, 9);
        assert_int_equal(pyk_floor_divide(x, y, INT64_MIN), y ? floor_divide(x, y) : 0);
        assert_int_equal(pyk_floor_modulo(x, y), y ? floor_modulo(x, y) : 0);
    }
    assert_int_equal(pyk_floor_divide(INT64_MIN, -1, INT64_MIN), 0);
    assert_int_equal(pyk_floor_modulo(INT64_MIN, -1), 0);
}

TEST(multipliers_divide_every_31_bit_number) {
    for (int i = 0; i < 200000; i++) {
        int32_t divisor = (int32_t)random_between(1, INT32_MAX >> i % 31);
        uint64_t multiple = (uint64_t)random_between(1, INT32_MAX / divisor) * (uint64_t)divisor;
        for (uint64_t n = multiple - 1; n <= multiple; n++)
            assert_int_equal(2 * n * pyk_division_multiplier(divisor) >> 32 >>
                                 pyk_division_shift(divisor),
                             n / (uint64_t)divisor);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_and_roundings_are_exact),
        cmocka_unit_test(division_floors_and_never_traps),
        cmocka_unit_test(multipliers_divide_every_31_bit_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
