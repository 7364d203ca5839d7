/* Consecutive steps over the same rows, in which each row needs only what earlier steps made of
 * that row, become the *phases* (compiler/analysis/segments.h) of one step:
 *
 *     map i: m[i] = reduce j: x[i, j]              map i:
 *     map i, j: y[i, j] = x[i, j] - m[i]     ->        map 1: m[i] = reduce j: x[i, j]
 *                                                      map j: y[i, j] = x[i, j] - m[i]
 *
 * The later phases then find the row in the cache. The steps stay too, for rows that are too long
 * or too short for that to pay. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/segments.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum {
    MOST_PHASES = 8,
    COSTLIEST_PHASE = 600,
    MOST_REDUCED_BYTES = 96,  /* for which each thread needs shared memory */
    LONGEST_ROW = 16383,      /* which a reduce by itself would also give to one team */
    SHORTEST_STORED_ROW = 64, /* a shorter one has too small a team to coalesce its stores */
    FEW_ELEMENTS = 1 << 17,   /* for which only the number of launches matters */
};

typedef struct {
    const IrNode *map, *reduce; /* the second may be NULL */
    Accesses accesses;
} Phase;

typedef struct {
    IrNodes rows;  /* their extents */
    IrNode *terms; /* of each reduce */
    VEC(Phase) phases;
    IrNodes between; /* what stands among the steps, and can go before them */
} Run;

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    Indexing x;
    Map runs; /* each operation of a run to it */
} Finder;

static bool holds_loops(IrNodes nodes) {
    return ir_block_repeats(&(IrBlock){.nodes = nodes});
}

/* A team must reach every barrier, so nothing may raise. */
static bool study_step(const Finder *f, const IrNode *node, Phase *phase) {
    if (!ir_is_parallel(node, PARALLEL_MAP) || !is_heavy(node) || !node->jumps.count ||
        (ir_block_effects(node->blocks[0]) & ~(unsigned)(EFFECT_READS | EFFECT_WRITES)) ||
        block_cost(node->blocks[0]) > COSTLIEST_PHASE || jump_out_of(ir_parallel_body(node), NULL))
        return false;
    Segments s = segments_of(node);
    *phase = (Phase){node, s.inner, find_accesses(f->x.arena, node->blocks[0]->nodes)};
    if (holds_loops(s.prologue) || holds_loops(s.epilogue)) return false;
    if (!s.inner) return true;
    IrNodes terms = s.inner->blocks[0]->nodes;
    return ir_is_parallel(s.inner, PARALLEL_REDUCE) && ir_rank(s.inner) == 1 &&
           has_fixed_extents(node, s.inner) && !holds_loops(terms) &&
           !(ir_block_effects(s.inner->blocks[0]) & EFFECT_WRITES) &&
           compare_adjacency(&f->x, terms, ir_indices(s.inner).items[0],
                             VEC_LAST(ir_indices(node))) > 0;
}

/* The extent of a step along its rows, or NULL if it has one point for each. */
static IrNode *width_of(const Run *run, const Phase *phase) {
    return ir_rank(phase->map) > run->rows.count ? VEC_LAST(ir_extents(phase->map)) : NULL;
}

static bool has_rows_of(const Finder *f, const Run *run, const Phase *phase) {
    const IrNode *map = phase->map;
    size_t rank = run->rows.count;
    bool has = ir_rank(map) == rank || (!phase->reduce && ir_rank(map) == rank + 1);
    for (size_t axis = 0; has && axis < rank; axis++)
        has = ir_same(map->args.items[axis], run->rows.items[axis]);
    if (has && phase->reduce) return ir_same(phase->reduce->args.items[0], run->terms);
    IrNodes indices = ir_indices(map);
    return has && (!width_of(run, phase) ||
                   compare_adjacency(&f->x, map->blocks[0]->nodes, indices.items[rank],
                                     indices.items[rank - 1]) >= 0);
}

