/* The stub's tests of a launch and its arguments, against their definitions. */
#include "compiler/schedule/facts.h"
#include "compiler/schedule/teams.h"
#include "runtime/stub/cpu.h"
#include "runtime/stub/scratch_cpu.h"
#include "runtime/stub/ufunc/overlap.h"
#include "tests/unit/unit.h"

enum { MEMORY = 512 };

static Arena arena;

/* Somewhere in the middle of MEMORY bytes. Strides count elements. */
typedef struct {
    int64_t address, size, ndim, shape[2], stride[2];
} Array;

static Array random_array(void) {
    Array a = {0, 1 << random_between(0, 3), random_between(1, 2), {1, 1}, {0, 0}};
    a.address = MEMORY / 2 + a.size * random_between(-24 / a.size, 24 / a.size);
    for (int axis = 0; axis < a.ndim; axis++) {
        a.shape[axis] = random_between(1, 4);
        a.stride[axis] = random_between(-4, 4);
    }
    return a;
}

/* Marks its bytes, and returns the span from the lowest to the highest. */
static Range occupy(Array a, bool *memory) {
    Range span = {a.address, a.address};
    for (int64_t i = 0; i < a.shape[0] * a.shape[1] * a.size; i++) {
        int64_t row = i / a.size / a.shape[1], column = i / a.size % a.shape[1];
        int64_t byte = a.address + a.size * (row * a.stride[0] + column * a.stride[1]) + i % a.size;
        memory[byte] = true;
        span = range_hull(span, (Range){byte, byte});
    }
    return span;
}

static bool guard_holds(IrBuilder *b, Fact fact, IrNodes launch, IrNodes leaves) {
    const IrNode *holds = emit_guard(b, (Facts){.list = {&fact, 1, 0}}, launch, leaves);
    assert_true(ir_is_constant(holds));
    return holds->as.integer;
}

/* Appends its leaves. */
static Buffer buffer_of(IrBuilder *b, Array *a, IrNodes *leaves) {
    Type *type = ARENA_NEW(&arena, Type);
    *type = (Type){TYPE_ARRAY, .element = type_integer((size_t)a->size, true),
                   .ndim = (size_t)a->ndim, .layout = random_between(0, 1) ? LAYOUT_C : LAYOUT_ANY};
    if (type->layout == LAYOUT_C) a->stride[0] = a->shape[1], a->stride[1] = 1;
    Buffer buffer = {type, leaves->count};
    VEC_PUSH(&arena, *leaves, ir_bitcast(b, type_address, ir_int64(b, a->address)));
    for (int i = 0; i < 2 * a->ndim; i++)
        VEC_PUSH(&arena, *leaves, ir_int64(b, (i < a->ndim ? a->shape : a->stride)[i % a->ndim]));
    return buffer;
}

static pyk_span span_of(const Array *a) {
    return pyk_span_of((const void *)(uintptr_t)a->address, (int)a->ndim, a->shape, a->stride,
                       a->size, a->size);
}

TEST(arrays_are_disjoint_when_their_spans_are) {
    IrBuilder b = ir_new_function(&arena, "f", (Span){0});
    for (int trial = 0; trial < 3000; trial++) {
        Array x = random_array(), y = random_array();
        if (trial % 10 == 0) x.shape[0] = 0;
        IrNodes leaves = {0};
        Fact fact = {.kind = FACT_DISJOINT};
        fact.pair.first = buffer_of(&b, &x, &leaves);
        fact.pair.second = buffer_of(&b, &y, &leaves);
        bool memory[MEMORY];
        Range first = occupy(x, memory), second = occupy(y, memory);
        bool are_apart = !x.shape[0] || first.high < second.low || second.high < first.low;
        assert_int_equal(guard_holds(&b, fact, leaves, leaves), are_apart);
        assert_int_equal(!pyk_spans_meet(span_of(&x), span_of(&y)), are_apart);
    }
    arena_free(&arena);
}

