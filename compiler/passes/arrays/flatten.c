/* A parallel operation with array work inside is *distributed*: it becomes several, one for each
 * piece of that work, so that each piece can be spread over threads together with it.
 *
 *     map i:                          t = allocate (n, m)
 *         t = allocate (m)            map i, j: t[i, j] = f(a[i, j])
 *         map j: t[j] = f(a[i, j])    map i: out[i] = reduce j: t[i, j] * t[i, m - 1 - j]
 *         out[i] = reduce j: ...
 *
 * What one iteration allocated, and each value that a later piece needs, gets an array with an
 * element for every iteration. To bound those arrays, an outermost operation goes through its first
 * axis in batches. */
#include "compiler/analysis/cost.h"
#include "compiler/analysis/segments.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { BATCH_BYTES = 128 << 20 };

typedef struct {
    IrNode *op;
    bool is_outermost;
    VEC(IrNodes) pieces;
    IrNodes allocations, kept; /* what it allocates, and what later pieces need */
    Map arrays;                /* each of those to the results of its allocation for all points */
    IrNodes point;             /* within the batch, in the piece being copied */
} Distribution;

typedef struct {
    const Tuner *t;
    const IrFunc *fn;
    Regions regions;
    Map chosen;            /* operations to their Distribution; at most one in each nest */
    Distribution *current; /* being copied */
} Flattener;

static bool can_join_piece(IrNodes piece, const IrNode *inner) {
    VEC_EACH (node, piece)
        if ((*node)->op != IR_ALLOCATE && !can_precede(*node, inner)) return false;
    return true;
}

/* A piece has at most one operation to spread. Only a reduce inside a map may have work after it.
 */
static void cut_into_pieces(Arena *arena, Distribution *d) {
    IrNodes body = d->op->blocks[0]->nodes, piece = {body.items, 0, 0};
    bool has_inner = false, is_closed = false;
    VEC_EACH (node, body) {
        bool spreads = can_spread_within(d->op, *node);
        bool fits = spreads ? !has_inner && can_join_piece(piece, *node)
                            : !is_closed || ir_is_terminator(*node);
        bool needs_own_piece = ir_is_terminator(*node) && has_inner && d->op->results.count;
        if (!fits || needs_own_piece) {
            VEC_PUSH(arena, d->pieces, piece);
            piece = (IrNodes){node, 0, 0};
            has_inner = is_closed = false;
        }
        piece.count++;
        has_inner |= spreads;
        is_closed |= spreads && (!(*node)->results.count || d->op->results.count);
    }
    VEC_PUSH(arena, d->pieces, piece);
}

typedef struct {
    Arena *arena;
    const IrNode *after, *before;
    IrNodes found;
    Map seen;
} Needs;

static void note_needs(void *context, IrNode *node) {
    Needs *needs = context;
    VEC_EACH (arg, node->args) {
        const IrNode *definer = ir_definer(*arg);
        if (!ir_precedes(needs->after, definer) || !ir_precedes(definer, needs->before) ||
            definer->op == IR_PARAMETER || map_get(&needs->seen, *arg))
            continue;
        map_put(needs->arena, &needs->seen, *arg, *arg);
        if (is_light(*arg) && (*arg)->op != IR_RESULT) note_needs(needs, *arg);
        VEC_PUSH(needs->arena, needs->found, *arg);
    }
}

/* The values of earlier pieces that this one needs, each after those that it is computed from. */
static IrNodes needs_of(Arena *arena, const Distribution *d, IrNodes piece) {
    Needs needs = {.arena = arena, .after = d->op, .before = piece.items[0]};
    ir_walk(&(IrBlock){.nodes = piece}, note_needs, &needs);
    return needs.found;
}

static bool must_be_kept(const IrNode *value) {
    return value->op == IR_RESULT ? value->as.place.owner->op != IR_ALLOCATE : !is_light(value);
}

/* False if an address would have to be kept, which the stub could then not follow. */
static bool find_kept_values(Arena *arena, Distribution *d) {
    Map seen = {0};
    VEC_EACH (piece, d->pieces) {
        IrNodes needed = needs_of(arena, d, *piece);
        VEC_EACH (value, needed) {
            if (!must_be_kept(*value) || map_get(&seen, *value)) continue;
            if ((*value)->type == type_address) return false;
            map_put(arena, &seen, *value, *value);
            VEC_PUSH(arena, d->kept, *value);
        }
    }
    return true;
}

