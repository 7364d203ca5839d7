/* Decides which of the user's loops are parallel operations. A loop is one if its iterations touch
 * nothing that another writes, and carry only reductions. Where that rests on values that the stub
 * has, there are two copies of the nest, and a test:
 *
 *     for i in range(n):                 if k == 0 or abs(k) >= n: map i: a[i] = a[i + k]
 *         a[i] = a[i + k]        ->      else: the loop as it was */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/arrays/records.h"
#include "compiler/passes/arrays/reductions.h"
#include "compiler/passes/arrays/updates.h"
#include "compiler/passes/passes.h"

enum { FEW_ITERATIONS = 32, MOST_CONDITIONS = 8 };

typedef VEC(Dependence) Dependences;

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    Indexing x;
    bool may_reorder_sums;
    unsigned parallel_depth;
    const IrNode *outermost; /* while that is not 0, or a loop is being considered */
    Map atomics;             /* see updates.h; those of the outermost parallel loop */
    bool may_test;           /* and not in the copy that runs when a test fails */
    Dependences tested;      /* what the test before the outermost loop must rule out */

    /* Of the outermost parallel loop, if it has any. See sites.h and records.h. */
    const OrderedUpdates *ordered;
    const Batch *batch;
} Finder;

/* Why a loop stays in order. */
typedef struct {
    const char *reason, *help;
    const IrNode *places[2];
} Obstacle;

static bool has_many_iterations(const IrNode *loop) {
    return constant_iterations(loop) < 0 || constant_iterations(loop) > FEW_ITERATIONS;
}

static Obstacle find_carried_obstacle(const Finder *f, const IrNode *loop, Reduction *reductions) {
    IrNodes carried = ir_jump_destinations(loop);
    for (size_t i = 0; i < carried.count; i++) {
        const IrNode *update = loop->jumps.count ? loop->jumps.items[0]->args.items[i] : NULL;
        if (!find_reduction(f->t->arena, loop, i, &reductions[i]))
            return (Obstacle){
                "a variable takes a value from one iteration to the next, or out of the loop",
                .places = {update}};
        bool rounds = is_inexact(reductions[i], carried.items[i]->type);
        if (rounds && !f->may_reorder_sums && !(loop->proved & ASKED_PARALLEL))
            return (Obstacle){
                "a floating-point sum or product would round differently in another order",
                "to allow that, write `np.sum` or `numba.prange` (`@njit` needs `parallel=True`), "
                "or turn on fastmath",
                {update}};
    }
    return (Obstacle){0};
}

typedef struct {
    Dependence dependence;
    bool is_scattered; /* see updates.h */
} Conflict;

/* An inner loop's test is made before the whole nest, so it had better nearly always pass. */
static bool leave_to_test(Finder *f, const IrNode *loop, Dependence found) {
    if (found.kind != DEPENDENCE_CONDITIONAL || !f->may_test || !has_many_iterations(loop) ||
        f->tested.count == MOST_CONDITIONS || (f->parallel_depth && found.is_usual))
        return false;
    VEC_PUSH(f->x.arena, f->tested, found);
    return true;
}

/* Any order of storing one value gives the same, as in `found[0] = True`. */
static bool store_the_same(const IrNode *loop, Access write, Access other) {
    return write.node->op == IR_STORE && other.node->op == IR_STORE &&
           ir_precedes(write.node->args.items[1], loop) &&
           ir_same(write.node->args.items[1], other.node->args.items[1]);
}

/* A `prange` vouches for what cannot be told, and so assumes nothing of other arrays. */
static Conflict conflict_between(Finder *f, const IrNode *loop, Access write, Access other) {
    bool is_promised = loop->proved & ASKED_PARALLEL;
    if (is_promised && (write.node->op != IR_STORE || other.node->op == IR_ATOMIC ||
                        !other.address || root_of(write.address) != root_of(other.address)))
        return (Conflict){0};
    Conflict found = {find_dependence(&f->x, f->aliases, loop, f->outermost, write, other), false};
    if (!found.dependence.kind) return found;
    found.is_scattered = is_scattered_update(f->x.arena, loop, write, other);
    bool is_evident = found.dependence.is_exact && found.dependence.kind != DEPENDENCE_POSSIBLE;
    if (is_promised && !found.is_scattered && (!is_evident || store_the_same(loop, write, other)))
        return (Conflict){0};
    return leave_to_test(f, loop, found.dependence) ? (Conflict){0} : found;
}