TEST(ranges_include_both_ends_and_no_more) {
    IrBuilder b = ir_new_function(&arena, "f", (Span){0});
    const Range range = {-3, 6};
    for (int64_t value = -5; value <= 8; value++) {
        bool is_inside = value >= -3 && value <= 6;
        IrNodes narrow = IR_LIST(ir_integer(&b, type_int32, value)),
                far = IR_LIST(ir_int64(&b, value + (INT64_C(1) << 32)));
        Fact fact = {.kind = FACT_IN_RANGE, .range = range};
        assert_int_equal(guard_holds(&b, fact, far, narrow), is_inside);
        assert_false(guard_holds(&b, fact, narrow, far));
        fact.kind = FACT_LAUNCH;
        assert_int_equal(guard_holds(&b, fact, narrow, far), is_inside);
    }
    IrNode *one = ir_int64(&b, 1);
    for (int64_t blocks = 1; blocks < 5; blocks++)
        assert_int_equal(guard_holds(&b, (Fact){.kind = FACT_THREADS, .range = {0, 6}},
                                     IR_LIST(ir_int64(&b, blocks), one, one, ir_int64(&b, 2)),
                                     (IrNodes){0}),
                         blocks <= 3);
    arena_free(&arena);
}

static pyk_view view_of(const Array *a, pyk_operand_type *type) {
    pyk_view view = {
        .type = type, .data = (uintptr_t)a->address, .ndim = (int)a->ndim, .shape = a->shape};
    *type = (pyk_operand_type){.size = (int)a->size};
    for (int axis = 0; axis < a->ndim; axis++)
        view.stride[axis] = a->shape[axis] > 1 ? a->stride[axis] * a->size : 0;
    return view;
}

TEST(views_overlap_when_they_share_a_byte) {
    for (int round = 0; round < 20000; round++) {
        Array x = random_array(), y = random_array();
        bool in_x[MEMORY] = {0}, in_y[MEMORY] = {0}, shares = false;
        occupy(x, in_x);
        occupy(y, in_y);
        for (int byte = 0; byte < MEMORY; byte++) shares |= in_x[byte] && in_y[byte];
        pyk_operand_type types[2];
        pyk_view first = view_of(&x, &types[0]), second = view_of(&y, &types[1]);
        assert_int_equal(pyk_views_overlap(&first, &second), shares);
    }
}

TEST(few_terms_go_in_order_to_one_thread) {
    for (int64_t outputs = 1; outputs < 1 << 24; outputs *= 3) {
        assert_int_equal(pyk_team_bits(outputs, FEW_TERMS / 4, 1), 0);
        assert_true(2 * pyk_part_packets(outputs, FEW_TERMS / 4, 0) > FEW_TERMS / 4);
    }
}

/* The limits are those of the CUDA programming guide. */
TEST(launches_reach_the_hardware_limits_and_no_further) {
    static const int64_t most[6] = {INT32_MAX, 65535, 65535, 1024, 1024, 64};
    for (int i = 0; i < 6; i++) {
        const int64_t least = i != 0, sizes[] = {least - 1, least, most[i], most[i] + 1};
        for (int j = 0; j < 4; j++) {
            pyk_launch launch = {{1, 1, 1}, {1, 1, 1}, 0, NULL};
            if (i < 3)
                launch.grid[i] = sizes[j];
            else
                launch.block[i - 3] = (int32_t)sizes[j];
            assert_int_equal(pyk_check_launch("k", &launch), j == 1 || j == 2 ? 0 : PYK_E_LAUNCH);
        }
    }
    assert_int_equal(pyk_check_launch("k", &(pyk_launch){{1, 1, 1}, {4, 4, 64}, 0, NULL}), 0);
    assert_int_equal(pyk_check_launch("k", &(pyk_launch){{1, 1, 1}, {5, 5, 41}, 0, NULL}),
                     PYK_E_LAUNCH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_are_disjoint_when_their_spans_are),
        cmocka_unit_test(ranges_include_both_ends_and_no_more),
        cmocka_unit_test(views_overlap_when_they_share_a_byte),
        cmocka_unit_test(few_terms_go_in_order_to_one_thread),
        cmocka_unit_test(launches_reach_the_hardware_limits_and_no_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
