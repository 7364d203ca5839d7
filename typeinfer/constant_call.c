/* Runs a typed function at compile time, so that `cuda.local.array(padded(N), ...)` has a shape.
 * It gives up at the first operation that does not fold, which includes all that have effects. */
#include "compiler/ir/fold.h"
#include "typeinfer/instance.h"

enum { STEP_BUDGET = 2000 };

typedef struct {
    IrBuilder b; /* makes the constants; what it emits is thrown away */
    size_t steps_left;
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
        if (counts)
            values[node->blocks[0]->parameters.items[0]->id] =
                ir_integer(&m->b, args.items[0]->type, counter);
        define(values, ir_jump_destinations(node), carried);
        Exit exit = run_block(m, values, node->blocks[0]);
        if (!arrives_at(exit, node)) return exit;
        carried = exit.values;
    }
    return (Exit){node, carried};
}

static Exit run_node(Machine *m, IrNode **values, const IrNode *node, IrNodes args) {
    if (node->op == IR_JUMP || node->op == IR_RETURN) return (Exit){node, args};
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
    IrNode *value = values[node->id] = node->type ? ir_fold(&m->b, node, args) : NULL;
    return (Exit){value && ir_is_constant(value) ? node : NULL, {0}};
}

static Exit run_block(Machine *m, IrNode **values, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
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
    Machine machine = {ir_new_function(arena, fn->name, fn->span), STEP_BUDGET};
    Exit exit = run_function(&machine, fn, args);
    return exit.by ? exit.values : (IrNodes){0};
}