static bool share_an_array(const Phase *earlier, const Phase *later) {
    VEC_EACH (a, earlier->accesses)
        VEC_EACH (b, later->accesses)
            if (a->address && b->address && root_of(a->address) == root_of(b->address)) return true;
    return false;
}

static bool keeps_to_rows(const Finder *f, const Run *run, const Phase *earlier,
                          const Phase *later) {
    VEC_EACH (a, earlier->accesses)
        VEC_EACH (b, later->accesses)
            if ((a->writes || b->writes) && may_overlap(f->aliases, a->address, b->address) &&
                !meet_only_in_row(&f->x, earlier->map, *a, later->map, *b, run->rows.count))
                return false;
    return true;
}

static size_t reduced_bytes(const Phase *phase) {
    size_t bytes = 0;
    VEC_EACH (value, phase->reduce ? phase->reduce->results : (IrNodes){0})
        bytes += (*value)->type->size;
    return bytes;
}

static bool can_join(const Finder *f, const Run *run, const Phase *phase) {
    bool is_related = !run->phases.count;
    size_t bytes = reduced_bytes(phase);
    if (run->phases.count == MOST_PHASES || !has_rows_of(f, run, phase)) return false;
    VEC_EACH (earlier, run->phases) {
        if (!keeps_to_rows(f, run, earlier, phase)) return false;
        is_related |= share_an_array(earlier, phase);
        bytes += reduced_bytes(earlier);
    }
    return is_related && bytes <= MOST_REDUCED_BYTES;
}

/* A check may overtake only what nobody could see. */
static bool can_go_first(const Run *run, const IrNode *node) {
    unsigned effects = ir_block_effects(IR_BLOCK_OF(node));
    if ((effects & ~(unsigned)EFFECT_RAISES) || ir_is_terminator(node) ||
        holds_loops(IR_LIST((IrNode *)node)) || jump_out_of(IR_LIST((IrNode *)node), NULL))
        return false;
    VEC_EACH (phase, run->phases)
        VEC_EACH (access, phase->accesses)
            if (effects && access->writes &&
                !(access->address && allocation_of(root_of(access->address))))
                return false;
    return true;
}

/* The first reduce among the next few steps says what the rows are. */
static bool find_rows(const Finder *f, IrNodes nodes, Run *run) {
    size_t steps = 0;
    Phase phase;
    VEC_EACH (node, nodes) {
        if ((*node)->op != IR_PARALLEL) continue;
        if (++steps > MOST_PHASES || !study_step(f, *node, &phase)) break;
        if (!phase.reduce) continue;
        *run = (Run){ir_extents(*node), .terms = phase.reduce->args.items[0]};
        return true;
    }
    return false;
}

static bool goes_over_rows_twice(const Run *run) {
    size_t passes = 0, reduces = 0;
    VEC_EACH (phase, run->phases) {
        reduces += phase->reduce != NULL;
        passes += phase->reduce || width_of(run, phase);
    }
    return reduces && passes > 1;
}

/* Of a run that starts with the first of `nodes`: how many of them it takes, or 0. */
static size_t find_run(const Finder *f, IrNodes nodes, Run *run) {
    size_t length = 0;
    if (nodes.items[0]->op != IR_PARALLEL || !find_rows(f, nodes, run)) return 0;
    for (size_t i = 0; i < nodes.count; i++) {
        Phase phase;
        if (can_go_first(run, nodes.items[i])) continue;
        if (!study_step(f, nodes.items[i], &phase) || !can_join(f, run, &phase)) break;
        for (; length < i; length++) VEC_PUSH(f->x.arena, run->between, nodes.items[length]);
        VEC_PUSH(f->x.arena, run->phases, phase);
        length++;
    }
    return goes_over_rows_twice(run) ? length : 0;
}

static void find_runs(Finder *f, IrNodes nodes) {
    for (size_t i = 0; i < nodes.count;) {
        Run run;
        size_t length = find_run(f, ir_slice(nodes, i), &run);
        Run *kept = length ? arena_copy(f->x.arena, &run, sizeof run) : NULL;
        for (size_t end = i + length; i < end; i++)
            map_put(f->x.arena, &f->runs, nodes.items[i], kept);
        if (length) continue;
        const IrNode *node = nodes.items[i++];
        for (size_t side = 0; side < 2 && node->blocks[side] && node->op != IR_PARALLEL; side++)
            find_runs(f, node->blocks[side]->nodes);
    }
}

