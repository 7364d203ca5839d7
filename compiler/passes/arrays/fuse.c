/* Fusion of producers into consumers. A *producer* is an allocation with the one map that fills it.
 * When everything else only loads from it, and what the map reads is still the same at those loads,
 * each load becomes the map's iteration for that element:
 *
 *     t = allocate; map i: t[i] = a[i] * 2
 *     map i: out[i] = t[i + 1] + b[i]          ->     map i: out[i] = a[i + 1] * 2 + b[i]
 *
 * An assignment whose two sides overlap fails that test, keeps its temporary, and so keeps NumPy's
 * meaning. The producers and their loads form a graph. One walk finds it, one sweep in program
 * order decides each producer, counting in what was fused into it, and one rewrite copies the lot.
 * Sharing equal computations then makes others cheaper or plainer, so this repeats a few times. */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/ir/origins.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/passes.h"

enum {
    COSTLIEST_REPEATED_ELEMENT = 60,
    COSTLIEST_FUSED_ELEMENT = 4000,
    MOST_WRITES_PASSED = 512, /* between a producer and its last load */
    MOST_SWEEPS = 12,
};

typedef struct {
    const IrNode *allocation, *map; /* an array with no axes has no map */
    const IrBlock *block;           /* of both */
    Variance outer_axes;            /* around that block */
    IrNodes stores, loads;
    Map places;     /* the different elements that its readers ask for */
    bool is_reread; /* a loop around a load has no part in its index */
    bool is_unfit, is_fused;

    /* With all that is fused into it. */
    unsigned cost;
    bool reduces;
    Map inherited; /* the roots that those others read */
} Producer;

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    Fusion *fusion;
    Indexing x;
    Map producers;          /* by allocation */
    VEC(Producer *) filled; /* in the order of their first stores, so each after those it reads */
    Accesses writes;        /* of the whole function, in order */
    Map finishers;          /* the maps that a reduction has been fused into */
    Map instances;          /* an element's address to its Instance */
    size_t copies, copy; /* how many iterations of producers there are, and which is being made */
} Fuser;

static Producer *producer_at(const Fuser *f, const IrNode *address) {
    const IrNode *allocation = allocation_of(root_of(address));
    return allocation ? map_get(&f->producers, allocation) : NULL;
}

static void note_uses(Fuser *f, IrNode *node, Variance open_axes) {
    Arena *arena = f->x.arena;
    for (size_t i = 0; i < node->args.count && node->op != IR_ELEMENT; i++) {
        IrNode *address = node->args.items[i];
        Producer *p = address->type == type_address ? producer_at(f, address) : NULL;
        if (!p) continue;
        if (node->op == IR_STORE && !i && !p->stores.count) VEC_PUSH(arena, f->filled, p);
        if (node->op == IR_STORE && !i) VEC_PUSH(arena, p->stores, node);
        p->is_unfit |= node->op != IR_LOAD && (node->op != IR_STORE || i);
        if (node->op != IR_LOAD) continue;
        VEC_PUSH(arena, p->loads, node);
        map_put(arena, &p->places, element_of(address), node);
        p->is_reread |= (open_axes & ~p->outer_axes & ~f->x.variances.of[address->id]) != 0;
    }
}

static void find_graph(Fuser *f, const IrBlock *block, Variance open_axes) {
    VEC_EACH (each, block->nodes) {
        IrNode *node = *each;
        if (node->op == IR_ALLOCATE) {
            Producer p = {node, .block = block, .outer_axes = open_axes};
            map_put(f->x.arena, &f->producers, node, arena_copy(f->x.arena, &p, sizeof p));
        }
        note_uses(f, node, open_axes);
        for (size_t side = 0; side < 2 && node->blocks[side]; side++) {
            Variance inner = open_axes | f->x.variances.axis[node->id];
            VEC_EACH (index, node->blocks[side]->parameters)
                inner |= f->x.variances.axis[(*index)->id];
            find_graph(f, node->blocks[side], inner);
        }
    }
}

static bool fills_in_order(Arena *arena, const Producer *p, IrNode *store) {
    Place place = locate(arena, store->args.items[0]);
    IrNodes indices = ir_indices(p->map);
    bool fills =
        place.terms.count == indices.count && *holder_of(p->map->blocks[0]->nodes, store) == store;
    for (size_t axis = 0; fills && axis < indices.count; axis++)
        fills = place.terms.items[axis].index == indices.items[axis] &&
                place.terms.items[axis].stride == p->allocation->results.items[1 + axis] &&
                ir_same(p->map->args.items[axis], p->allocation->args.items[axis]);
    return fills;
}

