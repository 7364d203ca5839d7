/* Decides which of the user's loops are parallel, and gives them the form of compiler/ir/nest.h. */
#include "compiler/ir/nest.h"
#include "compiler/ir/rewrite.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/arrays/dependence.h"
#include "compiler/passes/arrays/reductions.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/tuning/survey.h"

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    Ranges ranges;
    bool may_reorder_sums;
    unsigned parallel_depth;
} Finder;

/* Why a loop stays in order. */
typedef struct {
    const char *reason, *help;
    const IrNode *places[2];
} Obstacle;

static const char PRANGE_HELP[] = "if the rounds are independent, write `numba.prange`";

static void note_exit(void *context, IrNode *node) {
    const IrNode **loop_then_exit = context;
    if (node->op == IR_RETURN ||
        (node->op == IR_JUMP && node->as.target->id < loop_then_exit[0]->id))
        loop_then_exit[1] = node;
}

static Obstacle find_carried_obstacle(const Finder *f, const IrNode *loop, Reduction *reductions) {
    IrNodes carried = ir_jump_destinations(loop);
    for (size_t i = 0; i < carried.count; i++) {
        const IrNode *update = loop->jumps.count ? loop->jumps.items[0]->args.items[i] : NULL;
        if (!find_reduction(f->t->arena, loop, i, &reductions[i]))
            return (Obstacle){
                "a variable takes a value from one round to the next, or out of the loop",
                .places = {update}};
        bool rounds = is_float(carried.items[i]->type) &&
                      (reductions[i].op == IR_ADD || reductions[i].op == IR_MUL);
        if (rounds && !f->may_reorder_sums && !(loop->proved & ASKED_PARALLEL))
            return (Obstacle){
                "a floating-point sum or product would round differently in another order",
                "to allow that, write `numba.prange` or `np.sum`, or turn on fastmath",
                {update}};
    }
    return (Obstacle){0};
}

static Obstacle find_prange_obstacle(const Finder *f, IrNode *loop) {
    const IrNode *write = find_common_update(f->t->arena, loop).write;
    if (!write) return (Obstacle){0};
    return (Obstacle){
        "every round updates the same elements",
        "use a reduction such as `a.sum(axis=0)`, or give each round an array of its own",
        {write}};
}

static Obstacle find_obstacle(const Finder *f, IrNode *loop, Reduction *reductions) {
    const IrNode *exit[] = {loop, NULL};
    ir_walk(loop->blocks[0], note_exit, exit);
    if (exit[1]) return (Obstacle){"a round can end it early", .places = {exit[1]}};
    Obstacle obstacle = find_carried_obstacle(f, loop, reductions);
    if (obstacle.reason) return obstacle;
    if (loop->proved & ASKED_PARALLEL) return find_prange_obstacle(f, loop);
    size_t assumed = f->aliases->assumed.count;
    Dependence found = find_memory_dependence(f->aliases, &f->ranges, loop);
    if (!found.write) return obstacle;
    f->aliases->assumed.count = assumed;
    if (found.write == found.other)
        return (Obstacle){"two rounds may write the same element", PRANGE_HELP, {found.write}};
    return (Obstacle){ir_effects(found.other) & EFFECT_WRITES
                          ? "two rounds may write the same element"
                          : "one round may read what another writes",
                      PRANGE_HELP,
                      {found.write, found.other}};
}

static void warn_of_order(const Finder *f, const IrNode *loop, Obstacle obstacle) {
    enum { FEW_ROUNDS = 32 };
    Wide rounds = constant_rounds(loop);
    bool matters =
        (rounds < 0 || rounds > FEW_ROUNDS) && count_argument_accesses(loop->blocks[0]->nodes);
    if (!f->t->diags || !((matters && !f->parallel_depth) || (loop->proved & ASKED_PARALLEL)))
        return;
    Diag *diag = diag_warning(f->t->diags, "serial-loop", loop->span,
                              "this loop runs in order, because %s", obstacle.reason);
    for (size_t i = 0; i < 2 && obstacle.places[i]; i++) {
        const IrNode *place = obstacle.places[i];
        if (!span_is_users(place->span) || span_equal(place->span, loop->span)) continue;
        diag_note(diag, place->span, "%s",
                  ir_effects(place) & EFFECT_WRITES  ? "it writes here"
                  : ir_effects(place) & EFFECT_READS ? "it reads here"
                                                     : "that happens here");
    }
    if (obstacle.help) diag_help(diag, "%s", obstacle.help);
}