static void keep_inner_work_in_order(Arena *arena, Distribution *d) {
    VEC_EACH (node, d->op->blocks[0]->nodes)
        if ((*node)->op == IR_PARALLEL) (*node)->as.parallel.is_ordered = true;
    d->pieces.count = d->kept.count = 0;
    VEC_PUSH(arena, d->pieces, d->op->blocks[0]->nodes);
}

typedef struct {
    Arena *arena;
    IrNodes found;
} Allocations;

static void note_allocation(void *context, IrNode *node) {
    Allocations *allocations = context;
    if (node->op == IR_ALLOCATE) VEC_PUSH(allocations->arena, allocations->found, node);
}

static const IrNode *unfit_allocation(const Flattener *f, const Distribution *d) {
    VEC_EACH (allocation, d->allocations) {
        VEC_EACH (extent, (*allocation)->args)
            if (ir_precedes(d->op, *extent)) return *allocation;
        if (outlives_its_iteration(f->fn, &f->regions, *allocation)) return *allocation;
    }
    return NULL;
}

static void keep_in_order(const Flattener *f, IrNode *op, const IrNode *allocation) {
    op->as.parallel.is_ordered = true;
    if (!f->t->diags) return;
    Diag *diag = diag_warning(
        f->t->diags, "serial-loop", op->span,
        "this loop runs in order, because its iterations need different amounts of memory");
    diag_note(diag, allocation->span, "this array's size or lifetime varies");
}

/* Whether the operation has to be rewritten. One that cannot be becomes ordered. */
static bool choose_operation(Flattener *f, IrNode *op, bool is_outermost) {
    Arena *arena = f->t->arena;
    Allocations allocations = {.arena = arena};
    ir_walk(op->blocks[0], note_allocation, &allocations);
    Distribution d = {op, is_outermost, .allocations = allocations.found};
    const IrNode *unfit = unfit_allocation(f, &d);
    if (unfit) {
        keep_in_order(f, op, unfit);
        return false;
    }
    cut_into_pieces(arena, &d);
    if (!find_kept_values(arena, &d)) keep_inner_work_in_order(arena, &d);
    if (d.pieces.count == 1 && !d.allocations.count) return false;
    map_put(arena, &f->chosen, op, arena_copy(arena, &d, sizeof d));
    return true;
}

/* Inner operations go first, so that what they allocate has moved up into this one. */
static bool choose_in_nest(Flattener *f, IrNode *op, bool is_outermost) {
    bool has_chosen = false;
    VEC_EACH (node, op->blocks[0]->nodes)
        if (can_spread_within(op, *node) && has_fixed_extents(op, *node))
            has_chosen |= choose_in_nest(f, *node, false);
    return has_chosen || choose_operation(f, op, is_outermost);
}

static void choose_in_block(Flattener *f, const IrBlock *block) {
    VEC_EACH (node, block->nodes) {
        if (is_heavy(*node)) choose_in_nest(f, *node, true);
        for (size_t side = 0; side < 2 && (*node)->blocks[side] && !is_heavy(*node); side++)
            choose_in_block(f, (*node)->blocks[side]);
    }
}

static Distribution *current(const IrRewriter *rw) {
    return ((const Flattener *)rw->context)->current;
}

static IrNode *own_part(IrRewriter *rw, const IrNode *key, const Type *element) {
    const Distribution *d = current(rw);
    IrNode *const *array = map_get(&d->arrays, key);
    IrNodes terms = {0};
    for (size_t axis = 0; axis < d->point.count; axis++)
        terms = ir_concatenate(rw->b.arena, terms, IR_LIST(d->point.items[axis], array[1 + axis]));
    return ir_element(&rw->b, array[0], element->size, terms);
}

static void take_own_part(IrRewriter *rw, const IrNode *allocation) {
    const Distribution *d = current(rw);
    IrNode **array = map_get(&d->arrays, allocation);
    rewrite_set_list(rw, allocation->results,
                     (IrNodes){array + d->point.count, allocation->results.count, 0});
    rewrite_set(rw, allocation->results.items[0], own_part(rw, allocation, allocation->as.element));
}

static void fetch(IrRewriter *rw, const IrNode *value) {
    if (must_be_kept(value)) {
        IrNode *load =
            ir_load(&rw->b, value->type, own_part(rw, value, value->type), value->type->alignment);
        load->proved = PROVED_READ_ONLY;
        rewrite_set(rw, value, load);
    } else if (value->op == IR_RESULT) {
        take_own_part(rw, value->as.place.owner);
    } else {
        rewrite_copy(rw, value);
    }
}

