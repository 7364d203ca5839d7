/* A recurrence along one axis of an array is a loop around maps over the others. If no point of
 * those maps ever touches what another does, each can go through the whole loop by itself:
 *
 *     for j in range(1, m):                      for j in range(1, m): check(j)
 *         check(j)                       ->      map i:
 *         map i: u[i, j] -= u[i, j - 1]              for j in range(1, m): u[i, j] -= u[i, j - 1]
 *
 * An array that each iteration makes becomes one for the whole loop. Broadcasting would have points
 * share elements, so the loop stays as it was for arguments that need that. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum { MOST_ACCESSES = 96 };

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    const IrFunc *fn;
    Indexing x; /* once a loop needs it */
    bool has_changed;
} Interchanger;

typedef struct {
    const IrNode *loop;
    IrNodes maps, allocations;
    IrNodes serial;      /* the body, without its maps and its end */
    IrNodes unbroadcast; /* the conditions that this rests on */
} Sweep;

static bool are_invariant(const IrNode *loop, IrNodes values) {
    VEC_EACH (value, values)
        if (!ir_precedes(*value, loop)) return false;
    return true;
}

static bool can_take_loop(const Sweep *s, const IrNode *map) {
    return ir_is_parallel(map, PARALLEL_MAP) && are_invariant(s->loop, ir_extents(map)) &&
           (!s->maps.count || ir_rank(map) == ir_rank(s->maps.items[0])) &&
           !holds_heavy_work(map->blocks[0]->nodes) &&
           !(ir_block_effects(map->blocks[0]) & EFFECT_OUTSIDE);
}

static bool only_reads_or_raises(const IrNode *node) {
    const IrBlock *whole = IR_BLOCK_OF(node);
    return !(ir_block_effects(whole) & ~(unsigned)(EFFECT_READS | EFFECT_RAISES)) &&
           !holds_heavy_work(whole->nodes) && !ir_block_has(whole, IR_ALLOCATE);
}

static bool sort_body(Arena *arena, Sweep *s) {
    IrNodes body = s->loop->blocks[0]->nodes;
    if (s->loop->jumps.count != 1 || s->loop->jumps.items[0] != VEC_POP(body) ||
        jump_out_of(s->loop->blocks[0]->nodes, s->loop))
        return false;
    VEC_EACH (result, s->loop->results)
        if ((*result)->type == type_address) return false;
    VEC_EACH (node, body) {
        bool is_map = (*node)->op == IR_PARALLEL, allocates = (*node)->op == IR_ALLOCATE;
        if (is_map      ? !can_take_loop(s, *node)
            : allocates ? !are_invariant(s->loop, (*node)->args)
                        : !only_reads_or_raises(*node))
            return false;
        if (is_map) VEC_PUSH(arena, s->maps, *node);
        if (allocates) VEC_PUSH(arena, s->allocations, *node);
        if (!is_map) VEC_PUSH(arena, s->serial, *node);
    }
    return s->maps.count;
}

static const IrNode *own_allocation(const Sweep *s, Access access) {
    const IrNode *made = access.address ? allocation_of(root_of(access.address)) : NULL;
    return made && ir_precedes(s->loop, made) ? made : NULL;
}

static bool is_own_element(Arena *arena, Sweep *s, InPoint at) {
    const IrNode *allocation = own_allocation(s, at.access);
    Place place = locate_unbroadcast(arena, at.access.address, s->loop, &s->unbroadcast);
    bool is = place.terms.count == ir_rank(at.op) && place.terms.count == allocation->args.count &&
              (at.access.node->op == IR_LOAD || at.access.node->op == IR_STORE);
    for (size_t axis = 0; is && axis < place.terms.count; axis++)
        is = place.terms.items[axis].index == ir_indices(at.op).items[axis] &&
             place.terms.items[axis].stride == allocation->results.items[1 + axis];
    return is;
}

/* An access outside the maps has no `op`: every point repeats it. */
static bool keeps_apart(Interchanger *i, Sweep *s, InPoint write, InPoint other) {
    if (!other.op) return !may_overlap(i->aliases, write.access.address, other.access.address);
    if (own_allocation(s, other.access)) return is_own_element(i->x.arena, s, other);
    if (own_allocation(s, write.access))
        return !may_overlap(i->aliases, write.access.address, other.access.address);
    return !may_meet_across_points(&i->x, i->aliases, s->loop, write, other, &s->unbroadcast);
}

static InPoint in_point(const Sweep *s, Access access) {
    const IrNode *holder = *holder_of(s->loop->blocks[0]->nodes, access.node);
    return (InPoint){access, holder->op == IR_PARALLEL ? holder : NULL};
}

static bool are_points_apart(Interchanger *i, Sweep *s) {
    Accesses all = find_accesses(i->x.arena, s->loop->blocks[0]->nodes);
    if (all.count > MOST_ACCESSES) return false;
    VEC_EACH (write, all)
        VEC_EACH (other, write->writes ? all : (Accesses){0})
            if (!keeps_apart(i, s, in_point(s, *write), in_point(s, *other))) return false;
    return true;
}

static IrOpenFor begin_copy_of(IrRewriter *rw, const IrNode *loop) {
    IrNodes args = rewritten_list(rw, loop->args);
    rw->b.span = loop->span;
    IrOpenFor copy = ir_begin_for(&rw->b, (IrNodes){args.items, 3, 0}, ir_slice(args, 3));
    copy.node->proved = loop->proved;
    rewrite_set_list(rw, loop->blocks[0]->parameters, copy.node->blocks[0]->parameters);
    return copy;
}