static IrNode *count_rounds(IrBuilder *b, IrNode *const *control) {
    IrNode *start = ir_cast(b, type_int64, control[0]), *stop = ir_cast(b, type_int64, control[1]);
    if (ir_is_integer(control[2], 1)) return ir_binary(b, IR_SUB, stop, start);
    IrNode *behind = ir_binary(b, IR_SUB, start, stop);
    return ir_unary(b, IR_NEG,
                    ir_binary(b, IR_FLOORDIV, behind, ir_cast(b, type_int64, control[2])));
}

/* One round, starting from the identities. Returns what it contributes. */
static IrNodes copy_round(IrRewriter *rw, const IrNode *loop, const IrNest *nest,
                          IrNode *const *control) {
    IrBuilder *b = &rw->b;

    IrNode *steps =
        ir_binary(b, IR_MUL, ir_cast(b, control[0]->type, nest->indices.items[0]), control[2]);
    rewrite_set(rw, ir_counter(loop), ir_binary(b, IR_ADD, steps, control[0]));
    return rewrite_round(rw, loop, loop->blocks[0], nest->identities);
}

static void make_parallel(IrRewriter *rw, const IrNode *loop, const Reduction *reductions) {
    IrBuilder *b = &rw->b;
    IrNodes args = rewritten_list(rw, loop->args), carried = ir_jump_destinations(loop),
            identities = {0};
    for (size_t i = 0; i < carried.count; i++)
        VEC_PUSH(b->arena, identities,
                 reduction_identity(b, reductions[i], carried.items[i]->type));
    IrFunc *combiner =
        carried.count ? make_combiner(b->arena, reductions, carried, loop->span) : NULL;
    IrNest nest = ir_begin_fold(b, IR_LIST(count_rounds(b, args.items)), combiner, identities);
    IrNodes folded = ir_end_fold(b, &nest, copy_round(rw, loop, &nest, args.items)),
            both = ir_slice(args, 3);
    VEC_EACH (value, folded) VEC_PUSH(b->arena, both, *value);
    if (combiner) rewrite_set_list(rw, loop->results, ir_call(b, combiner, both)->results);
}

static bool consider_loop(IrRewriter *rw, const IrNode *node) {
    Finder *f = rw->context;
    if (node->op != IR_FOR) return false;
    Reduction *reductions = ARENA_ARRAY(rw->b.arena, Reduction, node->results.count);
    bool is_users = !(node->proved & PROVED_PARALLEL);
    if (is_users && is_forbidden(f->t, TUNE_PARALLEL)) return false;
    Obstacle obstacle = is_users ? find_obstacle(f, (IrNode *)node, reductions) : (Obstacle){0};
    if (obstacle.reason) {
        warn_of_order(f, node, obstacle);
        return false;
    }
    f->parallel_depth++;
    if (is_users)
        explain(f->t, TUNE_PARALLEL, node->span, "the rounds of this loop are independent");
    if (is_users)
        make_parallel(rw, node, reductions);
    else
        rewrite_copy(rw, node);
    f->parallel_depth--;
    return true;
}

IrFunc *find_parallel_loops(const Tuner *t, Aliases *aliases, const IrFunc *fn) {
    Finder f = {t, aliases, find_ranges(t->arena, fn), fn->options.fast_math, 0};
    return simplify(t->arena, rewrite_function(t->arena, fn, consider_loop, &f));
}