static void count_side_effect(void *count, IrNode *node) {
    *(size_t *)count += (ir_effects(node) & EFFECTS_OBSERVABLE) || node->op == IR_ALLOCATE;
}

static bool find_map(Arena *arena, Producer *p) {
    p->map = *holder_of(p->block->nodes, p->stores.items[0]);
    if (!ir_is_parallel(p->map, PARALLEL_MAP) || ir_rank(p->map) != p->allocation->args.count)
        return false;
    size_t side_effects = 0;
    ir_walk(p->map->blocks[0], count_side_effect, &side_effects);
    VEC_EACH (store, p->stores)
        if (!fills_in_order(arena, p, *store)) return false;
    return side_effects == p->stores.count &&
           (!p->loads.count || ir_precedes(VEC_LAST(p->map->blocks[0]->nodes), p->loads.items[0]));
}

/* Which of the producer's stores a load reads; their count if it reads none of them whole. */
static size_t store_read_by(Arena *arena, const Producer *p, IrNode *load) {
    Place place = locate(arena, load->args.items[0]);
    VEC_EACH (term, place.terms) {
        size_t axes = 0;
        VEC_EACH (stride, ir_slice(p->allocation->results, 1))
            axes += is_multiple_of(term->stride, *stride);
        if (axes != 1 || term->scale != p->allocation->as.element->size) return p->stores.count;
    }
    size_t index = p->stores.count;
    for (size_t i = 0; i < p->stores.count; i++)
        if (locate(arena, p->stores.items[i]->args.items[0]).offset == place.offset)
            index = p->stores.items[i]->args.items[1]->type == load->type ? i : p->stores.count;
    return index;
}

static void take_in(Arena *arena, Producer *p, const Producer *inner, Accesses its_reads) {
    p->cost += inner->cost;
    p->reduces |= inner->reduces;
    MAP_EACH (root, inner->inherited) map_put(arena, &p->inherited, (*root)->key, (*root)->value);
    VEC_EACH (read, its_reads) {
        IrNode *root = read->address ? root_of(read->address) : NULL;
        map_put(arena, &p->inherited, root ? root : read->node, root);
    }
}

/* What its map reads itself, from memory that will still be there. */
static Accesses own_reads(const Fuser *f, const Producer *p) {
    Accesses reads = {0}, all = find_accesses(f->x.arena, p->map->blocks[0]->nodes);
    VEC_EACH (access, all) {
        const Producer *source = access->address ? producer_at(f, access->address) : NULL;
        if (!access->writes && !(source && source->is_fused)) VEC_PUSH(f->x.arena, reads, *access);
    }
    return reads;
}

static void sum_up(const Fuser *f, Producer *p) {
    Arena *arena = f->x.arena;
    Map elements = {0};
    Accesses all = find_accesses(arena, p->map->blocks[0]->nodes);
    p->cost = block_cost(p->map->blocks[0]);
    p->reduces |= ir_block_has(p->map->blocks[0], IR_PARALLEL);
    VEC_EACH (access, all) {
        const Producer *inner = access->address ? producer_at(f, access->address) : NULL;
        if (!inner || !inner->is_fused) continue;
        p->cost -= operation_cost(access->node);
        if (!inner->map || map_get(&elements, element_of(access->address))) continue;
        map_put(arena, &elements, element_of(access->address), inner);
        take_in(arena, p, inner, own_reads(f, inner));
    }
}

static bool is_own_index(const IrNode *index, const IrNode *own) {
    bool may_broadcast = index->op == IR_SELECT && ir_is_integer(index->args.items[2], 0);
    return may_broadcast ? is_own_index(index->args.items[1], own) : index == own;
}

/* The map, if there is one, that only finishes each element at the same indices, as the bias and
 * the activation after a matrix product do. A vector is left to share a pass with its siblings. */
static const IrNode *find_finisher(const Fuser *f, const Producer *p) {
    const IrNode *map = *holder_of(p->block->nodes, p->loads.items[0]);
    Place place = locate(f->x.arena, p->loads.items[0]->args.items[0]);
    if (!ir_is_parallel(map, PARALLEL_MAP) || ir_rank(map) != ir_rank(p->map) ||
        place.terms.count != ir_rank(map) || ir_block_repeats(map->blocks[0]) ||
        map_get(&f->finishers, map))
        return NULL;
    VEC_EACH (load, p->loads)
        if (*holder_of(map->blocks[0]->nodes, *load) != *load) return NULL;
    size_t long_axes = 0;
    for (size_t axis = 0; axis < ir_rank(map); axis++) {
        Term term = place.terms.items[axis];
        if (!is_own_index(term.index, ir_indices(map).items[axis]) ||
            term.stride != p->allocation->results.items[1 + axis])
            return NULL;
        long_axes += !ir_is_integer(p->map->args.items[axis], 1);
    }
    return long_axes > 1 ? map : NULL;
}

