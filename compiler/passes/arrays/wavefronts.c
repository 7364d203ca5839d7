/* Rewrites a nest (nests.h) as a loop over its waves, around loops that are promised to be
 * independent. Positions count from the least that a level has anywhere in the nest:
 *
 *     for i in range(n):              for wave in range(n + m - 1):
 *         for j in range(m):    ->        for i in prange(max(0, wave - m + 1), min(n, wave + 1)):
 *             ...                             j = wave - i; ...
 *
 * Where bounds follow an outer counter, a guard skips the positions that lie outside them. A nest
 * too narrow to have wide waves runs as it was. */
#include "compiler/analysis/cost.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/arrays/nests.h"
#include "compiler/passes/passes.h"

/* The iterations that a wave must have on average, to make up for its barrier. */
enum { LEAST_WIDTH = 16, LEAST_WIDTH_OF_LOOPS = 4 };

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    Indexing x;
    bool is_for_gpu, has_changed;
    bool is_in_wave; /* whose points have enough parallel work already */
} Skewer;

/* All are values from before the nest. */
typedef struct {
    IrNode *least, *count; /* of its positions */
    IrNode *reach;         /* the most that the levels inside it add to a wave */
} Extent;

typedef struct {
    IrRewriter *rw;
    const Indexing *x;
    const Nest *nest;
    Extent extents[MOST_LEVELS];
} Wavefront;

static IrNode *plus(IrBuilder *b, IrNode *x, int64_t y) {
    return ir_binary(b, IR_ADD, x, ir_int64(b, y));
}

static IrNode *times(IrBuilder *b, IrNode *x, Wide y) {
    return ir_binary(b, IR_MUL, x, ir_int64(b, (int64_t)y));
}

/* The least (`side` -1) or greatest (1) position that a bound of this level has. */
static IrNode *extreme_of(const Wavefront *w, size_t level, size_t operand, int side) {
    IrBuilder *b = &w->rw->b;
    const IrNode *loop = w->nest->levels[level].loop;
    Affine form = affine_of(w->x, loop->args.items[operand]);
    IrNode *sum = ir_int64(b, (int64_t)form.constant * direction_of(loop));
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++) {
        size_t outer = 0;
        while (outer < level && term->atom != ir_counter(w->nest->levels[outer].loop)) outer++;
        Wide factor = term->factor * direction_of(loop);
        IrNode *value;
        if (outer == level) {
            value = ir_cast(b, type_int64, rewritten(w->rw, term->atom));
        } else {
            Extent extent = w->extents[outer];
            factor *= direction_of(w->nest->levels[outer].loop);
            value = factor * side < 0
                        ? extent.least
                        : plus(b, ir_binary(b, IR_ADD, extent.least, extent.count), -1);
        }
        sum = ir_binary(b, IR_ADD, sum, times(b, value, factor));
    }
    return sum;
}

static Extent measure_level(const Wavefront *w, size_t level) {
    IrBuilder *b = &w->rw->b;
    bool is_last = level + 1 == w->nest->depth;
    IrNode *least = plus(b, extreme_of(w, level, 0, -1), -(is_last && w->nest->starts_early));
    IrNode *end = extreme_of(w, level, 1, 1);
    if (is_last && (w->nest->starts_early || w->nest->ends_late))
        end = plus(b, ir_binary(b, IR_MAX, end, extreme_of(w, level, 0, 1)), w->nest->ends_late);
    IrNode *count = ir_select(b, ir_binary(b, IR_LT, least, end), ir_binary(b, IR_SUB, end, least),
                              ir_int64(b, 0));
    return (Extent){least, count, NULL};
}

/* Gives the number of waves. */
static IrNode *measure(Wavefront *w) {
    IrBuilder *b = &w->rw->b;
    IrNode *reach = ir_int64(b, 0);
    for (size_t level = 0; level < w->nest->depth; level++)
        w->extents[level] = measure_level(w, level);
    for (size_t level = w->nest->depth; level--;) {
        w->extents[level].reach = reach;
        IrNode *last = plus(b, w->extents[level].count, -1);
        reach = ir_binary(b, IR_ADD, reach, times(b, last, w->nest->levels[level].skew));
    }
    return plus(b, reach, 1);
}

static bool is_triangular(const Wavefront *w, size_t level) {
    const IrNode *loop = w->nest->levels[level].loop, *outermost = w->nest->levels[0].loop;
    return !ir_precedes(loop->args.items[0], outermost) ||
           !ir_precedes(loop->args.items[1], outermost);
}