static void keep_values_of(IrRewriter *rw, IrNodes piece) {
    VEC_EACH (value, current(rw)->kept) {
        const IrNode *definer = ir_definer(*value);
        if (!ir_precedes(definer, piece.items[0]) && !ir_precedes(VEC_LAST(piece), definer))
            ir_store(&rw->b, own_part(rw, *value, (*value)->type), rewritten(rw, *value),
                     (*value)->type->alignment);
    }
}

/* The iterations from `first` on along the first axis. Returns what the last piece reduces. */
static IrNodes copy_piece(IrRewriter *rw, IrNodes piece, IrNode *first, IrNodes extents) {
    Distribution *d = current(rw);
    IrBuilder *b = &rw->b;
    bool is_last = ir_is_terminator(VEC_LAST(piece));
    IrParallel pointwise = {.kind = ir_block_has(&(IrBlock){.nodes = piece}, IR_ATOMIC)
                                        ? PARALLEL_SCATTER
                                        : PARALLEL_MAP};
    bool combines = is_last && ir_callee(d->op);
    IrNodes needed = needs_of(b->arena, d, piece);
    b->span = d->op->span;
    IrOpenParallel open =
        ir_begin_parallel(b, combines ? d->op->as.parallel : pointwise, extents,
                          combines ? rewritten_list(rw, ir_identities(d->op)) : (IrNodes){0});
    d->point = open.indices;
    rewrite_set_list(rw, ir_indices(d->op), open.indices);
    IrNode *index = ir_binary(b, IR_ADD, open.indices.items[0], first);
    rewrite_set(rw, ir_indices(d->op).items[0],
                ir_is_constant(first) ? index : ir_assume(b, index, 0, INT64_MAX >> 2));
    VEC_EACH (value, needed) fetch(rw, *value);
    rewrite_nodes(rw, (IrNodes){piece.items, piece.count - is_last, 0});
    keep_values_of(rw, piece);
    return ir_end_parallel(b, open,
                           is_last ? rewritten_list(rw, VEC_LAST(piece)->args) : (IrNodes){0});
}

static IrNodes extents_with_first(IrRewriter *rw, IrNode *first) {
    IrNodes extents = rewritten_list(rw, ir_extents(current(rw)->op));
    extents.items[0] = first;
    return extents;
}

static IrNodes copy_pieces(IrRewriter *rw, IrNode *first, IrNode *count) {
    IrNodes reduced = {0}, extents = extents_with_first(rw, count);
    VEC_EACH (piece, current(rw)->pieces) reduced = copy_piece(rw, *piece, first, extents);
    return reduced;
}

static IrNodes copy_in_batches(IrRewriter *rw, IrNode *count, IrNode *batch) {
    const IrNode *op = current(rw)->op;
    IrBuilder *b = &rw->b;
    IrOpenFor batches = ir_begin_for(b, IR_LIST(ir_int64(b, 0), count, batch),
                                     rewritten_list(rw, ir_identities(op)));
    batches.node->proved = HINT_LAUNCHED;
    IrNode *left = ir_binary(b, IR_SUB, count, batches.counter);
    IrNodes reduced = copy_pieces(rw, batches.counter, ir_binary(b, IR_MIN, batch, left));
    return ir_end_for(b, batches,
                      reduced.count ? ir_combine(b, ir_callee(op), batches.carried, reduced)
                                    : reduced);
}

static IrNode *batch_size(IrRewriter *rw, IrNode *count) {
    const Distribution *d = current(rw);
    IrBuilder *b = &rw->b;
    IrNode *one = ir_int64(b, 1), *bytes = one;
    VEC_EACH (value, d->kept)
        bytes = ir_binary(b, IR_ADD, bytes, ir_int64(b, (int64_t)(*value)->type->size));
    VEC_EACH (allocation, d->allocations) {
        IrNode *size = ir_int64(b, (int64_t)(*allocation)->as.element->size);
        VEC_EACH (extent, (*allocation)->args)
            size = ir_binary(b, IR_MUL, rewritten(rw, *extent), size);
        bytes = ir_binary(b, IR_ADD, bytes, size);
    }
    VEC_EACH (extent, ir_slice(ir_extents(d->op), 1))
        bytes = ir_binary(b, IR_MUL, bytes, ir_binary(b, IR_MAX, rewritten(rw, *extent), one));
    IrNode *most = ir_binary(b, IR_FLOORDIV, ir_int64(b, BATCH_BYTES), bytes);
    return ir_binary(b, IR_MAX, ir_binary(b, IR_MIN, most, count), one);
}