/* An update of scattered elements says most, so it is looked for first. */
static Conflict find_conflict(Finder *f, const IrNode *loop, Accesses accesses) {
    for (int scattered = 1; scattered >= 0; scattered--) {
        VEC_EACH (write, accesses) {
            VEC_EACH (other, accesses) {
                if (!write->writes || (other->writes && other < write) ||
                    (scattered && !is_scattered_update(f->x.arena, loop, *write, *other)))
                    continue;
                Conflict found = conflict_between(f, loop, *write, *other);
                if (found.dependence.kind) return found;
            }
        }
    }
    return (Conflict){0};
}

static bool sorts_scatters(const Tuner *t) {
    return !is_forbidden(t, TUNE_SCATTERS);
}

/* A sort takes many launches, and a wait if the bounds come from data. That is too much for each of
 * many short loops, such as the rows of a sparse matrix. */
static bool may_sort(const Finder *f, const IrNode *loop, const IrNode *write) {
    Variance bounds = 0;
    VEC_EACH (bound, bounds_of(loop)) bounds |= f->x.variances.of[(*bound)->id];
    return !f->parallel_depth && f->may_test && sorts_scatters(f->t) && has_many_iterations(loop) &&
           !(bounds & ON_ANY_AXIS) && write->op == IR_STORE;
}

/* Atomics cost more than plain stores, so they are for loops that hold the only parallel work. But
 * they cost less than a sort. */
static bool may_use_atomics(const Finder *f, const IrNode *loop, Conflict conflict) {
    if (f->parallel_depth || !has_many_iterations(loop)) return false;
    return (loop->proved & ASKED_PARALLEL) ||
           (conflict.is_scattered && (!holds_heavy_work(loop->blocks[0]->nodes) ||
                                      may_sort(f, loop, conflict.dependence.write)));
}

static const char *describe_certainty(Arena *arena, Dependence found, bool both_write) {
    if (both_write) return "two iterations write the same element";
    Wide distance = found.distance < 0 ? -found.distance : found.distance;
    if (!distance) return "one iteration reads what another writes";
    return arena_printf(arena, "one iteration reads what another writes, at a distance of %lld",
                        (long long)distance);
}

static Obstacle describe_conflict(Arena *arena, Conflict conflict) {
    const IrNode *write = conflict.dependence.write, *other = conflict.dependence.other;
    Obstacle obstacle = {.places = {write, other == write ? NULL : other}};
    bool both_write = ir_effects(other) & EFFECT_WRITES;
    if (conflict.is_scattered) {
        obstacle.reason = "several iterations may update the same element";
        obstacle.help =
            "that is parallel if each update rests on one element, or on one subscript of several "
            "arrays, and nothing else in the loop rests on the updates";
    } else if (conflict.dependence.kind == DEPENDENCE_CERTAIN) {
        obstacle.reason = describe_certainty(arena, conflict.dependence, both_write);
    } else {
        obstacle.reason = both_write ? "two iterations may write the same element"
                                     : "one iteration may read what another writes";
        if (!conflict.dependence.is_exact)
            obstacle.help = "if the iterations are independent, write `numba.prange` (`@njit` "
                            "needs `parallel=True`)";
    }
    return obstacle;
}

static void set_array_aside(Arena *arena, const IrNode *root, Accesses *accesses) {
    Accesses rest = {0};
    VEC_EACH (access, *accesses)
        if (!access->address || root_of(access->address) != root) VEC_PUSH(arena, rest, *access);
    *accesses = rest;
}