/* A reduction must stay at the top of a map, so that it can be spread over many threads. */
static bool pays(const Fuser *f, const Producer *p) {
    bool is_repeated = p->places.entries.count > 1 || p->is_reread;
    if (f->fusion->is_kernel && constant_bytes_of(p->allocation, LIMIT_LOCAL_BYTES) < 0)
        return p->cost <= COSTLIEST_FUSED_ELEMENT;
    if (is_forbidden(f->t, TUNE_FUSE) ||
        (p->reduces && (is_repeated || !(f->fusion->is_kernel || find_finisher(f, p)))))
        return false;
    return p->cost <= (is_repeated && !is_forced(f->t, TUNE_FUSE) ? COSTLIEST_REPEATED_ELEMENT
                                                                  : COSTLIEST_FUSED_ELEMENT);
}

/* `a += b` is harmless, since each iteration reads just the element that it then writes. */
static bool is_harmless(const Fuser *f, const Producer *p, Access read, Access write) {
    const IrNode *writer = *holder_of(p->block->nodes, write.node);
    if (writer->op != IR_PARALLEL || !is_within(VEC_LAST(p->loads), writer)) return false;
    VEC_EACH (load, p->loads)
        if (is_within(*load, writer) &&
            would_see_write(&f->x, (Inlining){p->map, writer, *load, read, write}))
            return false;
    return true;
}

static bool survives(const Fuser *f, const Producer *p, Accesses reads, Access write) {
    MAP_EACH (root, p->inherited)
        if (may_overlap(f->aliases, (*root)->value, write.address)) return false;
    VEC_EACH (read, reads)
        if (may_overlap(f->aliases, read->address, write.address) &&
            !is_harmless(f, p, *read, write))
            return false;
    return true;
}

static const Access *first_write_after(const Fuser *f, const IrNode *node) {
    size_t low = 0, high = f->writes.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ir_precedes(node, f->writes.items[middle].node))
            high = middle;
        else
            low = middle + 1;
    }
    return f->writes.items + low;
}

static bool inputs_last(const Fuser *f, const Producer *p) {
    const IrNode *reader = *holder_of(p->block->nodes, VEC_LAST(p->loads));
    const Access *first = first_write_after(f, VEC_LAST(p->map->blocks[0]->nodes));
    Accesses reads = own_reads(f, p);
    if (!reads.count && !p->inherited.entries.count) return true;
    for (const Access *write = first; write < f->writes.items + f->writes.count; write++) {
        if (!ir_precedes(write->node, reader) && !is_within(write->node, reader)) break;
        if (write - first > MOST_WRITES_PASSED || !survives(f, p, reads, *write)) return false;
    }
    return true;
}

static bool is_filled_at_once(const Producer *p) {
    VEC_EACH (store, p->stores)
        if (*holder_of(p->block->nodes, *store) != *store) return false;
    return !p->loads.count || ir_precedes(VEC_LAST(p->stores), p->loads.items[0]);
}

static bool can_fuse(Fuser *f, Producer *p) {
    Arena *arena = f->x.arena;
    if (p->is_unfit || !(p->allocation->args.count ? find_map(arena, p) : is_filled_at_once(p)))
        return false;
    VEC_EACH (load, p->loads)
        if (store_read_by(arena, p, *load) == p->stores.count) return false;
    if (!p->loads.count || !p->map) return true;
    sum_up(f, p);
    if (!pays(f, p)) return false;
    size_t assumed = f->aliases->assumed.count;
    if (inputs_last(f, p)) return true;
    map_put(f->t->arena, &f->fusion->overwritten, p->allocation, p->allocation);
    f->aliases->assumed.count = assumed;
    return false;
}

/* What a term adds to the index along `axis`: its own, times the steps in its stride. */
static IrNode *steps_along(IrRewriter *rw, IrNode *index, const IrNode *stride,
                           const IrNode *axis) {
    if (stride == axis) return index;
    if (stride->op == IR_NEG)
        return steps_along(rw, ir_unary(&rw->b, IR_NEG, index), stride->args.items[0], axis);
    size_t inner = !is_multiple_of(stride->args.items[0], axis);
    return steps_along(
        rw, ir_binary(&rw->b, IR_MUL, index, rewritten(rw, stride->args.items[1 - inner])),
        stride->args.items[inner], axis);
}