static IrNodes end_copy_of(IrRewriter *rw, const IrNode *loop, IrOpenFor copy) {
    bool raises = ir_is_terminated(rw->b.block);
    return ir_end_for(&rw->b, copy,
                      raises ? copy.carried : rewritten_list(rw, loop->jumps.items[0]->args));
}

/* The largest of the maps, along each axis. */
static IrNodes common_extents(IrRewriter *rw, const Sweep *s) {
    IrNodes extents = rewritten_list(rw, ir_extents(s->maps.items[0]));
    VEC_EACH (map, s->maps) {
        for (size_t axis = 0; axis < extents.count; axis++) {
            IrNode *own = rewritten(rw, (*map)->args.items[axis]);
            if (!ir_same(own, extents.items[axis]))
                extents.items[axis] = ir_binary(&rw->b, IR_MAX, extents.items[axis], own);
        }
    }
    return extents;
}

static void copy_point(IrRewriter *rw, const IrNode *map, IrOpenParallel common) {
    IrBuilder *b = &rw->b;
    IrNode *exists = ir_bool(b, true);
    for (size_t axis = 0; axis < common.indices.count; axis++) {
        IrNode *extent = rewritten(rw, map->args.items[axis]);
        if (!ir_same(extent, common.op->args.items[axis]))
            exists = ir_binary(b, IR_AND, exists,
                               ir_binary(b, IR_LT, common.indices.items[axis], extent));
    }
    IrOpenIf has_it = ir_begin_if(b, exists);
    rewrite_point(rw, map, common.indices);
    ir_end_if(b, has_it);
}

static bool is_mere_check(const IrNode *node) {
    return node->op == IR_IF && !node->results.count;
}

/* A first copy of the loop, with no maps, raises what it would have and gives its results. */
static IrNodes copy_interchanged(IrRewriter *rw, const Sweep *s) {
    const IrNode *loop = s->loop;
    IrOpenFor checks = begin_copy_of(rw, loop);
    rewrite_nodes(rw, s->serial);
    IrNodes results = end_copy_of(rw, loop, checks);

    rewrite_nodes(rw, s->allocations);
    IrOpenParallel map = ir_begin_map(&rw->b, common_extents(rw, s));
    IrOpenFor inner = begin_copy_of(rw, loop);
    VEC_EACH (node, loop->blocks[0]->nodes) {
        if ((*node)->op == IR_PARALLEL)
            copy_point(rw, *node, map);
        else if ((*node)->op != IR_ALLOCATE && !is_mere_check(*node) && (*node)->op != IR_JUMP)
            rewrite_block(rw, IR_BLOCK_OF(*node));
    }
    end_copy_of(rw, loop, inner);
    ir_end_map(&rw->b, map);
    return results;
}

/* A loop with no iterations makes no arrays, whose extents might then be anything. */
static void copy_both_ways(IrRewriter *rw, const Sweep *s) {
    IrBuilder *b = &rw->b;
    const IrNode *loop = s->loop;
    IrNodes args = rewritten_list(rw, loop->args);
    IrNode *suits = ir_bool(b, true);
    VEC_EACH (condition, s->unbroadcast)
        suits = ir_binary(b, IR_AND, suits, rewritten(rw, *condition));
    IrOpenIf runs = ir_begin_if(b, ir_has_iterations(b, args.items));
    IrOpenIf is_plain = ir_begin_if(b, suits);
    ir_else_with(b, is_plain, copy_interchanged(rw, s));
    ((IrNode *)loop)->proved |= HINT_LAUNCHED;
    rewrite_copy(rw, loop);
    ir_else_with(b, runs, ir_end_if_with(b, is_plain, rewritten_list(rw, loop->results)));
    rewrite_set_list(rw, loop->results, ir_end_if_with(b, runs, ir_slice(args, 3)));
}

static bool interchange(IrRewriter *rw, const IrNode *node) {
    Interchanger *i = rw->context;
    Sweep s = {.loop = node};
    if (node->op == IR_PARALLEL) {
        rw->hook = NULL;
        rewrite_copy(rw, node);
        rw->hook = interchange;
        return true;
    }
    size_t assumed = i->aliases->assumed.count;
    if (node->op != IR_FOR || (node->proved & HINT_LAUNCHED) || !sort_body(rw->b.arena, &s))
        return false;
    if (!i->x.fn) i->x = analyse_indices(i->x.arena, i->fn);
    i->x.sums_are_exact = true;
    if (!are_points_apart(i, &s)) {
        i->aliases->assumed.count = assumed;
        return false;
    }
    explain(i->t, TUNE_NESTS, node->span,
            "this loop is moved inside its parallel work, so each thread runs all of it");
    copy_both_ways(rw, &s);
    return i->has_changed = true;
}

IrFunc *interchange_loops(const Tuner *t, Aliases *aliases, IrFunc *fn) {
    if (is_forbidden(t, TUNE_NESTS) || !ir_block_has(fn->body, IR_FOR)) return fn;
    Interchanger i = {t, aliases, fn, {.arena = arena_scratch(t->arena)}, false};
    IrFunc *result = rewrite_function(t->arena, fn, interchange, &i);
    arena_free(i.x.arena);
    return i.has_changed ? simplify(t->arena, result) : fn;
}