/* Takes out each array in which iterations meet, for atomics or else for a sort. Gives the first
 * conflict for which neither will do. */
static Conflict settle_conflicts(Finder *f, const IrNode *loop, Accesses accesses) {
    Arena *arena = f->x.arena;
    IrNodes shared = {0};
    Conflict first = {0};
    for (size_t tested = f->tested.count;; f->tested.count = tested) {
        Conflict conflict = find_conflict(f, loop, accesses);
        const IrNode *write = conflict.dependence.write;
        if (!conflict.dependence.kind) break;
        if (may_use_atomics(f, loop, conflict) &&
            take_as_atomics(f->aliases, loop, write, &accesses, &f->atomics))
            continue;
        if (!shared.count) first = conflict;
        if (!may_sort(f, loop, write) ||
            !(shared.count || is_scattered(arena, loop, write->args.items[0])))
            return first;
        VEC_PUSH(arena, shared, root_of(write->args.items[0]));
        set_array_aside(arena, VEC_LAST(shared), &accesses);
    }
    if (!shared.count) return first;
    f->ordered = find_ordered_updates(&f->x, f->aliases, loop, shared, &f->atomics);
    return f->ordered ? (Conflict){0} : first;
}

static Obstacle find_memory_obstacle(Finder *f, const IrNode *loop) {
    Accesses all = find_accesses(f->x.arena, loop->blocks[0]->nodes), accesses = {0};
    VEC_EACH (access, all)
        if (!map_get(&f->atomics, access->node) &&
            !(f->ordered && is_late(f->ordered, access->node)))
            VEC_PUSH(f->x.arena, accesses, *access);
    size_t assumed = f->aliases->assumed.count, tested = f->tested.count;
    Conflict conflict = settle_conflicts(f, loop, accesses);
    if (!conflict.dependence.kind) return (Obstacle){0};
    f->tested.count = tested;
    f->aliases->assumed.count = assumed;
    if (!f->parallel_depth) f->atomics = (Map){0};
    return describe_conflict(f->t->arena, conflict);
}

static Obstacle find_obstacle(Finder *f, const IrNode *loop, Reduction *reductions) {
    const IrNode *exit = jump_out_of(loop->blocks[0]->nodes, loop);
    if (exit) return (Obstacle){"an iteration can end it early", .places = {exit}};
    Obstacle obstacle = find_carried_obstacle(f, loop, reductions);
    return obstacle.reason || (loop->proved & PROVED_INDEPENDENT) ? obstacle
                                                                  : find_memory_obstacle(f, loop);
}

/* To one digit, which is all that the estimate is good for. */
static const char *describe_slowness(Arena *arena, const IrNode *loop) {
    double time = serial_nanoseconds(loop), unit = 1;
    while (time >= 10 * unit) unit *= 10;
    time = unit * (int)(time / unit + 0.5);
    return arena_printf(arena, "; expect roughly %.0f ms for each million iterations%s", time,
                        has_open_loop(loop->blocks[0]) ? " of the innermost loop" : "");
}

/* A time loop around parallel work keeps the GPU busy, so only a `prange` there is a surprise. */
static void warn_of_order(const Finder *f, const IrNode *loop, Obstacle obstacle,
                          bool spreads_work) {
    bool matters = has_many_iterations(loop) && count_argument_accesses(loop->blocks[0]->nodes) &&
                   !f->parallel_depth;
    bool is_promised = loop->proved & ASKED_PARALLEL;
    if (matters && spreads_work && !is_promised)
        explain(f->t, TUNE_PARALLEL, loop->span,
                "this loop runs in order, because %s; the work inside it is parallel",
                obstacle.reason);
    if (!f->t->diags || !(is_promised || (matters && !spreads_work))) return;
    bool is_alone = !spreads_work && !f->parallel_depth;
    Diag *diag = diag_warning(f->t->diags, "serial-loop", loop->span,
                              "this loop runs in order%s, because %s%s",
                              is_alone ? " on a single GPU thread" : "", obstacle.reason,
                              is_alone ? describe_slowness(f->t->arena, loop) : "");
    for (size_t i = 0; i < 2 && obstacle.places[i]; i++) {
        const IrNode *place = obstacle.places[i];
        if (!span_is_users(place->span) || span_equal(place->span, loop->span)) continue;
        if (i && span_equal(place->span, obstacle.places[0]->span)) continue;
        diag_note(diag, place->span, "%s",
                  ir_effects(place) & EFFECT_WRITES  ? "it writes here"
                  : ir_effects(place) & EFFECT_READS ? "it reads here"
                                                     : "that happens here");
    }
    if (obstacle.help) diag_help(diag, "%s", obstacle.help);
}