static IrNode *at_most(IrBuilder *b, IrNode *value, int64_t most) {
    return ir_binary(b, IR_LE, value, ir_int64(b, most));
}

/* The teams are sized for the reduces, so no other phase may be much wider. */
static IrNode *emit_pays(IrRewriter *rw, const Run *run, bool is_forced) {
    IrBuilder *b = &rw->b;
    IrNode *terms = rewritten(rw, run->terms), *elements = terms;
    VEC_EACH (extent, run->rows) elements = ir_binary(b, IR_MUL, elements, rewritten(rw, *extent));
    IrNode *stores_well = ir_binary(b, IR_OR, at_most(b, elements, FEW_ELEMENTS),
                                    ir_binary(b, IR_LE, ir_int64(b, SHORTEST_STORED_ROW), terms));
    IrNode *pays = at_most(b, terms, LONGEST_ROW);
    VEC_EACH (phase, run->phases) {
        if (!width_of(run, phase) || is_forced) continue;
        IrNode *is_narrow = ir_binary(b, IR_LE, rewritten(rw, width_of(run, phase)),
                                      ir_binary(b, IR_ADD, terms, terms));
        pays = ir_binary(b, IR_AND, pays, ir_binary(b, IR_AND, stores_well, is_narrow));
    }
    return pays;
}

static void emit_phases(IrRewriter *rw, const Run *run) {
    IrBuilder *b = &rw->b;
    IrOpenParallel rows = ir_begin_map(b, rewritten_list(rw, run->rows));
    VEC_EACH (phase, run->phases) {
        IrNode *width = width_of(run, phase);
        b->span = phase->map->span;
        IrOpenParallel open =
            ir_begin_map(b, IR_LIST(width ? rewritten(rw, width) : ir_int64(b, 1)));
        rewrite_point(rw, phase->map,
                      ir_concatenate(b->arena, rows.indices, width ? open.indices : (IrNodes){0}));
        ir_end_map(b, open);
    }
    ir_end_map(b, rows);
}

static bool replace_run(IrRewriter *rw, const IrNode *node) {
    const Finder *f = rw->context;
    const Run *run = map_get(&f->runs, node);
    if (!run || node != run->phases.items[0].map) return run != NULL;
    IrRewriter plain = {rw->b, rw->copies, NULL, NULL};
    rewrite_nodes(&plain, run->between);
    if (ir_is_terminated(plain.b.block)) return true;
    plain.b.span = node->span;
    IrOpenIf pays = ir_begin_if(&plain.b, emit_pays(&plain, run, is_forced(f->t, TUNE_FUSE)));
    emit_phases(&plain, run);
    ir_else(&plain.b, pays);
    VEC_EACH (phase, run->phases) rewrite_block(&plain, IR_BLOCK_OF(phase->map));
    ir_end_if(&plain.b, pays);
    return true;
}

static void note_row_reduce(void *found, IrNode *node) {
    *(bool *)found |= ir_is_pointwise(node) && segments_of(node).inner;
}

IrFunc *fuse_phases(const Tuner *t, Aliases *aliases, IrFunc *fn) {
    bool has_rows = false;
    ir_walk(fn->body, note_row_reduce, &has_rows);
    if (!has_rows || is_forbidden(t, TUNE_FUSE)) return fn;
    Aliases known = *aliases;
    known.is_closed = true; /* or every pair of arrays would have to be apart */
    Arena *scratch = arena_scratch(t->arena);
    Finder f = {t, &known, .x = analyse_indices(scratch, fn)};
    find_runs(&f, fn->body->nodes);
    if (f.runs.entries.count)
        fn = simplify(t->arena, rewrite_function(t->arena, fn, replace_run, &f));
    arena_free(scratch);
    return fn;
}
