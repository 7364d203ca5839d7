/* Random integer functions, run by an interpreter on values at the edges of their types. Every
 * value must lie in its range, and narrowing must keep every result and prove nothing false. */
#include <stdio.h>

#include "compiler/analysis/ranges.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/passes.h"
#include "tests/unit/unit.h"

enum { FUNCTIONS = 1500, RUNS = 12, PARAMETERS = 3, STEPS = 3000 };

#define PICK(array) ((array)[next_random() % COUNT_OF(array)])

static Arena arena;

static bool one_in(unsigned n) {
    return next_random() % n == 0;
}

static Wide edge_number(void) {
    static const int powers[] = {0, 0, 0, 2, 5, 7, 8, 16, 30, 31, 31, 32, 32, 33, 63};
    Wide power = (Wide)1 << PICK(powers);
    return (one_in(3) ? -power : power) + random_between(-2, 1);
}

static const Type *any_type(void) {
    const Type *types[] = {type_int64, type_int64,  type_int64, type_uint64,
                           type_int32, type_uint32, type_int8,  type_uint8};
    return PICK(types);
}

typedef struct {
    IrBuilder b;
    IrNodes visible;
    int budget;
} Writer;

static void show(Writer *w, IrNode *value) {
    VEC_PUSH(&arena, w->visible, value);
}

/* Mostly a recent one, so that values feed each other and branches test what they then use. */
static IrNode *value_of(Writer *w, const Type *type) {
    if (one_in(4)) return ir_integer(&w->b, type, edge_number());
    size_t count = w->visible.count, back = next_random() % (one_in(3) ? count : PARAMETERS);
    return ir_cast(&w->b, type, w->visible.items[count - 1 - back]);
}

static IrNode *condition(Writer *w) {
    static const IrOp comparisons[] = {IR_LT, IR_LT, IR_LE, IR_LE, IR_EQ, IR_NE};
    if (one_in(8)) return ir_unary(&w->b, IR_NOT, condition(w));
    if (one_in(8)) return value_of(w, type_boolean);
    const Type *type = one_in(5) ? type_boolean : any_type();
    IrNode *x = is_bool(type) ? condition(w) : value_of(w, type);
    IrNode *y = is_bool(type) ? condition(w) : value_of(w, type);
    return ir_binary(&w->b, !is_bool(type) ? PICK(comparisons) : one_in(2) ? IR_AND : IR_OR, x, y);
}

static IrNode *operation(Writer *w) {
    static const IrOp binary[] = {IR_ADD, IR_ADD, IR_SUB, IR_MUL, IR_FLOORDIV, IR_MOD, IR_MIN,
                                  IR_MAX, IR_AND, IR_AND, IR_OR,  IR_XOR,      IR_WRAP},
                      unary[] = {IR_NEG, IR_ABS, IR_NOT};
    IrBuilder *b = &w->b;
    IrOp op = one_in(6) ? PICK(unary) : PICK(binary);
    const Type *type = op == IR_WRAP || op == IR_ABS || one_in(2) ? type_int64 : any_type();
    IrNode *x = value_of(w, type), *y = value_of(w, type);
    switch (next_random() % 12) {
    case 0: return ir_select(b, condition(w), x, y);
    case 1:
        return ir_position(b, (PositionKind)random_between(0, 3), (unsigned)random_between(0, 2));
    case 2:
        y = ir_binary(b, IR_AND, ir_cast(b, type_uint32, y), ir_integer(b, type_uint32, 127));
        return ir_binary(b, one_in(2) ? IR_SHL : IR_SHR, x, y);
    default: return ir_ops[op].operands == 1 ? ir_unary(b, op, x) : ir_binary(b, op, x, y);
    }
}

static void write_statements(Writer *w);

static void write_block(Writer *w, IrNode *structure, size_t side, IrNode *exit) {
    IrBlock *outer = w->b.block;
    size_t visible = w->visible.count;
    w->b.block = structure->blocks[side];
    VEC_EACH (parameter, w->b.block->parameters) show(w, *parameter);
    write_statements(w);
    if (one_in(5) && side == 0 && structure->op == IR_IF)
        ir_emit(&w->b, IR_RETURN, NULL, IR_LIST(value_of(w, type_int64)));
    ir_jump(&w->b, exit, IR_LIST(value_of(w, type_int64)));
    w->visible.count = visible;
    w->b.block = outer;
}