static IrNodes identities_of(IrBuilder *b, const IrNode *loop, const Reduction *reductions) {
    IrNodes identities = {0};
    for (size_t i = 0; i < loop->results.count; i++)
        VEC_PUSH(b->arena, identities,
                 reduction_identity(b, reductions[i], loop->results.items[i]->type));
    return identities;
}

/* Some iterations of a loop, one after another. */
typedef struct {
    IrNode *start, *count;
    IrNodes initial; /* of the carried values */
} Stretch;

static void make_parallel(IrRewriter *rw, const IrNode *loop, const Reduction *reductions,
                          Stretch stretch) {
    IrBuilder *b = &rw->b;
    IrNodes carried = ir_jump_destinations(loop), identities = identities_of(b, loop, reductions);
    IrNode *step = rewritten(rw, loop->args.items[2]);
    IrParallel how = {.kind = carried.count ? PARALLEL_REDUCE : PARALLEL_MAP};
    if (carried.count) how.combiner = make_combiner(b->arena, reductions, carried, loop->span);
    IrOpenParallel open = ir_begin_parallel(b, how, IR_LIST(stretch.count), identities);
    IrNode *number = ir_cast(b, step->type, open.indices.items[0]);
    rewrite_set(rw, ir_counter(loop),
                ir_binary(b, IR_ADD, ir_binary(b, IR_MUL, number, step), stretch.start));
    IrNodes reduced =
        ir_end_parallel(b, open, rewrite_iteration(rw, loop, loop->blocks[0], identities));
    if (!carried.count && ir_block_has(open.op->blocks[0], IR_ATOMIC))
        open.op->as.parallel.kind = PARALLEL_SCATTER;
    if (carried.count)
        rewrite_set_list(rw, loop->results, ir_combine(b, how.combiner, stretch.initial, reduced));
    for (size_t i = 0; i < carried.count; i++)
        check_combined(b, reductions[i], rewritten(rw, loop->results.items[i]));
}

static void make_parallel_in_batches(IrRewriter *rw, const IrNode *loop,
                                     const Reduction *reductions) {
    Finder *f = rw->context;
    explain(f->t, TUNE_SCATTERS, loop->span,
            "this loop is parallel: its updates are sorted by %s, and each keeps their order",
            f->ordered->groups.items[0].row ? "row" : "element");
    Batch *batch = begin_batch(rw, f->ordered, identities_of(&rw->b, loop, reductions));
    f->batch = batch;
    make_parallel(rw, loop, reductions, (Stretch){batch->start, batch->count, batch->loop.carried});
    f->batch = NULL;
    rewrite_set_list(rw, loop->results, end_batch(rw, batch, rewritten_list(rw, loop->results)));
}

static void copy_as_parallel(IrRewriter *rw, const IrNode *node, const Reduction *reductions) {
    Finder *f = rw->context;
    f->parallel_depth++;
    if (f->ordered && f->ordered->loop == node) {
        make_parallel_in_batches(rw, node, reductions);
    } else if (node->op == IR_FOR) {
        explain(f->t, TUNE_PARALLEL, node->span, "the iterations of this loop are independent");
        IrNodes args = rewritten_list(rw, node->args);
        IrNode *count = ir_count_iterations(&rw->b, args.items);
        make_parallel(rw, node, reductions, (Stretch){args.items[0], count, ir_slice(args, 3)});
    } else {
        rewrite_copy(rw, node);
    }
    if (--f->parallel_depth) return;
    f->atomics = (Map){0};
    f->ordered = NULL;
}