static void allocate_for_points(IrRewriter *rw, const IrNode *key, const Type *element,
                                IrNodes points, IrNodes own_extents) {
    IrNodes all = ir_concatenate(rw->b.arena, points, rewritten_list(rw, own_extents));
    rw->b.span = key->span;
    map_put(rw->b.arena, &current(rw)->arrays, key, ir_allocate(&rw->b, element, all).items);
}

static IrNodes distribute(IrRewriter *rw) {
    const Distribution *d = current(rw);
    IrBuilder *b = &rw->b;
    IrNode *count = rewritten(rw, d->op->args.items[0]);
    bool in_batches = d->is_outermost && (d->allocations.count || d->kept.count);
    IrNode *batch = in_batches ? batch_size(rw, count) : count;
    IrNodes points = {0}, extents = extents_with_first(rw, ir_binary(b, IR_MIN, batch, count));
    VEC_EACH (extent, extents)
        VEC_PUSH(b->arena, points, ir_binary(b, IR_MAX, *extent, ir_int64(b, 0)));
    VEC_EACH (allocation, d->allocations)
        allocate_for_points(rw, *allocation, (*allocation)->as.element, points,
                            (*allocation)->args);
    VEC_EACH (value, d->kept) allocate_for_points(rw, *value, (*value)->type, points, (IrNodes){0});
    b->span = d->op->span;
    return in_batches ? copy_in_batches(rw, count, batch) : copy_pieces(rw, ir_int64(b, 0), count);
}

static bool distribute_chosen(IrRewriter *rw, const IrNode *node) {
    Flattener *f = rw->context;
    if (node->op == IR_ALLOCATE && f->current) {
        take_own_part(rw, node);
        return true;
    }
    Distribution *chosen = map_get(&f->chosen, node);
    if (!chosen) return false;
    f->current = chosen;
    rewrite_set_list(rw, node->results, distribute(rw));
    f->current = NULL;
    return true;
}

/* The one operation in `outer`, if the rest is light and the two can be one; else NULL. */
static const IrNode *perfectly_nested(const IrNode *outer, const IrNode *outermost) {
    IrNodes body = ir_parallel_body(outer);
    const IrNode *inner = body.count ? VEC_LAST(body) : NULL;
    if (!inner || !ir_is_pointwise(inner) || inner->as.parallel.is_ordered ||
        !has_fixed_extents(outermost, inner))
        return NULL;
    for (size_t i = 0; i + 1 < body.count; i++)
        if (!is_light(body.items[i])) return NULL;
    return inner;
}

static bool merge_nest(IrRewriter *rw, const IrNode *node) {
    if (!ir_is_pointwise(node) || node->as.parallel.is_ordered || !perfectly_nested(node, node))
        return false;
    IrNodes extents = {0}, levels = {0};
    for (const IrNode *level = node; level; level = perfectly_nested(level, node)) {
        extents = ir_concatenate(rw->b.arena, extents, rewritten_list(rw, ir_extents(level)));
        VEC_PUSH(rw->b.arena, levels, (IrNode *)level);
    }
    IrOpenParallel open =
        ir_begin_parallel(&rw->b, VEC_LAST(levels)->as.parallel, extents, (IrNodes){0});
    IrNodes indices = open.indices;
    VEC_EACH (level, levels) {
        IrNodes body = ir_parallel_body(*level);
        body.count -= *level != VEC_LAST(levels);
        rewrite_set_list(rw, ir_indices(*level), indices);
        rewrite_nodes(rw, body);
        indices = ir_slice(indices, ir_rank(*level));
    }
    ir_end_map(&rw->b, open);
    return true;
}

/* Each pass takes one level of every nest. */
IrFunc *flatten(const Tuner *t, IrFunc *fn) {
    Arena *arena = t->arena;
    fn = pad_triangles(t, localise_small_arrays(arena, fn));
    for (;;) {
        Flattener f = {t, fn, find_regions(arena, fn), .current = NULL};
        choose_in_block(&f, fn->body);
        if (!f.chosen.entries.count) break;
        fn = verified(rewrite_function(arena, fn, distribute_chosen, &f), "distributing");
        fn = hoist_invariants(arena, fn);
    }
    return serialise_light_work(arena, rewrite_function(arena, fn, merge_nest, NULL));
}
