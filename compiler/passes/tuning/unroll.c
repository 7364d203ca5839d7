/* A loop that loads, uses and loads again has one load in flight, and a GPU needs many. This takes
 * the iterations in groups, and starts the loads of a whole group before the rest of its first
 * iteration. A short loop that can end early moves no load, but tests its counter once a group;
 * LLVM and ptxas leave those alone. What remains after the last full group goes in groups of half
 * the size, a quarter, and so on. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/index.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/origins.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/warps.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/tuning.h"

enum {
    USUAL_GROUP = 8,
    /* In quarters of a register. Past this a thread tends to need more than 32 registers, so fewer
     * threads fit, and a grid that just filled the GPU takes two turns. */
    ROOM_FOR_LOADS = 64,
    ROOM_OF_A_BUSY_ITERATION = 24, /* one with this much has enough in flight by itself */

    COSTLIEST_GROUP = 600,
    COSTLIEST_BARE_GROUP = 64,
    FULLY_UNROLLED_ITERATIONS = 32, /* LLVM does better with a constant count up to this */
};

/* When, in its iteration, a value can be had. */
typedef enum { BEFORE_LOOP, WITH_COUNTER, LATE } Stage;

typedef struct {
    const Tuner *t;
    Indexing x;
    Stage *stages; /* by id */
    bool *goes_first;
    bool changed;
} Unroller;

typedef struct {
    IrRewriter *rw;
    const IrNode *loop;
    IrNodes first; /* the loads that move, and what they need, in order */
    unsigned room; /* that one iteration's loads take */
} Unrolling;

static Stage stage_of(const Unroller *u, const IrNode *loop, const IrNode *value) {
    return ir_precedes(value, loop) ? BEFORE_LOOP : u->stages[value->id];
}

/* A kernel's index may stray into the next row, so only a step along dense memory is trusted. */
static bool belongs_to_one_iteration(const Unroller *u, const IrNode *loop, IrNode *address) {
    Step step = step_along(&u->x, address, ir_counter(loop), u->x.variances.axis[loop->id]);
    return step.is_known && step.bytes && !step.stride;
}

typedef struct {
    const IrNode *load;
    bool is_written, is_overtaken;
} Conflicts;

static void note_conflict(void *context, IrNode *node) {
    Conflicts *c = context;
    if (!(ir_effects(node) & EFFECT_WRITES)) return;
    bool has_class = node->op == IR_STORE || node->op == IR_ATOMIC;
    if (has_class && node->alias_class != c->load->alias_class) return;
    c->is_written = true;
    c->is_overtaken |= node->op != IR_STORE || ir_precedes(node, c->load) ||
                       node->args.items[0] != c->load->args.items[0];
}

/* Whether no earlier iteration, and nothing earlier in its own, writes what the load reads. */
static bool can_go_first(const Unroller *u, const IrNode *loop, const IrNode *load) {
    if (load->proved & PROVED_READ_ONLY) return true;
    if (!load->alias_class)
        return !(ir_block_effects(loop->blocks[0]) & EFFECT_WRITES) &&
               !direct_storage(load->args.items[0]);
    Conflicts conflicts = {.load = load};
    ir_walk(loop->blocks[0], note_conflict, &conflicts);
    return !conflicts.is_written ||
           (!conflicts.is_overtaken && belongs_to_one_iteration(u, loop, load->args.items[0]));
}

static Stage find_stage(const Unroller *u, const IrNode *loop, const IrNode *node) {
    Stage stage = BEFORE_LOOP;
    VEC_EACH (arg, node->args)
        if (stage_of(u, loop, *arg) > stage) stage = stage_of(u, loop, *arg);
    if (!node->type || stage == LATE) return LATE;
    if (node->op == IR_LOAD) return can_go_first(u, loop, node) ? stage : LATE;
    return ir_effects(node) & ~(unsigned)EFFECT_POSITION ? LATE : stage;
}

static void mark_late(void *context, IrNode *node) {
    Stage *stages = context;
    stages[node->id] = LATE;
    VEC_EACH (result, node->results) stages[(*result)->id] = LATE;
}

/* When all threads walk the same array, they wait for the cache and not for memory. More threads
 * do not help there, and such kernels seldom have many. */
static unsigned room_for(const Unroller *u, const IrNode *load) {
    bool is_common = !(u->x.variances.of[load->args.items[0]->id] & (ON_POSITION | ON_DATA));
    return (load->type->size > 4 ? 2 : 1) * (is_common ? 1 : 4);
}

/* Only loads that every iteration reaches can move: none in a branch, and none after a `continue`.
 */