/* Values this large could make the sum wrap, so they count as a conflict. */
static IrNode *may_be_at_least_zero(IrRewriter *rw, const Affine *form) {
    IrBuilder *b = &rw->b;
    IrNode *sum = ir_int64(b, (int64_t)form->constant), *is_huge = ir_bool(b, false);
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        IrNode *value = ir_cast(b, type_int64, rewritten(rw, term->atom));
        IrNode *size = ir_cast(b, type_uint64, ir_unary(b, IR_ABS, value));
        is_huge = ir_binary(b, IR_OR, is_huge,
                            ir_binary(b, IR_LT, ir_integer(b, type_uint64, (Wide)1 << 44), size));
        sum = ir_binary(b, IR_ADD, sum,
                        ir_binary(b, IR_MUL, value, ir_int64(b, (int64_t)term->factor)));
    }
    return ir_binary(b, IR_OR, is_huge, ir_binary(b, IR_LE, ir_int64(b, 0), sum));
}

static IrNode *may_conflict(IrRewriter *rw, Dependences dependences) {
    IrBuilder *b = &rw->b;
    IrNode *any = ir_bool(b, false);
    VEC_EACH (dependence, dependences) {
        VEC_EACH (clause, dependence->condition) {
            IrNode *all = ir_bool(b, true);
            VEC_EACH (form, *clause)
                all = ir_binary(b, IR_AND, all, may_be_at_least_zero(rw, form));
            any = ir_binary(b, IR_OR, any, all);
        }
    }
    return any;
}

/* Only a test that ordinary arguments can fail is worth a warning. */
static void copy_untested(IrRewriter *rw, const IrNode *loop, Dependences tested) {
    Finder *f = rw->context;
    const Tuner *t = f->t;
    Tuner quiet = {t->arena, NULL, t->tuning};
    f->t = &quiet;
    f->may_test = false;
    rewrite_block(rw, IR_BLOCK_OF(loop));
    f->may_test = true;
    f->t = t;
    if (tested.count)
        explain(t, TUNE_PARALLEL, loop->span, "the stub tests first that no two iterations meet");
    VEC_EACH (dependence, tested) {
        if (!dependence->is_usual) continue;
        Obstacle obstacle = describe_conflict(t->arena, (Conflict){*dependence, false});
        obstacle.help = "it runs in parallel for the arguments with which that cannot happen";
        warn_of_order(f, loop, obstacle, holds_heavy_work(loop->blocks[0]->nodes));
        return;
    }
}

/* The test is known only once the whole nest has been seen, and so goes in afterwards. */
static void copy_outermost(IrRewriter *rw, const IrNode *loop, const Reduction *reductions) {
    Finder *f = rw->context;
    IrBuilder *b = &rw->b;
    IrBlock *outer = b->block, parallel = {0};
    bool at_any_size = is_forced(f->t, TUNE_SCATTERS) || holds_heavy_work(loop->blocks[0]->nodes);
    IrNode *suits = f->ordered ? emit_suits_records(rw, f->ordered, at_any_size) : ir_bool(b, true);
    b->block = &parallel;
    copy_as_parallel(rw, loop, reductions);
    b->block = outer;
    b->span = loop->span;
    Dependences tested = f->tested;
    f->tested = (Dependences){0};
    IrOpenIf is_safe =
        ir_begin_if(b, ir_binary(b, IR_AND, suits, ir_unary(b, IR_NOT, may_conflict(rw, tested))));
    b->block->nodes = parallel.nodes;
    ir_else_with(b, is_safe, rewritten_list(rw, loop->results));
    if (tested.count || !ir_is_integer(suits, true))
        copy_untested(rw, loop, tested);
    else
        ir_emit(b, IR_UNREACHABLE, NULL, (IrNodes){0});
    rewrite_set_list(rw, loop->results,
                     ir_end_if_with(b, is_safe, rewritten_list(rw, loop->results)));
}

