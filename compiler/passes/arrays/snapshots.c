/* A loop that only ever reads what it has yet to overwrite can read a copy instead, which leaves
 * its iterations independent:
 *
 *     for i in range(n - 1):                map i: t[i] = a[i + 1]
 *         a[i] = a[i + 1] * 2       ->      for i in range(n - 1): a[i] = t[i] * 2
 */
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/dependence.h"
#include "compiler/passes/arrays/arrays.h"
#include "compiler/passes/arrays/reductions.h"
#include "compiler/passes/passes.h"

enum { MOST_ACCESSES = 24, FEW_ITERATIONS = 32 };

typedef struct {
    IrNode *load;
    IrNodes loops; /* around it, from the one that is freed on */
    IrNodes copy;  /* the new array's address and strides */
} Snapshot;
typedef VEC(Snapshot) Snapshots;

typedef struct {
    const Tuner *t;
    Aliases *aliases;
    Indexing x;
    const IrNode *outermost; /* loop or parallel operation around this place, or NULL */
    const IrNode *freed;     /* the one that has snapshots, likewise */
    Map taken;               /* loads to their Snapshot */
} Photographer;

/* Whether the stub or a map could compute it from the counters alone. */
static bool follows_counters(const IrNode *value, IrNodes loops, unsigned *budget) {
    VEC_EACH (loop, loops)
        if (value == ir_counter(*loop)) return true;
    if (ir_precedes(value, loops.items[0])) return true;
    if (!*budget || (!ir_is_arithmetic(value) && value->op != IR_ELEMENT)) return false;
    --*budget;
    VEC_EACH (arg, value->args)
        if (!follows_counters(*arg, loops, budget)) return false;
    return true;
}

/* A size that changed would keep the loops further out in order (flatten.c). */
static bool has_fixed_bounds(const Photographer *p, const IrNode *loop) {
    for (size_t i = 0; i < 3; i++)
        if (!ir_precedes(loop->args.items[i], p->outermost) ||
            (p->x.variances.of[loop->args.items[i]->id] & ON_DATA))
            return false;
    return ir_is_constant(loop->args.items[2]) && ir_counter(loop)->type == type_int64;
}

/* False unless every iteration of `loop`, and of the loops between, reaches the load. */
static bool find_loops_around(const Photographer *p, IrNode *loop, Snapshot *s) {
    for (IrNode *holder = loop; holder != s->load;) {
        if (holder->op != IR_FOR || !has_fixed_bounds(p, holder)) return false;
        VEC_PUSH(p->t->arena, s->loops, holder);
        IrNodes body = holder->blocks[0]->nodes;
        IrNode **next = holder_of(body, s->load);
        if (next > body.items &&
            escapes((IrNodes){body.items, (size_t)(next - body.items), 0}, NULL))
            return false;
        if (holder != loop && jump_out_of(body, holder)) return false;
        holder = *next;
    }
    return true;
}

/* So that the copy is no larger than the array: each loop has an axis to itself. */
static bool reads_each_element_once(const Photographer *p, const Snapshot *s) {
    Place place = locate(p->x.arena, s->load->args.items[0]);
    IrNodes axes = {0};
    VEC_EACH (loop, s->loops) {
        const Term *own = NULL;
        VEC_EACH (term, place.terms)
            if (varies_with(&p->x.variances, term->index, ir_counter(*loop))) own = term;
        VEC_EACH (axis, own ? axes : (IrNodes){0})
            if (shares_an_axis(*axis, own->stride)) return false;
        if (!own) return false;
        VEC_PUSH(p->x.arena, axes, own->stride);
    }
    return true;
}

/* Within one iteration of all the loops, the write must come later in the text. */
static bool may_see(const Photographer *p, const Snapshot *s, Access write) {
    Timed read = {{s->load, s->load->args.items[0], false}, {0}};
    if (!may_overlap(p->aliases, write.address, read.access.address)) return false;
    VEC_EACH (loop, s->loops)
        if (is_within(write.node, *loop) &&
            may_meet_later(&p->x, p->aliases, *loop, (Timed){write, {0}}, read))
            return true;
    return ir_precedes(write.node, s->load);
}

static bool can_snapshot(const Photographer *p, IrNode *loop, Accesses all, Snapshot *s) {
    enum { LARGEST_ADDRESS = 64 };
    if (s->load->op != IR_LOAD || !find_loops_around(p, loop, s) ||
        !follows_counters(s->load->args.items[0], s->loops, &(unsigned){LARGEST_ADDRESS}) ||
        !reads_each_element_once(p, s))
        return false;
    VEC_EACH (write, all)
        if (write->writes && may_see(p, s, *write)) return false;
    return true;
}

static bool holds_up_any(const Photographer *p, IrNodes loops, Accesses all, Access access) {
    VEC_EACH (loop, loops)
        VEC_EACH (write, all)
            if (write->writes && is_within(write->node, *loop) &&
                holds_up(find_dependence(&p->x, p->aliases, *loop, *loop, *write, access)))
                return true;
    return false;
}

/* None, unless they would free the loop. Loads that hold up only its inner loops go along. */
static Snapshots find_snapshots(const Photographer *p, IrNode *loop) {
    Accesses all = find_accesses(p->x.arena, loop->blocks[0]->nodes), rest = {0};
    Snapshots found = {0};
    VEC_EACH (access, all.count <= MOST_ACCESSES ? all : (Accesses){0}) {
        Snapshot s = {.load = access->node};
        if (!holds_up_any(p, IR_LIST(loop), all, *access))
            VEC_PUSH(p->x.arena, rest, *access);
        else if (can_snapshot(p, loop, all, &s))
            VEC_PUSH(p->t->arena, found, s);
        else
            return (Snapshots){0};
    }
    VEC_EACH (access, found.count ? rest : (Accesses){0}) {
        Snapshot s = {.load = access->node};
        if (can_snapshot(p, loop, all, &s) && holds_up_any(p, ir_slice(s.loops, 1), all, *access))
            VEC_PUSH(p->t->arena, found, s);
    }
    return found;
}