static void set_counter(const Wavefront *w, size_t level, IrNode *number) {
    IrBuilder *b = &w->rw->b;
    const IrNode *loop = w->nest->levels[level].loop;
    IrNode *position = ir_binary(b, IR_ADD, w->extents[level].least, number);
    Range range = range_of(&w->x->ranges, ir_counter(loop));
    IrNode *counter = times(b, position, direction_of(loop));
    rewrite_set(w->rw, ir_counter(loop), ir_assume(b, counter, range.low, range.high));
}

static IrNode *bound_of(const Wavefront *w, size_t level, size_t operand) {
    const IrNode *loop = w->nest->levels[level].loop;
    return times(&w->rw->b, rewritten(w->rw, loop->args.items[operand]), direction_of(loop));
}

static IrNode *position_at(const Wavefront *w, size_t level, IrNode *number) {
    return ir_binary(&w->rw->b, IR_ADD, w->extents[level].least, number);
}

static IrNode *is_inside(const Wavefront *w, size_t level, IrNode *number) {
    IrBuilder *b = &w->rw->b;
    IrNode *position = position_at(w, level, number);
    return ir_binary(b, IR_AND, ir_binary(b, IR_LE, bound_of(w, level, 0), position),
                     ir_binary(b, IR_LT, position, bound_of(w, level, 1)));
}

static void copy_at(const Wavefront *w, IrNode *position, IrNode *wanted, IrNodes nodes) {
    IrBuilder *b = &w->rw->b;
    if (!nodes.count) return;
    IrOpenIf is_there = ir_begin_if(b, ir_binary(b, IR_EQ, position, wanted));
    rewrite_nodes(w->rw, nodes);
    ir_end_if(b, is_there);
}

static IrNodes copy_level(const Wavefront *w, size_t level, IrNodes numbers, IrNodes carried);

static IrNodes copy_inside(const Wavefront *w, size_t level, IrNodes numbers, IrNodes carried) {
    const IrNode *loop = w->nest->levels[level].loop;
    set_counter(w, level, numbers.items[level]);
    return level + 1 < w->nest->depth ? copy_level(w, level + 1, numbers, carried)
                                      : rewrite_iteration(w->rw, loop, loop->blocks[0], carried);
}

/* The one iteration that has these numbers. Those of the first level, and of the last of two plain
 * ones, are in range by their making. */
static IrNodes copy_level(const Wavefront *w, size_t level, IrNodes numbers, IrNodes carried) {
    const Nest *nest = w->nest;
    IrBuilder *b = &w->rw->b;
    bool is_last = level + 1 == nest->depth;
    bool has_ends = is_last && (nest->starts_early || nest->ends_late);
    rewrite_nodes(w->rw, nest->levels[level].repeated);
    if (ir_is_terminated(b->block)) return carried;
    if (!level || (nest->depth == 2 && !has_ends && !is_triangular(w, level)))
        return copy_inside(w, level, numbers, carried);
    if (is_last) {
        IrNode *position = position_at(w, level, numbers.items[level]),
               *start = bound_of(w, level, 0);
        copy_at(w, position, plus(b, start, -1), nest->before);
        copy_at(w, position, ir_binary(b, IR_MAX, start, bound_of(w, level, 1)), nest->after);
    }
    IrOpenIf exists = ir_begin_if(b, is_inside(w, level, numbers.items[level]));
    ir_else_with(b, exists, copy_inside(w, level, numbers, carried));
    return ir_end_if_with(b, exists, carried);
}

/* The iterations whose levels from this one on add up to `rest`. Inner loops have a fixed length,
 * so that they can become axes of one map. */
static IrNodes copy_wave(const Wavefront *w, IrNodes numbers, IrNode *rest, IrNodes carried) {
    IrBuilder *b = &w->rw->b;
    size_t level = numbers.count;
    if (level + 1 == w->nest->depth)
        return copy_level(w, 0, ir_concatenate(b->arena, numbers, IR_LIST(rest)), carried);
    Extent extent = w->extents[level];
    IrNode *zero = ir_int64(b, 0), *skew = ir_int64(b, (int64_t)w->nest->levels[level].skew);
    IrNode *beyond = ir_binary(b, IR_MAX, ir_binary(b, IR_SUB, rest, extent.reach), zero);
    IrNode *first = ir_divide_up(b, beyond, skew);
    IrNode *last = ir_binary(b, IR_FLOORDIV, level ? extent.reach : rest, skew);
    IrNode *count = ir_binary(b, IR_MIN, plus(b, last, 1), extent.count);
    if (!level) count = ir_binary(b, IR_SUB, count, first);
    b->span = w->nest->levels[level].loop->span;
    IrOpenFor loop = ir_begin_for(b, IR_LIST(zero, count, ir_int64(b, 1)), carried);
    loop.node->proved = PROVED_INDEPENDENT;
    IrNode *number = ir_binary(b, IR_ADD, first, loop.counter);
    rest = ir_binary(b, IR_SUB, rest, ir_binary(b, IR_MUL, number, skew));
    return ir_end_for(
        b, loop,
        copy_wave(w, ir_concatenate(b->arena, numbers, IR_LIST(number)), rest, loop.carried));
}