/* One that steps through an array does, and a search or an iteration to convergence does not. */
static bool counts_its_accesses(const Finder *f, const IrNode *loop) {
    IrNodes carried = ir_jump_destinations(loop);
    Accesses all = find_accesses(f->x.arena, loop->blocks[0]->nodes);
    for (size_t i = 0; i < carried.count && loop->jumps.count; i++) {
        if (!is_integer(carried.items[i]->type)) continue;
        Affine next = affine_of(&f->x, loop->jumps.items[0]->args.items[i]);
        if (next.count != 1 || !next.constant || affine_factor(&next, carried.items[i]) != 1)
            continue;
        VEC_EACH (access, all) {
            Place place = access->address ? locate(f->x.arena, access->address) : (Place){0};
            VEC_EACH (term, place.terms)
                if ((term->index->op == IR_WRAP ? term->index->args.items[0] : term->index) ==
                    carried.items[i])
                    return true;
        }
    }
    return false;
}

static void copy_while(IrRewriter *rw, const IrNode *loop) {
    const Finder *f = rw->context;
    size_t first = rw->b.block->nodes.count;
    rewrite_copy(rw, loop);
    if (holds_heavy_work(ir_slice(rw->b.block->nodes, first)) || !counts_its_accesses(f, loop))
        return;
    Obstacle obstacle = {"only its condition tells when it ends",
                         .help = "a `for` over a `range` can run in parallel"};
    warn_of_order(f, loop, obstacle, false);
}

static bool consider_loop(IrRewriter *rw, const IrNode *node) {
    Finder *f = rw->context;
    if (f->batch && rewrite_as_record(rw, f->batch, node)) return true;
    if (f->batch && numbers_records_in_order(f->ordered, node)) return false;
    if (node->op == IR_LOOP && !f->parallel_depth) {
        copy_while(rw, node);
        return true;
    }
    if (node->op != IR_FOR && node->op != IR_PARALLEL)
        return rewrite_as_atomic(rw, &f->atomics, node);
    if (node->proved & HINT_SERIAL) return false;
    if (!f->parallel_depth) f->outermost = node;
    Reduction *reductions = ARENA_ARRAY(f->x.arena, Reduction, node->results.count);
    Obstacle obstacle = node->op == IR_FOR ? find_obstacle(f, node, reductions) : (Obstacle){0};
    if (obstacle.reason) {
        size_t first = rw->b.block->nodes.count;
        rewrite_copy(rw, node);
        warn_of_order(f, node, obstacle, holds_heavy_work(ir_slice(rw->b.block->nodes, first)));
    } else if (f->parallel_depth || !ir_block_has(IR_BLOCK_OF(node), IR_FOR)) {
        copy_as_parallel(rw, node, reductions);
    } else {
        copy_outermost(rw, node, reductions);
    }
    return true;
}

IrFunc *parallelise_loops(const Tuner *t, Aliases *aliases, IrFunc *fn) {
    bool has_loops = ir_block_has(fn->body, IR_FOR) || ir_block_has(fn->body, IR_LOOP);
    if (is_forbidden(t, TUNE_PARALLEL) || !has_loops) return fn;
    if (sorts_scatters(t) && scatters_through_temporaries(t->arena, fn))
        fn = hoist_invariants(t->arena, fuse_producers(t, aliases, fn, &(Fusion){0}));
    Arena *scratch = arena_scratch(t->arena);
    Finder f = {t, aliases, analyse_indices(scratch, fn), fn->options.fast_math, .may_test = true};
    f.x.sums_are_exact = true;
    IrFunc *result = rewrite_function(t->arena, fn, consider_loop, &f);
    arena_free(scratch);
    return simplify(t->arena, result);
}
