/* Runs typed code at compile time, so that `cuda.local.array(padded(N), ...)` has a shape.
 * It gives up at the first operation that does not fold, which includes all that have effects. */
#include <math.h>

#include "compiler/ir/fold.h"
#include "typeinfer/instance.h"

enum { STEP_BUDGET = 2000 };

typedef struct {
    IrBuilder b; /* makes the constants; what it emits is thrown away */
    size_t steps_left;
    bool uses_host_math; /* whose last bit may differ from the target's */
} Machine;

/* How a block was left: by this jump or return, with these values. No `by` means giving up. */
typedef struct {
    const IrNode *by;
    IrNodes values;
} Exit;

static Exit run_block(Machine *m, IrNode **values, const IrBlock *block);

static void define(IrNode **values, IrNodes places, IrNodes constants) {
    for (size_t i = 0; i < constants.count; i++) values[places.items[i]->id] = constants.items[i];
}

static bool arrives_at(Exit exit, const IrNode *structure) {
    return exit.by && exit.by->op == IR_JUMP && exit.by->as.target == structure;
}

static Exit run_function(Machine *m, const IrFunc *fn, IrNodes args) {
    if (fn->is_recursive || fn->node_count > m->steps_left) return (Exit){0};
    IrNode **values = ARENA_ARRAY(m->b.arena, IrNode *, fn->node_count);
    define(values, fn->body->parameters, args);
    return run_block(m, values, fn->body);
}

/* Like the others that run a structure, gives `node` as the exit when control goes on after it. */
static Exit run_loop(Machine *m, IrNode **values, const IrNode *node, IrNodes args) {
    bool counts = node->op == IR_FOR;
    IrNodes carried = ir_slice(args, ir_control_operands(node));
    Wide counter = counts ? args.items[0]->as.integer : 0,
         step = counts ? args.items[2]->as.integer : 0;
    for (; !counts ||
           (step > 0 ? counter < args.items[1]->as.integer : counter > args.items[1]->as.integer);
         counter += step) {
        if (counts) values[ir_counter(node)->id] = ir_integer(&m->b, args.items[0]->type, counter);
        define(values, ir_jump_destinations(node), carried);
        Exit exit = run_block(m, values, node->blocks[0]);
        if (!arrives_at(exit, node)) return exit;
        carried = exit.values;
    }
    return (Exit){node, carried};
}

/* The builtins that shapes are computed with, beyond those that always fold. */
static IrNode *run_builtin(Machine *m, const IrNode *node, IrNodes args) {
    static const struct {
        const char *name;
        double (*compute)(double);
    } functions[] = {{"log", log},   {"log2", log2},   {"log10", log10}, {"exp", exp},
                     {"exp2", exp2}, {"log1p", log1p}, {"expm1", expm1}, {"sin", sin},
                     {"cos", cos},   {"tanh", tanh}};
    Lowering lowering = node->as.builtin->lowering;
    if (lowering.kind == LOWER_LLVM && string_equal(lowering.name, "llvm.ctlz")) {
        unsigned zeros = type_bits(node->type);
        while (zeros && (args.items[0]->as.integer >> (type_bits(node->type) - zeros))) zeros--;
        return ir_integer(&m->b, node->type, zeros);
    }
    if (lowering.kind != LOWER_LIBM || !m->uses_host_math) return NULL;
    if (string_equal(lowering.name, "pow"))
        return ir_float(&m->b, node->type, pow(args.items[0]->as.real, args.items[1]->as.real));
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (string_equal(lowering.name, functions[i].name))
            return ir_float(&m->b, node->type, functions[i].compute(args.items[0]->as.real));
    return NULL;
}

static IrNode *run_operation(Machine *m, const IrNode *node, IrNodes args) {
    IrNode *value = node->type ? ir_fold(&m->b, node, args) : NULL;
    if (!value && node->op == IR_BUILTIN) value = run_builtin(m, node, args);
    return value && ir_is_constant(value) ? value : NULL;
}

static Exit run_node(Machine *m, IrNode **values, const IrNode *node, IrNodes args) {
    if (node->op == IR_JUMP || node->op == IR_RETURN) return (Exit){node, args};
    if (node->op == IR_PARALLEL) return (Exit){0};
    if (ir_is_loop(node)) return run_loop(m, values, node, args);
    if (node->op == IR_CALL) {
        Exit exit = run_function(m, node->as.callee, args);
        return (Exit){exit.by ? node : NULL, exit.values};
    }
    if (node->blocks[0]) {
        Exit exit =
            run_block(m, values, node->blocks[node->op == IR_IF && !args.items[0]->as.integer]);
        return arrives_at(exit, node) ? (Exit){node, exit.values} : exit;
    }
    values[node->id] = run_operation(m, node, args);
    return (Exit){values[node->id] ? node : NULL, {0}};
}

static Exit run_block(Machine *m, IrNode **values, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
        if ((*node)->op == IR_VARIABLE) continue;
        if (!m->steps_left) break;
        m->steps_left--;
        IrNodes args = {0};
        VEC_EACH (arg, (*node)->args)
            VEC_PUSH(m->b.arena, args, ir_is_constant(*arg) ? *arg : values[(*arg)->id]);
        Exit exit = run_node(m, values, *node, args);
        if (exit.by != *node || ir_is_terminator(*node)) return exit;
        define(values, (*node)->results, exit.values);
    }
    return (Exit){0};
}

IrNodes constant_call(Arena *arena, const IrFunc *fn, IrNodes args) {
    bool applies = fn->result_types.count > 0;
    VEC_EACH (arg, args) applies &= ir_is_constant(*arg);
    VEC_EACH (type, fn->result_types) applies &= is_integral(*type);
    if (!applies) return (IrNodes){0};
    Machine machine = {ir_new_function(arena, fn->name, fn->span), STEP_BUDGET, false};
    Exit exit = run_function(&machine, fn, args);
    return exit.by ? exit.values : (IrNodes){0};
}

IrNodes sample_call(Arena *arena, const IrFunc *fn, IrNodes args) {
    Machine machine = {ir_new_function(arena, fn->name, fn->span), STEP_BUDGET, true};
    Exit exit = run_function(&machine, fn, args);
    return exit.by ? exit.values : (IrNodes){0};
}

static IrNode *compute(Machine *m, IrNode *value) {
    if (ir_is_constant(value)) return value;
    const IrNode *node = ir_definer(value);
    if (!m->steps_left || node->op == IR_PARAMETER || node->blocks[0]) return NULL;
    m->steps_left--;
    IrNodes args = {0};
    VEC_EACH (arg, node->args) {
        VEC_PUSH(m->b.arena, args, compute(m, *arg));
        if (!VEC_LAST(args)) return NULL;
    }
    if (node->op != IR_CALL) return node == value ? run_operation(m, node, args) : NULL;
    Exit exit = run_function(m, node->as.callee, args);
    return exit.by ? exit.values.items[value->as.place.index] : NULL;
}

IrNode *as_extent(Typer *t, Operand operand) {
    IrNode *value = as_int64(t, operand, "an extent");
    Machine machine = {ir_new_function(t->arena, "", t->b.span), STEP_BUDGET, true};
    IrNode *constant = value ? compute(&machine, value) : NULL;
    return constant ? constant : value;
}
