#include "compiler/entry/sharing.h"

#include "compiler/analysis/control.h"
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/followers.h"
#include "compiler/entry/grid_use.h"

typedef struct {
    Arena *arena;
    const IrFunc *kernel;
    Accesses writes, reads;
    bool *is_cause; /* by id: a write, or what may show a thread another's writes */
    IrNodes loops;
} Uses;

static void note_loop(void *context, IrNode *node) {
    Uses *u = context;
    if (ir_repeats(node)) VEC_PUSH(u->arena, u->loops, node);
}

static Uses find_uses(Arena *arena, const IrFunc *kernel, const IrNode *written,
                      const IrNode *read) {
    Uses u = {arena, kernel, .is_cause = ARENA_ARRAY(arena, bool, kernel->node_count)};
    Regions regions = find_regions(arena, kernel);
    Accesses accesses = find_accesses(arena, kernel->body->nodes);
    VEC_EACH (access, accesses) {
        bool writes = may_write_region(&regions, *access, written);
        if (writes) VEC_PUSH(arena, u.writes, *access);
        if (may_read_region(&regions, *access, read)) VEC_PUSH(arena, u.reads, *access);
        u.is_cause[access->node->id] |= writes || (ir_effects(access->node) & EFFECT_ORDERS);
    }
    ir_walk(kernel->body, note_loop, &u);
    return u;
}

/* Its iterations stand for threads, so their order means nothing. */
static bool is_grid_stride_loop(const IrNode *loop) {
    return loop->op == IR_FOR && axis_of_grid_size(loop->args.items[2]) != NO_AXIS;
}

typedef enum { ALL_LOOPS, ALL_BUT_GRID_STRIDE_LOOPS, NO_LOOPS } Ordered;

static bool reads_first(const Uses *u, Ordered ordered) {
    bool *is_unordered = ARENA_ARRAY(u->arena, bool, u->kernel->node_count);
    VEC_EACH (loop, u->loops)
        is_unordered[(*loop)->id] =
            ordered == NO_LOOPS || (ordered != ALL_LOOPS && is_grid_stride_loop(*loop));
    const bool *follows = find_followers(u->arena, u->kernel, u->is_cause, is_unordered);
    VEC_EACH (read, u->reads) {
        uint32_t id = read->node->id;
        if (follows[id] || (!read->address && u->is_cause[id])) return false;
    }
    return true;
}

/* Whether no other thread, and no other iteration, comes to the element. */
static bool is_own_element(const Uses *u, const Indexing *x, Access write) {
    if (!ir_is_store(write.node) || !(x->variances.of[write.address->id] & ON_POSITION))
        return false;
    VEC_EACH (each, u->loops) {
        const IrNode *loop = *each;
        if (!is_within(write.node, loop) || is_grid_stride_loop(loop)) continue;
        if (loop->op != IR_FOR ||
            find_dependence(x, &(Aliases){.arena = u->arena}, loop, loop, write, write).kind)
            return false;
    }
    return true;
}

static bool are_in_step(const Uses *u, IrNodes written, IrNodes read) {
    Indexing x = analyse_indices(u->arena, u->kernel);
    VEC_EACH (write, u->writes) {
        if (!is_own_element(u, &x, *write)) return false;
        VEC_EACH (each, u->reads)
            if (!each->address || !is_same_address(read, written, element_of(each->address),
                                                   element_of(write->address)))
                return false;
    }
    return true;
}

Sharing find_sharing(Arena *arena, const IrFunc *kernel, Buffer written, Buffer read) {
    IrNodes targets = leaves_of_buffer(kernel->body->parameters, written),
            sources = leaves_of_buffer(kernel->body->parameters, read);
    Uses u = find_uses(arena, kernel, targets.items[0], sources.items[0]);
    return (Sharing){reads_first(&u, ALL_BUT_GRID_STRIDE_LOOPS), reads_first(&u, ALL_LOOPS),
                     are_alike(written, read) && reads_first(&u, NO_LOOPS) &&
                         are_in_step(&u, targets, sources)};
}