static void choose_loads(Unroller *u, Unrolling *plan) {
    const IrNode *loop = plan->loop;
    const IrBlock *body = loop->blocks[0];
    ir_walk(body, mark_late, u->stages);
    VEC_EACH (parameter, body->parameters)
        u->stages[(*parameter)->id] = parameter == body->parameters.items ? WITH_COUNTER : LATE;
    IrNodes loads = {0};
    VEC_EACH (each, always_run(loop)) {
        IrNode *node = *each;
        u->stages[node->id] = find_stage(u, loop, node);
        if (node->op != IR_LOAD || u->stages[node->id] != WITH_COUNTER) continue;
        plan->room += room_for(u, node);
        VEC_PUSH(u->t->arena, loads, node);
    }
    plan->first = slice_of(u->t->arena, loop, loads);
    VEC_EACH (node, plan->first) u->goes_first[(*node)->id] = true;
}

static IrNode *next_counter(const Unrolling *plan, IrNode *counter) {
    IrNode model = {.op = IR_ADD, .type = counter->type, .proved = PROVED_NO_OVERFLOW};
    return ir_emit_like(&plan->rw->b, &model,
                        IR_LIST(counter, rewritten(plan->rw, plan->loop->args.items[2])));
}

static IrNodes finish_iteration(const Unrolling *plan, IrNodes carried) {
    const Unroller *u = plan->rw->context;
    IrBlock rest = {0};
    VEC_EACH (node, plan->loop->blocks[0]->nodes)
        if (!u->goes_first[(*node)->id]) VEC_PUSH(plan->rw->b.arena, rest.nodes, *node);
    return rewrite_iteration(plan->rw, plan->loop, &rest, carried);
}

/* Runs `count` iterations from `state`, which is the counter and then the carried values. */
static IrNodes emit_group(const Unrolling *plan, IrNodes state, unsigned count) {
    IrRewriter *rw = plan->rw;
    IrNode *original = ir_counter(plan->loop), *counters[MOST_UNROLLING + 1] = {state.items[0]};
    IrNodes loaded[MOST_UNROLLING], carried = ir_slice(state, 1), after = {0};
    for (unsigned iteration = 0; iteration < count; iteration++) {
        rewrite_set(rw, original, counters[iteration]);
        rewrite_block(rw, &(IrBlock){.nodes = plan->first});
        loaded[iteration] = rewritten_list(rw, plan->first);
        counters[iteration + 1] = next_counter(plan, counters[iteration]);
    }
    for (unsigned iteration = 0; iteration < count; iteration++) {
        rewrite_set(rw, original, counters[iteration]);
        rewrite_set_list(rw, plan->first, loaded[iteration]);
        carried = finish_iteration(plan, carried);
    }
    VEC_PUSH(rw->b.arena, after, counters[count]);
    VEC_EACH (value, carried) VEC_PUSH(rw->b.arena, after, *value);
    return after;
}

static Range limit_range(const Unroller *u, const IrNode *loop, unsigned count) {
    const Range *operands = u->x.ranges.operands[loop->id];
    Range reach = range_arithmetic(IR_MUL, operands[2], (Range){count - 1, count - 1});
    return range_hull(reach, range_arithmetic(IR_SUB, operands[1], reach));
}

/* A counter below this has at least `count` iterations to go. */
static IrNode *emit_limit(const Unrolling *plan, unsigned count) {
    IrBuilder *b = &plan->rw->b;
    IrNode *stop = rewritten(plan->rw, plan->loop->args.items[1]),
           *step = rewritten(plan->rw, plan->loop->args.items[2]);
    bool fits =
        range_within(limit_range(plan->rw->context, plan->loop, count), range_of_type(stop->type));
    const Type *type = fits ? stop->type : type_int64;
    IrNode *reach = ir_binary(b, IR_MUL, ir_cast(b, type, step), ir_integer(b, type, count - 1));
    IrNode *limit = ir_binary(b, IR_SUB, ir_cast(b, type, stop), reach);
    if (!fits) limit = ir_binary(b, IR_MAX, limit, ir_integer(b, type, integer_min(stop->type)));
    return ir_cast(b, stop->type, limit);
}

/* Runs one group if there is room for it, or as many as there is room for. */
static IrNodes emit_groups(const Unrolling *plan, IrNodes state, unsigned count, bool repeats) {
    IrBuilder *b = &plan->rw->b;
    IrNode *limit = emit_limit(plan, count), *done = ir_emit_structure(b, IR_SCOPE, (IrNodes){0}),
           *next = done;
    IrBlock *outer = b->block;
    VEC_EACH (value, state) ir_add_result(b, done, (*value)->type);
    b->block = done->blocks[0];
    if (repeats) {
        next = ir_emit_structure(b, IR_LOOP, state);
        next->proved = HINT_ROLLED | PROVED_LOCK_FREE;
        VEC_EACH (value, state) ir_add_parameter(b, next, (*value)->type);
        ir_emit(b, IR_UNREACHABLE, NULL, (IrNodes){0});
        b->block = next->blocks[0];
        state = b->block->parameters;
    }
    IrOpenIf too_few = ir_begin_if(b, ir_binary(b, IR_LE, limit, state.items[0]));
    ir_jump(b, done, state);
    ir_end_if(b, too_few);
    ir_jump(b, next, emit_group(plan, state, count));
    b->block = outer;
    return done->results;
}

