/* Intervals must hold every value that an operation can give. */
#include "compiler/analysis/ranges.h"

#include "compiler/ir/build.h"
#include "tests/unit/unit.h"

static Arena arena;

static IrNode *parameter_in(IrBuilder *b, const Type *type, Range range) {
    IrNode *parameter = ir_add_parameter(b, NULL, type);
    return ir_emit(
        b, IR_ASSUME, type,
        IR_LIST(parameter, ir_integer(b, type, range.low), ir_integer(b, type, range.high)));
}

static Range random_range(const Type *type) {
    int64_t low = random_between((int64_t)integer_min(type), (int64_t)integer_max(type));
    if (next_random() % 2) low = random_between(is_signed(type) ? -6 : 0, 6);
    Wide high = low + random_between(0, 12);
    return (Range){low, high < integer_max(type) ? high : integer_max(type)};
}

/* Folding constants is the independent account of what the operation gives. */
static void check_operation(IrOp op, const Type *type) {
    IrBuilder b = ir_new_function(&arena, "f", (Span){0});
    const Type *second = op == IR_SHL || op == IR_SHR ? type_uint32 : type;
    Range x = random_range(type), y = random_range(second == type ? type : type_uint8);
    IrNode *result = ir_binary(&b, op, parameter_in(&b, type, x), parameter_in(&b, second, y));
    ir_emit(&b, IR_RETURN, NULL, (IrNodes){0});
    Range found = find_ranges(&arena, b.fn).values[result->id];
    for (Wide i = x.low; i <= x.high; i++) {
        for (Wide j = y.low; j <= y.high; j++) {
            const IrNode *exact =
                ir_binary(&b, op, ir_integer(&b, type, i), ir_integer(&b, second, j));
            assert_true(ir_is_constant(exact));
            if (!range_within((Range){exact->as.integer, exact->as.integer}, found))
                fail_msg("%s of %d and %d is outside its range", ir_ops[op].name, (int)i, (int)j);
        }
    }
    arena_free(&arena);
}

TEST(ranges_hold_every_result) {
    static const IrOp ops[] = {IR_ADD, IR_SUB, IR_MUL, IR_FLOORDIV, IR_MOD, IR_MIN, IR_MAX, IR_AND,
                               IR_OR,  IR_XOR, IR_SHL, IR_SHR,      IR_EQ,  IR_NE,  IR_LT,  IR_LE};
    for (size_t round = 0; round < 400 * COUNT_OF(ops); round++)
        check_operation(ops[round % COUNT_OF(ops)], next_random() % 2 ? type_int8 : type_uint8);
}

TEST(a_branch_refines_only_inside_it) {
    IrBuilder b = ir_new_function(&arena, "f", (Span){0});
    IrNode *x = parameter_in(&b, type_int64, (Range){-5, 100});
    IrOpenIf below = ir_begin_if(&b, ir_binary(&b, IR_LT, x, ir_int64(&b, 10)));
    IrNode *inside = ir_binary(&b, IR_ADD, x, x);
    ir_end_if(&b, below);
    IrNode *after = ir_binary(&b, IR_ADD, x, x);
    ir_emit(&b, IR_RETURN, NULL, (IrNodes){0});
    const Range *ranges = find_ranges(&arena, b.fn).values;
    assert_true(ranges[inside->id].low == -10 && ranges[inside->id].high == 18);
    assert_true(ranges[after->id].low == -10 && ranges[after->id].high == 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_hold_every_result),
        cmocka_unit_test(a_branch_refines_only_inside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
