#include "compiler/passes/tuning/walks.h"

#include "compiler/analysis/alias.h"
#include "compiler/analysis/cost.h"
#include "compiler/analysis/iteration.h"
#include "compiler/ir/origins.h"

enum { MOST_WALKS = 8, MOST_ACCESSES = 64 };

typedef struct {
    const Indexing *x;
    const IrNode *loop;
    Map early;
    Accesses accesses;
    Walks walks;
} Finder;

/* A stride that is known only at run time is taken for 1 if its axis lies furthest in. */
static bool walks_own_row(const Finder *f, const IrNode *access, Step *step) {
    const Variances *v = &f->x->variances;
    IrNode *address = access->args.items[0];
    const Type *type = accessed_type(access);
    *step = step_along(f->x, address, ir_counter(f->loop), v->axis[f->loop->id]);
    if (!step->is_known || step->bytes != (Wide)type->size || type == type_address ||
        !(v->of[address->id] & ON_STRIDE) || !is_early(&f->early, f->loop, address))
        return false;
    const IrNode *across = innermost_stride(f->x, address, ON_THREAD);
    return !step->stride || (is_early(&f->early, f->loop, step->stride) && across &&
                             compare_depths(step->stride, across) > 0);
}

static bool is_in_row(const Finder *f, const IrNode *anchor, Access access, Wide *offset) {
    const IrNode *node = access.node;
    return (node == anchor || node->op == IR_LOAD) && !map_get(&f->walks.visits, node) &&
           accessed_type(node) == accessed_type(anchor) &&
           find_steps_between(linearise(f->x, anchor->args.items[0]),
                              linearise(f->x, access.address), ir_counter(f->loop), offset);
}

/* Its loads will come early and its stores late, so no other access may tell. */
static bool is_undisturbed(const Finder *f, const IrNode *anchor) {
    VEC_EACH (access, f->accesses)
        if ((access->writes || anchor->op == IR_STORE) && are_marked_to_meet(anchor, access->node) &&
            !is_in_row(f, anchor, *access, &(Wide){0}))
            return false;
    return true;
}

static void try_as_anchor(Finder *f, const IrNode *anchor) {
    Arena *arena = f->x->arena;
    Walk walk = {.anchor = anchor};
    if (!accesses_argument(anchor) || map_get(&f->walks.visits, anchor) ||
        f->walks.list.count == MOST_WALKS || !walks_own_row(f, anchor, &walk.step) ||
        !is_undisturbed(f, anchor))
        return;
    VEC_EACH (access, f->accesses) {
        Visit visit = {.walk = f->walks.list.count};
        if (!is_in_row(f, anchor, *access, &visit.offset)) continue;
        walk.is_read |= !access->writes && visit.offset >= 0;
        map_put(arena, &f->walks.visits, access->node, arena_copy(arena, &visit, sizeof visit));
    }
    VEC_PUSH(arena, f->walks.list, walk);
}

Walks find_walks(const Indexing *x, const IrNode *loop) {
    static const IrOp in_order[] = {IR_STORE, IR_LOAD};
    Finder f = {x, loop, .accesses = find_accesses(x->arena, loop->blocks[0]->nodes)};
    if (f.accesses.count > MOST_ACCESSES) return f.walks;
    f.early = find_early_operations(x->arena, loop);
    for (size_t i = 0; i < COUNT_OF(in_order); i++)
        VEC_EACH (node, always_run(loop))
            if ((*node)->op == in_order[i]) try_as_anchor(&f, *node);
    return f.walks;
}