static IrNode *write_branch(Writer *w) {
    IrNode *branch = ir_emit_structure(&w->b, IR_IF, IR_LIST(condition(w)));
    for (size_t side = 0; side < 2; side++) write_block(w, branch, side, branch);
    return ir_add_result(&w->b, branch, type_int64);
}

static IrNode *write_loop(Writer *w) {
    IrBuilder *b = &w->b;
    IrBlock *outer = b->block;
    IrNode *start = value_of(w, type_int64), *stop = value_of(w, type_int64);
    if (one_in(2)) stop = ir_binary(b, IR_ADD, start, ir_int64(b, random_between(-5, 5)));
    IrNode *step = one_in(4) ? value_of(w, type_int64) : ir_int64(b, random_between(-2, 1));
    step = ir_select(b, ir_binary(b, IR_EQ, step, ir_int64(b, 0)), ir_int64(b, 1), step);
    IrNode *initial = value_of(w, type_int64);
    IrNode *loop = ir_begin_for(b, IR_LIST(start, stop, step), IR_LIST(initial)).node;
    b->block = outer;
    write_block(w, loop, 0, loop);
    return loop->results.items[0];
}

static void write_statements(Writer *w) {
    for (int64_t count = random_between(1, 4); count-- && w->budget-- > 0;)
        show(w, one_in(4) ? write_branch(w) : one_in(6) ? write_loop(w) : operation(w));
}

static IrFunc *random_function(void) {
    Writer w = {ir_new_function(&arena, "f", (Span){0}), {0}, 14};
    VEC_PUSH(&arena, w.b.fn->result_types, type_int64);
    for (int i = 0; i < PARAMETERS; i++) show(&w, ir_add_parameter(&w.b, NULL, any_type()));
    while (w.budget > 0) write_statements(&w);
    IrNode *result = ir_cast(&w.b, any_type(), VEC_LAST(w.visible));
    result = ir_cast(&w.b, type_int64, result);
    ir_emit(&w.b, IR_RETURN, NULL,
            IR_LIST(ir_binary(&w.b, IR_XOR, result, value_of(&w, type_int64))));
    return verified(w.b.fn, "writing");
}

typedef struct {
    Wide arguments[PARAMETERS], positions[4][3];
} Inputs;

/* From the CUDA programming guide. */
static Inputs random_inputs(void) {
    static const Wide most[2][3] = {{1024, 1024, 64}, {INT32_MAX, 65535, 65535}};
    Inputs inputs;
    for (int i = 0; i < PARAMETERS; i++) inputs.arguments[i] = edge_number();
    for (int level = 0; level < 2; level++) {
        for (int axis = 0; axis < 3; axis++) {
            Wide size = inputs.positions[2 + level][axis] = one_in(3) ? 1 : most[level][axis];
            inputs.positions[level][axis] = one_in(3) ? 0 : size - 1;
        }
    }
    return inputs;
}

typedef struct {
    IrBuilder b; /* folding constants gives each operation's result */
    const IrFunc *fn;
    const Inputs *inputs;
    Ranges ranges;
    IrNode **values;
    int steps_left;
} Machine;

static void require(const Machine *m, bool holds, const IrNode *node, const char *what) {
    if (holds) return;
    Text text = {.arena = &arena};
    ir_print(&text, m->fn);
    fputs(text_string(&text), stderr);
    fail_msg("%%%u %s", node->id, what);
}

static bool is_in(Wide value, Range range) {
    return range_within((Range){value, value}, range);
}

static void define(Machine *m, const IrNode *place, Wide value) {
    m->values[place->id] = ir_integer(&m->b, place->type, value);
    require(m, is_in(m->values[place->id]->as.integer, m->ranges.values[place->id]), place,
            "is outside its range");
}

static void check_proofs(const Machine *m, const IrNode *node, IrNodes args) {
    Wide x = args.items[0]->as.integer, y = VEC_LAST(args)->as.integer;
    require(m, !(node->proved & PROVED_NONNEGATIVE) || x >= 0, node, "has a negative operand");
    require(m, !(node->proved & PROVED_POSITIVE_DIVISOR) || y > 0, node, "has no positive divisor");
    if (!(node->proved & PROVED_NO_OVERFLOW)) return;
    Wide exact = node->op == IR_ADD   ? x + y
                 : node->op == IR_SUB ? x - y
                 : node->op == IR_MUL ? x * y
                                      : -x;
    require(m, is_in(exact, range_of_type(node->type)), node, "overflows");
}

