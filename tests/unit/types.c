/* Interning, leaves, promotion and rounding. */
#include "compiler/base/process.h"
#include "compiler/types/number.h"
#include "tests/unit/unit.h"

static Arena arena;

TEST(equal_types_are_one_pointer) {
    Compiler *c = compiler_new(&arena, (Settings){0});
    const Type *rows = type_array(c, type_float32, 2, LAYOUT_C, false);
    assert_ptr_equal(rows, type_array(c, type_float32, 2, LAYOUT_C, false));
    assert_ptr_not_equal(rows, type_array(c, type_float32, 2, LAYOUT_F, false));
    assert_ptr_not_equal(rows, type_array(c, type_float32, 2, LAYOUT_C, true));
    const Type *weak = type_with_marks(c, type_int64, MARK_WEAK);
    assert_ptr_equal(type_uniform_tuple(c, weak, 2)->plain, type_uniform_tuple(c, type_int64, 2));
    assert_string_equal(type_name(&arena, rows), "float32[:, ::1]");
}

TEST(a_tuple_has_its_members_leaves_in_order) {
    Compiler *c = compiler_new(&arena, (Settings){0});
    const Type *array = type_array(c, type_uint8, 1, LAYOUT_ANY, false);
    const Type *tuple =
        type_tuple(c, LIST_OF(Types, const Type *, type_complex64, type_none, array));
    assert_true(types_equal(tuple->leaves, LIST_OF(Types, const Type *, type_float32, type_float32,
                                                   type_address, type_int64, type_int64)));
    assert_int_equal(type_member_start(tuple, 2), 2);
}

TEST(promotion_is_numpys) {
    /* From numpy.promote_types. The first row, for bool, also names the rows and columns. */
    static const char *const table[] = {
        "bool i8   i16  i32  i64  u8   u16  u32  u64  f16  f32  f64  c64  c128",
        "i8   i8   i16  i32  i64  i16  i32  i64  f64  f16  f32  f64  c64  c128",
        "i16  i16  i16  i32  i64  i16  i32  i64  f64  f32  f32  f64  c64  c128",
        "i32  i32  i32  i32  i64  i32  i32  i64  f64  f64  f64  f64  c128 c128",
        "i64  i64  i64  i64  i64  i64  i64  i64  f64  f64  f64  f64  c128 c128",
        "u8   i16  i16  i32  i64  u8   u16  u32  u64  f16  f32  f64  c64  c128",
        "u16  i32  i32  i32  i64  u16  u16  u32  u64  f32  f32  f64  c64  c128",
        "u32  i64  i64  i64  i64  u32  u32  u32  u64  f64  f64  f64  c128 c128",
        "u64  f64  f64  f64  f64  u64  u64  u64  u64  f64  f64  f64  c128 c128",
        "f16  f16  f32  f64  f64  f16  f32  f64  f64  f16  f32  f64  c64  c128",
        "f32  f32  f32  f64  f64  f32  f32  f64  f64  f32  f32  f64  c64  c128",
        "f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  c128 c128",
        "c64  c64  c64  c128 c128 c64  c64  c128 c128 c64  c64  c128 c64  c128",
        "c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128",
    };
    Strings names = split_list(&arena, table[0], ' ');
    for (size_t row = 0; row < names.count; row++) {
        Strings results = split_list(&arena, table[row], ' ');
        for (size_t column = 0; column < names.count; column++) {
            const Type *a = type_from_short_name(bytes_of(names.items[row])),
                       *b = type_from_short_name(bytes_of(names.items[column]));
            assert_string_equal(type_short_name(promote_types(a, b)), results.items[column]);
        }
    }
}

TEST(halves_round_to_even) {
    /* From numpy.float16. */
    static const struct {
        double value;
        unsigned bits;
    } cases[] = {{2049.0, 0x6800},   {2051.0, 0x6802},   {65519.9, 0x7BFF}, {65520.0, 0x7C00},
                 {2.98e-08, 0x0000}, {2.99e-08, 0x0001}, {-0.1, 0xAE66},    {6.1e-05, 0x03FF}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(float_to_bits(type_float16, float_round(type_float16, cases[i].value)),
                         cases[i].bits);
}

TEST(division_floors) {
    for (int round = 0; round < 1000; round++) {
        Wide a = random_between(-50, 50), b = random_between(1, 9) * (round % 2 ? 1 : -1);
        Wide remainder = floor_modulo(a, b);
        assert_true(floor_divide(a, b) * b + remainder == a);
        assert_true(b > 0 ? remainder >= 0 && remainder < b : remainder <= 0 && remainder > b);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_types_are_one_pointer),
        cmocka_unit_test(a_tuple_has_its_members_leaves_in_order),
        cmocka_unit_test(promotion_is_numpys),
        cmocka_unit_test(halves_round_to_even),
        cmocka_unit_test(division_floors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