static IrNode *computed(IrRewriter *rw, const IrNode *value, const IrNode *loop) {
    if (!ir_is_operation(value) || ir_precedes(value, loop)) return rewritten(rw, value);
    IrNodes args = {0};
    VEC_EACH (arg, value->args) VEC_PUSH(rw->b.arena, args, computed(rw, *arg, loop));
    return ir_emit_like(&rw->b, value, args);
}

static IrNode *element_of_copy(IrBuilder *b, const Snapshot *s, IrNodes indices) {
    IrNodes terms = {0};
    for (size_t axis = 0; axis < indices.count; axis++)
        terms =
            ir_concatenate(b->arena, terms, IR_LIST(indices.items[axis], s->copy.items[1 + axis]));
    return ir_element(b, s->copy.items[0], s->load->type->size, terms);
}

static void fill(IrRewriter *rw, Snapshot *s) {
    IrBuilder *b = &rw->b;
    IrNodes extents = {0};
    b->span = s->load->span;
    VEC_EACH (loop, s->loops) {
        IrNodes control = rewritten_list(rw, (IrNodes){(*loop)->args.items, 3, 0});
        VEC_PUSH(b->arena, extents,
                 ir_binary(b, IR_MAX, ir_count_iterations(b, control.items), ir_int64(b, 0)));
    }
    s->copy = ir_allocate(b, s->load->type, extents);
    IrOpenParallel map = ir_begin_map(b, extents);
    for (size_t axis = 0; axis < extents.count; axis++) {
        const IrNode *loop = s->loops.items[axis];
        IrNode *gone = ir_binary(b, IR_MUL, map.indices.items[axis], loop->args.items[2]);
        rewrite_set(rw, ir_counter(loop),
                    ir_binary(b, IR_ADD, rewritten(rw, loop->args.items[0]), gone));
    }
    IrNode *address = computed(rw, s->load->args.items[0], s->loops.items[0]);
    ir_store(b, element_of_copy(b, s, map.indices), ir_emit_like(b, s->load, IR_LIST(address)),
             s->load->type->size);
    ir_end_map(b, map);
}

static void load_from(IrRewriter *rw, const Snapshot *s) {
    IrBuilder *b = &rw->b;
    IrNodes indices = {0};
    VEC_EACH (loop, s->loops) {
        IrNode *gone = ir_binary(b, IR_SUB, rewritten(rw, ir_counter(*loop)),
                                 rewritten(rw, (*loop)->args.items[0]));
        VEC_PUSH(b->arena, indices, ir_binary(b, IR_FLOORDIV, gone, (*loop)->args.items[2]));
    }
    rewrite_set(rw, s->load,
                ir_load(b, s->load->type, element_of_copy(b, s, indices), s->load->type->size));
}

static bool could_be_parallel(const Photographer *p, const IrNode *loop) {
    Wide iterations = constant_iterations(loop);
    return loop->op == IR_FOR && (iterations < 0 || iterations > FEW_ITERATIONS) &&
           has_fixed_bounds(p, loop) && !jump_out_of(loop->blocks[0]->nodes, loop) &&
           carries_only_reductions(p->x.arena, loop, p->x.fn->options.fast_math);
}

static bool take_before(IrRewriter *rw, IrNode *loop) {
    Photographer *p = rw->context;
    size_t assumed = p->aliases->assumed.count;
    Snapshots found = could_be_parallel(p, loop) ? find_snapshots(p, loop) : (Snapshots){0};
    if (!found.count) p->aliases->assumed.count = assumed;
    VEC_EACH (s, found) {
        explain(p->t, TUNE_NESTS, s->load->span,
                "this is copied before the loop, which overwrites it only after reading it");
        fill(rw, s);
        map_put(p->t->arena, &p->taken, s->load, s);
    }
    rw->b.span = loop->span;
    return found.count;
}

static bool use_snapshots(IrRewriter *rw, const IrNode *node) {
    Photographer *p = rw->context;
    const Snapshot *taken = map_get(&p->taken, node);
    if (taken) load_from(rw, taken);
    if (taken || !ir_repeats(node)) return taken;
    const IrNode *outermost = p->outermost, *freed = p->freed;
    if (!outermost) p->outermost = node;
    if (!freed && take_before(rw, (IrNode *)node)) p->freed = node;
    rewrite_copy(rw, node);
    p->outermost = outermost;
    p->freed = freed;
    return true;
}

IrFunc *take_snapshots(const Tuner *t, Aliases *aliases, IrFunc *fn) {
    if (is_forbidden(t, TUNE_NESTS) || is_forbidden(t, TUNE_PARALLEL) ||
        !ir_block_has(fn->body, IR_FOR))
        return fn;
    Arena *scratch = arena_scratch(t->arena);
    Photographer p = {t, aliases, analyse_indices(scratch, fn), .outermost = NULL};
    p.x.sums_are_exact = true;
    IrFunc *result = rewrite_function(t->arena, fn, use_snapshots, &p);
    arena_free(scratch);
    return p.taken.entries.count ? hoist_invariants(t->arena, simplify(t->arena, result)) : fn;
}