/* The jump or return that leaves it, with its value; NULL when the steps run out. */
static const IrNode *run_block(Machine *m, const IrBlock *block, Wide *value);

static const IrNode *run_loop(Machine *m, const IrNode *loop, IrNodes args, Wide *value) {
    Wide stop = args.items[1]->as.integer, step = args.items[2]->as.integer;
    bool carries = loop->results.count;
    *value = carries ? args.items[3]->as.integer : 0;
    require(m, !(loop->proved & PROVED_POSITIVE_DIVISOR) || step > 0, loop, "counts down");
    for (Wide i = args.items[0]->as.integer; step > 0 ? i < stop : i > stop; i += step) {
        define(m, ir_counter(loop), i);
        if (carries) define(m, ir_jump_destinations(loop).items[0], *value);
        const IrNode *exit = run_block(m, loop->blocks[0], value);
        if (!exit || exit->op == IR_RETURN) return exit;
        require(m,
                !(loop->proved & PROVED_NO_OVERFLOW) ||
                    is_in(i + step, range_of_type(args.items[0]->type)),
                loop, "steps past its type");
    }
    return loop;
}

static IrNodes operands(const Machine *m, const IrNode *node) {
    IrNodes args = {0};
    VEC_EACH (arg, node->args) {
        IrNode *value = ir_is_constant(*arg) ? *arg : m->values[(*arg)->id];
        require(m, is_in(value->as.integer, m->ranges.operands[node->id][args.count]), node,
                "has an operand outside its range");
        VEC_PUSH(&arena, args, value);
    }
    return args;
}

static const IrNode *run_block(Machine *m, const IrBlock *block, Wide *value) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        if (m->steps_left-- <= 0) return NULL;
        IrNodes args = operands(m, node);
        if (ir_is_terminator(node)) {
            *value = args.count ? args.items[0]->as.integer : 0;
            return node;
        }
        if (node->op == IR_POSITION) {
            define(m, node, m->inputs->positions[node->as.position.kind][node->as.position.axis]);
        } else if (!node->blocks[0]) {
            check_proofs(m, node, args);
            const IrNode *result = ir_emit_like(&m->b, node, args);
            require(m, ir_is_constant(result), node, "does not fold");
            define(m, node, result->as.integer);
        } else {
            size_t side = node->op == IR_IF && !args.items[0]->as.integer;
            const IrNode *exit = node->op == IR_FOR ? run_loop(m, node, args, value)
                                                    : run_block(m, node->blocks[side], value);
            if (!exit || exit->op == IR_RETURN) return exit;
            if (node->results.count) define(m, node->results.items[0], *value);
        }
    }
    return NULL;
}

static Machine machine_for(const IrFunc *fn) {
    return (Machine){
        ir_new_function(&arena, "", (Span){0}),        fn, NULL, find_ranges(&arena, fn),
        ARENA_ARRAY(&arena, IrNode *, fn->node_count), 0};
}

static bool run(Machine *m, const Inputs *inputs, Wide *result) {
    m->inputs = inputs;
    m->steps_left = STEPS;
    for (int i = 0; i < PARAMETERS; i++)
        define(m, m->fn->body->parameters.items[i], inputs->arguments[i]);
    return run_block(m, m->fn->body, result) != NULL;
}

TEST(narrowing_keeps_results) {
    int compared = 0;
    for (int i = 0; i < FUNCTIONS; i++, arena_free(&arena)) {
        const IrFunc *fn = random_function();
        Machine wide = machine_for(fn),
                narrow = machine_for(verified(narrow_integers(&arena, fn), "narrowing"));
        for (int j = 0; j < RUNS; j++) {
            Inputs inputs = random_inputs();
            Wide expected, found;
            if (!run(&wide, &inputs, &expected) || !run(&narrow, &inputs, &found)) continue;
            require(&wide, found == expected, VEC_LAST(fn->body->nodes), "changes when narrowed");
            compared++;
        }
    }
    assert_true(compared > FUNCTIONS * RUNS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(narrowing_keeps_results)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
