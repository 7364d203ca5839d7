#include "compiler/schedule/walks.h"

#include "compiler/analysis/alias.h"
#include "compiler/analysis/control.h"
#include "compiler/analysis/cost.h"

enum {
    MOST_WALKS = 6,
    MOST_ACCESSES = 64,
    MOST_WALKS_IN_ALL = 10, /* each takes about a tenth of a second to compile */
    COSTLIEST_BODY = 400,
    LONGEST_UNROLLED_LOOP = 32
};

typedef struct {
    const Work *work;
    Accesses accesses;
    Walks walks;
} Finder;

static Wide magnitude(Wide x) {
    return x < 0 ? -x : x;
}

static bool follows_counter_alone(LinearAddress address, const IrNode *loop) {
    bool does = address.root && ir_precedes(address.root, loop);
    VEC_EACH (term, address.terms) {
        does &= !term->stride || ir_precedes(term->stride, loop);
        for (const AffineTerm *part = term->bytes.terms;
             part < term->bytes.terms + term->bytes.count; part++)
            does &= part->atom == ir_counter(loop) || ir_precedes(part->atom, loop);
    }
    return does;
}

/* Otherwise many points share the row, and find it in the cache. */
static bool varies_with_every_axis(const Work *work, const IrNode *address) {
    VEC_EACH (axis, work->axes)
        if (!varies_with(&work->x.variances, address, *axis)) return false;
    return true;
}

/* A stride that is known only at run time may be 1 if its axis lies further in than the points'. */
static bool is_own_row(const Finder *f, const Walk *walk) {
    const Indexing *x = &f->work->x;
    IrNode *address = walk->anchor->args.items[0];
    Variance axis = x->variances.axis[VEC_LAST(f->work->axes)->id];
    Variance variance = x->variances.of[address->id];
    const Type *type = accessed_type(walk->anchor);
    Step along = walk->along, across = walk->across;
    if (!along.is_known || magnitude(along.bytes) != (Wide)type->size || type == type_address ||
        !varies_with_every_axis(f->work, address) || (variance & ON_DATA) ||
        (across.is_known && !across.stride && magnitude(across.bytes) < PACKET_BYTES))
        return false;
    const IrNode *outer = innermost_stride(x, address, axis);
    return !along.stride ||
           (is_known_in_plan(along.stride) && outer && compare_depths(along.stride, outer) > 0);
}

static bool is_in_row(const Finder *f, const Walk *walk, const IrNode *node, Wide *offset) {
    const IrNode *loop = f->walks.loop;
    Wide steps, step = loop->args.items[2]->as.integer;
    if ((node->op != IR_LOAD && node->op != IR_STORE) || map_get(&f->walks.visits, node) ||
        accessed_type(node) != accessed_type(walk->anchor) ||
        !find_steps_between(walk->address, linearise(&f->work->x, node->args.items[0]),
                            ir_counter(loop), &steps))
        return false;
    *offset = steps / step;
    return steps % step == 0 && (node->op == IR_LOAD || !steps);
}

/* Whether every way through `block` makes such an access to the anchor's element. */
static bool is_certain(const Finder *f, const Walk *walk, const IrBlock *block, IrOp op) {
    VEC_EACH (each, block->nodes) {
        const IrNode *node = *each;
        Wide offset;
        bool is =
            node->blocks[0] ? true : node->op == op && is_in_row(f, walk, node, &offset) && !offset;
        for (size_t side = 0; side < 2 && node->blocks[side]; side++)
            is &= is_certain(f, walk, node->blocks[side], op);
        if (is || escapes((IrNodes){each, 1, 0}, NULL)) return is;
    }
    return false;
}

/* Its loads will come early and its stores late, so no other access may tell. */
static bool is_undisturbed(const Finder *f, const Walk *walk) {
    VEC_EACH (access, f->accesses)
        if ((access->writes || walk->is_written) &&
            are_marked_to_meet(walk->anchor, access->node) &&
            !is_in_row(f, walk, access->node, &(Wide){0}))
            return false;
    return true;
}