static IrNodes indices_at(IrRewriter *rw, const Producer *p, Place place) {
    IrBuilder *b = &rw->b;
    IrNodes indices = {0};
    VEC_EACH (stride, ir_slice(p->allocation->results, 1)) {
        IrNode *index = ir_int64(b, 0);
        VEC_EACH (term, place.terms) {
            if (!is_multiple_of(term->stride, *stride)) continue;
            IrNode *own = ir_cast(b, type_int64, rewritten(rw, term->index));
            index = ir_binary(b, IR_ADD, steps_along(rw, own, term->stride, *stride), index);
        }
        VEC_PUSH(b->arena, indices, index);
    }
    return indices;
}

/* The leaves of one element, which a complex number's two loads share. */
typedef struct {
    const IrBlock *block;
    size_t copy;
    IrNodes values; /* one for each of the producer's stores */
} Instance;

static Instance compute_element(IrRewriter *rw, const Producer *p, IrNode *element) {
    Fuser *f = rw->context;
    Instance made = {rw->b.block, f->copy, {0}};
    if (p->map) {
        rewrite_set_list(rw, ir_indices(p->map), indices_at(rw, p, locate(f->x.arena, element)));
        f->copy = ++f->copies;
        rewrite_nodes(rw, ir_parallel_body(p->map));
        f->copy = made.copy;
    }
    VEC_EACH (store, p->stores)
        VEC_PUSH(f->x.arena, made.values, rewritten(rw, (*store)->args.items[1]));
    return made;
}

static bool is_fused_map(const Fuser *f, const IrNode *map) {
    VEC_EACH (node, ir_parallel_body(map)) {
        const Producer *p = (*node)->op == IR_STORE ? producer_at(f, (*node)->args.items[0]) : NULL;
        if (p && p->map == map) return p->is_fused;
    }
    return false;
}

static bool fuse_node(IrRewriter *rw, const IrNode *node) {
    Fuser *f = rw->context;
    if (node->op == IR_PARALLEL) return is_fused_map(f, node);
    bool is_access = node->op == IR_LOAD || node->op == IR_STORE;
    const Producer *p = is_access ? producer_at(f, node->args.items[0]) : NULL;
    if (!p || !p->is_fused) return false;
    if (node->op == IR_STORE) return true;
    IrNode *element = element_of(node->args.items[0]);
    Instance *instance = map_get(&f->instances, element);
    if (!instance || instance->block != rw->b.block || instance->copy != f->copy) {
        Instance made = compute_element(rw, p, element);
        map_put(f->x.arena, &f->instances, element,
                instance = arena_copy(f->x.arena, &made, sizeof made));
    }
    rewrite_set(rw, node, instance->values.items[store_read_by(f->x.arena, p, (IrNode *)node)]);
    return true;
}

/* NULL if there is nothing to fuse. */
static IrFunc *sweep(Fuser *f, const IrFunc *fn) {
    Accesses all = find_accesses(f->x.arena, fn->body->nodes);
    VEC_EACH (access, all)
        if (access->writes) VEC_PUSH(f->x.arena, f->writes, *access);
    find_graph(f, fn->body, 0);
    bool has_any = false;
    VEC_EACH (each, f->filled) {
        Producer *p = *each;
        has_any |= p->is_fused = can_fuse(f, p);
        if (!p->is_fused || !p->map) continue;
        if (p->reduces && p->loads.count)
            map_put(f->x.arena, &f->finishers, *holder_of(p->block->nodes, p->loads.items[0]), p);
        explain(f->t, TUNE_FUSE, p->allocation->span,
                "this is computed where it is used, and not stored");
    }
    return has_any ? rewrite_function(f->t->arena, fn, fuse_node, f) : NULL;
}

IrFunc *fuse_producers(const Tuner *t, Aliases *aliases, IrFunc *fn, Fusion *fusion) {
    for (int sweeps = 0; sweeps < MOST_SWEEPS && ir_block_has(fn->body, IR_ALLOCATE); sweeps++) {
        Arena *scratch = arena_scratch(t->arena);
        Fuser f = {t, aliases, fusion, analyse_indices(scratch, fn), .copies = 0};
        f.x.sums_are_exact = true;
        IrFunc *fused = sweep(&f, fn);
        arena_free(scratch);
        if (!fused) break;
        fn = share_loads(t->arena, simplify(t->arena, fused));
    }
    return fn;
}