static IrNode *is_wide_enough(const Wavefront *w, IrNode *waves, bool is_forced) {
    IrBuilder *b = &w->rw->b;
    const IrNode *last = w->nest->levels[w->nest->depth - 1].loop;
    double width = is_forced                        ? 0
                   : has_open_loop(last->blocks[0]) ? LEAST_WIDTH_OF_LOOPS
                                                    : LEAST_WIDTH;
    IrNode *points = ir_float(b, type_float64, 1), *are_sane = ir_bool(b, true);
    for (size_t level = 0; level < w->nest->depth; level++) {
        IrNode *count = w->extents[level].count;
        points = ir_binary(b, IR_MUL, points, ir_cast(b, type_float64, count));
        are_sane = ir_binary(b, IR_AND, are_sane,
                             ir_binary(b, IR_LT, ir_cast(b, type_uint64, plus(b, count, -1)),
                                       ir_integer(b, type_uint64, (Wide)1 << 48)));
    }
    IrNode *least =
        ir_binary(b, IR_MUL, ir_cast(b, type_float64, waves), ir_float(b, type_float64, width));
    return ir_binary(b, IR_AND, are_sane, ir_binary(b, IR_LE, least, points));
}

static void copy_both_ways(IrRewriter *rw, const Nest *nest) {
    Skewer *s = rw->context;
    IrBuilder *b = &rw->b;
    const IrNode *loop = nest->levels[0].loop;
    Wavefront w = {rw, &s->x, nest, .extents = {{0}}};
    bool forced = is_forced(s->t, TUNE_NESTS);
    IrNode *waves = measure(&w);
    IrOpenIf pays = ir_begin_if(b, s->is_for_gpu || forced ? is_wide_enough(&w, waves, forced)
                                                           : ir_bool(b, false));
    IrOpenFor wave = ir_begin_for(b, IR_LIST(ir_int64(b, 0), waves, ir_int64(b, 1)),
                                  rewritten_list(rw, ir_slice(loop->args, 3)));
    wave.node->proved = HINT_SERIAL;
    s->is_in_wave = true;
    ir_else_with(b, pays,
                 ir_end_for(b, wave, copy_wave(&w, (IrNodes){0}, wave.counter, wave.carried)));
    s->is_in_wave = false;
    for (size_t level = 0; level < nest->depth; level++)
        ((IrNode *)nest->levels[level].loop)->proved |= HINT_SERIAL;
    b->span = loop->span;
    rewrite_copy(rw, loop);
    rewrite_set_list(rw, loop->results, ir_end_if_with(b, pays, rewritten_list(rw, loop->results)));
}

static bool skew_nest(IrRewriter *rw, const IrNode *node) {
    Skewer *s = rw->context;
    Nest nest;
    if (node->op != IR_FOR || s->is_in_wave || !find_nest(&s->x, s->aliases, node, &nest))
        return false;
    if (!(node->proved & HINT_SERIAL))
        explain(s->t, TUNE_NESTS, node->span,
                "%zu nested loops run as a wavefront, where they are long enough for that to pay",
                nest.depth);
    s->has_changed = true;
    copy_both_ways(rw, &nest);
    return true;
}

static void note_nested_for(void *found, IrNode *node) {
    *(bool *)found =
        *(bool *)found || (node->op == IR_FOR && ir_block_has(node->blocks[0], IR_FOR));
}

static bool has_nested_for(const IrBlock *block) {
    bool found = false;
    ir_walk(block, note_nested_for, &found);
    return found;
}

IrFunc *make_wavefronts(const Tuner *t, Aliases *aliases, IrFunc *fn, bool is_for_gpu) {
    if (is_forbidden(t, TUNE_NESTS) || is_forbidden(t, TUNE_PARALLEL) || !has_nested_for(fn->body))
        return fn;
    Arena *scratch = arena_scratch(t->arena);
    Skewer s = {t, aliases, analyse_indices(scratch, fn), is_for_gpu, false, false};
    s.x.sums_are_exact = true;
    IrFunc *result = rewrite_function(t->arena, fn, skew_nest, &s);
    arena_free(scratch);
    return s.has_changed ? hoist_invariants(t->arena, simplify(t->arena, result)) : fn;
}