static void note_visits(const Finder *f, Walk *walk) {
    VEC_EACH (access, f->accesses) {
        Wide offset;
        if (!is_in_row(f, walk, access->node, &offset)) continue;
        walk->is_read |= !access->writes && offset >= 0;
        walk->is_written |= access->writes;
    }
}

static void add_walk(Finder *f, Walk walk) {
    Arena *arena = f->work->x.arena;
    VEC_EACH (access, f->accesses) {
        Visit visit = {.walk = f->walks.list.count};
        if (is_in_row(f, &walk, access->node, &visit.offset))
            map_put(arena, &f->walks.visits, access->node, arena_copy(arena, &visit, sizeof visit));
    }
    VEC_PUSH(arena, f->walks.list, walk);
}

/* Storing back an element unchanged could undo the store of another thread that shares the row. */
static void try_as_anchor(Finder *f, Access anchor) {
    const Indexing *x = &f->work->x;
    const IrNode *loop = f->walks.loop, *axis = VEC_LAST(f->work->axes);
    Walk walk = {anchor.node, linearise(x, anchor.address),
                 step_along(x, anchor.address, ir_counter(loop), x->variances.axis[loop->id]),
                 .across = step_along(x, anchor.address, axis, x->variances.axis[axis->id])};
    walk.along.bytes *= loop->args.items[2]->as.integer;
    if (!follows_counter_alone(walk.address, loop) || !is_own_row(f, &walk)) return;
    note_visits(f, &walk);
    if (is_undisturbed(f, &walk) &&
        is_certain(f, &walk, loop->blocks[0], walk.is_written ? IR_STORE : IR_LOAD))
        add_walk(f, walk);
}

static Walks find_walks(const Work *work, const IrNode *loop) {
    static const IrOp in_order[] = {IR_STORE, IR_LOAD};
    Finder f = {work, find_accesses(work->x.arena, loop->blocks[0]->nodes), {.loop = loop}};
    for (size_t i = 0; i < COUNT_OF(in_order) && f.accesses.count <= MOST_ACCESSES; i++)
        VEC_EACH (access, f.accesses)
            if (access->node->op == in_order[i] && accesses_argument(access->node) &&
                !map_get(&f.walks.visits, access->node) && f.walks.list.count < MOST_WALKS)
                try_as_anchor(&f, *access);
    return f.walks;
}

/* A short loop is better unrolled, which keeps a local array that it fills in registers. */
static bool is_suitable(const Work *work, const IrNode *loop) {
    IrNode *const *control = loop->args.items;
    Wide count = constant_iterations(loop);
    return loop->op == IR_FOR && ir_is_constant(control[2]) &&
           is_known_at_origin(work, control[0]) && is_known_at_origin(work, control[1]) &&
           !ir_block_repeats(loop->blocks[0]) && !escapes(loop->blocks[0]->nodes, loop) &&
           block_cost(loop->blocks[0]) <= COSTLIEST_BODY &&
           (count < 0 || count > LONGEST_UNROLLED_LOOP ||
            is_forced(work->scheduler->tuner, TUNE_ROWS));
}

typedef struct {
    const Work *work;
    WalkingLoops found;
    size_t walks;
} Search;

static void note_loop(void *context, IrNode *node) {
    Search *s = context;
    if (!is_suitable(s->work, node)) return;
    Walks walks = find_walks(s->work, node);
    if (!walks.list.count || s->walks + walks.list.count > MOST_WALKS_IN_ALL) return;
    s->walks += walks.list.count;
    VEC_PUSH(s->work->x.arena, s->found, walks);
}

WalkingLoops find_walking_loops(const Work *work) {
    Search search = {.work = work};
    ir_walk(work->segments.map->blocks[0], note_loop, &search);
    return search.found;
}