static void note_obstacle(void *context, IrNode *node) {
    const char **obstacle = context;
    if (ir_is_loop(node)) *obstacle = "";
    if (*obstacle || is_shuffle(node)) return;
    if (ir_effects(node) & (EFFECT_WAITS | EFFECT_ORDERS | EFFECT_OUTSIDE) || node->op == IR_CALL)
        *obstacle = "it has a barrier, a fence or a call";
    if (is_local_access(node) && node->args.items[0]->op != IR_STORAGE)
        *obstacle = "it uses a local array";
}

/* NULL when there is none; empty when it is not worth a remark. */
static const char *find_obstacle(const Unroller *u, const IrNode *loop) {
    const char *obstacle = NULL;
    ir_walk(loop->blocks[0], note_obstacle, &obstacle);
    Wide iterations = constant_iterations(loop);
    bool is_short =
        iterations >= 0 && iterations <= FULLY_UNROLLED_ITERATIONS && !is_forced(u->t, TUNE_UNROLL);
    bool may_gain =
        count_argument_accesses(loop->blocks[0]->nodes) || escapes(loop->blocks[0]->nodes, loop);
    if ((loop->proved & HINT_ROLLED) || is_short || !may_gain || !loop->jumps.count) return "";
    if (obstacle) return obstacle;
    if (!counts_up_safely(loop) ||
        !range_within(limit_range(u, loop, MOST_UNROLLING), range_of_type(type_int64)))
        return "its step may be negative or huge";
    return NULL;
}

static unsigned choose_group(const Unroller *u, const Unrolling *plan) {
    const TuningChoice *choice = &u->t->tuning->of[TUNE_UNROLL];
    if (choice->factors[0]) return choice->factors[0];
    unsigned count = plan->room < ROOM_OF_A_BUSY_ITERATION ? USUAL_GROUP : 1,
             cost = block_cost(plan->loop->blocks[0]);
    unsigned costliest = plan->room ? COSTLIEST_GROUP : COSTLIEST_BARE_GROUP;
    while (count > 1 && (count * plan->room > ROOM_FOR_LOADS || count * cost > costliest))
        count /= 2;
    return count == 1 && is_forced(u->t, TUNE_UNROLL) ? 2 : count;
}

static bool unroll_loop(IrRewriter *rw, const IrNode *loop) {
    Unroller *u = rw->context;
    Unrolling plan = {.rw = rw, .loop = loop};
    const char *obstacle = find_obstacle(u, loop);
    bool ends_early = escapes(loop->blocks[0]->nodes, loop);
    if (!obstacle && !ends_early) choose_loads(u, &plan);
    if (!obstacle && !ends_early && !plan.room)
        obstacle = "each load is in a branch or may depend on the iteration before";
    unsigned count = obstacle ? 1 : choose_group(u, &plan);
    if (!obstacle && count == 1)
        obstacle = ends_early ? "it can end early" : "one iteration has enough to do";
    if (obstacle && *obstacle)
        explain(u->t, TUNE_UNROLL, loop->span, "this loop is left to LLVM: %s", obstacle);
    if (obstacle) return false;
    explain(u->t, TUNE_UNROLL, loop->span, "this loop %s %u iterations",
            ends_early ? "tests its counter once in" : "starts together the loads of", count);

    IrNodes state = rewritten_list(rw, ir_slice(loop->args, 2));
    state.items[0] = rewritten(rw, loop->args.items[0]);
    for (unsigned size = count; size; size /= 2)
        state = emit_groups(&plan, state, size, size == count);
    rewrite_set_list(rw, loop->results, ir_slice(state, 1));
    return u->changed = true;
}

static bool unroll_node(IrRewriter *rw, const IrNode *node) {
    return node->op == IR_FOR && unroll_loop(rw, node);
}

IrFunc *unroll_loops(const Tuner *t, IrFunc *kernel) {
    if (is_forbidden(t, TUNE_UNROLL)) return kernel;
    IrFunc *fn = hoist_addresses(t->arena, kernel);
    Unroller u = {t, analyse_indices(t->arena, fn), ARENA_ARRAY(t->arena, Stage, fn->node_count),
                  ARENA_ARRAY(t->arena, bool, fn->node_count), false};
    IrFunc *result = rewrite_function(t->arena, fn, unroll_node, &u);
    return u.changed ? simplify(t->arena, result) : kernel;
}
